"""Reads a heading that stands by itself after a name: "5 km from Kelby at 245°", "Kelby, to the north"."""

from bisect import bisect_right

from ..area_names import aliases, well_known_areas
from .cue_patterns import LONE_HEADING
from .cues import Cue, Parse
from .measures import read_bearing
from .spans import Spans
from .word_classes import InCue

_MAY_BE_ONE = InCue.pattern("[MARK OPEN] [FILLER THE AN]* COMPASS+ (?=[END MARK CLOSE RELATION])")
_AFTER_A_HEADING = InCue.any_of("END MARK CLOSE OPEN RELATION")


def add_lone_headings(parse: Parse, spans: Spans, cues: list[Cue | None]) -> None:
    """Changes the cues of names that have only a distance, or nothing."""
    found = (bisect_right(spans.ends, one.start()) - 1 for one in _MAY_BE_ONE.finditer(parse.classes))
    names = [name for name in dict.fromkeys(found) if name >= 0 and cues[name] is None]
    names = [name for name in names if not _is_before_a_region(name, parse, spans)]
    for name in names + [name for name, cue in enumerate(cues) if cue and cue.relation == "distance"]:
        cues[name] = with_heading(cues[name], spans.ends[name], parse)


def _is_before_a_region(name: int, parse: Parse, spans: Spans) -> bool:
    """True for "Bahia, Nordeste, Brasil", where the heading is one of a list of areas."""
    following = spans.ends[name] + 3
    if spans.firsts[name + 1 : name + 2] != [following] or parse.classes[following - 1] != InCue.MARK:
        return False
    key = parse.tokens.key(following, spans.ends[name + 1])
    return key in well_known_areas() or key in aliases("country")


def with_heading(distance: Cue | None, name_end: int, parse: Parse) -> Cue | None:
    """The cue, with any heading that stands at `name_end`."""
    tokens, heading = parse.tokens, LONE_HEADING.match(parse.classes, name_end)
    if not heading or (heading["lead"] and tokens.words[heading.start("lead")].relation not in ("", "toward")):
        return distance
    words, end = tokens.words[heading.start("bearing") : heading.end()], heading.end()
    is_led = bool(heading["lead"]) or words[0].cue in (InCue.RELATION, InCue.TRUE_BEARING)
    ends_clause = parse.classes[end] in _AFTER_A_HEADING or (is_led and tokens.written(end - 1, end).endswith("."))
    ends_clause |= (
        is_led and bool(distance) and (parse.classes[end] == InCue.FILLER or "going" in tokens.words[end].roles)
    )
    if not ends_clause or (bearing := read_bearing(words)) is None:
        return distance
    if distance:
        is_latitude = not is_led and words[0].cue not in InCue.POINT
        return distance if is_latitude else distance._replace(relation="offset", bearing=bearing)
    is_heading = words[0].cue == InCue.COMPASS and (is_led or len(words[0].key) > 2)  # "NE" may be Nebraska.
    return Cue("direction", bearing, first=heading.start("lead"), end=end) if is_heading else None
