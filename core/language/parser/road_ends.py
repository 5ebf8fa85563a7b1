"""Measures a kilometre post from the first end of its road toward the second: "km 22, Kelby-Dunmow road"."""

from bisect import bisect_left
from typing import NamedTuple

from .cues import Cue, Parse
from .nearby_names import names_about, replace_names
from .road_names import mend_road_names
from .spans import Spans
from .strength import is_road
from .word_classes import ASIDE, InCue, InName
from .words import Word

# Higher posts are counted from a capital or a border, and not from the stretch that is named.
_MOST_KM = 200
# Between a post and its road, whichever comes first.
_NEAR = InCue.pattern(f"[^END NUMERAL]{{0,6}} (?:NUMERAL [^END NUMERAL]{{0,3}})? {ASIDE}")
# Between a distance and the road along which it runs: "12 km on the road from".
_ALONG = InCue.pattern("MARK? [RELATION THE WORD ROAD JOINING_OF FROM]{1,5} (?:[PART FILLER] JOINING_OF)?")
# Between a road and a later distance along it: "Rod. Kelby/Dunmow, entrada ca. 7 km".
_AFTER_THE_ROAD = InCue.pattern("MARK? (?:[PART WORD] (?:AN WORD MARK?)?)? [FILLER AN]{0,2}")
_ENDS_A_CLAUSE = InCue.any_of("END MARK")
_BETWEEN_ENDS = InCue.pattern("(?:[TO AN DASH SLASH RELATION MARK] | FILLER) THE?")
_BEFORE_THE_FIRST_END = InCue.pattern("[MARK OPEN CLOSE THE JOINING_OF FROM DASH]*")
_LITTLE = InName.any_of("JOINING_OF DASH")
_JOINS = InCue.any_of("DASH SLASH")


class _Road(NamedTuple):
    names: range
    """The one or two names that hold its ends."""
    start: tuple[int, int]
    end: tuple[int, int]


def part_road_ends(parse: Parse, spans: Spans, cues: list[Cue]) -> dict[int, Cue]:
    """Makes the two ends of each such road names of their own, and returns their cues by the number of the name."""
    by_first_word: dict[int, Cue] = {}
    for cue in [cue for cue in cues if not cue.relation and cue.distance_km and cue.distance_km <= _MOST_KM]:
        road = _road_of(cue, parse, spans)
        if road and by_first_word.keys().isdisjoint(spans.firsts[road.names.start : road.names.stop]):
            replace_names(spans, road.names, [road.start, road.end])
            by_first_word[road.start[0]] = cue._replace(relation="distance", route="road", legs=1)
            by_first_word[road.end[0]] = Cue("toward", first=road.start[1], end=road.end[0])
    for cue in [cue for cue in cues if cue.relation == "distance"]:
        if found := _other_end(cue, parse, spans):
            name, (first, end) = found
            if spans.firsts[name] not in by_first_word:
                replace_names(spans, range(name, name + 1), [(first, end)])
                by_first_word[first] = Cue("toward", first=first - 1, end=first)
        elif "beyond" in parse.tokens.words[cue.end - 1].roles:
            by_first_word |= {
                first: Cue("outside", first=first - 1, end=first) for first in _left_behind(cue, parse, spans)
            }
    mend_road_names(parse, spans, cues, by_first_word)
    names = ((bisect_left(spans.firsts, first), first, cue) for first, cue in by_first_word.items())
    return {name: cue for name, first, cue in names if spans.firsts[name : name + 1] == [first]}


def _left_behind(distance: Cue, parse: Parse, spans: Spans) -> list[int]:
    """The first word of "Dunmow" in "5 km beyond Kelby on the road from Dunmow".

    The distance must not run toward it.
    """
    before, after = names_about(parse, spans, distance.end)
    firsts = (spans.firsts[name] for name in (*before, *after))
    return [first for first in firsts if _is_a_bare_from(parse, first - 1)]


def _is_a_bare_from(parse: Parse, word: int) -> bool:
    """False for the "from" of "2 km up the road from", which belongs to another measure in its clause."""
    start = max(parse.classes.rfind(mark, 0, word) for mark in (InCue.END, InCue.MARK)) + 1
    units = [at for at in range(start, word) if parse.classes[at] in InCue.UNIT]
    return parse.classes[word] == InCue.FROM and all("beyond" in parse.tokens.words[at + 1].roles for at in units)


