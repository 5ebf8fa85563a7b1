"""Cuts a run of name-like words into names. Patterns run over the name classes that words.py defines."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from enum import IntEnum

from ..names.area_names import aliases
from ..names.keys import AREA_KINDS, LINE_KINDS, name_key, name_parts
from .tokens import Tokens
from .words import Word, grammar_words

BRANCHES = grammar_words("branch") | {"fk"}
_LOOSE_START = re.compile(r"[-/eotiu]+|#(?!-?u[fb])|l(?=p[el]*[wg])")
_LOOSE_END = re.compile(r"[-/eotlid#]+$")
_CUT = re.compile(r"[fb](?=[-/]?[^fb/eo-])|[^eol-](?=p[el]*[wgfbpN])|[fb](?=e)")
RECURS = 3


class Strength(IntEnum):
    GENERIC = 0
    """ "ranger station": never a name."""
    BARE = 1
    """ "bluff", "woodland": one everyday word."""
    HABITAT = 2
    """ "rocky ridge", "sagebrush valley": more often a note than a name."""
    DESCRIPTIVE = 3
    """ "dry creek": more often a name than a note."""
    PROPER = 4


def strength(words: list[Word], classes: str) -> Strength:
    if "w" in classes or "Y" in classes or re.search(r"[N#]-?u?[fb]|[pb][el]*p", classes):
        return Strength.PROPER
    if len(classes) == 1:
        return Strength.BARE if classes in "fbpghm" else Strength.GENERIC
    last = words[-1]
    if classes[0] == "p" or (classes[0] == "b" and classes[-1] not in "fb"):
        return Strength.DESCRIPTIVE if re.search("[gfbDN]|[le]h", classes[1:]) else Strength.HABITAT
    if classes[0] == "l":
        return Strength.GENERIC if last.feature and last.feature.kind == "road" else Strength.DESCRIPTIVE
    if not re.search("[gfbphDAmN]", classes[:-1]) or (words[0].qualifier and words[0].feature):
        return Strength.GENERIC
    if last.feature is None:
        return Strength.HABITAT if re.fullmatch("[gNfbD]-?[gh]", classes) else Strength.GENERIC
    if "q" in classes and not re.search("[fb]", classes[:-1]) and "g" not in classes:
        return Strength.GENERIC
    is_chain = len(classes) > 2 and classes[-2] in "fb" and "h" not in classes  # "dry creek road"
    return Strength.DESCRIPTIVE if is_chain or not (last.terrain or "h" in classes) else Strength.HABITAT


class RunCutter:
    """Uses the gazetteer, and how often each run stands alone in the collection, to settle doubtful boundaries."""

    def __init__(self, listed: Container[str], alone: Counter[str]) -> None:
        self._listed = listed
        self._alone = alone

    def cut(self, tokens: Tokens, classes: str, first: int, end: int) -> Iterator[tuple[int, int]]:
        first, end = self._trim(tokens, classes, first, end)
        if first >= end:
            return
        if end - first == 1 or self._key(tokens, first, end) in self._listed:
            yield first, end
        elif middle := self._boundary(tokens, classes, first, end):
            yield from self.cut(tokens, classes, first, middle)
            yield from self.cut(tokens, classes, middle, end)
        else:
            yield first, end

    def _trim(self, tokens: Tokens, classes: str, first: int, end: int) -> tuple[int, int]:
        is_initials = classes.startswith("i", first) and tokens.words[first].capital
        while not is_initials and (loose := _LOOSE_START.match(classes, first, end)):
            first = loose.end()
        if loose := _LOOSE_END.search(classes, first, end):
            end = loose.start()
        return first, end

    def _boundary(self, tokens: Tokens, classes: str, first: int, end: int) -> int:
        whole = self._support(tokens, first, end)
        for find in (self._by_case, self._after_modifier, self._after_feature, self._between_known):
            if middle := find(tokens, classes, first, end, whole):
                return middle
        return 0

    def _by_case(self, tokens: Tokens, classes: str, first: int, end: int, whole: float) -> int:
        """Where capitals are used, they mark the ends of the name."""
        words = tokens.words
        capitals = [at for at in range(first, end) if words[at].capital]
        if not capitals:
            return 0
        if capitals[0] > first and classes[first] not in "pb":
            return capitals[0] if classes[first] != "#" else 0
        rest = classes[capitals[-1] + 1 : end]
        is_sentence_case = capitals == [0] or whole >= RECURS
        return capitals[-1] + 1 if rest and rest[-1] not in "fb" and not is_sentence_case else 0

    def _after_modifier(self, tokens: Tokens, classes: str, first: int, end: int, whole: float) -> int:
        """ "upper Fish Creek" and "eastern Mojave Desert" are parts of a place; "Upper Hutt" is a place."""
        lead, rest = classes[first], first + 1 + (classes[first + 1] == "-")
        if lead not in "mAdDhf" or rest >= end or tokens.words[rest].key in BRANCHES:
            return 0
        if classes[rest] in "mAdD" and end - rest > 1 and lead != "f":
            return rest
        if strength(tokens.words[rest:end], classes[rest:end]) < Strength.DESCRIPTIVE:
            return 0
        kind = name_parts(self._key(tokens, rest, end)).kind
        if lead in "hf":  # "summit Black Mt", "bluffs Alamo River"
            is_known = self._support(tokens, rest, end) > whole or (tokens.words[first].part and kind)
            return rest if is_known and classes[rest] not in "fe" and (lead == "h" or "w" in classes[rest:end]) else 0
        is_part = lead in "Ad" or kind in AREA_KINDS or (lead == "m" and kind in LINE_KINDS)
        return rest if is_part else 0

    def _after_feature(self, tokens: Tokens, classes: str, first: int, end: int, whole: float) -> int:
        words = tokens.words
        for match in _CUT.finditer(classes, first, end):
            at = match.start()
            middle = at + 1
            has_specific = re.search("[wgNhY]|[fb].|.[fb].", classes[first:middle]) or classes[at] in "wY"
            if not has_specific or (words[at].key in BRANCHES and "w" not in classes[first:at]):
                continue
            if classes[at] in "fb" and _only_qualifies(words[middle:end]):
                continue
            if classes[at] == "b" and (classes[at - 1] in "fb" or self._prefers_leading(tokens, first, at, end)):
                middle = at
            elif classes[at] == "b" and (classes[middle] == "e" or classes[first] in "pl"):
                continue
            if middle == first:
                continue
            left, right = self._support(tokens, first, middle), self._support(tokens, middle, end)
            # "Big Rock Candy Mountain" recurs whole, and its halves never stand alone.
            if whole < 2 or left or right:
                return middle
        return 0

    def _prefers_leading(self, tokens: Tokens, first: int, at: int, end: int) -> bool:
        as_leader = self._support(tokens, at, end)
        return at > first and as_leader > self._support(tokens, first, at + 1) + self._support(tokens, at + 1, end)

    def _between_known(self, tokens: Tokens, classes: str, first: int, end: int, whole: float) -> int:
        """Two known names with nothing between them: "yosemite sierra nevada"."""
        if classes[end - 2 : end] == "ww" and len(last := tokens.words[end - 1].key) == 2 and last in aliases("state"):
            return end - 1  # "Page AZ"
        best, best_support = 0, 0.0
        for middle in range(first + 1, min(end, first + 8)):
            if classes[middle - 1] in "eol" or classes[middle] in "eo":
                continue
            start = middle + (classes[middle] == "-")
            if start >= end or "w" not in classes[first:middle] or "w" not in classes[start:end]:
                continue
            if self._key(tokens, first, middle) == self._key(tokens, start, end):
                return middle
            left, right = self._support(tokens, first, middle), self._support(tokens, start, end)
            is_road_between = tokens.words[end - 1].feature and tokens.words[end - 1].feature.kind == "road"  # type: ignore[union-attr]
            support = min(left, right)
            if (
                support >= 2
                and support > best_support
                and (support if whole >= 2 else max(left, right)) > whole
                and not is_road_between
            ):
                best, best_support = middle, support
        return best

    def _support(self, tokens: Tokens, first: int, end: int) -> float:
        key = self._key(tokens, first, end)
        return self._alone[key] + (RECURS if key in self._listed else 0)

    @staticmethod
    def _key(tokens: Tokens, first: int, end: int) -> str:
        return name_key(tokens.written(first, end))


def _only_qualifies(words: list[Word]) -> bool:
    """True for the "National Wildlife Refuge" after "Fish Springs"."""
    for word in words:
        if word.feature and not word.qualifier:
            return word is not words[0]
        if not word.qualifier:
            return False
    return False
