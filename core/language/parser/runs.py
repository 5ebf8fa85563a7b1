"""Cuts a run of name-like words into names: "upper fish creek sierra nevada" holds two, and a modifier."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import lru_cache

from ..area_names import aliases
from ..keys import AREA_KINDS, LINE_KINDS, name_parts
from ..lexicon import Language
from .cues import Parse
from .strength import Strength, is_road, strength
from .tokens import Tokens
from .word_classes import InCue, InName
from .words import Word

RECURS = 3
"""A run that stands alone this often is taken to be a name. A gazetteer's listing counts for as much."""

_CACHED_RUNS = 200_000

_LOOSE_START = InName.pattern("""(?:
    [DASH SLASH ANY_OF THE INITIAL UNIT]
  | NUMERAL (?!DASH? UNIT ENDING)                                       # but not: 10 Mile Creek
  | ARTICLE (?=LEADING_FEATURE [JOINING_OF ARTICLE]* [PROPER DESCRIPTIVE])   # el Cerro Azul
)*""")
_NAMED_FOR_A_DAY = InName.pattern("NUMERAL JOINING_OF PROPER")  # 21 de Agosto, with no year
_MAY_BE_LOOSE = InName.any_of("DASH SLASH ANY_OF THE INITIAL UNIT NUMERAL ARTICLE")
_LOOSE_END = InName.any_of("DASH SLASH ANY_OF THE ARTICLE INITIAL COMPASS_LETTER NUMERAL")
_LAST_OF_A_NAME = InName.pattern("""
    ENDING (?=[DASH SLASH]? [^ENDING SLASH ANY_OF DASH])                # Fish Creek | Sierra Nevada
  | [^ANY_OF ARTICLE DASH]                                              # Oaxaca | Cerro Azul
    (?=DASH? LEADING_FEATURE [JOINING_OF ARTICLE]* [PROPER DESCRIPTIVE FEATURE NUMBER_WORD])
  | ENDING (?=JOINING_OF)                                               # Fish Creek | de ...
""")
_LINK_TO_A_NAME = InName.pattern("[HABITAT DESCRIPTIVE]* JOINING_OF ARTICLE? (?=OPENING .)")
_HYPHENATED_END = InName.pattern("(?:DASH [PROPER DESCRIPTIVE])+")  # Pau-brasil
# The commonest shapes, which no rule would cut.
_ONE_NAME = InName.pattern("""
    LEADING_FEATURE JOINING_OF? DESCRIPTIVE? PROPER DESCRIPTIVE?        # Serra do Cipó
  | DESCRIPTIVE? PROPER DESCRIPTIVE? ENDING                             # Kern River
""")
_HAS_SPECIFIC = InName.pattern("[PROPER DESCRIPTIVE NUMBER_WORD HABITAT ROUTE] | ENDING .")
_MODIFIERS = InName.any_of("MODIFIER COMPASS_ADJECTIVE COMPASS_LETTER COMPASS_WORD")
_GROUND_WORDS = InName.any_of("HABITAT TRAILING_FEATURE")
_IN_A_HABITAT = InName.any_of("HABITAT DASH")
_WANT_A_NEXT_WORD = InName.any_of("ANY_OF ARTICLE")


Piece = tuple[int, int, str, int, bool]
"""Words that may be a name: the first of them, their end, their key, their `Strength`, and whether any has a capital.

It is a plain tuple because the garbage collector passes over those, and a collection has millions.
"""