def _other_end(distance: Cue, parse: Parse, spans: Spans) -> tuple[int, tuple[int, int]] | None:
    """For "5 km from Kelby": the name of a road that leads away from Kelby, and the words of its other end."""
    before, after = names_about(parse, spans, distance.end)
    if not after or spans.firsts[after.start] != distance.end:
        return None
    words, key = parse.tokens.words, parse.tokens.key
    origin = key(distance.end, spans.ends[after.start])
    for name in [*after[1:3], *before[-2:]]:
        first, end = spans.firsts[name], spans.ends[name]
        road = _road_at(name, parse, spans) if is_road(words[first]) or is_road(words[end - 1]) else None
        if road and len(road.names) == 1 and origin in (key(*road.start), key(*road.end)):  # "Kelby-Dunmow road"
            return name, road.end if key(*road.start) == origin else road.start
        # "The Dunmow road" leads to Dunmow, where "Dunmow Road" is only a name.
        is_described = words[first].capital and "plain road" in words[end - 1].roles and not words[end - 1].capital
        if not road and is_described and words[first - 1].cue == InCue.THE and name == after.start + 1:
            return name, (first, end - 1)
    return None


def _road_of(cue: Cue, parse: Parse, spans: Spans) -> _Road | None:
    before, after = names_about(parse, spans, cue.first)
    ends_clause = parse.classes[cue.end] in _ENDS_A_CLAUSE or "then" in parse.tokens.words[cue.end].roles
    ends_clause |= parse.tokens.opens_a_sentence(cue.end)
    may_follow = cue.is_post or (ends_clause and cue.route in ("", "road"))
    for name in [*after[:2], *reversed(before[-3:] if may_follow else ())]:
        if not (road := _road_at(name, parse, spans)):
            continue
        first, end = spans.firsts[name], spans.ends[road.names[-1]]
        gap = (cue.end, first) if first >= cue.end else (end, cue.first)
        follows_post = cue.is_post and first >= cue.end and _BEFORE_THE_FIRST_END.fullmatch(parse.classes, *gap)
        between = _NEAR if cue.is_post else _ALONG if first >= cue.end else _AFTER_THE_ROAD
        is_near = between.fullmatch(parse.classes, *gap) or gap[0] == gap[1]
        is_road_between = not cue.is_post and any(map(is_road, parse.tokens.words[slice(*gap)]))
        if follows_post or (is_near and (is_road_between or _is_called_a_road(parse.tokens.words, first, end))):
            return road
    return None


def _road_at(name: int, parse: Parse, spans: Spans) -> _Road | None:
    """The two ends, if this name is "A-B", or is the "A" of "A to B"."""
    words, classes = parse.tokens.words, parse.classes
    first, end = _without_road_words(words, spans.firsts[name], spans.ends[name])
    earliest = first + 1 + ("saint" in words[first].roles)  # "Saint-Élie" is one name.
    joins = [at for at in range(earliest, end - 1) if classes[at] in _JOINS]
    if joins:
        second = joins[0] + 1, joins[1] if len(joins) > 1 else end
        return (
            _Road(range(name, name + 1), (first, joins[0]), second)
            if _are_names(words, (first, joins[0]), second)
            else None
        )
    if name + 1 == len(spans.firsts) or not _BETWEEN_ENDS.fullmatch(classes, spans.ends[name], spans.firsts[name + 1]):
        return None
    link = words[spans.ends[name]]
    is_link = link.cue in (InCue.TO, InCue.AN) or link.relation == "toward" or link.key.strip() in ("-", "–", "/", "--")
    second = _without_road_words(words, spans.firsts[name + 1], spans.ends[name + 1])
    # In "Kelby Road to Dunmow" the first name is the road's own.
    is_own_name = end < spans.ends[name]
    return (
        _Road(range(name, name + 2), (first, end), second)
        if is_link and not is_own_name and _are_names(words, (first, end), second)
        else None
    )


def _without_road_words(words: list[Word], first: int, end: int) -> tuple[int, int]:
    while first < end and (is_road(words[first]) or words[first].name in _LITTLE):
        first += 1
    while first < end and is_road(words[end - 1]):
        end -= 1
    return first, end


def _are_names(words: list[Word], *stretches: tuple[int, int]) -> bool:
    """False for the halves of "BR-116"."""
    return all(
        any(len(word.key) > 2 and word.name != InName.ROUTE and word.key.isalpha() for word in words[first:end])
        for first, end in stretches
    )


def _is_called_a_road(words: list[Word], first: int, end: int) -> bool:
    """Whether a word for a road, or a route's number, opens or closes these names or stands just before them."""
    return any(
        is_road(word) or word.name == InName.ROUTE
        for word in (*words[max(first - 3, 0) : first + 1], *words[end - 1 : end + 1])
    )
