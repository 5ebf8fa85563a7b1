"""Reads distances and bearings from words that the relation grammar has matched."""

import math
import re
from collections.abc import Sequence

from ..names.compass import mean_bearing
from .words import Word

AMOUNT = r"(?:[#NFH](?:-?[#NFH]|[-T]~?[#NFH]|&a?[FH#N]|a[#NF]){0,4}(?:o?a)?|aH?(?:oa)?)"
MILE_KM = 1.609344
_FEWEST_METRES = 10
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def read_amount(words: Sequence[Word], unit_km: float) -> float:
    """ "1 1/2", "two and a half", "three quarters of a", "twenty-five"; a range gives its middle."""
    ends = [0.0]
    last: Word | None = None
    last_value = 0.0
    linked = ""
    for word in words:
        if word.cue not in "#NFH":
            linked += word.cue
            continue
        # "1,500 m" is fifteen hundred metres, and "1,500 km" one and a half kilometres.
        value = word.number * 1000 if unit_km < 0.1 and _THOUSANDS.fullmatch(word.key) else word.number
        if last is None:
            ends[-1] = value
        elif word.cue == "H" and last.cue == "N" and "&" not in linked and "T" not in linked:
            ends[-1] += last_value * (value - 1)
        elif word.cue == "N" and value >= 100 and not linked:
            ends[-1] *= value
        elif _continues(last, word, linked):
            ends[-1] += value
        else:
            ends.append(value)
        last, last_value, linked = word, value, ""
    if last is None:
        return 1.0
    # Of two numbers side by side with nothing between, the first belongs to something else.
    is_range = len(ends) > 1 and ends[-2] < ends[-1] and any(word.cue in "-T&a" for word in words[1:-1])
    return (ends[-2] + ends[-1]) / 2 if is_range else ends[-1]


def _continues(last: Word, word: Word, linked: str) -> bool:
    if "T" in linked:
        return False
    if word.cue in "FH":
        return last.cue in "#N" and last.number.is_integer()
    return (
        last.cue == word.cue == "N"
        and last.number >= 20
        and word.number < min(last.number, 100)
        and (word.number < 10 or last.number >= 100)
    )


def read_distance(words: Sequence[Word], m_may_be_miles: bool = False) -> float:
    """The first amount and unit; a conversion in brackets repeats it."""
    unit = next(position for position, word in enumerate(words) if word.cue == "u")
    km = read_amount(words[:unit], words[unit].unit_km) * words[unit].unit_km
    if m_may_be_miles and words[unit].key == "m" and km < _FEWEST_METRES / 1000:
        # Older labels write "3 m NW of Colac", and nobody measures so few metres from a place.
        return km * 1000 * MILE_KM
    is_and_a_half = [word.cue for word in words[unit + 1 : unit + 4]] in (["&", "a", "H"], ["&", "H"])
    return km + words[unit].unit_km / 2 if is_and_a_half else km


def read_bearing(words: Sequence[Word]) -> float | None:
    points = [word.bearing for word in words if word.cue in "DzA"]
    degrees = next((word.number for word in words if word.cue == "#"), None)
    if degrees is None:
        return _compass_bearing(points, by=any(word.key == "by" for word in words))
    if len(points) == 2 and points[0] % 180 == 0 and points[1] % 180 == 90 and words[-1].cue in "Dz" and degrees <= 90:
        return _turn(points[0], points[1], degrees)  # N 30° E
    stated = _compass_bearing(points)
    if degrees > 360 or (stated is not None and abs((degrees - stated + 180) % 360 - 180) > 67.5):
        return stated
    return degrees % 360


def _compass_bearing(points: list[float], by: bool = False) -> float | None:
    if len(points) < 2:
        return points[0] if points else None
    rest = _compass_bearing(points[1:])
    if rest is None:
        return None
    return _turn(points[0], rest, 11.25) if by else mean_bearing([points[0], rest])


def _turn(start: float, toward: float, degrees: float) -> float:
    return (start + math.copysign(degrees, (toward - start + 180) % 360 - 180)) % 360


def add_legs(legs: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The bearing and distance in one straight line, from several of each."""
    if len(legs) == 1:
        return legs[0]
    east = sum(km * math.sin(math.radians(bearing)) for bearing, km in legs)
    north = sum(km * math.cos(math.radians(bearing)) for bearing, km in legs)
    return round(math.degrees(math.atan2(east, north)), 6) % 360, math.hypot(east, north)
