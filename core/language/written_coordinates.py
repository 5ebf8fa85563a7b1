"""Coordinates and grid references written in a description."""

import re
from contextlib import suppress
from typing import NamedTuple

from ..tables.coordinates import BadCoordinates, checked_position, parse_angle
from ..tables.datums import crs_named, utm_crs
from ..tables.table import Transform

_MINUTE, _SECOND = r"['’′´`]", r"(?:[\"”″“]|['’′´]{2})"
_DMS = (
    r"\d{1,3}(?:\.\d+)?(?:\s*(?:[°º˚]|deg\.?|d(?=\s?\d))\s*|[ :](?=\d))"
    rf"(?:\d{{1,2}}(?:\.\d+)?(?:\s*(?:{_MINUTE}(?!{_MINUTE})|min\.?)\s*|[ :](?=\d))?"
    rf"(?:\d{{1,2}}(?:\.\d+)?\s*(?:{_SECOND}|sec\.?)?)?)?"
)
_ANGLE = rf"(?:{_DMS}|\d{{1,3}}[.,]\d{{2,}})"
_BETWEEN = r"[\s,;/x.]{0,4}(?:lat(?:itude)?[\s.,;]*)?(?:lon(?:g|gitude)?[\s.:=]*)?"
_PAIRS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\d.])(?P<latitude>{_ANGLE}\s*[ns])(?:orth|outh)?{_BETWEEN}(?P<longitude>{_ANGLE}\s*[ewo])(?:ast|est)?\b",
        rf"\b(?P<latitude>[ns]\s?{_ANGLE}){_BETWEEN}(?P<longitude>[ewo]\s?{_ANGLE})",
        rf"(?<![\w.−-])(?P<latitude>[-−+]?{_ANGLE})(?![\d.]\d){_BETWEEN}(?<![\d.])(?P<longitude>[-−+]?{_ANGLE})(?!\d|\s*(?:km|mi|m|ft)\b)",
    )
]
_GRID_NUMBER = r"\d{1,2}[ ,]?\d{2,3}[ ,]\d{3}(?!\d)|\d{6,7}(?!\d)|\d{3}, ?\d{3}(?!\d)"
_GRID_LEAD = re.compile(r"\b(?:utm|nztm|nzmg)|\b\d{1,2}[c-x]\s+(?=\d{6,7}\s*m?e?[\s,]+\d{7})", re.IGNORECASE)
_ZONE = re.compile(
    r"(?:^|zone|utm(?:'?s)?|z|[;:,])[\s:.-]*([1-6]?\d)\s?([c-x])?(?:\b|(?=\d{6}e))"
    r"(?![ ,]\d{2} \d{3}\s*m?[en])(?!\s*km)",
    re.IGNORECASE,
)
_SHEET = re.compile(r"\b([a-z])\s?([0-4]\d|50)[\s:/,-]+(?:gr\s*)?(\d{3})[\s/-]?(\d{3})\b", re.IGNORECASE)
_NEW_ZEALAND = re.compile(r"nzms\s?260|new zealand|aotearoa|\bnz\b", re.IGNORECASE)
_SIX_DIGITS = re.compile(r"(?:\D*\d){6}")
_LAST_NAD27_ZONE = 22
_DEGREE_KM = 111.3


class Written(NamedTuple):
    text: str
    positions: list[tuple[float, float]]
    """More than one where the zone, hemisphere or sign is left open."""
    precision_km: float
    needs_support: bool
    """True where only the rest of the record can tell whether, or how, to read it."""


def read_written(description: str, country: str, transform: Transform | None) -> Written | None:
    if not _SIX_DIGITS.match(description):
        return None
    if written := _geographic(description):
        return written
    return (_grid(description, transform) or _map_sheet(description, country, transform)) if transform else None


