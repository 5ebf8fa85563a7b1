"""Numbers and coordinates as people type them."""

import math
import re
import unicodedata
from typing import Any

from .table import cell_text

NO_COORDINATES = "no coordinates"
ZERO_COORDINATES = "coordinates are 0, 0"

_NUMBER = r"\d+(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"""(?P<before>[NSEWO])?\s*(?P<minus>-)?\+?\s*(?P<degrees>{_NUMBER})\s*(?:[°º˚:d]|deg)?\s*
    (?:(?<![\d.,])(?P<minutes>{_NUMBER})\s*['’′´`:m]?\s*
    (?:(?<![\d.,])(?P<seconds>{_NUMBER})\s*(?:["”″“]|['’′´]{{2}})?)?)?\s*(?P<after>[NSEWO])?""",
    re.VERBOSE | re.IGNORECASE,
)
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


def metres_in_unit(heading: str) -> float:
    """The length of the unit that a column's heading names, as "Uncertainty (km)" does. With none, it is the metre."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading).lower()
    return next((metres for unit, metres in _UNITS.items() if re.search(rf"\b(?:{unit})\b", words)), 1.0)


def parse_angle(value: Any, hemispheres: str) -> float:
    """Decimal degrees, or degrees, minutes and seconds. `hemispheres` has the letters that this axis allows."""
    if (number := parse_number(value)) is not None:
        return number
    text = cell_text(value).lstrip("'").replace("−", "-").replace("–", "-")
    if is_blank(text):
        raise BadCoordinates(NO_COORDINATES)
    if (number := parse_number(unicodedata.normalize("NFKC", text))) is not None:
        return number
    match = _ANGLE.fullmatch(text)
    if not match:
        raise BadCoordinates("unreadable coordinates")
    degrees, minutes, seconds = (parse_number(match[part]) or 0.0 for part in ("degrees", "minutes", "seconds"))
    hemisphere = (match["before"] or match["after"] or "").upper()
    if minutes >= 60 or seconds > 60 or hemisphere not in hemispheres or (match["minus"] and hemisphere in ("N", "E")):
        raise BadCoordinates("unreadable coordinates")
    sign = -1 if match["minus"] or hemisphere in ("S", "W", "O") else 1
    return sign * (degrees + minutes / 60 + seconds / 3600)


def checked_position(latitude: float, longitude: float) -> tuple[float, float]:
    """Longitudes may run from 0 to 360, as they do in Pacific data."""
    if latitude == 0 and longitude == 0:
        raise BadCoordinates(ZERO_COORDINATES)
    if not (-90 <= latitude <= 90 and -180 <= longitude <= 360):
        raise BadCoordinates("coordinates out of range")
    # Rounding removes the noise of a reprojection, so that equal points stay equal.
    return round(latitude, 7), round(longitude - 360 if longitude > 180 else longitude, 7)
