"""Joins a distance and a heading that other words have parted: "3 km by dirt road S of"."""

from dataclasses import replace

from .cues import Cue, Parse
from .measures import MILE_KM
from .nearby_names import names_about, parts_of
from .spans import Spans
from .word_classes import ASIDE, InCue, InName
from .words import Word

_GAP = InCue.pattern(
    f"""(?:CLOSE? MARK? | (?<=[MANNER RELATION]) AND | [WORD ROAD MANNER RELATION THE AN FILLER CODE]{{1,6}})
    {ASIDE} [OPEN FILLER THE AN]*"""
)
# A number that opens a clause, with an unknown unit or none: "20 versts west of", "5 N of".
_UNKNOWN_AMOUNT = InCue.pattern("(?<![^END MARK OPEN FILLER AN]) [NUMERAL FRACTION] WORD? [FILLER AN THE]? $")
_DIGITS = InCue.any_of("NUMERAL FRACTION")
_LONGEST_UNIT_KM = 5
_MOST_WITHOUT_A_UNIT = 100
_LABELS_A_NUMBER = frozenset("#:=")


def joined_halves(parse: Parse, spans: Spans, cues: list[Cue]) -> list[Cue]:
    """The same cues, with each heading taking in any distance that goes before it."""
    joined: list[Cue] = []
    length = -1  # Where in `joined` the last distance from nothing is.
    for cue in cues:
        if cue.relation == "direction" and not cue.reach_km:
            if length >= 0 and _are_halves(joined[length], cue, parse, spans):
                cue, length = _whole(joined.pop(length), cue, parse), -1
            elif amount := _UNKNOWN_AMOUNT.search(parse.classes, max(cue.first - 3, 0), cue.first):
                cue = _with_unknown_amount(cue, amount.start(), parse.tokens.words)
        elif (cue.distance_km or cue.reach_km) and _may_lack_a_heading(cue, parse):
            length = len(joined)
        joined.append(cue)
    return joined


def _may_lack_a_heading(cue: Cue, parse: Parse) -> bool:
    """True for a distance from nothing, and for the first words of "4 km above and SW of"."""
    if cue.relation:
        return cue.relation == "distance" and parse.classes[cue.end] == InCue.AND
    return not cue.is_post


def _are_halves(length: Cue, heading: Cue, parse: Parse, spans: Spans) -> bool:
    if not _GAP.fullmatch(parse.classes, length.end, heading.first):
        return False
    # Only the road that was followed may be named between them.
    between = (name for name in names_about(parse, spans, length.end)[1] if spans.firsts[name] < heading.first)
    return all(
        parts_of(parse, spans, name).kind in ("road", "route") or not parse.tokens.words[spans.firsts[name]].capital
        for name in between
    )


def _whole(length: Cue, heading: Cue, parse: Parse) -> Cue:
    if length.reach_km:
        return replace(heading, first=length.first, reach_km=length.reach_km)
    route = length.route or next(
        (word.route for word in parse.tokens.words[length.end : heading.end] if word.route), ""
    )
    return replace(heading, first=length.first, relation="offset", distance_km=length.distance_km, route=route, legs=1)


def _with_unknown_amount(heading: Cue, first: int, words: list[Word]) -> Cue:
    number, unit = words[first].number, words[first + 1]
    if words[first - 1].key in _LABELS_A_NUMBER:
        return heading
    if unit.cue != InCue.WORD:
        return replace(heading, first=first, reach_km=number * MILE_KM) if number <= _MOST_WITHOUT_A_UNIT else heading
    is_a_name = unit.name != InName.PROPER or (unit.capital and not words[heading.end - 1].capital)  # "29 Palms N of"
    return heading if is_a_name else replace(heading, first=first, reach_km=number * _LONGEST_UNIT_KM)
