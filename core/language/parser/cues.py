"""Finds the cues in descriptions: phrases such as "2 km north of", whatever recogniser finds the names."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..lexicon import Language
from .cue_patterns import CUE, LEG, REVERSED_LEG
from .measures import add_legs, read_bearing, read_distance
from .tokens import Tokens, tokenise
from .word_classes import InCue, InName
from .words import Word

MAX_OFFSET_KM = 1000
MEASURED = frozenset({"offset", "direction", "distance"})

_PARTS = InCue.any_of("PART FRACTION_WORD")
_BEFORE_A_FEATURE = InName.any_of("PROPER TRAILING_FEATURE DESCRIPTIVE")
_END = InCue.pattern("END")
_CACHED_PHRASES = 50_000


class Meaning(NamedTuple):
    """What a cue says, wherever it stands."""

    relation: str
    """Empty for a phrase that only looks like a relation, such as an elevation."""
    bearing: float | None = None
    distance_km: float | None = None
    route: str = ""
    legs: int = 0
    is_linked: bool = True
    """False with no "of" at the end, as in "Meade, 17 mi e"."""


@dataclass(slots=True)
class Cue:
    """The words from `first` up to `end`, with the fields of their `Meaning`."""

    first: int
    end: int
    relation: str
    bearing: float | None = None
    distance_km: float | None = None
    route: str = ""
    legs: int = 0
    is_linked: bool = True


@dataclass(slots=True)
class Parse:
    """The words and cues of one description, or of many in a row."""

    tokens: Tokens
    classes: str
    """The `InCue` class of each word."""
    cue_firsts: "array[int]"
    cue_ends: "array[int]"
    meanings: list[Meaning]

    @property
    def cues(self) -> list[Cue]:
        """Made anew each time, since a collection has too many to keep as objects."""
        return [Cue(first, end, *meaning) for first, end, meaning in self.placed_meanings()]

    def placed_meanings(self) -> Iterator[tuple[int, int, Meaning]]:
        return zip(self.cue_firsts, self.cue_ends, self.meanings, strict=True)

    def description_ends(self) -> list[int]:
        """The position of the END that follows each description."""
        return [match.start() for match in _END.finditer(self.classes)]

    def descriptions(self) -> Iterator[tuple[int, str]]:
        """Each description, after its place in `tokens.text`."""
        start = 0
        for end in self.description_ends():
            yield start, self.tokens.text[start : self.tokens.starts[end]]
            start = self.tokens.ends[end]


def parse(description: str, language: Language) -> Parse:
    """Finds the words and cues of one description."""
    return parse_many([description], [language])


def parse_many(descriptions: Sequence[str], languages: Sequence[Language]) -> Parse:
    """The same for many, each in its own language, which takes much less time than one after another."""
    tokens = tokenise(descriptions, languages)
    words = tokens.words
    parsed = Parse(tokens, "".join([word.cue for word in words]), array("I"), array("I"), [])
    for match in CUE.finditer(parsed.classes):
        first, end = match.span()
        kind = match.lastgroup
        if kind == "part" and words[first].feature and words[first - 1].name in _BEFORE_A_FEATURE:
            continue  # "Carroll Summit of the ..."
        if kind == "direction" and words[first - 1].cue == InCue.JOINING_OF:
            continue  # "San Juan del Norte de ..."
        if "or" in words[first].roles and not words[first].capital and words[first - 1].cue != InCue.FILLER:
            continue  # "de Tepic o del crucero"
        phrase = kind, *words[first:end]
        if meaning := _MEANINGS.get(phrase) or _remember(phrase, _read(kind, match[0], words[first:end])):
            parsed.cue_firsts.append(first)
            parsed.cue_ends.append(end)
            parsed.meanings.append(meaning)
    return parsed


_Phrase = tuple[str | Word | None, ...]
_MEANINGS: dict[_Phrase, Meaning | None] = {}
"""By a phrase's kind and words. Nine phrases in ten have been met before."""


def _remember(phrase: _Phrase, meaning: Meaning | None) -> Meaning | None:
    if len(_MEANINGS) > _CACHED_PHRASES:
        _MEANINGS.clear()
    _MEANINGS[phrase] = meaning
    return meaning


def _read(kind: str | None, classes: str, words: list[Word]) -> Meaning | None:
    """What a phrase of one of the kinds in cue_patterns.py means. None if it is no cue after all."""
    if kind == "word":
        return Meaning(words[0].relation or ("between" if classes == InCue.BETWEEN else "toward"))
    if kind == "part":
        return Meaning(words[0].part) if words[0].part else None
    if kind == "side":
        return _side(words)
    if kind == "direction":
        bearing = read_bearing(words[:-1])
        return Meaning("near" if bearing is None else "direction", bearing)
    if kind == "distance":
        return _distance(words)
    if kind == "legs":
        return _offset(words, [(leg.span(2), leg.span(1)) for leg in LEG.finditer(classes)])
    if kind == "reversed":
        return _offset(words, [(leg.span(1), leg.span(2)) for leg in REVERSED_LEG.finditer(classes)])
    return Meaning("")


def _side(words: list[Word]) -> Meaning | None:
    is_linked = words[-1].cue in InCue.ANY_OF
    part = next(word for word in words if word.cue in _PARTS)
    if not is_linked and (part.feature or not part.part):  # "South Peak" is a name.
        return None
    return Meaning("side", read_bearing(words), is_linked=is_linked)


def _distance(words: list[Word]) -> Meaning:
    km, link = read_distance(words), words[-1]
    is_short_unit = next(word for word in words if word.cue == InCue.UNIT).unit_km < 0.1
    # "1200 m above" is a height, and in "1200 m near X" or "2 mi on X Road" the number does not measure from X.
    if link.relation in ("near", "at", "in", "on") or (is_short_unit and link.relation) or not 0 < km <= MAX_OFFSET_KM:
        return Meaning(link.relation or "near")
    if link.relation == "toward":
        return Meaning("toward")
    return Meaning("distance", None, km, _route(words), 1)


def _offset(words: list[Word], legs: Sequence[tuple[tuple[int, int], tuple[int, int]]]) -> Meaning:
    """`legs` holds, for each leg, the span of the words of its bearing and of its distance."""
    is_linked = words[-1].cue in InCue.LINK
    m_may_be_miles = words[-1].cue != InCue.JOINING_OF
    measured = []
    for bearing_span, distance_span in legs:
        bearing = read_bearing(words[slice(*bearing_span)])
        if bearing is None:
            return Meaning("near", is_linked=is_linked)
        measured.append((bearing, read_distance(words[slice(*distance_span)], m_may_be_miles)))
    bearing, km = add_legs(measured)
    if km > MAX_OFFSET_KM:
        return Meaning("direction", bearing, is_linked=is_linked)
    if km <= 1e-6:
        return Meaning("at", is_linked=is_linked)
    return Meaning("offset", bearing, km, _route(words), len(legs), is_linked)


def _route(words: list[Word]) -> str:
    return next((word.route for word in words if word.route), "")
