"""Lists what the readings cannot hold: measures that were not used, or not in full, and names that are equals."""

import math
from bisect import bisect_left
from collections.abc import Iterator

from ..relations import TURNING
from ..unread import Kind, Leftover
from .cues import Cue, Parse
from .measures import MILE_KM
from .nearby_names import names_about, parts_of
from .spans import Spans
from .word_classes import InCue

# What a measure is taken from, for the quotation: "3 km S of / the old bridge".
_ORIGIN = InCue.pattern("[THE FILLER AN]* [^MARK OPEN CLOSE END RELATION AND TO FROM BETWEEN ANY_OF]{1,3}")
# "and", "or near", "/", ", (b)"
_BETWEEN_EQUALS = InCue.pattern(
    "[AND TO SLASH] RELATION? THE? | MARK OPEN [WORD AN NUMERAL] CLOSE | OPEN [WORD AN NUMERAL] CLOSE"
)
# "Kelby, 25 N" and "Kelby, 20 li west". With more numbers after it, it would be a latitude or a township.
_NO_KNOWN_UNIT = InCue.pattern("MARK (?<=WORD MARK) FILLER? (?P<amount>NUMERAL WORD? COMPASS) (?=END | MARK WORD)")
# "Kelby 19 N", "19N Kelby" and "5N 7W Kelby"
_BESIDE_A_NAME = InCue.pattern("NUMERAL (?<![^END WORD] NUMERAL) COMPASS (?:MARK? NUMERAL COMPASS)? (?=[END WORD])")
_MOST_WITH_NO_UNIT = 60
_TO_A_TURNING_KM = 15
_THERE = ("at", "near", "in", "on")


def unused_measures(parse: Parse, of_names: list[Cue | None], loose: list[Cue]) -> Iterator[Leftover]:
    """`of_names` are the cues that were given to names, and `loose` the measures that were not."""
    for first, cue in {cue.first: cue for cue in of_names if cue and cue.reach_km}.items():
        yield Leftover(first, cue.end, Kind.ROUGH if cue.distance_km is None else Kind.HEADING, cue.reach_km or 0)
    for cue in loose:
        origin = _ORIGIN.match(parse.classes, cue.end) if cue.is_linked else None
        end = origin.end() if origin else cue.end
        if cue.reach_km:
            yield Leftover(cue.first, end, Kind.ROUGH, cue.reach_km)
        elif cue.distance_km:
            kind = Kind.POST if cue.is_post else Kind.FROM_UNNAMED if origin else Kind.ADRIFT
            # With no name to say otherwise, "5 m" is metres.
            yield Leftover(cue.first, end, kind, min(cue.distance_km, cue.other_km or cue.distance_km))
        elif cue.relation == "direction":
            yield Leftover(cue.first, end, Kind.HEADING)


def turnings(spans: Spans, of_names: list[Cue | None], parts: list[str]) -> Iterator[Leftover]:
    """An offset from the turning to a place is taken from the place, and the way between them is not known."""
    for end, cue, part in zip(spans.ends, of_names, parts, strict=True):
        if part == TURNING and cue:
            yield Leftover(cue.first, end, Kind.ROUGH, _TO_A_TURNING_KM)


def amounts_with_no_unit(parse: Parse, spans: Spans) -> Iterator[Leftover]:
    """Numbers with a heading that stand by a name, and are in no cue."""
    amounts = [found.span("amount") for found in _NO_KNOWN_UNIT.finditer(parse.classes)]
    amounts += [
        one.span() for one in _BESIDE_A_NAME.finditer(parse.classes) if _is_by_a_town(parse, spans, *one.span())
    ]
    for first, end in amounts:
        if (number := math.hypot(*(word.number for word in parse.tokens.words[first:end]))) <= _MOST_WITH_NO_UNIT:
            yield Leftover(first, end, Kind.ROUGH, number * MILE_KM)


def _is_by_a_town(parse: Parse, spans: Spans, first: int, end: int) -> bool:
    """Whether these words open a description before a name, or close it after its only one. Not "12 S Main St"."""
    before, after = names_about(parse, spans, first)
    if parse.classes[first - 1] == InCue.END:
        return bool(after) and spans.firsts[after[0]] == end and parts_of(parse, spans, after[0]).kind != "road"
    return parse.classes[end] == InCue.END and len(before) == 1 and spans.ends[before[0]] == first


def equal_names(parse: Parse, spans: Spans, of_names: list[Cue | None]) -> Iterator[Leftover]:
    """Each two names of which either may be the site."""
    for gap in _BETWEEN_EQUALS.finditer(parse.classes):
        second = bisect_left(spans.firsts, gap.end())
        if not 0 < second < len(spans.firsts) or (spans.ends[second - 1], spans.firsts[second]) != gap.span():
            continue
        one, other = of_names[second - 1], of_names[second]
        is_plain = (one is None or one.relation in _THERE) and (other is None or other.relation in (*_THERE, "toward"))
        if is_plain and "with" not in parse.tokens.words[gap.start()].roles:
            yield Leftover(spans.firsts[second - 1], spans.ends[second], Kind.EITHER)
