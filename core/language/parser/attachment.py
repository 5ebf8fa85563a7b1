"""Decides which relation belongs to which name."""

from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

from ..relations import PARTS
from .cues import MEASURED, Cue, Parse
from .spans import Spans
from .word_classes import InCue, InName
from .words import Word

_ASIDE = "(?:OPEN [^OPEN CLOSE END]* CLOSE)?"
# What may stand between a name and its offset, as in "Meade (town), about 17 mi e".
_TRAILING_GAP = InCue.pattern(f"{_ASIDE} [MARK OPEN FILLER AN DASH]*")
# Between two names of one list, as in "Kelby and the Dunmow".
_LIST_GAP = InCue.pattern(f"{_ASIDE} [AND SLASH] THE?")
# Between an offset and a later name that it starts from, as in "2 mi e on Hwy 74 from Hemet".
_LATER_ORIGIN = InCue.pattern("[^MARK OPEN CLOSE END]{0,8} LINK THE?")

_SHARED_IN_LISTS = frozenset({"between", "junction", "near"})
_COMPASS = InCue.any_of("COMPASS COMPASS_ADJECTIVE")
_PASSED_OVER = InCue.any_of("THE FILLER")
_PASSED_OVER_IN_NAMES = InName.any_of("MODIFIER DESCRIPTIVE")
_ENDS_A_CHAIN = InCue.any_of("RELATION BETWEEN TO FROM")
_ENDS_A_CLAUSE = InCue.any_of("END MARK CLOSE")
_OPENS_A_LIST_GAP = InCue.any_of("OPEN AND SLASH")


class Attached(NamedTuple):
    """For each name of a parse."""

    cues: list[Cue | None]
    parts: list[str]
    """The part of the place that an offset starts from, as in "2 km N of the mouth of"."""


def attach(parse: Parse, spans: Spans) -> Attached:
    """Gives each name the cue before it; failing that, an offset elsewhere in its clause, or its neighbour's cue."""
    cues = parse.cues
    by_end = {cue.end: cue for cue in cues}
    attached = Attached([], [])
    for first, limit in zip(spans.firsts, [0, *spans.ends], strict=False):
        cue, part = _preceding(parse.tokens.words, first, limit, by_end)
        attached.cues.append(cue)
        attached.parts.append(part)

    used = {cue.first for cue in attached.cues if cue}
    for cue in cues:
        if cue.first not in used and (cue.legs or cue.bearing is not None):
            _attach_loose(parse, spans, attached, cue)
    _attach_by_neighbours(parse, spans, attached)
    return attached


def _preceding(words: list[Word], first: int, limit: int, by_end: dict[int, Cue]) -> tuple[Cue | None, str]:
    """Follows a chain such as "2 km N of / the mouth of / upper" back from the name, and keeps its strongest link."""
    best: Cue | None = None
    at = first
    while at > limit:
        cue = by_end.get(at)
        if cue is None:
            word = words[at - 1]
            if word.cue in _COMPASS and best is None:
                best = Cue(at - 1, at, "direction" if "needs no of" in word.roles else "side", word.bearing)
            elif word.part in PARTS and best is None:
                best = Cue(at - 1, at, word.part)
            elif word.cue not in _PASSED_OVER and word.name not in _PASSED_OVER_IN_NAMES:
                break
            at -= 1
        elif cue.relation in MEASURED:
            return cue, best.relation if best and best.relation in PARTS else ""
        elif not cue.relation:
            break
        else:
            if best is None or (best.relation not in PARTS and cue.relation in ("near", "between", "outside")):
                best = cue
            if words[cue.first].cue in _ENDS_A_CHAIN:
                break
            at = cue.first
    return best, ""


def _attach_loose(parse: Parse, spans: Spans, attached: Attached, cue: Cue) -> None:
    """Finds a name for an offset that has none right after it: "Meade, 17 mi e", "2 mi e on Hwy 74 from Hemet"."""
    classes = parse.classes
    if cue.is_linked and classes[cue.end] not in _ENDS_A_CLAUSE:
        return  # It starts from something unnamed: "2 km S of the summit".
    description = classes.rfind(InCue.END, 0, cue.first) + 1, classes.find(InCue.END, cue.end)
    names = range(*(bisect_left(spans.firsts, bound) for bound in description))
    for name in names if cue.legs else ():
        other, first = attached.cues[name], spans.firsts[name]
        is_free = other is None or other.relation == "toward"
        if is_free and first > cue.end and _LATER_ORIGIN.fullmatch(classes, cue.end, first):
            route = cue.route or ("road" if classes[cue.end] == InCue.RELATION else "")
            attached.cues[name], attached.parts[name] = replace(cue, route=route), ""
            return
    for name in names:
        other, end = attached.cues[name], spans.ends[name]
        is_free = other is None or other.relation in ("toward", "at", "near", "in", "junction")
        if is_free and end <= cue.first and _TRAILING_GAP.fullmatch(classes, end, cue.first):
            attached.cues[name] = cue
            attached.parts[name] = "junction" if other and other.relation == "junction" else ""
            return


def _attach_by_neighbours(parse: Parse, spans: Spans, attached: Attached) -> None:
    """Reads the word after each name, and shares a relation among the names of a list."""
    cues, parts = attached

    def follows_in_list(name: int) -> bool:
        return name > 0 and bool(_LIST_GAP.fullmatch(parse.classes, spans.ends[name - 1], spans.firsts[name]))

    may_follow = False
    for name, end in enumerate(spans.ends):
        cue, after = cues[name], parse.tokens.words[end]
        if after.part == "side" and cue and cue.relation in MEASURED:  # "2 km N of the Arizona border"
            parts[name] = "side"
        elif after.trailing and (cue is None or cue.relation in ("in", "at", "on")):  # "Kelby area"
            cues[name], parts[name] = Cue(end, end + 1, after.trailing), ""
            if follows_in_list(name) and cues[name - 1] is None:
                cues[name - 1], parts[name - 1] = cues[name], ""
        elif may_follow and cue is None and (earlier := cues[name - 1]) and follows_in_list(name):
            is_shared = earlier.relation in _SHARED_IN_LISTS or parts[name - 1] == "junction"
            if is_shared or name - 1 in spans.shared_features:  # "between Kelby and Dunmow"
                cues[name], parts[name] = earlier, parts[name - 1]
        may_follow = after.cue in _OPENS_A_LIST_GAP
