"""Numbers and coordinates as people type them."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import Any

from .notations.angles import o_is_east, read_angle, usual_angle
from .table import cell_text

NO_COORDINATES = "no coordinates"
UNREADABLE = "unreadable coordinates"
ZERO_COORDINATES = "coordinates are 0, 0"

_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[,. \u00a0\u202f'’])\d{3}(?:(?P=mark)\d{3})*(?P<fraction>[.,]\d+)?")
_UNITS = {"km|kilomet\\w+": 1000.0, "mi|miles?|millas": 1609.344, "ft|feet|pies": 0.3048}
_BLANKS = frozenset({"", "na", "n/a", "nan", "null", "none", "\\n", "-", "?", "nd", "#n/a"})


class BadCoordinates(ValueError):
    """The message is the reason, worded for the list of skipped rows."""


def is_blank(text: str) -> bool:
    return len(text) < 5 and text.lower() in _BLANKS


def parse_number(value: Any) -> float | None:
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None


def parse_metres(value: Any, decimal_comma: bool = False) -> float | None:
    """A length in metres. "1,500" is fifteen hundred and "804.672" half a mile, unless the file has decimal commas."""
    text = cell_text(value).removesuffix("m").strip()
    if isinstance(value, str) and (grouped := _GROUPED.fullmatch(text)):
        is_fraction = text.count(mark := grouped["mark"]) == 1 and mark == ("," if decimal_comma else ".")
        if grouped["fraction"] or not is_fraction:
            text = text.replace(mark, "")
    return parse_number(text)


@lru_cache(maxsize=256)
def metres_in_unit(heading: str) -> float:
    """The length of the unit that a column's heading names, as "Uncertainty (km)" does. With none, it is the metre."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading).lower()
    return next((metres for unit, metres in _UNITS.items() if re.search(rf"\b(?:{unit})\b", words)), 1.0)


def parse_angle(value: Any, hemispheres: str) -> float:
    """Decimal degrees, or degrees, minutes and seconds. `hemispheres` has the letters that this axis allows."""
    return _angle_and_letter(value, hemispheres)[0]


def parse_degrees(latitude: Any, longitude: Any) -> tuple[float, float]:
    """Both angles. Where they lie tells whether an O is west or east."""
    north, (east, letter) = parse_angle(latitude, "NS"), _angle_and_letter(longitude, "EWO")
    return north, -east if letter == "O" and o_is_east(north, east) else east


def _angle_and_letter(value: Any, hemispheres: str) -> tuple[float, str]:
    if not (angle := isinstance(value, str) and usual_angle(value)):
        if (number := parse_number(value)) is not None:
            return number, ""
        text = cell_text(value).lstrip("'")
        if is_blank(text):
            raise BadCoordinates(NO_COORDINATES)
        if (number := parse_number(unicodedata.normalize("NFKC", text))) is not None:
            return number, ""
        angle = usual_angle(text) or read_angle(text)
    degrees, letter = angle or (None, "")
    if degrees is None or letter not in hemispheres or (degrees < 0 and letter in ("N", "E")):
        raise BadCoordinates(UNREADABLE)
    return -abs(degrees) if letter in ("S", "W", "O") else degrees, letter


def checked_position(latitude: float, longitude: float) -> tuple[float, float]:
    """Longitudes may run from 0 to 360, as they do in Pacific data."""
    if latitude == 0 and longitude == 0:
        raise BadCoordinates(ZERO_COORDINATES)
    if not (-90 <= latitude <= 90 and -180 <= longitude <= 360):
        raise BadCoordinates("coordinates out of range")
    # Rounding removes the noise of a reprojection, so that equal points stay equal.
    return round(latitude, 7), round(longitude - 360 if longitude > 180 else longitude, 7)
