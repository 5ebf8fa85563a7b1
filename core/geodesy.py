"""Distances and local planes that hold across the 180th meridian and at the poles. Lengths are in km."""

from collections.abc import Iterable
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

# Only Geod: the rest of pyproj crashes QGIS when used from Processing's threads.
from pyproj import Geod

Array = NDArray[Any]

EARTH_RADIUS_KM = 6371.0088
_WGS84 = Geod(ellps="WGS84")
_WORLD = shapely.box(-180, -90, 180, 90)


def wrap_degrees(angle: Any) -> Any:
    """Brings a longitude, or a difference of bearings, into [-180, 180)."""
    return (angle + 180) % 360 - 180


def _solve(problem: Any, *arguments: ArrayLike) -> tuple[Array, ...]:
    arrays = np.broadcast_arrays(*(np.asarray(argument, dtype=float) for argument in arguments))
    # pyproj takes a one-element array for a scalar, which numpy deprecates; a list is safe.
    flat = [array.ravel().tolist() if array.size == 1 else array.ravel() for array in arrays]
    return tuple(np.reshape(result, arrays[0].shape) for result in problem(*flat))


def travel(latitude: ArrayLike, longitude: ArrayLike, bearing: ArrayLike, km: ArrayLike) -> tuple[Array, Array]:
    end_longitude, end_latitude, _ = _solve(_WGS84.fwd, longitude, latitude, bearing, np.multiply(km, 1000.0))
    return end_latitude, end_longitude


def bearing_and_distance(
    latitude: ArrayLike, longitude: ArrayLike, to_latitude: ArrayLike, to_longitude: ArrayLike
) -> tuple[Array, Array]:
    bearing, _, metres = _solve(_WGS84.inv, longitude, latitude, to_longitude, to_latitude)
    return bearing % 360, metres / 1000


def distance_km(latitude: ArrayLike, longitude: ArrayLike, to_latitude: ArrayLike, to_longitude: ArrayLike) -> Array:
    return bearing_and_distance(latitude, longitude, to_latitude, to_longitude)[1]


def cartesian(latitude: ArrayLike, longitude: ArrayLike) -> Array:
    """Earth-centred coordinates, for neighbour searches: over short ways the chord is the distance."""
    phi, lam = np.radians(latitude), np.radians(longitude)
    across = np.cos(phi)
    return EARTH_RADIUS_KM * np.stack([across * np.cos(lam), across * np.sin(lam), np.sin(phi)], axis=-1)


def positions_of(things: Iterable[Any]) -> tuple[Array, Array]:
    """The latitudes and longitudes of anything that has them."""
    degrees = np.fromiter(chain.from_iterable(map(attrgetter("latitude", "longitude"), things)), dtype=float)
    return degrees[::2], degrees[1::2]


def from_cartesian(points: Array) -> tuple[Array, Array]:
    x, y, z = points[..., 0], points[..., 1], points[..., 2]
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def stepped(points: Array, steps: Array) -> Array:
    """Earth-centred points, moved by short steps that are given as north + east·i. Quicker than `travel`."""
    east = np.cross([0, 0, 1.0], points) + 1e-9
    east /= np.linalg.norm(east, axis=-1, keepdims=True)
    moved = points + steps.real[..., None] * np.cross(points / EARTH_RADIUS_KM, east) + steps.imag[..., None] * east
    return moved * (EARTH_RADIUS_KM / np.linalg.norm(moved, axis=-1, keepdims=True))


def median_position(latitudes: Array, longitudes: Array) -> tuple[float, float]:
    """The median latitude and longitude, with longitudes counted from their circular mean."""
    if len(latitudes) == 1:
        return float(latitudes[0]), float(wrap_degrees(longitudes[0]))
    middle = from_cartesian(cartesian(latitudes, longitudes).mean(axis=0))[1]
    return float(np.median(latitudes)), float(wrap_degrees(middle + np.median(wrap_degrees(longitudes - middle))))


def to_plane(
    origin_latitude: ArrayLike, origin_longitude: ArrayLike, latitude: ArrayLike, longitude: ArrayLike
) -> tuple[Array, Array]:
    """East and north on the azimuthal equidistant plane about the origin."""
    bearing, km = bearing_and_distance(origin_latitude, origin_longitude, latitude, longitude)
    return km * np.sin(np.radians(bearing)), km * np.cos(np.radians(bearing))


