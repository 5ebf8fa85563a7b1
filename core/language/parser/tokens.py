"""Splits descriptions into words, keeping their places in the text."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, groupby
from operator import itemgetter

from ..lexicon import Language
from .word_classes import InCue, InName
from .words import Word, vocabulary

_LETTERS = r"[^\W\d_¼-¾⅓-⅞º][\u0300-\u036f]*"
_LATIN = "[A-Za-zÀ-ÖØ-öø-ÿ]"
_LINE_BREAK = "\n"
_LONGEST_PHRASE = 6
_AFTER_A_DISTANCE = InCue.any_of("UNIT MANNER ROAD")


def _one_of(words: Iterable[str]) -> str:
    """A pattern for any of the words. It is sorted by first letter, so that few of them need be tried."""
    by_initial = groupby(sorted(words), key=lambda word: word[0])
    return "|".join(f"{initial}(?:{'|'.join(word[1:] for word in own)})" for initial, own in by_initial) or "(?!)"


@cache
def _token_pattern(language: Language) -> re.Pattern[str]:
    words = vocabulary(language)
    dotted, elided = _one_of(words.dotted()), _one_of(word.rstrip("'") for word in words.grammar("elided"))
    ordinal, of = _one_of(words.grammar("ordinal ending")), _one_of(words.grammar("of"))
    no_unit = "".join(f"(?<!{unit})" for unit in sorted(words.grammar("joined unit")))
    return re.compile(
        rf"""(?![ ][^-–])(                                                   # skips a plain space at once
          {_LATIN}+(?=[,;:)]|$|[ ]{_LATIN}) | [,;:()] | \.(?!\d)             # the common cases, quickly
        | \d{{1,3}}(?=[ ]) | {_LATIN}{{3,}}(?=[ -])
        | (?i:
            (?=[a-z]{{1,9}}\.)(?:{dotted}|[a-z])\.(?!\.)                     # an abbreviation
          | t\.?\s?\d{{1,3}}\s?[ns]\b[.,\s]*r\.?\s?\d{{1,3}}\s?[ew]\b        # township and range
          | [ns][ew]?\s?(?:1/4|¼)(?=\s*(?:(?:{of})\s+)?(?:sec|[ns][ew]\b|$|[,;]))  # a quarter section
          | [a-z]{{1,2}}\d+[a-z\d]*{no_unit}(?![\d.°])                       # a code
          | [a-z]+(?![^\s,;:.)-])                                            # a plain word
          | (?:{elided})['’`´]                                               # the d' of d'Arc
          | (?:{_LETTERS})+(?:['’`´](?:{_LETTERS})+)*                        # one with accents or apostrophes
          | \d{{1,3}}(?:{ordinal})\b                                         # 3rd
          | \d{{1,2}}[/⁄]\d{{1,2}}(?!\d)                                     # 1/2
          | \d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?(?!\d)                           # 1,500
          | \d{{1,9}}(?:[.,]\d{{1,9}})? | (?<![\w.])\.\d{{1,9}}              # 1.5 or .5
          | \s[-–]+\s | -{{2,}}                                              # a dash between clauses
          | [^\s"“”„'’‘`?*]                                                # any other mark, but for quotes and doubts
        ))""",
        re.VERBOSE,
    )


@dataclass(slots=True)
class Tokens:
    """The words of one description or of many in a row. A word of class `InCue.END` follows each description.

    So every real word has a neighbour on both sides: before the very first, index -1 finds the last END.
    """

    text: str
    """The descriptions, each followed by a line break."""
    words: list[Word]
    starts: "array[int]"
    """Where each word starts in `text`."""
    ends: "array[int]"

    def written(self, first: int, end: int) -> str:
        """The text of the words from `first` up to `end`."""
        return self.text[self.starts[first] : self.ends[end - 1]]


def joined_text(descriptions: Sequence[str]) -> str:
    return _LINE_BREAK.join([*descriptions, ""])


def tokenise(descriptions: Sequence[str], languages: Sequence[Language]) -> Tokens:
    """Splits descriptions into words, and looks each up in its description's language."""
    pieces: list[str] = []
    words: list[Word] = []
    for language, pairs in groupby(zip(languages, descriptions, strict=True), key=itemgetter(0)):
        split, done = _token_pattern(language).split, len(pieces)
        for _, description in pairs:
            pieces += split(description)
            pieces.append(_LINE_BREAK)
        words += map(vocabulary(language).__getitem__, pieces[done + 1 :: 2])
    # Gaps and tokens alternate, so their lengths add up to their positions.
    bounds = array("I", list(accumulate(map(len, pieces))))
    return _with_phrases(Tokens(joined_text(descriptions), words, bounds[::2], bounds[1::2]))


def _with_phrases(tokens: Tokens) -> Tokens:
    """The same, with one token for each phrase and each numbered route."""
    words, starts, ends = [], array("I"), array("I")
    done = 0
    for first, end, phrase in _phrases(tokens.words):
        words += tokens.words[done:first]
        words.append(phrase)
        starts += tokens.starts[done : first + 1]
        ends += tokens.ends[done:first]
        ends.append(tokens.ends[end - 1])
        done = end
    return Tokens(tokens.text, words + tokens.words[done:], starts + tokens.starts[done:], ends + tokens.ends[done:])


def _phrases(words: list[Word]) -> Iterator[tuple[int, int, Word]]:
    """Where each phrase starts and ends, and the word that stands for it."""
    openers = [
        position
        for position, word in enumerate(words)
        if word.followers and (words[position + 1].key in word.followers or "#" in word.followers)
    ]
    free = 0
    for first in openers:
        if first >= free and (longest := _longest_phrase(words, first)):
            free, phrase = longest
            yield first, free, phrase


def _longest_phrase(words: list[Word], first: int) -> tuple[int, Word] | None:
    keys = [word.key for word in words[first : first + _LONGEST_PHRASE]]
    known = vocabulary(words[first].language)
    for length in range(len(keys), 0, -1):
        phrase = " ".join(keys[:length])
        if phrase in known.route_words and (end := _route_number_end(words, first + length)):
            return end, _route(phrase, known.language)
        if phrase in known.phrases:
            return first + length, known[phrase.capitalize() if words[first].capital else phrase]
    return None


@cache
def _route(phrase: str, language: Language) -> Word:
    return Word(phrase, name=InName.ROUTE, capital=True, language=language)


def _route_number_end(words: list[Word], position: int) -> int:
    """The end of the number after a word such as "highway", or 0 if none follows."""
    if words[position].key in ("-", "#") or "number sign" in words[position].roles:
        position += 1
    if words[position].name != InName.NUMERAL:
        return 0
    # In "beside highway 1 mi NW of Manor" the number is a distance.
    is_distance = words[position + 1].cue in _AFTER_A_DISTANCE and words[position - 1].key != "-"
    return 0 if is_distance else position + 1
