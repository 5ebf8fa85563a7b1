"""Splits a description into words, keeping their places in the text."""

import re
from array import array
from dataclasses import dataclass
from itertools import accumulate

from .words import DOTTED, PHRASES, Word, classify, grammar_words

_LETTERS = r"[^\W\d_¼-¾⅓-⅞º][\u0300-\u036f]*"
_TOKEN = re.compile(
    rf"""(
      (?=[a-z]{{1,9}}\.)(?:{"|".join(sorted(DOTTED))}|[a-z])\.(?!\.)      # an abbreviation
    | t\.?\s?\d{{1,3}}\s?[ns]\b[.,\s]*r\.?\s?\d{{1,3}}\s?[ew]\b         # township and range
    | [ns][ew]?\s?(?:1/4|¼)(?=\s*(?:of\s+)?(?:sec|[ns][ew]\b|$|[,;]))  # a quarter section
    | [a-z]{{1,2}}\d+[a-z\d]*(?<!mi)(?<!km)(?![\d.°])                  # a code
    | [a-z]+(?![^\s,;:.)-])                                            # the common case, quickly
    | (?:{_LETTERS})+(?:['’`´](?:{_LETTERS})+)*
    | \d{{1,3}}(?:st|nd|rd|th)\b
    | \d{{1,2}}[/⁄]\d{{1,2}}(?!\d) | \d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?(?!\d)
    | \d{{1,9}}(?:[.,]\d{{1,9}})? | (?<![\w.])\.\d{{1,9}}
    | \s[-–]+\s | -{{2,}} | [^\s"“”'’‘`?*]
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_ROUTE_WORDS = grammar_words("route number")
_ALL_PHRASES = PHRASES | {phrase for phrase in _ROUTE_WORDS if " " in phrase}
_LONGEST_PHRASE = max(phrase.count(" ") for phrase in _ALL_PHRASES) + 1
_FOLLOWERS: dict[str, set[str]] = {word: {"#"} for word in _ROUTE_WORDS}
for _phrase in _ALL_PHRASES:
    _FOLLOWERS.setdefault(_phrase.split()[0], set()).add(_phrase.split()[1])
_CACHED_WORDS = 500_000


class _Vocabulary(dict[str, Word]):
    def __missing__(self, token: str) -> Word:
        if len(self) > _CACHED_WORDS:
            self.clear()
        word = classify(token)
        word.followers = frozenset(_FOLLOWERS.get(word.key, ()))
        self[token] = word
        return word


VOCABULARY = _Vocabulary()


@dataclass(slots=True)
class Tokens:
    text: str
    words: list[Word]
    starts: "array[int]"
    ends: "array[int]"

    def written(self, first: int, end: int) -> str:
        return self.text[self.starts[first] : self.ends[end - 1]]

    def _join(self, first: int, end: int, word: Word) -> None:
        self.words[first:end] = [word]
        del self.starts[first + 1 : end], self.ends[first : end - 1]


def tokenise(text: str) -> Tokens:
    pieces = _TOKEN.split(text)
    bounds = array("I", accumulate(map(len, pieces)))
    words = list(map(VOCABULARY.__getitem__, pieces[1::2]))
    tokens = Tokens(text, words, bounds[:-1:2], bounds[1::2])
    openers = [
        position
        for position, word in enumerate(words[:-1])
        if word.followers and (words[position + 1].key in word.followers or word.key in _ROUTE_WORDS)
    ]
    removed = free = 0
    for opener in openers:
        if opener >= free:
            joined = _join_phrase(tokens, opener - removed)
            removed, free = removed + joined - 1, opener + joined
    return tokens


def _join_phrase(tokens: Tokens, first: int) -> int:
    """Makes one token of the longest phrase, or numbered route, that starts here. Returns how many went into it."""
    keys = [word.key for word in tokens.words[first : first + _LONGEST_PHRASE]]
    for length in range(len(keys), 0, -1):
        phrase = " ".join(keys[:length])
        if phrase in _ROUTE_WORDS and (end := _route_number_end(tokens.words, first + length)):
            tokens._join(first, end, Word(phrase, name="Y", capital=True))
            return end - first
        if phrase in PHRASES:
            tokens._join(
                first, first + length, VOCABULARY[phrase.capitalize() if tokens.words[first].capital else phrase]
            )
            return length
    return 1


def _route_number_end(words: list[Word], position: int) -> int:
    if position < len(words) and words[position].key in ("-", "#", "no"):
        position += 1
    if position == len(words) or words[position].name != "#":
        return 0
    # In "beside highway 1 mi NW of Manor" the number is a distance.
    is_distance = position + 1 < len(words) and words[position + 1].cue in "uMK" and words[position - 1].key != "-"
    return 0 if is_distance else position + 1
