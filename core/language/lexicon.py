"""The lexicons in resources/lexicons, merged: one collection often mixes languages."""

from collections.abc import Iterator
from configparser import ConfigParser
from dataclasses import dataclass, field
from functools import cache

from ..folding import fold
from ..resources import RESOURCES
from .compass import spell_compass

_SLIPS_FROM = 8


@dataclass(frozen=True, slots=True)
class Feature:
    """A word such as "creek" that says what a place is."""

    kind: str
    group: str
    leads: bool
    trails: bool


@dataclass
class Lexicon:
    compass_words: dict[str, float] = field(default_factory=dict)
    compass_letters: dict[str, float] = field(default_factory=dict)
    compass_adjectives: dict[str, float] = field(default_factory=dict)
    features: dict[str, Feature] = field(default_factory=dict)
    _sections: dict[str, list[tuple[str, str]]] = field(default_factory=dict)

    def meanings(self, section: str) -> dict[str, str]:
        """Each entry of a section with the key it stands under. The first language to list an entry wins."""
        return dict(reversed(self._sections[section]))

    def entries(self, section: str, key: str) -> frozenset[str]:
        return frozenset(entry for entry, meaning in self._sections[section] if meaning == key)

    def slips(self) -> dict[str, str]:
        """Long feature words and qualifiers with an inner letter dropped, or two swapped: "resrvoir", "natoinal"."""
        known = {entry for entries in self._sections.values() for entry, _ in entries}
        words = sorted(
            word
            for word in self.features.keys() | self.entries("grammar", "qualifier")
            if len(word) >= _SLIPS_FROM and word.isalpha()
        )
        return {
            slip: word
            for word in words
            for at in range(1, len(word) - 1)
            for slip in (word[:at] + word[at + 1 :], word[:at] + word[at + 1] + word[at] + word[at + 2 :])
            if slip not in known
        }

    def add_language(self, language: ConfigParser) -> None:
        own = {section: list(_entries(language, section)) for section in language.sections()}
        for section, entries in own.items():
            self._sections.setdefault(section, []).extend(entries)

        words = spell_compass({entry: float(bearing) for entry, bearing in own["compass"]})
        self.compass_letters |= spell_compass({entry: float(bearing) for entry, bearing in own["compass letters"]})
        self.compass_words |= words
        for ending, use in own.get("compass endings", []):
            target = self.compass_adjectives if use == "adjective" else self.compass_words
            target |= {word + ending: bearing for word, bearing in words.items()}

        positions = set(own["feature positions"])
        for word, key in own["features"]:
            either = (word, "either") in positions
            leads = ("leading", "all") in positions or (word, "leading") in positions
            kind, _, group = key.partition(".")
            self.features.setdefault(word, Feature(kind, key if group else word, leads or either, either or not leads))


def _entries(language: ConfigParser, section: str) -> Iterator[tuple[str, str]]:
    for key, entries in language[section].items():
        for entry in entries.split(","):
            yield fold(" ".join(entry.split())), key


@cache
def lexicon() -> Lexicon:
    merged = Lexicon()
    for path in sorted((RESOURCES / "lexicons").glob("*.ini")):
        language = ConfigParser(interpolation=None, delimiters="=")
        language.read(path, encoding="utf-8")
        merged.add_language(language)
    return merged
