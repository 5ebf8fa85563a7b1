"""Finds the names that stand for a county or state line, which is nowhere near the area's own point."""

import re

from ...language.area_names import area_key, well_known_areas
from ...language.keys import name_key, name_parts
from ..learn.knowledge import Knowledge

_MAY_NAME_ONE = re.compile(r"line|bound|border|mite")
_JOINS = re.compile("[-–/]")
_NAME = r"(?:[\w.]+ ){0,2}?[\w.]+"
_AFTER = re.compile(
    rf"(?i)\.?(?:[-–/] ?{_NAME}|(?P<pair> (?:and|&|-) (?!the ){_NAME}))??"
    r"(?P<level> (?:county|counties|co\.?|state|provincial))? ?(?:line|boundary|border)s?\b"
)
_BEFORE = re.compile(
    r"(?i)\b(?:(?P<level>l[ií]mites? (?:estatal|municipal|de (?:los )?(?:estados|municipios)))|l[ií]mites?|border)"
    rf"(?: (?:de|entre|con|with|between))? (?:{_NAME}(?:[-–/]| y | and ))?$"
)


def borders_in(knowledge: Knowledge, number: int) -> dict[int, tuple[int, int]]:
    """The readings of one description that name a border, each with the span of its whole phrase."""
    descriptions, found = knowledge.descriptions, {}
    text, readings = descriptions.texts[number], descriptions.readings
    if not _MAY_NAME_ONE.search(text.lower()):
        return {}
    rows = descriptions.by_description.span(number)
    for row in range(rows.start, rows.stop):
        (start, end), name = readings.name_span[row].tolist(), readings.name[row]
        words = _AFTER.match(text, end) or _BEFORE.search(text, 0, start)
        # "Kelby boundary" may be a town's or a park's, which is near enough to its point.
        if words and ((words["level"] and not words.groupdict().get("pair")) or _is_area(name, knowledge)):
            ends = [at for at in (start, end, *words.span(), *readings.relation_span[row].tolist()) if at >= 0]
            found[row] = min(ends), max(ends)
    return found


def _is_area(name: str, knowledge: Knowledge) -> bool:
    levels = well_known_areas(), knowledge.areas.states.keys, knowledge.areas.counties.keys
    is_listed = (any(area_key(part) in keys for keys in levels) for part in _JOINS.split(name))
    return name_parts(name_key(name)).kind == "admin" or all(is_listed)


def remark_on_borders(knowledge: Knowledge, number: int) -> str:
    text = knowledge.descriptions.texts[number]
    spans = sorted(borders_in(knowledge, number).values(), key=lambda span: (span[0], -span[1]))
    # Both names of "the Alder-Birch county line" are in one phrase.
    whole = [span for at, span in enumerate(spans) if not at or span[0] >= spans[at - 1][1]]
    return "".join(f" A border is not measured from: '{text[slice(*one)]}'." for one in whole)
