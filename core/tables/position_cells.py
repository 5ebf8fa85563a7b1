"""Makes one angle, or one number of metres, of the cells that a column of coordinates may have."""

import re
from typing import Any

from .coordinates import UNREADABLE, BadCoordinates, metres_in_unit, parse_metres, parse_number

_ONE_NUMBER = re.compile(r"(\D{0,12}?)(\d{1,3}(?:[.,]\d+)?)(\D{0,12})")
_PLAIN_PARTS = re.compile(r"-?\d{1,3}°\d\d?(?:\.\d+'|'(?:\d\d?(?:\.\d+)?)?)", re.ASCII)
_AXIS_LETTER = re.compile(r"(?i)^[enxy][ :=]*(?=\d)|(?<=\d) ?(?:m\.? ?)?[en]\.?$")
_NEVER_IN_METRES = re.compile(r"[°ºNSW:]")
# Less than this is a slip in degrees rather than a grid's metres.
_LEAST_GRID_METRES = 10_000


def joined_angle(degrees: str, minutes: str, seconds: str) -> str:
    """One angle of cells that may each have a mark, a sign or a hemisphere. Degrees with a fraction are complete."""
    if _PLAIN_PARTS.fullmatch(plain := f"{degrees}°{minutes or 0}'{seconds}"):
        return plain
    if not (first := _ONE_NUMBER.fullmatch(degrees)) or (parse_number(first[2]) or 0) % 1:
        return degrees
    second, third = (_ONE_NUMBER.fullmatch(part or "0") for part in (minutes, seconds))
    if not second or not third:
        raise BadCoordinates(UNREADABLE)
    around = " ".join(part[1] + " " + part[3] for part in (first, second, third))
    sides = " ".join(re.findall(r"[A-Z]\w*|\b[nw]\b", around))
    sign, last = "-" if re.search("[-−]", around) else "", third[2] if parse_number(third[2]) else ""
    return f"{sign}{first[2]}° {second[2]}' {last} {sides}"


def unpacked_angle(number: float, packing: str) -> str:
    """The degrees, minutes and seconds of a number such as 384415 or 38.4415."""
    places = 4 if packing.endswith("ss") else 2
    whole, fraction = f"{abs(number) * 10 ** (places * ('.' in packing)):0{places + 7}.5f}".split(".")
    parts = [whole[:-4], whole[-4:-2], whole[-2:]] if places == 4 else [whole[:-2], whole[-2:]]
    return f"{'-' * (number < 0)}{' '.join(parts)}.{fraction}"


def in_metres(text: str, heading: str) -> Any:
    """An easting or northing without its letter, and in metres if its heading has another unit."""
    text = _AXIS_LETTER.sub("", text)
    unit, number = metres_in_unit(heading), parse_metres(text)
    return number * unit if unit != 1 and number is not None else text


def is_metres(value: Any) -> bool:
    """ "41,125" is degrees with a decimal comma, and "41 30 00" has minutes and seconds."""
    if isinstance(value, str) and _NEVER_IN_METRES.search(value):
        return False
    if (number := parse_number(value)) is not None:
        return abs(number) >= _LEAST_GRID_METRES
    return parse_metres(value) is not None and abs(grid_metres(value)) >= 100 * _LEAST_GRID_METRES


def grid_metres(value: Any) -> float:
    """No grid reference is given to the millimetre, so of two readings the larger is meant."""
    readings = [reading for comma in (False, True) if (reading := parse_metres(value, comma)) is not None]
    if not readings:
        raise BadCoordinates(UNREADABLE)
    return max(readings, key=abs)
