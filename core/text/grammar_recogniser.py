"""The default recogniser: names are what is left between relations and everyday words."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..names.keys import name_key, name_parts
from ..names.lexicon import lexicon
from ..progress import Progress
from .cues import MEASURED, Cue, Parse
from .runs import BRANCHES, RECURS, RunCutter, Strength, strength
from .spans import Span
from .tokens import VOCABULARY
from .words import grammar_words

_NAME_WORD = "[wgfbpqhmDdANuli#]"
_RUN = re.compile(rf"Y|{_NAME_WORD}(?:(?:-|el?|Ot?)?{_NAME_WORD}){{0,15}}")
_OF = re.compile("(?<=[fbpgN])o")
_CLAUSE_REST = re.compile(r"[wKPHNt][wKPotN]{1,3}(?=[,()RB]|$)")
_JOINS_OF = grammar_words("joins of")
_ANAPHORIC = lexicon().entries("feature positions", "anaphoric")
_LITTLE_GAPS = frozenset({"o", "ot", "&", "R", "Rt", "t"})
_LONG_OFFSET_KM = 1.5
_CACHED_RUNS = 150_000


class _Piece(NamedTuple):
    first: int
    end: int
    key: str
    strength: Strength


@dataclass
class Usage:
    """What recurs in a collection's distinct descriptions. Counts from separate shares of them add up."""

    alone: Counter[str] = field(default_factory=Counter)
    as_origin: Counter[str] = field(default_factory=Counter)
    odd_origins: Counter[str] = field(default_factory=Counter)

    @classmethod
    def total(cls, shares: Iterable["Usage"]) -> "Usage":
        total = cls()
        for share in shares:
            total.alone.update(share.alone)
            total.as_origin.update(share.as_origin)
            total.odd_origins.update(share.odd_origins)
        return total

    def learn(self, parse: Parse) -> str:
        """Counts one description, and returns its words' classes."""
        classes = _name_classes(parse)
        origins = set()
        for cue in parse.cues:
            if cue.relation == "offset" and (cue.distance_km or 0) > _LONG_OFFSET_KM:
                origins.add(cue.end)
                if odd := _odd_origin(parse, classes, cue):
                    self.odd_origins[odd.key] += 1
        for run in _RUN.finditer(classes):
            key = name_key(parse.tokens.written(*run.span()))
            self.alone[key] += 1
            # In "3 mi n of old hwy 91" the offset is from the highway.
            if run.start() in origins and not classes.startswith("Y", run.end()):
                self.as_origin[key] += 1
        return classes


class GrammarRecogniser:
    """`listed` holds the keys of gazetteer names. `usage` is the whole collection's, where it is read in parts."""

    def __init__(self, listed: Container[str] = (), usage: Usage | None = None) -> None:
        self._listed = listed
        self._usage = usage

    def __call__(self, parses: Sequence[Parse], progress: Progress) -> Iterator[list[Span]]:
        usage = self._usage or Usage()
        classify = _name_classes if self._usage else usage.learn
        classes = [classify(parse) for parse in progress.part(0, 0.3).track(parses)]
        collection = _Collection(self._listed, usage)
        for parse, name_classes in zip(progress.part(0.3, 1).track(parses), classes, strict=True):
            yield collection.names(parse, name_classes)


def _name_classes(parse: Parse) -> str:
    words = parse.tokens.words
    classes = [word.name for word in words]
    for cue in parse.cues:
        classes[cue.first : cue.end] = "x" * (cue.end - cue.first)
    joined = "".join(classes)
    if "o" not in joined:
        return joined
    for match in _OF.finditer(joined):
        at = match.start()
        before, earlier = words[at - 1].key, joined[at - 2] if at > 1 else "x"
        is_branch = before in BRANCHES and earlier in "Ddmg"
        if is_branch or (before in _JOINS_OF and earlier not in "wfg" and joined[at + 1 : at + 2] != "t"):
            classes[at] = "O"  # This "of" is inside a name: "Bay of Islands", "North Fork of the Kern River".
    return "".join(classes)


def _odd_origin(parse: Parse, classes: str, cue: Cue) -> _Piece | None:
    """A short phrase after a bearing that holds an everyday word, and may yet be a name: "Running Springs"."""
    rest = _CLAUSE_REST.match(parse.classes, cue.end)
    if (
        not rest
        or classes[cue.end] == "t"
        or not re.fullmatch("[xl][wfb]+|l[xw]+|[fbw]ot[wfbg]", classes[cue.end : rest.end()])
    ):
        return None
    if parse.tokens.words[rest.end() - 1].key in ("road", "rd"):
        return None
    return _Piece(cue.end, rest.end(), name_key(parse.tokens.written(cue.end, rest.end())), Strength.PROPER)


