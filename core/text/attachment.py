"""Decides which relation belongs to which name."""

import re
from dataclasses import replace

from .cues import MEASURED, Cue, Parse
from .relations import PARTS
from .spans import Span

_SHARED = frozenset({"between", "junction", "near"})
_TRAILING_GAP = re.compile(r"(?:\([^()]*\))?[,(~a-]*")
_LIST_GAP = re.compile(r"(?:\([^()]*\))?[&/]t?")
_LATER_ORIGIN = re.compile(r"[^,()]{0,8}[oer]t?")


def attach(parse: Parse, spans: list[Span]) -> list[tuple[Cue | None, str]]:
    """For each name, its relation, and the part of it that an offset starts from ("2 km N of the mouth of")."""
    by_end = {cue.end: cue for cue in parse.cues}
    found = [
        _preceding(parse, span.first, spans[index - 1].end if index else 0, by_end) for index, span in enumerate(spans)
    ]
    used = {cue.first for cue, _ in found if cue}
    for loose in parse.cues:
        if loose.first not in used and (loose.legs or loose.bearing is not None):
            _attach_loose(parse, spans, found, loose)
    for index, span in enumerate(spans):
        cue, part = found[index]
        words = parse.tokens.words
        if cue and cue.relation in MEASURED and span.end < len(words) and words[span.end].part == "side":
            found[index] = cue, "side"  # "2 km N of the Arizona border"
        elif span.end < len(words) and words[span.end].trailing and (cue is None or cue.relation in ("in", "at", "on")):
            found[index] = Cue(span.end, span.end + 1, words[span.end].trailing), ""
            if index and found[index - 1][0] is None and _are_listed_together(parse, spans[index - 1], span):
                found[index - 1] = found[index]
        elif cue is None and index and _are_listed_together(parse, spans[index - 1], span):
            earlier, part = found[index - 1]
            if earlier and (earlier.relation in _SHARED or part == "junction" or spans[index - 1].shared_feature):
                found[index] = earlier, part
    return found


def _are_listed_together(parse: Parse, one: Span, other: Span) -> bool:
    return bool(_LIST_GAP.fullmatch(parse.classes, one.end, other.first))


def _preceding(parse: Parse, first: int, limit: int, by_end: dict[int, Cue]) -> tuple[Cue | None, str]:
    """Follows a chain such as "2 km N of / the mouth of / upper" back from the name, and keeps its strongest link."""
    words = parse.tokens.words
    best: Cue | None = None
    at = first
    while at > limit:
        cue = by_end.get(at)
        word = words[at - 1]
        if cue is None:
            if word.cue in "DA" and best is None:
                best = Cue(at - 1, at, "side", word.bearing)
            elif word.part in PARTS and best is None:
                best = Cue(at - 1, at, word.part)
            elif word.cue not in "t~" and word.name not in "mg":
                break
            at -= 1
        elif cue.relation in MEASURED:
            return cue, best.relation if best and best.relation in PARTS else ""
        elif not cue.relation:
            break
        else:
            if best is None or (best.relation not in PARTS and cue.relation in ("near", "between", "outside")):
                best = cue
            if words[cue.first].cue in "RBTr":
                break
            at = cue.first
    return best, ""


def _attach_loose(parse: Parse, spans: list[Span], found: list[tuple[Cue | None, str]], cue: Cue) -> None:
    """An offset with no name right after it: "Meade, 17 mi e", or "2 mi e on Hwy 74 from Hemet"."""
    classes = parse.classes
    if cue.is_linked and classes[cue.end : cue.end + 1] not in ("", ",", ")"):
        return  # It starts from something unnamed: "2 km S of the summit".
    for index, span in enumerate(spans):
        other = found[index][0]
        is_free = other is None or other.relation == "toward"
        if cue.legs and is_free and span.first > cue.end and _LATER_ORIGIN.fullmatch(classes, cue.end, span.first):
            found[index] = replace(cue, route=cue.route or ("road" if classes[cue.end] == "R" else "")), ""
            return
    for index, span in enumerate(spans):
        other = found[index][0]
        is_free = other is None or other.relation in ("toward", "at", "near", "in", "junction")
        if is_free and span.end <= cue.first and _TRAILING_GAP.fullmatch(classes, span.end, cue.first):
            found[index] = cue, "junction" if other and other.relation == "junction" else ""
            return