def _geographic(description: str) -> Written | None:
    for number, pattern in enumerate(_PAIRS):
        for match in pattern.finditer(description):
            parts = [
                re.sub(r"(?i)(min|sec)\.?|(?<=deg)\.", " ", match[axis]).strip() for axis in ("latitude", "longitude")
            ]
            is_signed = number < 2 or any(part[0] in "-−" for part in parts)
            step = max(map(_step_degrees, parts))
            is_marked = number < 2 or any(re.search("[°º˚]|deg", part) for part in parts)
            if not is_marked and (step > (0.011 if is_signed else 0.0011) or (not is_signed and " " in parts[0])):
                continue
            with suppress(BadCoordinates):
                latitude, longitude = checked_position(parse_angle(parts[0], "NS"), parse_angle(parts[1], "EWO"))
                signs = [(1, 1)] if is_signed else [(1, 1), (1, -1), (-1, 1), (-1, -1)]
                positions = [(north * latitude, east * longitude) for north, east in signs]
                return Written(match[0].strip(), positions, step * _DEGREE_KM * 2**0.5, not is_signed)
    return None


def _step_degrees(angle: str) -> float:
    numbers = re.findall(r"\d+(?:[.,](\d+))?", angle)
    return 10.0 ** -len(numbers[-1]) / 60 ** (len(numbers) - 1)


def _grid(description: str, transform: Transform) -> Written | None:
    if not (lead := _GRID_LEAD.search(description)):
        return None
    text = description[lead.start() : lead.start() + 90]
    zone = _ZONE.search(text)
    rest = text[zone.end() :] if zone else text
    found = list(re.finditer(rf"(?<![\d.])(?:{_GRID_NUMBER})", rest))[:2]
    if len(found) < 2:
        return None
    easting, northing = sorted(int(re.sub(r"\D", "", match[0])) for match in found)
    precision = max(
        0.01, 10 ** min(len(str(value)) - len(str(value).rstrip("0")) for value in (easting, northing)) / 1000
    )
    datum = "NAD27" if "nad27" in re.sub(r"\W", "", description.lower()) else ""
    systems = _grid_systems(lead[0].lower(), zone, easting, northing, datum)
    positions = [position for system in systems if (position := transform(system, easting, northing, False))]
    written = text[: (zone.end() if zone else 0) + found[1].end()]
    return Written(written, positions, precision, len(systems) > 1) if positions else None


def _grid_systems(lead: str, zone: re.Match[str] | None, easting: int, northing: int, datum: str) -> list[str]:
    """The coordinate systems that the reference may be in: several, where its zone or hemisphere is left open."""
    if lead in ("nztm", "nzmg"):
        return [crs_named(lead)]
    if not 100_000 <= easting <= 900_000:
        return []
    numbers = [int(zone[1])] if zone and 1 <= int(zone[1]) <= 60 else range(1, 61)
    band = (zone[2] or "").lower() if zone else ""
    # "11S" may be band S, in the north, or stand for south. I and O are no bands.
    sides = ["north", "south"] if band in ("", "s", "i", "o") else [band]
    systems = (
        utm_crs(f"{number} {side}", datum if number <= _LAST_NAD27_ZONE else "", northing)
        for number in numbers
        for side in sides
    )
    return list(dict.fromkeys(filter(None, systems)))


def _map_sheet(description: str, country: str, transform: Transform) -> Written | None:
    """NZMS 260 sheets are 40 km by 30 km, and a reference gives hundreds of metres within a 100 km square."""
    if not (match := _SHEET.search(description)) or re.search(r"(?i)nzms\s?1\b", description):
        return None
    middle = 1_990_000 + 40_000 * (ord(match[1].lower()) - ord("a")), 6_805_000 - 30_000 * int(match[2])
    moves = [
        (int(digits) * 100 + 50 - centre + 50_000) % 100_000 - 50_000
        for digits, centre in zip(match.groups()[2:], middle, strict=True)
    ]
    if abs(moves[0]) > 30_000 or abs(moves[1]) > 25_000:
        return None
    position = transform(crs_named("NZMG"), middle[0] + moves[0], middle[1] + moves[1], False)
    is_certain = _NEW_ZEALAND.search(f"{description} {country}")
    return Written(match[0], [position], 0.071, not is_certain) if position else None