def from_plane(
    origin_latitude: ArrayLike, origin_longitude: ArrayLike, east: ArrayLike, north: ArrayLike
) -> tuple[Array, Array]:
    return travel(origin_latitude, origin_longitude, np.degrees(np.arctan2(east, north)), np.hypot(east, north))


def shapes_from_plane(origin_latitudes: ArrayLike, origin_longitudes: ArrayLike, shapes: Any) -> Array:
    """Turns shapes, each on the plane about its own origin, into longitude and latitude, cut at the 180th meridian."""
    planar = np.array(shapes, dtype=object, ndmin=1)
    latitudes, longitudes = (np.broadcast_to(values, planar.shape) for values in (origin_latitudes, origin_longitudes))
    # Straight edges bend in degrees, the more so the nearer the pole.
    to_pole = np.radians(90 - np.abs(latitudes)) * EARTH_RADIUS_KM
    lengths = shapely.length(planar)
    longest_edges = np.maximum(to_pole / 50, lengths / 400 + 1e-6)
    is_large = lengths > longest_edges
    planar[is_large] = shapely.segmentize(planar[is_large], longest_edges[is_large])
    points, owner = shapely.get_coordinates(planar, return_index=True)
    latitude, longitude = from_plane(latitudes[owner], longitudes[owner], points[:, 0], points[:, 1])
    result = shapely.set_coordinates(planar.copy(), np.column_stack([longitude, latitude]))
    jumps = (np.abs(np.diff(longitude)) > 180) & (np.diff(owner) == 0)
    for index in np.unique(owner[1:][jumps]):
        result[index] = cut_at_antimeridian(result[index])
    return result


def points_at(positions: Iterable[tuple[float | None, float | None]] | Array) -> Array:
    """From latitudes and longitudes. Where one is None or NaN, the point is None."""
    degrees = np.array(positions if isinstance(positions, np.ndarray) else list(positions), dtype=float).reshape(-1, 2)
    points = shapely.points(np.nan_to_num(degrees[:, ::-1]))
    points[np.isnan(degrees[:, 0])] = None
    return points


def lines_between(starts: Array, ends: Array) -> Array:
    """From rows of latitude and longitude. A line with a NaN end is None."""
    pairs = np.stack([starts, ends], axis=1)[..., ::-1]
    lines = shapely.linestrings(np.nan_to_num(pairs))
    lines[np.isnan(pairs).any(axis=(1, 2))] = None
    for at in np.flatnonzero(np.abs(starts[:, 1] - ends[:, 1]) > 180):
        latitude, longitude = ends[at]
        line = shapely.LineString([to_plane(latitude, longitude, *starts[at]), (0, 0)])
        lines[at] = shapes_from_plane(latitude, longitude, [line])[0]
    return lines


def shape_to_plane(origin_latitude: float, origin_longitude: float, shape: Any) -> Any:
    return shapely.transform(
        shape, lambda points: np.column_stack(to_plane(origin_latitude, origin_longitude, points[:, 1], points[:, 0]))
    )


def cut_at_antimeridian(shape: Any) -> Any:
    """The same lines or polygons between 180 degrees west and east, in pieces where they cross that meridian."""
    pieces = []
    for part in shapely.get_parts(shape):
        if part.geom_type == "Polygon":
            holes = shapely.union_all([_fill_ring(ring) for ring in part.interiors])
            pieces.append(shapely.difference(_fill_ring(part.exterior), holes))
        else:
            pieces.append(_fold_onto_world(shapely.LineString(_unwrapped(part))))
    return shapely.union_all(pieces)


def _unwrapped(line: Any) -> Array:
    points = shapely.get_coordinates(line)
    points[:, 0] = np.unwrap(points[:, 0], period=360)
    return points


def _fill_ring(ring: Any) -> Any:
    points = _unwrapped(ring)
    if abs(points[-1, 0] - points[0, 0]) > 180:  # The ring goes round a pole.
        pole = np.copysign(90, points[:, 1].mean())
        points = np.vstack([points, [points[-1, 0], pole], [points[0, 0], pole]])
    return _fold_onto_world(shapely.make_valid(shapely.Polygon(points)))


def _fold_onto_world(shape: Any) -> Any:
    shifted = [
        shapely.transform(shape, lambda points, by=shift: points + np.array([by, 0])) for shift in (-360, 0, 360)
    ]
    parts = shapely.get_parts(shapely.get_parts(shapely.intersection(shifted, _WORLD)))
    return shapely.union_all(parts[shapely.get_dimensions(parts) == shapely.get_dimensions(shape)])
