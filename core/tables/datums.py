"""Coordinate systems by the names that collections give them."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..folding import fold
from .coordinates import BadCoordinates

WGS84 = "EPSG:4326"


class _System(NamedTuple):
    pattern: str
    code: int
    utm_base: int = 0
    """A UTM zone's EPSG code, less its number."""
    hemisphere: str = ""


# Grids come before the datums that their names may include. Datums within 2 m of WGS 84 count as it.
_SYSTEMS = (
    _System("nztm|newzealandtransverse", 2193),
    _System("nzmg|newzealandmapgrid", 27200),
    _System("britishnationalgrid|^bng$", 27700),
    _System("nad(?:19)?27|northamerican.*27", 4267, 26700, "N"),
    _System("agd(?:19)?66|australiangeodetic.*66", 4202, 20200, "S"),
    _System("agd(?:19)?84|australiangeodetic.*84", 4203, 20300, "S"),
    _System("nzgd(?:19)?49|(?:newzealand|nz)geodetic.*49", 4272),
    _System("^ed(?:19)?50|european.*50", 4230, 23000, "N"),
    _System("osgb(?:19)?36", 4277),
    _System("psad(?:19)?56|provisionalsouthamerican", 4248),
    _System("^sad(?:19)?69|southamerican.*69", 4618),
    _System("oldhawaiian", 4135),
    _System("tokyo", 4301),
    _System("wgs(?:19)?72|worldgeodetic.*72", 4322),
    _System("nad(?:19)?83|northamerican.*83|etrs", 4326, 0, "N"),
    _System("gda|^mga|nzgd(?:20|2k)", 4326, 0, "S"),
    _System("wgs(?:19)?84|worldgeodetic|itrf|sirgas", 4326),
)
_CODE = re.compile(r"(?:.*epsg\D{0,3})?(\d{4,5})\)?")
_ZONE = re.compile(r"(?:utm|zon[ea]|\s)*(\d{1,2})\s*(north|south|norte|sur|[c-hj-np-x])?")
# Band S lies north of the equator, between these northings. South of it, only these zones have land there.
_BAND_S_NORTHINGS = (3_540_000, 4_440_000)
_FAR_SOUTHERN_ZONES = frozenset({18, 19, 20, 21, 57, 58, 59})


def _system(text: str) -> _System | None:
    plain = re.sub(r"[\W_]", "", fold(text))
    return next((system for system in _SYSTEMS if re.search(system.pattern, plain)), None)


@lru_cache(maxsize=1024)
def crs_named(text: str) -> str:
    """An EPSG code such as "EPSG:4267", or "" where the text names no system that is known."""
    if code := _CODE.fullmatch(text.lower()):
        return f"EPSG:{code[1]}"
    return f"EPSG:{system.code}" if (system := _system(text)) else ""


def utm_crs(zone: str, datum: str, northing: float) -> str:
    """The code of a zone such as "11N", "59G" or "55 south" on a datum, or "" if the text is no zone."""
    match = _ZONE.fullmatch(zone.lower())
    if not match or not 1 <= (number := int(match[1])) <= 60:
        return ""
    system = next((one for one in _SYSTEMS if one.code != 4326 and crs_named(datum) == f"EPSG:{one.code}"), None)
    system = system or _system(datum) or _SYSTEMS[-1]
    hemisphere = system.hemisphere or _hemisphere(match[2] or "", number, northing)
    if not hemisphere:
        raise BadCoordinates("the UTM zone needs 'north' or 'south' after its number")
    if system.code != 4326 and not system.utm_base:
        return ""
    return f"EPSG:{(system.utm_base or (32600 if hemisphere == 'N' else 32700)) + number}"


def _hemisphere(letters: str, zone: int, northing: float) -> str:
    if letters == "s" and _BAND_S_NORTHINGS[0] <= northing <= _BAND_S_NORTHINGS[1]:
        return "" if zone in _FAR_SOUTHERN_ZONES else "N"
    if not letters:
        return ""
    return "S" if letters in ("s", "south", "sur") or letters < "n" else "N"
