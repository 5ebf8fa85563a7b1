"""Reads the positions, lengths and years that a reviewer types."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ..errors import RelatumError
from ..tables.coordinates import BadCoordinates, checked_position, parse_degrees, parse_metres
from ..tables.notations.finding import position_in
from ..tables.notations.written import Context
from ..tables.table import Transform

UNITS_KM = {"m": 0.001, "km": 1.0, "mi": 1.609344, "ft": 0.0003048, "yd": 0.0009144}
_LENGTH = re.compile(r"(?i)±?\s*(?P<number>[\d., ']*\d)\s*(?P<unit>km|mi|m|ft|yd|)(?:les?|et(?:re|er)s?)?\.?")
_DATUM = re.compile(r"(?i)[a-z]{2,} ?\d+")
_YEARS = re.compile(r"(\d{4})?\s*(?:[-–/]|to)\s*(\d{4})?")


class Length(NamedTuple):
    amount: float
    unit: str

    @property
    def km(self) -> float:
        return self.amount * UNITS_KM[self.unit]

    def __str__(self) -> str:
        return f"{self.amount:.10g} {self.unit}"


def read_length(text: str) -> Length:
    """A bare number is in metres."""
    found = _LENGTH.fullmatch(text.strip())
    if not found or (amount := parse_metres(found["number"])) is None:
        raise RelatumError(f"'{text.strip()[:40]}' is no length. Write it as 500 m, 1.5 km, 2 mi or 300 ft.")
    return Length(amount, found["unit"].lower() or "m")


def read_position(text: str, transform: Transform | None = None) -> tuple[float, float, float | None]:
    """Latitude and longitude, in any notation that a label may have, and the radius in km if one follows."""
    text = text.strip()
    parts = re.split(r"\s*;\s*|,\s+|\s+" if re.search(r"[;\s]", text) else ",", text, maxsplit=2)
    with suppress(BadCoordinates, RelatumError):
        # In "41 30 10", the parts may be of one angle.
        if len(parts) > 1 and (re.search("[,;]", text) or "." in parts[0]):
            return *checked_position(*parse_degrees(*parts[:2])), read_length(parts[2]).km if parts[2:] else None
    found = position_in(text, Context(transform, is_cell=True))
    if found and len(found.positions) == 1 and not found.needs_support:
        # Beside it there may be a datum, such as NAD27, but no number that would go unread.
        rest = text[: found.start] + _DATUM.sub("", text[found.end :])
        if not any(map(str.isdigit, rest)):
            return *found.positions[0], None
    with suppress(BadCoordinates):
        if len(parts) == 2:
            return *checked_position(*parse_degrees(*parts)), None
    raise RelatumError(f"Nothing was moved: '{text[:60]}' is no position. Write it as -43.803, 173.021.")


def year_test(text: str) -> Callable[[str], bool]:
    """For "1950", "1950-1965", "-1900" or "1990-". The first digits of a year stand for all that start so."""
    if span := _YEARS.fullmatch(text):
        return lambda year: bool(year) and (span[1] or "0") <= year <= (span[2] or "9999")
    return lambda year: year.startswith(text.removesuffix("0s"))
