"""Makes a layer's geometries fit to work with, many at a time."""

import numpy as np
import shapely

from ...errors import RelatumError
from ...geodesy import Array, cut_at_antimeridian, wrap_degrees
from ...progress import Progress
from .layer import MapLayer

LINES, POLYGONS = 1, 2
_CALLED = {0: "points", LINES: "lines", POLYGONS: "polygons"}
_FIRST_COLLECTION = shapely.GeometryType.MULTIPOINT
# Layers that end at the 180th meridian often overshoot it by a rounding error.
_ROUNDING_DEGREES = 1e-6


def usable_parts(layer: MapLayer, dimension: int, role: str, progress: Progress) -> tuple[Array, Array]:
    """The layer's single lines or valid polygons, and the feature that each is part of, in order.

    None crosses the 180th meridian. Features that give no part are counted in a warning.
    """
    shapes = layer.shapes
    _require_dimension(layer, dimension, role)
    parts, features = _on_the_earth(*_single_parts(shapes, np.arange(len(shapes)), dimension))
    parts, features = _single_parts(_within_180_degrees(parts), features, dimension)
    if dimension == POLYGONS and (is_invalid := ~shapely.is_valid(parts)).any():
        parts[is_invalid] = shapely.make_valid(parts[is_invalid])
        parts, features = _single_parts(parts, features, dimension)
    has_size = shapely.length(parts) > 0
    parts, features = parts[has_size], features[has_size]
    if lost := len(shapes) - len(np.unique(features)):
        if not len(parts):
            raise RelatumError(f"None of the {role} in {layer.name} lies on the Earth. Check the layer's CRS.")
        progress.warn(
            f"{layer.name}: {lost:,} of {len(shapes):,} features were passed over. "
            f"Their geometries are empty, broken, or not {_CALLED[dimension]}."
        )
    return parts, features


def _require_dimension(layer: MapLayer, dimension: int, role: str) -> None:
    found = set(np.unique(shapely.get_dimensions(layer.shapes)).tolist()) - {-1}
    is_mixed = (shapely.get_type_id(layer.shapes) == shapely.GeometryType.GEOMETRYCOLLECTION).any()
    if len(layer.shapes) and dimension not in found and not is_mixed:
        holds = " and ".join(_CALLED[one] for one in sorted(found)) or "no geometries"
        raise RelatumError(f"{layer.name} holds {holds}, and {role} must be {_CALLED[dimension]}.")


def _single_parts(shapes: Array, features: Array, dimension: int) -> tuple[Array, Array]:
    while (shapely.get_type_id(shapes) >= _FIRST_COLLECTION).any():
        shapes, owners = shapely.get_parts(shapes, return_index=True)
        features = features[owners]
    is_wanted = (shapely.get_dimensions(shapes) == dimension) & ~shapely.is_empty(shapes)
    shapes = shapes[is_wanted]
    has_heights = shapely.get_coordinate_dimension(shapes) > 2
    shapes[has_heights] = shapely.force_2d(shapes[has_heights])
    return shapes, features[is_wanted]


def _on_the_earth(parts: Array, features: Array) -> tuple[Array, Array]:
    points, owners = shapely.get_coordinates(parts, return_index=True)
    is_off = ~(np.abs(points) <= (360, 90 + _ROUNDING_DEGREES)).all(axis=1)
    is_kept = np.bincount(owners[is_off], minlength=len(parts)) == 0
    return parts[is_kept], features[is_kept]


def _within_180_degrees(parts: Array) -> Array:
    """Shapes drawn from 0 to 360 degrees are moved, and those that cross the 180th meridian are cut there."""
    west, _, east, _ = shapely.bounds(parts).T
    is_beyond = np.maximum(-west, east) > 180 + _ROUNDING_DEGREES
    for at in np.flatnonzero(is_beyond | (east - west > 180)).tolist():
        longitudes = shapely.get_coordinates(parts[at])[:, 0]
        steps = np.diff(longitudes)
        # A step all the way round is the edge of the map, as Antarctica has, and no crossing.
        jumps = (np.abs(steps) > 180) & (np.abs(wrap_degrees(steps)) > _ROUNDING_DEGREES)
        if is_beyond[at] or jumps.any():
            parts[at] = cut_at_antimeridian(parts[at])
    return parts
