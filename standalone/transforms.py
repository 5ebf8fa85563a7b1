"""Coordinate transforms for the engine, through pyproj. Inside QGIS these would crash Processing's threads."""

import math
from functools import cache

from pyproj import CRS, Transformer, network
from pyproj.exceptions import CRSError, ProjError

from ..core.errors import RelatumError
from ..core.tables.datums import WGS84


def check_crs(definition: str) -> None:
    try:
        CRS(definition)
    except CRSError:
        raise RelatumError(f"'{definition}' is not a known CRS. Give a code such as EPSG:2193.") from None


@cache
def transformer(definition: str, in_degrees: bool) -> Transformer | None:
    network.set_network_enabled(False)  # Datum shifts would otherwise fetch grids, where PROJ_NETWORK is on.
    try:
        crs = CRS(definition)
        if crs.is_geographic and not in_degrees:
            return None
        return Transformer.from_crs(crs.geodetic_crs if in_degrees else crs, WGS84, always_xy=True)
    except ProjError:
        return None


def to_wgs84(definition: str, x: float, y: float, in_degrees: bool) -> tuple[float, float] | None:
    if (found := transformer(definition, in_degrees)) is None:
        return None
    longitude, latitude = found.transform(x, y)
    return (latitude, longitude) if math.isfinite(latitude + longitude) else None