class RunCutter:
    """Uses the gazetteer, and how often each run stands alone in the collection, to settle doubtful boundaries.

    It holds the run that it is cutting. Its methods take `first` and `end` as positions in that run, and those that
    look for a boundary give the first word after it, or 0 if they find none.
    """

    def __init__(self, listed: Container[str], alone: Counter[str]) -> None:
        self._listed = listed
        self._alone = alone
        self._known: dict[tuple[Language, bool], dict[str, tuple[Piece, ...]]] = defaultdict(dict)

    def cut_all(self, parse: Parse, classes: str, starts: Sequence[int], ends: Sequence[int]) -> list[Piece]:
        """The pieces of all the runs of a parse. `classes` has the `InName` class of each word."""
        tokens, classes, pieces = parse.tokens, classes.replace(InName.INNER_OF, InName.OF), []
        words, text, first_characters, last_characters = tokens.words, tokens.text, tokens.starts, tokens.ends
        if sum(map(len, self._known.values())) > _CACHED_RUNS:
            self._known.clear()
        for start, end in zip(starts, ends, strict=True):
            word, own_classes = words[start], classes[start:end]
            if own_classes == InName.PROPER:  # A third of all runs are one unknown word.
                pieces.append((start, end, word.key, Strength.PROPER, word.capital))
                continue
            # `_cut`, written out for speed.
            opens = word.capital and parse.classes[start - 1] == InCue.END
            known = self._known[word.language, opens]
            run = own_classes + text[first_characters[start] : last_characters[end - 1]]
            if (own := known.get(run)) is None:
                own = known[run] = self._cut_anew(tokens, start, own_classes, opens)
            for first, stop, key, level, has_capital in own:
                pieces.append((start + first, start + stop, key, level, has_capital))
        return pieces

    def _cut(self, tokens: Tokens, start: int, classes: str, opens_description: bool) -> tuple[Piece, ...]:
        """The pieces of the words from `start` that have these classes, counted from there."""
        # This is all that a cut depends on, so each distinct run, or part of one, is cut once.
        known = self._known[tokens.words[start].language, opens_description]
        run = classes + tokens.written(start, start + len(classes))
        if (pieces := known.get(run)) is None:
            pieces = known[run] = self._cut_anew(tokens, start, classes, opens_description)
        return pieces

    def _cut_anew(self, tokens: Tokens, start: int, classes: str, opens_description: bool) -> tuple[Piece, ...]:
        self._tokens, self._start, self._classes = tokens, start, classes
        self._words = tokens.words[start : start + len(classes)]
        first, end = self._trimmed()
        if first >= end:
            return ()
        key = self._key(first, end)
        if end - first == 1:
            return ((first, end, key, self._strength(first, end), self._words[first].capital),)
        capitals = [at for at, word in enumerate(self._words[first:end], first) if word.capital]
        if _ONE_NAME.fullmatch(classes) and (not capitals or (capitals[-1] == end - 1 and capitals[0] == 0)):
            return () if _is_a_map(self._words[-1]) else ((first, end, key, Strength.PLAIN, bool(capitals)),)
        if key not in self._listed:
            whole = self._alone.get(key, 0)
            middle = (
                (capitals and self._by_case(first, end, whole, capitals, opens_description))
                or self._after_modifier(first, end, whole)
                or self._after_feature(first, end, whole)
                or self._between_known(first, end, whole)
            )
            if 0 < middle < end:
                before = self._cut(tokens, start + first, classes[first:middle], opens_description and first == 0)
                after = self._cut(tokens, start + middle, classes[middle:end], False)
                return (*_shifted(before, first), *_shifted(after, middle))
        if _is_a_map(self._words[end - 1]):  # "Kern Peak quadrangle" is a sheet, and no place.
            return ()
        return ((first, end, key, self._strength(first, end), bool(capitals)),)

    def _trimmed(self) -> tuple[int, int]:
        """The run's bounds without the little words that cannot open or close a name."""
        classes, first = self._classes, 0
        if classes[0] in _MAY_BE_LOOSE and not (classes[0] == InName.INITIAL and self._words[0].capital):
            first = loose.end() if (loose := _LOOSE_START.match(classes)) else 0
            if first and _NAMED_FOR_A_DAY.fullmatch(classes) and "month" in self._words[first].roles:
                first = 0
        end = len(classes.rstrip(_LOOSE_END))
        if (
            end > 1
            and classes[end - 2] not in _WANT_A_NEXT_WORD
            and classes[end - 1] == InName.LEADING_FEATURE
            and _opens_something_else(self._words[end - 1])
        ):
            end = len(classes[: end - 1].rstrip(_LOOSE_END))
        return first, end

    def _by_case(self, first: int, end: int, whole: int, capitals: list[int], opens_description: bool) -> int:
        """Where capitals are used, they mark the ends of the name."""
        classes = self._classes
        if capitals[0] > first and classes[first] not in InName.OPENING:
            return capitals[0] if classes[first] != InName.NUMERAL else 0
        last = capitals[-1]
        if "opens a note" in self._words[last].roles and last > first and classes[last - 1] == InName.PROPER:
            is_common = whole >= RECURS and whole > self._support(first, last)
            if not is_common and (last > first + 1 or self._support(first, last)):
                return last  # "Serra do Cipó Mata ciliar"
        if classes[capitals[-1]] == InName.HABITAT:
            note = len(classes[: capitals[-1]].rstrip(_IN_A_HABITAT))
            if first < note < end - 1 and classes[note - 1] == InName.PROPER and note in capitals:
                return note  # "Río Cedro Bosque alto" and "Río Cedro Bosque Montano" lack a full stop.
        has_loose_tail = capitals[-1] + 1 < end and classes[end - 1] not in InName.ENDING
        has_loose_tail &= not _HYPHENATED_END.fullmatch(classes, capitals[-1] + 1, end)
        is_sentence_case = (opens_description and capitals == [0]) or whole >= RECURS
        return capitals[-1] + 1 if has_loose_tail and not is_sentence_case else 0

    def _after_modifier(self, first: int, end: int, whole: int) -> int:
        """Drops the first word of "upper Fish Creek" and "eastern Mojave Desert", but not of "Upper Hutt"."""
        classes = self._classes
        lead = classes[first]
        if lead not in _MODIFIERS and lead not in _GROUND_WORDS:
            return 0
        if self._words[first].key in self._words[first].language.short_forms:  # "S. José"
            return 0
        if lead == InName.HABITAT and (link := _LINK_TO_A_NAME.match(classes, first + 1, end)):
            return link.end()  # "Subida da Serra Alta"
        rest = first + 1 + (classes[first + 1] == InName.DASH)
        if rest >= end or "branch" in self._words[rest].roles:
            return 0
        if classes[rest] in _MODIFIERS and end - rest > 1 and lead != InName.TRAILING_FEATURE:
            return rest
        if self._strength(rest, end) < Strength.DESCRIPTIVE:
            return 0
        kind = name_parts(self._key(rest, end)).kind
        if lead in _GROUND_WORDS:  # "summit Black Mt", "bluffs Alamo River"
            is_known = self._support(rest, end) > whole or (self._words[first].part and kind)
            can_open = classes[rest] not in (InName.TRAILING_FEATURE, InName.JOINING_OF)
            return rest if is_known and can_open and (lead == InName.HABITAT or self._is_proper(rest, end)) else 0
        is_compass = lead in (InName.COMPASS_ADJECTIVE, InName.COMPASS_LETTER)
        is_part = is_compass or kind in AREA_KINDS or (lead == InName.MODIFIER and kind in LINE_KINDS)
        return rest if is_part else 0

    def _after_feature(self, first: int, end: int, whole: int) -> int:
        """A feature word ends one name, or opens the next."""
        classes, words = self._classes, self._words
        for at, middle in _possible_ends(classes, first, end):
            if "branch" in words[at].roles and not self._is_proper(first, at):  # "North Fork Kern River"
                continue
            if classes[at] in InName.ENDING and _only_qualifies(words[middle:end]):
                continue
            if classes[at] == InName.EITHER_FEATURE:
                if classes[at - 1] in _WANT_A_NEXT_WORD and words[at - 1].name != InName.OF:  # "Vado del Río Cedro"
                    continue
                if classes[at - 1] in InName.ENDING or self._prefers_leading(first, at, end):
                    middle = at
                elif classes[middle] == InName.JOINING_OF or classes[first] in (InName.LEADING_FEATURE, InName.ARTICLE):
                    continue
            # "Big Rock Candy Mountain" recurs whole, and its halves never stand alone.
            if middle > first and (whole < 2 or self._support(first, middle) or self._support(middle, end)):
                return middle
        return 0

    def _prefers_leading(self, first: int, at: int, end: int) -> bool:
        """Whether the "lake" of "kelby lake tarrow" is better known as opening the second name."""
        return at > first and self._support(at, end) > self._support(first, at + 1) + self._support(at + 1, end)

    def _between_known(self, first: int, end: int, whole: int) -> int:
        """Two known names with nothing between them: "yosemite sierra nevada"."""
        classes, last = self._classes, self._words[end - 1]
        if classes.count(InName.PROPER, first, end) < 2:
            return 0
        if (
            classes[end - 2] == classes[end - 1] == InName.PROPER
            and len(last.key) == 2
            and last.key in aliases("state")
        ):
            return end - 1  # "Page AZ"
        best, best_support = 0, 1
        # Each side must have a proper word.
        earliest, latest = classes.find(InName.PROPER, first) + 1, classes.rfind(InName.PROPER, first, end)
        for middle in range(earliest, min(latest + 1, first + 8)):
            if classes[middle - 1] in _WANT_A_NEXT_WORD or classes[middle] in InName.ANY_OF:
                continue
            if "saint" in self._words[middle - 1 - (classes[middle - 1] == InName.DASH)].roles:
                continue
            start = middle + (classes[middle] == InName.DASH)
            left_key = self._key(first, middle)
            may_repeat = self._words[middle - 1].key == last.key or self._words[first].key == self._words[start].key
            if not may_repeat and self._support_of(left_key) <= best_support:
                continue
            right_key = self._key(start, end)
            if left_key == right_key and (" " in left_key or self._support_of(left_key) > whole):  # Not "Keri Keri".
                return middle
            weaker, stronger = sorted((self._support_of(left_key), self._support_of(right_key)))
            # "Kelby Dunmow road" is one name, however well its ends are known.
            if weaker > best_support and (weaker if whole >= 2 else stronger) > whole and not is_road(last):
                best, best_support = middle, weaker
        return best

    def _is_proper(self, first: int, end: int) -> bool:
        return InName.PROPER in self._classes[first:end]

    def _strength(self, first: int, end: int) -> int:
        return strength(self._words[first:end], self._classes[first:end])

    def _support(self, first: int, end: int) -> int:
        return self._support_of(self._key(first, end))

    def _support_of(self, key: str) -> int:
        """How well a name is known by itself."""
        return self._alone.get(key, 0) + (RECURS if key in self._listed else 0)

    def _key(self, first: int, end: int) -> str:
        return self._tokens.key(self._start + first, self._start + end)


@lru_cache(maxsize=20_000)
def _possible_ends(classes: str, first: int, end: int) -> list[tuple[int, int]]:
    """The words that may be the last of a first name. Runs are many, but their shapes are few."""
    spans = (match.span() for match in _LAST_OF_A_NAME.finditer(classes, first, end))
    return [(at, middle) for at, middle in spans if _HAS_SPECIFIC.search(classes, first, middle)]


def _shifted(pieces: tuple[Piece, ...], by: int) -> list[Piece]:
    """The same pieces, counted from this many words earlier."""
    return [(first + by, end + by, key, level, has_capital) for first, end, key, level, has_capital in pieces]


def _opens_something_else(word: Word) -> bool:
    """True for the "Rod." of "Almadina Rod. para Ibitupã", but not for the "Serra" of "Alto da Serra"."""
    return word.feature is not None and word.feature.kind in ("road", "admin")


def _is_a_map(word: Word) -> bool:
    return word.feature is not None and word.feature.kind == "map"


def _only_qualifies(words: list[Word]) -> bool:
    """True for the "National Wildlife Refuge" after "Fish Springs"."""
    for word in words:
        if word.feature and not word.qualifier:
            return word is not words[0]
        if not word.qualifier:
            return False
    return False