class _Collection:
    """Finds names by what the gazetteers list and what recurs in one collection."""

    def __init__(self, listed: Container[str], usage: Usage) -> None:
        self._listed = listed
        self._alone, self._as_origin, self._odd_origins = usage.alone, usage.as_origin, usage.odd_origins
        self._cutter = RunCutter(listed, self._alone)
        self._cut_runs: dict[tuple[str, str, bool], list[_Piece]] = {}

    def names(self, parse: Parse, classes: str) -> list[Span]:
        tokens = parse.tokens
        pieces = self._pieces(parse, classes)
        text = tokens.text
        uses_capitals = not text.islower() and not text.isupper() and any(word.capital for word in tokens.words[1:])
        spans = []
        for index, piece in enumerate(pieces):
            first, end = piece.first, piece.end
            is_paired = index + 1 < len(pieces) and parse.classes[end] in "&/"
            shared = self._shared_feature(parse, classes, piece, pieces[index + 1]) if is_paired else ""
            if shared or self._is_name(parse, classes, piece, uses_capitals):
                has_article = end - first == 1 and first and classes[first - 1] == "t" and not shared
                takes_article = has_article and (tokens.words[first - 1].capital or not uses_capitals)
                spans.append(Span(first - 1 if takes_article else first, end, shared))
        return spans

    def _pieces(self, parse: Parse, classes: str) -> list[_Piece]:
        pieces = []
        for run in _RUN.finditer(classes):
            start = run.start()
            # All that a cut depends on, so that the order of the descriptions does not matter.
            known_by = parse.tokens.written(start, run.end()), run[0], start == 0 and parse.tokens.words[0].capital
            if (cut := self._cut_runs.get(known_by)) is None:
                if len(self._cut_runs) > _CACHED_RUNS:
                    self._cut_runs.clear()
                cut = self._cut_runs[known_by] = self._cut(parse, classes, start, run.end())
            pieces += [_Piece(start + first, start + end, key, level) for first, end, key, level in cut]
        for cue in parse.cues:
            odd = _odd_origin(parse, classes, cue) if cue.bearing is not None else None
            if odd and (self._odd_origins[odd.key] >= 2 or odd.key in self._listed):
                pieces = sorted([odd, *(piece for piece in pieces if piece.end <= odd.first or piece.first >= odd.end)])
        return self._join_listed(parse, pieces) if len(pieces) > 1 and self._listed else pieces

    def _cut(self, parse: Parse, classes: str, start: int, end: int) -> list[_Piece]:
        tokens, classes = parse.tokens, classes.replace("O", "o")
        pieces = []
        for first, stop in self._cutter.cut(tokens, classes, start, end):
            key = name_key(tokens.written(first, stop))
            if name_parts(key).kind != "map":
                pieces.append(
                    _Piece(first - start, stop - start, key, strength(tokens.words[first:stop], classes[first:stop]))
                )
        return pieces

    def _join_listed(self, parse: Parse, pieces: list[_Piece]) -> list[_Piece]:
        """Mends listed names that hold a little word: "Hen and Chickens", "Hole in the Wall"."""
        joined = pieces[:1]
        for piece in pieces[1:]:
            first, gap = joined[-1].first, parse.classes[joined[-1].end : piece.first]
            if gap in _LITTLE_GAPS and (key := name_key(parse.tokens.written(first, piece.end))) in self._listed:
                joined[-1] = _Piece(first, piece.end, key, Strength.PROPER)
            else:
                joined.append(piece)
        return joined

    def _shared_feature(self, parse: Parse, classes: str, piece: _Piece, following: _Piece) -> str:
        """The feature word left out of the first name in "Slaughter/Long Burn" or "Silver and Twin lakes"."""
        shape = classes[piece.first : following.end]
        if (
            following.first != piece.end + 1
            or not re.fullmatch("[wgN]+..+[fb]", shape)
            or following.strength < Strength.HABITAT
        ):
            return ""
        if not re.fullmatch("[wgN]+", classes[piece.first : piece.end]):
            return ""
        feature = parse.tokens.written(following.end - 1, following.end)
        singular = feature.rstrip(".")[:-1]
        is_plural = feature.rstrip(".").lower().endswith("s") and singular and VOCABULARY[singular].feature
        if is_plural and self._alone[following.key] < RECURS and following.key not in self._listed:
            feature = singular
        elif parse.classes[piece.end] == "&":
            return feature if self._alone[name_key(f"{piece.key} {feature}")] > self._alone[piece.key] else ""
        stands_alone = piece.key in self._listed and name_key(f"{piece.key} {feature}") not in self._listed
        return "" if stands_alone else feature

    def _is_name(self, parse: Parse, classes: str, piece: _Piece, uses_capitals: bool) -> bool:
        first, end, key, level = piece
        if level == Strength.GENERIC or len(key) < 3:
            return False
        if level == Strength.PROPER and not uses_capitals:
            return True
        words = parse.tokens.words[first:end]
        has_capital = any(word.capital for word in words)
        is_origin = any(
            (cue.end == first and cue.relation in MEASURED) or (cue.first == end + 1 and cue.legs and not cue.is_linked)
            for cue in parse.cues
        )
        if level == Strength.PROPER:
            return has_capital or is_origin or key in self._listed or classes[end - 1] in "fb"
        is_capital = uses_capitals and words[0].capital and words[-1].capital
        is_known_origin = is_origin and (key in self._listed or self._as_origin[key] >= 2)
        is_usual_origin = self._as_origin[key] >= max(2, self._alone[key] / 8)
        if level == Strength.BARE:
            if first and classes[first - 1] == "t":
                return first > 1 and is_capital and parse.tokens.words[first - 1].capital  # "The Narrows"
            return key not in _ANAPHORIC and (is_known_origin or is_usual_origin or (is_origin and is_capital))
        if (first and parse.classes[first - 1] == "a" and not is_capital) or (uses_capitals and not has_capital):
            return False
        if level == Strength.DESCRIPTIVE or is_capital or is_known_origin or is_usual_origin:
            return True
        return is_origin and "h" not in classes[first:end]
