"""Elevations as labels give them: "6000 ft", "1.200–1.400 m s.n.m.", "ca. 800 m"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..folding import fold
from .cell_words import any_of, cell_words

FOOT_M = 0.3048
UNDER_WATER = "under water"
"""Stands for the elevation of a record that has a depth."""
_LOWEST_M, _HIGHEST_M = -450, 8850
# A round number is taken to have been rounded, but to no coarser a step than the first of these.
_STEPS_M, _STEPS_FT = (100, 50, 10), (500, 100, 50, 10)
_SEA_LEVEL_PRECISION_M = 10.0
# With nothing to say that it is an elevation, a smaller number is likelier to be miles, or minutes of arc.
_LEAST_UNMARKED = 100

_ANY = {key: any_of(phrases) for key, phrases in cell_words("elevations").items()}
_NUMBER = r"(?:[1-9]\d?[,. ]\d{3}(?!\d)|\d{1,5}(?:[.,]\d+)?(?!\d))"
_GROUPED = re.compile(r"[1-9]\d?[,. ]\d{3}")
_UNIT = f"(?:{_ANY['metres']}|{_ANY['feet']}|m(?={_ANY['after']}))"
_HEIGHT = re.compile(
    rf"""(?P<about>(?:\b{_ANY["about"]}\.?|[~±])\s*)?
    (?:(?P<under><|\b{_ANY["under"]})\s*|(?P<over>>|\b{_ANY["over"]})\s*)?
    (?<![\d/])(?<!\d[.,])(?P<minus>(?<![\w-])-)?(?P<first>{_NUMBER})
    (?:\s*(?:(?P<first_unit>{_UNIT})\.?\s*)?(?:[-–—?]|(?<=\d)/|{_ANY["to"]})\s*(?P<second>-?{_NUMBER}))?
    (?:[-\s\[<]{{0,3}}(?P<unit>{_UNIT}))?
    (?:\.?\s*(?:±|\+/?-)\s*(?P<error>{_NUMBER})\s*(?P<error_unit>{_UNIT})?)?""",
    re.VERBOSE,
)
_FOOT_MARK = re.compile(r"(?<=\d)(?<!\.\d\d\d)['’′´]")
_IS_FEET = re.compile(_ANY["feet"]).fullmatch
_MAY_HAVE_ONE = re.compile(r"\d(?:\s?(?:[mM](?![iI])|[fF][teoTEO]|[pP][ieéIEÉ])|\d\d['’′])")
_MARKED_BEFORE = re.compile(rf"\b(?!el\s){_ANY['before']}(?:[\s.:=(]|{_ANY['linking']}|{_ANY['about']})*$")
_MARKED_AFTER = re.compile(rf"[\s.]*{_ANY['after']}(?<!\sel)")
_HIGH = re.compile(rf"\s*{_ANY['after any height']}")
_BELOW_THE_SEA = re.compile(rf"[\s.]*{_ANY['below the sea']}")
_SEA_LEVEL = re.compile(_ANY["sea level"])
_CLAUSE_STARTS = re.compile(rf"(?:^|[,;]|[a-z]{{3}}\.|(?<!km)(?<!mi)(?<!\.)(?<!miles)\s\(|\b{_ANY['at']})\s*$")
_CLAUSE_ENDS = re.compile(rf"\s*(?:[;(]|[.)]*\s*$|[.),]+[\s,;](?!\W*(?:{_ANY['leading on']}|{_ANY['heading']})))")
_HEADING = re.compile(rf"\s{_ANY['heading']}(?!\d)")
_CONTEXT = 30


class Elevation(NamedTuple):
    """In metres above sea level. Where one height is stated, it is both the lowest and the highest."""

    lowest_m: float
    highest_m: float
    precision_m: float
    """How far past either end the truth may lie, by the label's own words: ± 50 for "1200 m"."""


@lru_cache(maxsize=20_000)
def elevation_in_cell(text: str, default_unit: str = "") -> Elevation | None:
    """Reads a cell that holds an elevation. A number with no unit needs a `default_unit`."""
    plain = _plain(text)
    if not (height := _HEIGHT.search(plain)):
        return Elevation(0.0, 0.0, _SEA_LEVEL_PRECISION_M) if _SEA_LEVEL.search(plain) else None
    found = _elevation(height, default_unit)
    starts_at_sea = found and _SEA_LEVEL.search(plain, 0, height.start())
    return found._replace(lowest_m=0.0) if found and starts_at_sea else found


def elevation_in_description(text: str) -> Elevation | None:
    """The first height that is called an elevation, or else the first that stands by itself. It must have a unit."""
    if not _MAY_HAVE_ONE.search(text):
        return None
    plain, unmarked = _plain(text), None
    for height in _heights(plain):
        if not (found := _elevation(height, "")):
            continue
        start, end = height.span()
        before = max(start - _CONTEXT, 0), start
        if _MARKED_AFTER.match(plain, end) or _BELOW_THE_SEA.match(plain, end):
            return found
        if _MARKED_BEFORE.search(plain, *before) and not _HEADING.match(plain, end):
            return found
        is_alone = _CLAUSE_STARTS.search(plain, *before) and _CLAUSE_ENDS.match(plain, end)
        is_plain_height = _number(height["second"] or height["first"]) >= _LEAST_UNMARKED and "±" not in height[0][0]
        if (is_alone or _HIGH.match(plain, end)) and is_plain_height and not unmarked:
            unmarked = found
    return unmarked


def _heights(plain: str) -> Iterator[re.Match[str]]:
    """The pattern is slow, so it is tried only just before a unit."""
    end = 0
    for unit in _MAY_HAVE_ONE.finditer(plain):
        while end <= unit.start() and (height := _HEIGHT.search(plain, max(end, unit.start() - _CONTEXT))):
            end = height.end()
            yield height


def _plain(text: str) -> str:
    return fold(_FOOT_MARK.sub(" ft", text)).replace("−", "-")


def _number(text: str) -> float:
    return float(re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text.replace(",", "."))


def _metres_in(unit: str) -> float:
    return FOOT_M if _IS_FEET(unit) else 1.0


def _elevation(height: re.Match[str], default_unit: str) -> Elevation | None:
    """None for a height with no unit, no upper end, or an impossible value such as the placeholder 9999."""
    unit = height["unit"] or height["first_unit"] or height["error_unit"] or default_unit
    if not unit or height["over"]:
        return None
    first = _number(height["first"]) * (-1 if height["minus"] else 1)
    ends = [(first, _metres_in(height["first_unit"] or unit))]
    if height["second"]:
        ends.append((_number(height["second"]), _metres_in(unit)))
    sign = -1 if _BELOW_THE_SEA.match(height.string, height.end()) and first > 0 else 1
    metres = [sign * number * scale for number, scale in ends] + ([0.0] if height["under"] else [])
    if min(metres) < _LOWEST_M or max(metres) > _HIGHEST_M:
        return None
    precision_m = min(_step_m(*end) for end in ends) * (1 if height["about"] else 0.5)
    if height["error"] and (error := _number(height["error"])):
        precision_m = error * _metres_in(height["error_unit"] or unit)
    return Elevation(round(min(metres), 1), round(max(metres), 1), round(precision_m, 1))


def _step_m(number: float, scale: float) -> float:
    """The step to which a height seems to have been rounded. 1219 m is a label's 4000 ft."""
    if not number:
        return 2 * _SEA_LEVEL_PRECISION_M
    if scale == FOOT_M:
        return FOOT_M * next((step for step in _STEPS_FT if number % step == 0), 1)
    in_feet = [FOOT_M * step for step in _STEPS_FT[:2] if abs((number + 0.5) % (FOOT_M * step)) <= 1 < abs(number)]
    return next((step for step in (*(step for step in _STEPS_M if number % step == 0), *in_feet)), 1)
