"""Joins a distance and a heading that other words have parted: "3 km by dirt road S of"."""

from bisect import bisect_left

from .cues import Cue, Parse
from .measures import MILE_KM, read_bearing
from .nearby_names import parts_of
from .spans import Spans
from .word_classes import ASIDE, InCue, InName

_GAP = InCue.pattern(
    f"""(?:CLOSE? MARK? | (?<=[MANNER RELATION]) AND | [WORD ROAD MANNER RELATION THE AN FILLER CODE]{{1,6}})
    {ASIDE} [OPEN FILLER THE AN]*"""
)
# "Kelby, 5 km, N" and "Kelby, N, 5 km"
_HEADING_AFTER = InCue.pattern("MARK FILLER? (?P<points>COMPASS+) (?=[END MARK CLOSE])")
_HEADING_BEFORE = InCue.pattern(r"(?<=[WORD ROAD PART] MARK) (?P<points>COMPASS+) MARK FILLER? \Z")
# A number that opens a clause, with an unknown unit or none: "20 li west of", "5 N of", "5N 3E of".
_UNKNOWN_AMOUNT = InCue.pattern(r"""
    (?<![^END MARK OPEN FILLER AN]) (?:NUMERAL COMPASS [MARK AND]?)?
    [NUMERAL FRACTION NUMBER_WORD] (?P<unit>WORD)? [FILLER AN THE]? \Z
""")
_FEET, _FOOT_KM = "'’´", 0.0003048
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
            else:
                cue = _with_unknown_amount(cue, parse)
        elif length >= 0 and cue.relation == "side" and _is_a_way(joined[length], cue, parse):
            cue, length = _whole(joined.pop(length), cue, parse), -1
        elif (cue.distance_km or cue.reach_km) and _may_lack_a_heading(cue, parse):
            cue = _with_heading_past_a_comma(cue, parse)
            length = len(joined) if cue.bearing is None else -1
        elif parse.classes[cue.first] == InCue.FROM and parse.classes[cue.first - 1] == InCue.WORD:
            cue = _with_unknown_amount(cue, parse)
        joined.append(cue)
    return joined


def _with_heading_past_a_comma(length: Cue, parse: Parse) -> Cue:
    classes = parse.classes
    found = _HEADING_AFTER.match(classes, length.end) or _HEADING_BEFORE.search(
        classes, max(length.first - 5, 0), length.first
    )
    bearing = read_bearing(parse.tokens.words[slice(*found.span("points"))]) if found else None
    if not found or bearing is None or length.relation or not length.distance_km:
        return length
    first, end = min(length.first, found.start()), max(length.end, found.end("points"))
    return length._replace(first=first, end=end, relation="offset", bearing=bearing, legs=1)


def _may_lack_a_heading(cue: Cue, parse: Parse) -> bool:
    """True for a distance from nothing, and for the first words of "4 km above and SW of"."""
    if cue.relation:
        return cue.relation == "distance" and parse.classes[cue.end] == InCue.AND
    return not cue.is_post


def _are_halves(length: Cue, heading: Cue, parse: Parse, spans: Spans) -> bool:
    if not _GAP.fullmatch(parse.classes, length.end, heading.first):
        return False
    # Only the road that was followed may be named between them.
    between = range(bisect_left(spans.firsts, length.end), bisect_left(spans.firsts, heading.first))
    return all(
        parts_of(parse, spans, name).kind in ("road", "route") or not parse.tokens.words[spans.firsts[name]].capital
        for name in between
    )


def _is_a_way(length: Cue, side: Cue, parse: Parse) -> bool:
    """True for "5 km al lado norte de", which is a heading and no side."""
    is_next = parse.classes[length.end : side.first] in ("", InCue.FILLER)
    is_plain = length.distance_km is not None and side.bearing is not None
    return is_next and is_plain and "way" in parse.tokens.words[side.first].roles


def _whole(length: Cue, heading: Cue, parse: Parse) -> Cue:
    if length.reach_km:
        return heading._replace(first=length.first, reach_km=length.reach_km)
    route = length.route or next(
        (word.route for word in parse.tokens.words[length.end : heading.end] if word.route), ""
    )
    return heading._replace(first=length.first, relation="offset", distance_km=length.distance_km, route=route, legs=1)


def _with_unknown_amount(cue: Cue, parse: Parse) -> Cue:
    """The cue, reaching as far as any number before it may mean."""
    amount, words = _UNKNOWN_AMOUNT.search(parse.classes, max(cue.first - 6, 0), cue.first), parse.tokens.words
    if not amount or words[amount.start() - 1].key in _LABELS_A_NUMBER:
        return cue
    number = sum(word.number for word in words[amount.start() : cue.first])
    if (
        parse.tokens.text[parse.tokens.ends[amount.start()]] in _FEET and cue.bearing is not None and number
    ):  # "50' W of"
        km = number * _FOOT_KM
        return cue._replace(first=amount.start(), relation="offset", distance_km=km, legs=1) if km < 10 else cue
    if not amount["unit"]:
        is_plausible = number <= _MOST_WITHOUT_A_UNIT and cue.bearing is not None
        return cue._replace(first=amount.start(), reach_km=number * MILE_KM) if is_plausible else cue
    unit = words[amount.start("unit")]
    is_a_name = unit.name != InName.PROPER or (unit.capital and not words[cue.end - 1].capital)  # "29 Palms N of"
    return cue if is_a_name else cue._replace(first=amount.start(), reach_km=number * _LONGEST_UNIT_KM)
