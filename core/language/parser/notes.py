"""Tells names from the notes that look like them: species, people, and everyday words at the start of a sentence."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter

import numpy as np

from ..lexicon import Language, english, own_words
from .cues import Parse
from .word_classes import InCue, InName
from .words import Flag, Word

_LEAST_USES = 2
# The endings of families, and those of genera that no place has.
_TAXON = re.compile(
    r"\w{2,}(?:ace(?:ae|as?|es?)|oideae|inosa[es]|ineae|idae|ositae"
    r"|carpus|anthus|opsis|oides|pogon|dendron|panax|(?:phyll|sperm|cary)um)"
)
_EPITHET = re.compile(
    r"\w{2,}(?:ii|iae|oides|ens[ei]s?|ens|um|us|is|ix|ia|ea|[aio]na|at?a|osa|ica|ll?a|ra|ta|pa|ma|oi|ei)"
)
_UNNAMED_SPECIES = ("sp", "spp")
_EPITHETS = InName.any_of("PROPER FEATURE")
_SENTENCE_ENDS = (".", ";", ":")
_VEGETATION = InName.pattern("DESCRIPTIVE? HABITAT .")
_GROUND = InName.pattern("[DESCRIPTIVE HABITAT] [DESCRIPTIVE HABITAT DASH]* HABITAT")  # Campo Rupestre
_BEFORE_PROSE = InCue.any_of("ANY_OF AND RELATION")
_LONGEST_INITIALS = 4
_RARE = 3
_SHORTEST_MISSPELT = 8
_FEATURE = attrgetter("feature")
_MARKS = InCue.any_of("MARK END")
_LONGEST_LIST = 60
_IN_LIST, _LIST_OPENER, _PERSON = 1, 2, 3
_IS_CAPITAL = attrgetter("capital")


@dataclass
class WordCounts:
    """How a collection writes the words that the lexicon lacks, in the descriptions that use capitals."""

    lower_case: Counter[str] = field(default_factory=Counter)
    capitalised: Counter[str] = field(default_factory=Counter)
    as_genus: Counter[str] = field(default_factory=Counter)
    """How often each has a capital, and a Latin word without one after it."""

    def learn(self, parse: Parse, classes: str, uses_capitals: bytes) -> None:
        """Counts the words of a parse. `classes` has their `InName` classes."""
        if 1 not in uses_capitals:
            return
        words, is_capital = parse.tokens.words, parse.tokens.have(Flag.CAPITAL)
        is_proper = np.frombuffer(classes.encode(), np.uint8) == ord(InName.PROPER)
        is_proper &= np.frombuffer(uses_capitals, bool)
        capitalised = np.flatnonzero(is_proper & is_capital)
        self.capitalised.update([words[at].key for at in capitalised.tolist()])
        self.lower_case.update([words[at].key for at in np.flatnonzero(is_proper & ~is_capital).tolist()])
        firsts = (at for at in capitalised[~is_capital[capitalised + 1]].tolist() if classes[at + 1] in _EPITHETS)
        self.as_genus.update(words[at].key for at in firsts if _is_binomial(words[at], words[at + 1]))


def _is_binomial(genus: Word, epithet: Word) -> bool:
    if not genus.capital or epithet.capital:
        return False
    return epithet.key in _UNNAMED_SPECIES or (epithet.name == InName.PROPER and bool(_EPITHET.fullmatch(epithet.key)))


class Notes:
    """Finds the notes among the pieces of one parse. Ask in order: one species shows that more may follow."""

    def __init__(self, parse: Parse, classes: str, uses_capitals: bytes, counts: WordCounts) -> None:
        self._parse, self._words, self._classes = parse, parse.tokens.words, classes
        self._uses_capitals, self._counts = uses_capitals, counts
        self._cue_ends = set(parse.cue_ends)
        self.may_be_note = bytearray(len(classes))
        """For each word, whether it is in a list of species or a person's name. Other notes show by their capitals."""
        for at in np.flatnonzero(parse.tokens.have(Flag.BEFORE_NOTES)).tolist():
            if "title" in self._words[at].roles:
                self._mark_person(at + 1)
            elif self._opens_species_list(at):
                self._mark_species_list(at)

    def looks_like_note(self, first: int, end: int) -> bool:
        """A gazetteer may yet show that the piece is a name."""
        opening = self._words[first]
        if self.may_be_note[first] == _PERSON or (opening.language.habits and self._is_finder(first, end)):
            return True
        if opening.feature and self._words[end - 1].capital:
            return False
        rest = self._words[first + 1 : end]
        if opening.feature:  # "Camino antiguo"
            is_sentence_case = self._uses_capitals[first] and not any(map(_IS_CAPITAL, rest))
            is_about_ground = InName.HABITAT in self._classes[first:end] and not self.is_mostly_capitalised(first, end)
            return bool(is_sentence_case) and (is_about_ground or self.is_everyday(first, end))
        has_feature = any(map(_FEATURE, rest))
        if not self._uses_capitals[first]:
            return not has_feature and self._is_word_of_a_note(first)
        if self._is_about_vegetation(first, end, has_feature):
            return True
        if not opening.capital:
            return False
        if any(map(_IS_CAPITAL, rest)):
            # "Palmar de Copernicia alba"
            return not has_feature and (self._is_species(end - 1) or self._is_capitalised_species(first, end))
        if has_feature:
            return _is_binomial(opening, rest[0]) if rest[0].key in _UNNAMED_SPECIES else self.is_everyday(first, end)
        if self._is_word_of_a_note(first) or self.is_everyday(first, end) or self._is_stray_word(first, end):
            return True
        return (
            self._runs_into_prose(first, end) if rest else self._is_companion(first) or self._is_misspelt_word(opening)
        )

    def _is_about_vegetation(self, first: int, end: int, has_feature: bool) -> bool:
        """For a piece of a description that uses capitals."""
        if InName.HABITAT not in self._classes[first:end]:
            return False
        if _GROUND.fullmatch(self._classes, first, end):
            return True
        rest = self._words[first + 1 : end]
        has_lower_case = any(not word.capital and word.cue == InCue.WORD for word in rest)
        opens_with_it = bool(_VEGETATION.match(self._classes, first, end))
        if has_feature:  # "Moist Puna grassland", "Tropical Moist Forest"
            return rest[-1].terrain and ((opens_with_it and has_lower_case) or self.is_everyday(first, end))
        if not opens_with_it:  # "El sotobosque", "Piso montano húmedo de Yungas"
            is_named = all(map(_IS_CAPITAL, rest[:-1])) and self.is_mostly_capitalised(first, end)  # "Kelby foothills"
            return not is_named and any(not word.capital and word.name == InName.HABITAT for word in rest)
        # "Bosque Tucumano", but not "cerca de Bosque Alegre"
        return has_lower_case or not (first in self._cue_ends or self._parse.classes[first - 1] == InCue.END)

    def _is_word_of_a_note(self, at: int) -> bool:
        """True for a species, for a word in a list of them, and for a compound such as "Wegrand"."""
        # In "forest with Inga near Kelby" the list has ended, and in "dominado por Inga" it has just begun.
        if self.may_be_note[at] and (at not in self._cue_ends or self.may_be_note[at - 2] == _LIST_OPENER):
            return True
        return self._is_species(at) or self._words[at].key.endswith(_habitat_endings(self._words[at].language))

    def _is_stray_word(self, first: int, end: int) -> bool:
        """True for initials such as "DBH", and for a rare word whose capital only opens a sentence of prose."""
        word, written = self._words[first], self._parse.tokens.written(first, end)
        if word.name != InName.PROPER:
            return False
        if len(written) <= _LONGEST_INITIALS and written.isupper():
            return True
        if self._counts.capitalised[word.key] > _RARE or self._parse.tokens.written(first - 1, first) != ".":
            return False
        following = self._words[first + 1 + (self._words[first + 1].cue in _BEFORE_PROSE)]
        return following.cue == InCue.WORD and following.name != InName.NUMBER_WORD and not following.capital

    def _runs_into_prose(self, first: int, end: int) -> bool:
        """True for "Hura crepitans" and "Heavily disturbed": a later word has a capital nowhere in the collection."""
        classes = self._classes[first:end]
        if first in self._cue_ends or classes[0] == InName.ARTICLE or InName.DASH in classes:
            return False
        return self._lacks_capital_everywhere(first + 1, end)

    def is_in_prose(self, first: int, end: int) -> bool:
        """True for the "pisoteada" of "Pasto, muito pisoteada": a sentence's word that never has a capital."""
        opening = self._words[self._parse.classes.rfind(InCue.END, 0, first) + 1]
        return opening.capital and first not in self._cue_ends and self._lacks_capital_everywhere(first, end)

    def is_slip(self, first: int, end: int) -> bool:
        """True for the "cidada" of "9 km da cidada, Bahia": one word that never has a capital."""
        return end - first == 1 and self._lacks_capital_everywhere(first, end)

    def _lacks_capital_everywhere(self, first: int, end: int) -> bool:
        return any(not self._counts.capitalised[key] for key in self._unknown_words(first, end))

    def _is_companion(self, at: int) -> bool:
        """True for the one word of "agua con Sagittaria", but not of "junction with Kelby"."""
        before, word = self._words[at - 1], self._words[at]
        if "with" not in before.roles or len(before.key) == 1 or at in self._cue_ends or word.name != InName.PROPER:
            return False
        return self._counts.capitalised[word.key] <= _RARE or self._counts.as_genus[word.key] > 0

    def _is_misspelt_word(self, word: Word) -> bool:
        """True for a rare word that is one letter from a long word of its language: "Vegeacion", "Afloramneto"."""
        if len(word.key) < _SHORTEST_MISSPELT or self._counts.capitalised[word.key] > _RARE:
            return False
        return word.name == InName.PROPER and not _near_words(word.language).isdisjoint(_shortened(word.key))

    def take_as_note(self, first: int) -> None:
        """If the piece is a species, the rest of its sentence is a list of them."""
        if not self.may_be_note[first] and self._is_species(first):
            self._mark_species_list(first)

    def is_everyday(self, first: int, end: int) -> bool:
        """True where the collection writes each of the words in lower case more often than not."""
        counts = self._counts
        keys = self._unknown_words(first, end)
        return bool(keys) and all(counts.lower_case[key] >= max(counts.capitalised[key], _LEAST_USES) for key in keys)

    def is_mostly_capitalised(self, first: int, end: int) -> bool:
        """True where the collection gives each of the words a capital more often than not."""
        counts = self._counts
        keys = self._unknown_words(first, end)
        return bool(keys) and all(counts.capitalised[key] > counts.lower_case[key] for key in keys)

    def _unknown_words(self, first: int, end: int) -> list[str]:
        return [word.key for word in self._words[first:end] if word.name == InName.PROPER]

    def _is_species(self, at: int) -> bool:
        """True for a family, and for a word that is a genus here or often elsewhere."""
        word = self._words[at]
        if word.name != InName.PROPER:
            return False
        as_genus, uses = self._counts.as_genus[word.key], self._counts.capitalised[word.key]
        if as_genus and at not in self._cue_ends and _is_binomial(word, self._words[at + 1]):
            return True
        return as_genus >= max(_LEAST_USES, uses / 4) or bool(_TAXON.fullmatch(word.key))

    def _is_capitalised_species(self, first: int, end: int) -> bool:
        """True for "Cordia Trichotoma", where Cordia is a genus elsewhere and never an everyday word."""
        key = self._words[first].key
        may_be = end - first == 2 and key in self._counts.as_genus and key not in self._counts.lower_case
        return may_be and self._is_species(first)

    def _mark_person(self, at: int) -> None:
        """The name comes after any initials."""
        while self._classes[at] == InName.INITIAL or self._words[at].key in ("", ":", "-", " - "):
            self.may_be_note[at] = _PERSON
            at += 1
        if self._words[at].cue != InCue.END:
            self.may_be_note[at] = _PERSON
        while (
            self._classes[at] == InName.PROPER
            and self._words[at + 1].capital
            and "has a house" not in self._words[at + 1].roles
        ):
            at += 1
            self.may_be_note[at] = _PERSON

    def _is_finder(self, first: int, end: int) -> bool:
        """True in brackets, where the language's labels say there who found the specimen."""
        own, cue_classes = self._words[first:end], self._parse.classes
        if "finder in brackets" not in own[0].language.habits or any(word.feature for word in own):
            return False
        start = cue_classes.rfind(InCue.END, 0, first) + 1
        opened = cue_classes.rfind(InCue.OPEN, start, first)
        return opened > cue_classes.rfind(InCue.CLOSE, start, first) and first not in self._cue_ends

    def _opens_species_list(self, at: int) -> bool:
        """True for "dominated", and for the "with" of "dry forest with"."""
        if "before species" in self._words[at].roles:
            return True
        if self._words[at].cue != InCue.AND or self._words[at - 1].part or self._words[at - 1].trailing:
            return False
        for before in range(at - 1, max(at - _LONGEST_LIST, -1), -1):
            if self._classes[before] == InName.HABITAT or self._words[before].terrain:
                return True
            if self._ends_sentence(before) or self._words[before].part == "junction":
                break
        return False

    def _mark_species_list(self, first: int) -> None:
        """The list runs to the end of the sentence."""
        self.may_be_note[first] = _LIST_OPENER if "before species" in self._words[first].roles else _IN_LIST
        for at in range(first + 1, first + _LONGEST_LIST):
            if self._ends_sentence(at) or self.may_be_note[at]:
                break
            self.may_be_note[at] = _IN_LIST

    def _ends_sentence(self, at: int) -> bool:
        word = self._words[at]
        if word.cue not in _MARKS:
            return False
        is_abbreviation = self._classes[at - 1] == InName.INITIAL or self._words[at - 1].key in _UNNAMED_SPECIES
        return word.cue == InCue.END or (
            self._parse.tokens.written(at, at + 1) in _SENTENCE_ENDS and not is_abbreviation
        )


@cache
def _habitat_endings(language: Language) -> tuple[str, ...]:
    """For languages that join words: "Wegrand" is a roadside."""
    return tuple(language.entries("word endings", "habitat"))


@cache
def _near_words(language: Language) -> frozenset[str]:
    """The language's long words, whole and with a letter dropped. English has too many names one letter from a word."""
    words = own_words(language.code) if language is not english() else ()
    return frozenset(near for word in words if len(word) > _SHORTEST_MISSPELT for near in _shortened(word))


def _shortened(word: str) -> list[str]:
    """The word, and the word without each of its letters. Two words that differ by one slip share one of these."""
    return [word[:at] + word[at + 1 :] for at in range(len(word) + 1)]
