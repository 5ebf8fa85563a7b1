"""The relation grammar: finds phrases such as "2 km north of", whatever recogniser finds the names.

The patterns run over the words' classes, which words.py defines.
"""

import re
from dataclasses import dataclass

from .measures import AMOUNT, add_legs, read_bearing, read_distance
from .tokens import Tokens, tokenise
from .words import Word

MAX_OFFSET_KM = 1000
MEASURED = frozenset({"offset", "direction", "distance"})

_ROUTE = r"(?:,M,?(?=[~Dzoer])|M|\(~?[MK]{1,2}u?\))"
_LENGTH = rf"{AMOUNT}[-~&]?(?:K|{_ROUTE}){{0,2}}u(?:&a?H)?"
_DISTANCE = rf"{_LENGTH}{_ROUTE}{{0,2}}(?:\(~*{_LENGTH}M?\)|/{_LENGTH})?{_ROUTE}{{0,2}}"
_POINTS = r"(?:D(?:[-/&]?D){0,2}|z)"
_DEGREES = r"Q?#%Q?"
_BEARING = "|".join(
    [
        r"D#%?[Dz](?![wK#])",  # N 30° E
        r"DRD(?=[oer,]|$)",  # north by east
        rf"{_POINTS}(?:\(~?{_DEGREES}\)|R?{_DEGREES})?",  # NW (320°)
        rf"(?:R?a?Qo?|R)?{_DEGREES}(?:{_POINTS}|\({_POINTS}\))?",  # at 120°
    ]
)
# Before "slope" or "facing", a compass point is no heading: "1200 m N slope of".
_LEG = rf"({_DISTANCE})[~t]{{0,3}}\(?({_BEARING})(?!-?[GD]|P(?![wK]))(?:(?<=\(.)\))?{_ROUTE}{{0,2}}"
_REVERSED_LEG = rf"({_POINTS})~?({_DISTANCE})(?![~t]*[Dz])"
_AND_THEN = r"[,&~]{0,3}"
_ALTERNATIVES = {
    "elevation": rf"E[,~]{{0,2}}{AMOUNT}u?(?:\({_LENGTH}\))?(?![uMK#F])",
    "legs": rf"(?=[#NFHa]){_LEG}(?:{_AND_THEN}{_LEG}){{0,4}}[oer]?",
    "reversed": rf"{_REVERSED_LEG}(?:{_AND_THEN}{_REVERSED_LEG}){{0,3}}[oer]?",
    "distance": rf"(?=[#NFHa]){_DISTANCE}~?[oerR]",
    "length": r"[#F](?:-?[#F])?-?u(?![wK])",
    "aspect": r"(?:D-?){1,3}G|G(?:D-?){1,3}(?![oer])",
    "side": rf"(?:[DA](?:[-&]?[DA]){{0,2}}-?[PH]|P{_POINTS}(?![or]))[oe]?",
    "direction": rf"(?:D#%[Dz]|D(?:[-/&]?D){{0,2}}|#%D?){_ROUTE}?[oer]|z[oe]",
    "part": r"[PHu~][oe]",
    "word": r"[RBTr]",
}
_CUE = re.compile(
    "(?=[#NFHaDzAEGPRBTru~])(?:" + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _ALTERNATIVES.items()) + ")"
)
_LEGS, _REVERSED_LEGS = re.compile(_LEG), re.compile(_REVERSED_LEG)


@dataclass(slots=True)
class Cue:
    first: int
    end: int
    relation: str
    """Empty for a phrase that only looks like a relation, such as an elevation."""
    bearing: float | None = None
    distance_km: float | None = None
    route: str = ""
    legs: int = 0
    is_linked: bool = True
    """False with no "of" at the end, as in "Meade, 17 mi e"."""


@dataclass(slots=True)
class Parse:
    tokens: Tokens
    classes: str
    cues: list[Cue]


def parse(text: str) -> Parse:
    tokens = tokenise(text)
    classes = "".join([word.cue for word in tokens.words])
    cues = [cue for match in _CUE.finditer(classes) if (cue := _read(match, tokens.words))]
    return Parse(tokens, classes, cues)


def _read(match: re.Match[str], words: list[Word]) -> Cue | None:
    first, end = match.span()
    kind, last = match.lastgroup, words[end - 1]
    if kind == "word":
        return Cue(first, end, last.relation or ("between" if last.cue == "B" else "toward"))
    if kind == "part":
        ends_name = words[first].feature and first and words[first - 1].name in "wfg"  # "Carroll Summit of the ..."
        return Cue(first, end, words[first].part) if words[first].part and not ends_name else None
    if kind == "side":
        return _side(first, end, words)
    if kind == "direction":
        bearing = read_bearing(words[first : end - 1])
        if first and words[first - 1].cue == "e":  # "San Juan del Norte de ..."
            return None
        return Cue(first, end, "near" if bearing is None else "direction", bearing)
    if kind == "distance":
        return _distance(first, end, words)
    if kind in ("legs", "reversed"):
        return _offset(match, words)
    return Cue(first, end, "")


def _side(first: int, end: int, words: list[Word]) -> Cue | None:
    is_linked = words[end - 1].cue in "oe"
    part = next(word for word in words[first:end] if word.cue in "PH")
    if not is_linked and (part.feature or not part.part):  # "South Peak" is a name.
        return None
    return Cue(first, end, "side", read_bearing(words[first:end]), is_linked=is_linked)


def _distance(first: int, end: int, words: list[Word]) -> Cue:
    km, link = read_distance(words[first:end]), words[end - 1]
    is_short_unit = next(word for word in words[first:end] if word.cue == "u").unit_km < 0.1
    # "1200 m above" is a height, and in "1200 m near X" or "2 mi on X Road" the number does not measure from X.
    if link.relation in ("near", "at", "in", "on") or (is_short_unit and link.relation) or not 0 < km <= MAX_OFFSET_KM:
        return Cue(first, end, link.relation or "near")
    if link.relation == "toward":
        return Cue(first, end, "toward")
    return Cue(first, end, "distance", None, km, _route(words[first:end]), 1)


def _offset(match: re.Match[str], words: list[Word]) -> Cue:
    first, end = match.span()
    pattern, distance, heading = (_LEGS, 1, 2) if match.lastgroup == "legs" else (_REVERSED_LEGS, 2, 1)
    legs = [
        (
            read_bearing(words[slice(*leg.span(heading))]),
            read_distance(words[slice(*leg.span(distance))], words[end - 1].cue != "e"),
        )
        for leg in pattern.finditer(match.string, first, end)
    ]
    is_linked = words[end - 1].cue in "oer"
    headed = [(bearing, km) for bearing, km in legs if bearing is not None]
    if len(headed) < len(legs):
        return Cue(first, end, "near", is_linked=is_linked)
    bearing, km = add_legs(headed)
    if not 1e-6 < km <= MAX_OFFSET_KM:
        return Cue(first, end, "direction" if km > 1 else "at", bearing if km > 1 else None, is_linked=is_linked)
    return Cue(first, end, "offset", bearing, km, _route(words[first:end]), len(legs), is_linked)


def _route(words: list[Word]) -> str:
    return next((word.route for word in words if word.route), "")
