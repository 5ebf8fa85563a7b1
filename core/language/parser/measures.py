"""Reads distances and bearings from words that the relation grammar has matched."""

import math
import re
from collections.abc import Sequence

from ..compass import mean_bearing, turned
from .word_classes import InCue
from .words import Word

AMOUNT_PATTERN = """(?:
    NUMBER (?:
        DASH? NUMBER                        # 1 1/2, twenty-five
      | [DASH TO] FILLER? NUMBER            # 2 to 3
      | AND AN? NUMBER                      # two and a half
      | AN [NUMERAL NUMBER_WORD FRACTION]   # 2 a 3, in Spanish
    ){0,4} (?:OF? AN)?                      # three quarters of a
  | AN FRACTION_WORD? (?:OF AN)?            # a, a quarter of a
)"""
MILE_KM = 1.609344
# Where a label does not say how the time was spent, it may have been in a car.
_FASTEST_KMH = 80
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_RANGE_LINKS = InCue.any_of("DASH TO AND AN")
_FRACTIONS = InCue.any_of("FRACTION FRACTION_WORD")
_WHOLE_NUMBERS = InCue.any_of("NUMERAL NUMBER_WORD")
_POINTS = InCue.any_of("POINT COMPASS_ADJECTIVE")
_AND_A_HALF = InCue.pattern("AND AN? FRACTION_WORD")


def read_amount(words: Sequence[Word], unit_km: float) -> float:
    """The number in "1 1/2", "two and a half" or "twenty-five". A range gives its middle."""
    ends = [0.0]
    last: Word | None = None
    last_value = 0.0
    linked = ""
    for word in words:
        if word.cue not in InCue.NUMBER:
            linked += word.cue
            continue
        # "1,500 m" is fifteen hundred metres, and "1,500 km" one and a half kilometres.
        value = word.number * 1000 if unit_km < 0.1 and _THOUSANDS.fullmatch(word.key) else word.number
        if last is None:
            ends[-1] = value
        elif _is_share_of(last, word, linked):
            ends[-1] += last_value * (value - 1)
        elif word.cue == InCue.NUMBER_WORD and value >= 100 and not linked:  # "two hundred"
            ends[-1] *= value
        elif _continues(last, word, linked):
            ends[-1] += value
        else:
            ends.append(value)
        last, last_value, linked = word, value, ""
    if last is None:
        return 1.0
    # Of two numbers side by side with nothing between, the first belongs to something else.
    is_range = len(ends) > 1 and ends[-2] < ends[-1] and any(word.cue in _RANGE_LINKS for word in words[1:-1])
    return (ends[-2] + ends[-1]) / 2 if is_range else ends[-1]


def _is_share_of(last: Word, word: Word, linked: str) -> bool:
    """True for "three quarters", and not for "three and a quarter"."""
    is_spelt_out = last.cue == InCue.NUMBER_WORD and word.cue == InCue.FRACTION_WORD
    return is_spelt_out and InCue.AND not in linked and InCue.TO not in linked


def _continues(last: Word, word: Word, linked: str) -> bool:
    """True where the word adds to the last, as in "1 1/2" and "twenty-five"."""
    if InCue.TO in linked:
        return False
    if word.cue in _FRACTIONS:
        return last.cue in _WHOLE_NUMBERS and last.number.is_integer()
    return (
        last.cue == word.cue == InCue.NUMBER_WORD
        and last.number >= 20
        and word.number < min(last.number, 100)
        and (word.number < 10 or last.number >= 100)
    )


def first_unit(words: Sequence[Word]) -> Word:
    return next(word for word in words if word.cue in InCue.UNIT)


def read_distance(words: Sequence[Word], implied_unit: Word) -> float:
    """The km in the first amount and unit; a conversion in brackets repeats it. A time gives the most it may cover."""
    at = next((position for position, word in enumerate(words) if word.cue in InCue.UNIT), len(words))
    unit = words[at] if at < len(words) else implied_unit
    if [word.cue for word in words[at + 1 : at + 4]] == [InCue.OPEN, InCue.LONG_UNIT, InCue.CLOSE]:
        unit = words[at + 2]  # "4 m [miles]"
    unit_km = unit.unit_km or unit.hours * (max(word.speed_kmh for word in words) or _FASTEST_KMH)
    is_and_a_half = _AND_A_HALF.fullmatch("".join([word.cue for word in words[at + 1 : at + 4]]))
    return (read_amount(words[:at], unit_km) + (0.5 if is_and_a_half else 0)) * unit_km


def is_rough(words: Sequence[Word]) -> bool:
    """True for "a few miles" and "two days' ride", which give only a reach."""
    return any(word.hours or "vague" in word.roles for word in words)


def read_bearing(words: Sequence[Word]) -> float | None:
    """Degrees from north. Stated degrees outrank compass points unless they clash; None if the points cancel out."""
    points = [word.bearing for word in words if word.cue in _POINTS]
    degrees = next((word.number for word in words if word.cue == InCue.NUMERAL), None)
    if degrees is None and _is_contradicted(words):
        return None
    if degrees is None:
        return _compass_bearing(points, by=any("compass by" in word.roles for word in words))
    is_quadrant = len(points) == 2 and points[0] % 180 == 0 and points[1] % 180 == 90
    if is_quadrant and words[-1].cue in InCue.POINT and degrees <= 90:
        return turned(points[0], points[1], degrees)  # N 30° E
    stated = _compass_bearing(points)
    if degrees > 360 or (stated is not None and abs((degrees - stated + 180) % 360 - 180) > 67.5):
        return stated
    return degrees % 360


def _is_contradicted(words: Sequence[Word]) -> bool:
    """True for "S (NE)", where someone has corrected the heading, and not for "O. [W]"."""
    if [word.cue for word in words[-3:]] != [InCue.OPEN, InCue.COMPASS, InCue.CLOSE]:
        return False
    written = read_bearing(words[:-3])
    return written is not None and abs((words[-2].bearing - written + 180) % 360 - 180) > 45


def _compass_bearing(points: list[float], by: bool = False) -> float | None:
    if len(points) < 2:
        return points[0] if points else None
    rest = _compass_bearing(points[1:])
    if rest is None:
        return None
    is_half_way = points[0] % 90 == 0 and rest % 90 == 45  # "south by southeast" is written for SSE.
    return turned(points[0], rest, 11.25) if by and not is_half_way else mean_bearing([points[0], rest])


def add_legs(legs: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The bearing and distance in one straight line, from several of each."""
    if len(legs) == 1:
        return legs[0]
    east = sum(km * math.sin(math.radians(bearing)) for bearing, km in legs)
    north = sum(km * math.cos(math.radians(bearing)) for bearing, km in legs)
    return round(math.degrees(math.atan2(east, north)), 6) % 360, math.hypot(east, north)
