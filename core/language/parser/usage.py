"""The recogniser's first pass: finds the runs of name-like words, and counts what recurs in the collection."""

from array import array
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...progress import Progress
from .cues import Parse
from .notes import WordCounts
from .parse_store import ParseStore
from .tokens import bounds_of
from .word_classes import InCue, InName
from .words import Flag

_NAME_WORD = """[PROPER DESCRIPTIVE HABITAT MODIFIER QUALIFIER FEATURE COMPASS_WORD COMPASS_LETTER COMPASS_ADJECTIVE
    NUMERAL NUMBER_WORD UNIT ARTICLE INITIAL]"""
_WORD_ALONE = "[PROPER DESCRIPTIVE HABITAT MODIFIER QUALIFIER FEATURE COMPASS_WORD COMPASS_ADJECTIVE NUMBER_WORD]"
_JOIN = "(?:DASH (?:JOINING_OF DASH)? | JOINING_OF ARTICLE? | INNER_OF THE?)"
_RUN = InName.pattern(f"(ROUTE | {_NAME_WORD} (?:{_JOIN}? {_NAME_WORD}){{1,15}} | {_WORD_ALONE})")

_OF_AFTER_NAME_WORD = InName.pattern("OF (?<=[FEATURE DESCRIPTIVE NUMBER_WORD] OF)")
_BEFORE_A_BRANCH = InName.any_of("COMPASS_WORD COMPASS_LETTER MODIFIER DESCRIPTIVE")
_BEFORE_A_FEATURE = InName.any_of("PROPER TRAILING_FEATURE DESCRIPTIVE")

_SHORT_CLAUSE = InCue.pattern("""
    [WORD ROAD PART FRACTION_WORD NUMBER_WORD THE] [WORD ROAD PART OF THE NUMBER_WORD]{1,3}
    (?=[MARK OPEN CLOSE RELATION BETWEEN END])
""")
_ODD_NAME = InName.pattern("""
    [OUTSIDE ARTICLE] [PROPER ENDING]+                      # Running Springs
  | ARTICLE [OUTSIDE PROPER]+                               # La Mesa
  | [ENDING PROPER] OF THE [PROPER ENDING DESCRIPTIVE]      # Lake of the Woods
""")
_LONG_OFFSET_KM = 1.5


class Runs(NamedTuple):
    """The stretches of one parse that may hold names."""

    classes: str
    """The `InName` class of every word of the parse."""
    firsts: "array[int]"
    ends: "array[int]"
    uses_capitals: bytes
    """For each word, whether its description is in mixed case, with a capital after its first word."""


@dataclass
class Usage:
    """What recurs in a collection's distinct descriptions, by key."""

    alone: Counter[str] = field(default_factory=Counter)
    """How often each is a whole run."""
    as_origin: Counter[str] = field(default_factory=Counter)
    """How often a long offset is measured from that run. Nobody measures miles from a habitat."""
    odd_origins: Counter[str] = field(default_factory=Counter)
    """The same, for the phrases that `odd_origin` finds."""
    words: WordCounts = field(default_factory=WordCounts)

    def add(self, other: "Usage") -> None:
        for own, theirs in zip(self._counters(), other._counters(), strict=True):
            own.update(theirs)

    def subtract(self, other: "Usage") -> None:
        for own, theirs in zip(self._counters(), other._counters(), strict=True):
            own.subtract(theirs)

    def _counters(self) -> list[Counter[str]]:
        return [self.alone, self.as_origin, self.odd_origins, *vars(self.words).values()]

    def learn(self, parse: Parse) -> Runs:
        """Counts the runs of a parse, and returns them."""
        runs = _find_runs(parse)
        keys = parse.tokens.keys(runs.firsts, runs.ends)
        self.alone.update(keys)
        self.words.learn(parse, runs.classes, runs.uses_capitals)
        for origin, meaning in zip(parse.cue_ends, parse.meanings, strict=True):
            if meaning.relation != "offset" or (meaning.distance_km or 0) <= _LONG_OFFSET_KM:
                continue
            # In "3 mi n of old hwy 91" the offset is from the highway.
            run = bisect_right(runs.firsts, origin) - 1
            if run >= 0 and runs.firsts[run] == origin and runs.classes[runs.ends[run]] != InName.ROUTE:
                self.as_origin[keys[run]] += 1
            if odd := odd_origin(parse, runs.classes, origin):
                self.odd_origins[odd[1]] += 1
        return runs


class FirstPass(NamedTuple):
    usage: Usage
    runs: list[Runs]
    """Of each parse."""

    @classmethod
    def over(cls, parses: ParseStore, progress: Progress) -> "FirstPass":
        usage = Usage()
        return cls(usage, [usage.learn(parse) for parse in progress.track(parses, every=1)])


def _find_runs(parse: Parse) -> Runs:
    classes = _name_classes(parse)
    return Runs(classes, *bounds_of(_RUN.split(classes)[:-1]), _where_capitals_are_used(parse))


def _where_capitals_are_used(parse: Parse) -> bytes:
    tokens = parse.tokens
    if tokens.text.islower():
        return bytes(len(tokens.words))
    ends = np.array(parse.description_ends())
    firsts = np.r_[0, ends[:-1] + 1]
    capitals = tokens.have(Flag.CAPITAL).astype(np.int32)
    capitals[firsts] = 0
    is_mixed = [
        not text.islower() and not text.isupper() for text in map(tokens.written, firsts.tolist(), ends.tolist())
    ]
    return ((np.add.reduceat(capitals, firsts) > 0) & is_mixed).repeat(ends + 1 - firsts).tobytes()


def _name_classes(parse: Parse) -> str:
    """Each word's class where it stands: a cue's words are in no name, and some "of"s are inside one."""
    words = parse.tokens.words
    in_cues = np.zeros(len(words) + 1, np.int8)
    in_cues[np.asarray(parse.cue_firsts)] += 1
    in_cues[np.asarray(parse.cue_ends)] -= 1
    classes = bytearray(parse.tokens.name_classes().encode())
    np.frombuffer(classes, np.uint8)[in_cues.cumsum()[:-1] > 0] = ord(InName.OUTSIDE)
    plain = classes.decode()
    for match in _OF_AFTER_NAME_WORD.finditer(plain):
        at = match.start()
        before, earlier = words[at - 1].roles, plain[at - 2]
        is_branch = "branch" in before and earlier in _BEFORE_A_BRANCH  # "North Fork of the Kern River"
        opens_name = "joins of" in before and earlier not in _BEFORE_A_FEATURE  # "Bay of Islands"
        if is_branch or (opens_name and plain[at + 1] != InName.THE):
            classes[at] = ord(InName.INNER_OF)
    return classes.decode()


def odd_origin(parse: Parse, classes: str, first: int) -> tuple[int, str] | None:
    """The end and key of a short phrase after a bearing that is no run, and may yet be a name: "Running Springs"."""
    clause = _SHORT_CLAUSE.match(parse.classes, first)
    if not clause or not _ODD_NAME.fullmatch(classes, first, end := clause.end()):
        return None
    if "plain road" in parse.tokens.words[end - 1].roles:
        return None
    return end, parse.tokens.key(first, end)
