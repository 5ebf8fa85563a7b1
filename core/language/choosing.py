"""Chooses the language of each description, from its words, its record's country and the rest of the collection.

1. Each country gets a usual language: one that is spoken there, or else the commonest in the collection.
2. A description keeps it, unless it has clearly more of another language's signs, such as "of" or "von".
3. A heading such as "NO", which languages read differently, is settled by the words beside it, and failing that by
   the description's and the country's languages. If two readings remain, the second is kept as a rival.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..folding import fold
from ..geodesy import Array
from ..settings import AUTO_LANGUAGE, language_choices
from ..tables.record_set import Texts
from .area_names import country_code
from .lexicon import FIRST_LANGUAGES, Language, declared, language, own_sections

_SAMPLE = 300
"""This many descriptions of a country show which language it is written in."""
_CLEAR_LEAD = 2
_COMPASS_SECTIONS = ("compass", "compass letters", "compass abbreviations")

# For speed, words are compared as bytes: in lower case, without accents, and with a space for any punctuation.
_PLAIN = bytes(
    ord(folded) if len(folded) == 1 and folded.isascii() and folded.isalnum() else ord(" ")
    for folded in map(fold, map(chr, range(256)))
)


class Chosen(NamedTuple):
    languages: Sequence[Language]
    """One for each description."""
    rivals: dict[int, Language]
    """By the number of a description: another language that it may be in, which reads one of its headings otherwise."""


def choose_languages(descriptions: Sequence[str], countries: Texts | None = None, code: str = AUTO_LANGUAGE) -> Chosen:
    """`countries` has one for each description. `code` is the user's choice."""
    if code != AUTO_LANGUAGE:
        return Chosen([language(code)] * len(descriptions), {})
    by_country = defaultdict(list)
    for number, country in enumerate(
        countries.changed(country_code).tolist() if countries else [""] * len(descriptions)
    ):
        by_country[country].append(number)
    votes = {country: _votes(descriptions, numbers) for country, numbers in by_country.items()}
    everywhere = sum(votes.values(), Counter[str]())

    languages, rivals = [language(FIRST_LANGUAGES[0])] * len(descriptions), {}
    for country, numbers in by_country.items():
        chooser = _Chooser(country, votes[country] or everywhere)
        for number in numbers:
            languages[number], rival = chooser.choose(descriptions[number])
            if rival:
                rivals[number] = rival
    return Chosen(languages, rivals)


def countries_of(description_numbers: Array, countries: Texts, count: int) -> Texts:
    """For each of `count` descriptions, the country of its records; "" where they are in several."""
    known = Texts.joined([Texts.of([""]), countries.changed(country_code)])
    own, is_known = np.zeros(count, np.int32), known.codes[1:] > 0
    numbers, their = description_numbers[is_known], known.codes[1:][is_known]
    own[numbers] = their
    own[numbers[own[numbers] != their]] = 0
    return Texts(own, known.values)


def _words(text: str) -> list[bytes]:
    return text.encode("latin-1", "ignore").translate(_PLAIN, b"'").split()


class _Signs:
    """What the files say about telling their languages apart."""

    def __init__(self, languages: Iterable[str]) -> None:
        self.order = [*FIRST_LANGUAGES, *(code for code in languages if code not in FIRST_LANGUAGES)]
        """Of two languages that are as likely, the earlier is taken."""
        self.bearings = {
            code: {word.encode(): float(key) for name in _COMPASS_SECTIONS for word, key in own_sections(code)[name]}
            for code in self.order
        }
        self.compass_words = {
            code: frozenset(word.encode() for word, _ in own_sections(code)["compass"] if len(word) > 3)
            for code in self.order
        }
        self.words = {
            code: self.compass_words[code].union(map(str.encode, declared(code, "signs"))) for code in self.order
        }
        readings = {pair for own in self.bearings.values() for pair in own.items()}
        self.two_way = frozenset(word for word, count in Counter(word for word, _ in readings).items() if count > 1)

    def scores(self, words: Iterable[bytes]) -> dict[str, int]:
        distinct = set(words)
        return {code: len(distinct & own) for code, own in self.words.items()}

    def likeliest(self, words: Iterable[bytes]) -> list[str]:
        """The languages with the most signs among the words; none if there is no sign."""
        scores = self.scores(words)
        most = max(scores.values())
        tied = [code for code, score in scores.items() if score == most > 0]
        # An added language must win clearly, or "Van Nuys" would be Dutch.
        return [code for code in tied if code in FIRST_LANGUAGES] or (tied if most >= _CLEAR_LEAD else [])


