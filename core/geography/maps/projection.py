"""Moves many points at once between a map's CRS and WGS 84.

GDAL does it wherever it has its own bindings, as in QGIS, whose threads pyproj's transformers would crash.
"""

from collections.abc import Callable
from importlib.util import find_spec

import numpy as np
import shapely

from ...errors import RelatumError
from ...geodesy import Array
from ...tables.datums import WGS84

Projection = Callable[[Array], Array]
"""From rows of x and y to rows of x and y, which are not finite where there is no answer."""


def projection(source: str, target: str) -> Projection | None:
    """None if the two are the same. Raises a `RuntimeError` if no way leads from one to the other."""
    return (_with_gdal if find_spec("osgeo") else _with_pyproj)(source, target)


def shapes_in_degrees(shapes: Array, crs: str, layer_name: str) -> Array:
    """A layer that states no CRS is taken to be in WGS 84."""
    try:
        move = projection(crs, WGS84) if crs else None
    except RuntimeError as error:
        raise RelatumError(f"The CRS of {layer_name} cannot be transformed to WGS 84. Give it its true one.") from error
    return shapes if move is None else shapely.transform(shapes, move)


def _with_gdal(source: str, target: str) -> Projection | None:
    from osgeo import gdal, osr

    with osr.ExceptionMgr():
        systems = osr.SpatialReference(), osr.SpatialReference()
        for system, definition in zip(systems, (source, target), strict=True):
            system.SetFromUserInput(definition)
            system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
        if systems[0].IsSame(systems[1]):
            return None
        transformation = osr.CoordinateTransformation(*systems)

    def move(points: Array) -> Array:
        with osr.ExceptionMgr(useExceptions=False), gdal.quiet_errors():
            return np.array(transformation.TransformPoints(points.tolist()), float).reshape(-1, 3)[:, :2]

    return move


def _with_pyproj(source: str, target: str) -> Projection | None:
    from pyproj import CRS, Transformer, network

    if CRS(source).equals(target, ignore_axis_order=True):
        return None
    network.set_network_enabled(False)
    transformer = Transformer.from_crs(source, target, always_xy=True)
    return lambda points: np.column_stack(transformer.transform(points[:, 0].tolist(), points[:, 1].tolist()))