@cache
def _signs() -> _Signs:
    return _Signs(language_choices()[1:])


def _votes(descriptions: Sequence[str], numbers: list[int]) -> Counter[str]:
    """How many of a sample of the descriptions are plainly in each language."""
    sample = numbers[:: -(-len(numbers) // _SAMPLE)]
    found = (_signs().likeliest(_words(descriptions[number])) for number in sample)
    return Counter(likeliest[0] for likeliest in found if len(likeliest) == 1)


class _Chooser:
    """Chooses for the descriptions of one country."""

    def __init__(self, country: str, votes: Counter[str]) -> None:
        self._signs = signs = _signs()
        self._spoken = [code for code in signs.order if country.lower() in declared(code, "countries")]
        commonest = [max(signs.order, key=votes.__getitem__)] if votes else []
        self._expected = {*self._spoken, *commonest}
        self._usual = max(self._spoken or signs.order, key=votes.__getitem__)
        self._as_usual = language(self._usual), None
        # English on a Brazilian label still has Portuguese names, which English cannot read.
        self._borrowed = declared(self._usual, "borrows")
        self._others = [
            one for one in signs.order if one not in self._borrowed or self._usual in declared(one, "borrows")
        ]
        self._foreign = frozenset().union(*map(signs.words.__getitem__, self._others)) - signs.words[self._usual]
        self._worth_a_look = self._foreign | signs.two_way

    def choose(self, description: str) -> tuple[Language, Language | None]:
        """Its language, and any rival."""
        words = _words(description)
        if self._worth_a_look.isdisjoint(words):
            return self._as_usual
        code, rival = self._usual if self._foreign.isdisjoint(words) else self._by_signs(words), ""
        if not self._signs.two_way.isdisjoint(words):
            code, rival = self._by_heading(description, words, code)
        return language(code), language(rival) if rival else None

    def _by_signs(self, words: list[bytes]) -> str:
        usual, scores = self._usual, self._signs.scores(words)
        if scores[usual] == max(scores.values()):
            return usual
        best = max(scores, key=lambda code: (scores[code], code in self._expected))
        lead = scores[best] - scores[usual]
        if best in self._borrowed:
            is_clear = lead >= _CLEAR_LEAD and best in self._others
        else:
            is_likely = best in self._expected or not self._signs.compass_words[best].isdisjoint(words)
            is_clear = lead >= (1 if is_likely else _CLEAR_LEAD)
        return best if is_clear else usual

    def _by_heading(self, description: str, words: list[bytes], code: str) -> tuple[str, str]:
        """The language that reads the description's two-way heading rightly, and any rival."""
        signs = self._signs
        at = next((at for at, word in enumerate(words) if word in signs.two_way and _may_be_heading(words, at)), None)
        if at is None:
            return code, ""
        heading, possible = words[at], {*FIRST_LANGUAGES, *self._expected, code}
        readers = [one for one in signs.order if one in possible and heading in signs.bearings[one]]
        # English writes "So." for south, so "SO of" in Mexico may well be the Spanish heading.
        is_in_capitals = heading.upper().decode() in description.replace(".", " ").split() and not description.isupper()
        spelling_it = [one for one in readers if is_in_capitals and heading.decode() in _compass_letters(one)]
        for preferred in (
            signs.likeliest(words[max(at - 1, 0) : at + 2]),
            signs.likeliest(words),
            spelling_it,
            self._expected,
        ):
            readers = [one for one in readers if one in preferred] or readers
        if set(readers).isdisjoint(spelling_it):
            readers += [one for one in spelling_it if one in self._spoken]
        if not readers:
            return code, ""
        if language(code).bearings.get(heading.decode()) not in [signs.bearings[one][heading] for one in readers]:
            code = readers[0]
        bearing = language(code).bearings[heading.decode()]
        return code, next((one for one in readers if signs.bearings[one][heading] != bearing), "")


def _may_be_heading(words: list[bytes], at: int) -> bool:
    """True soon after a number, or before a word such as "of"."""
    follows_number = any(word[:1].isdigit() for word in words[max(at - 5, 0) : at])
    return follows_number or (at + 1 < len(words) and words[at + 1] in _links())


@cache
def _links() -> frozenset[bytes]:
    grammar = (pair for code in _signs().order for pair in own_sections(code)["grammar"])
    return frozenset(word.encode() for word, key in grammar if key in ("of", "joining of", "from"))


def _compass_letters(code: str) -> list[str]:
    return [word for word, _ in own_sections(code)["compass letters"]]
