"""Hides a place's name, so that a model must work from the evidence and not from memory."""

import re
from collections.abc import Iterator

from ..language.keys import name_key, name_parts
from ..language.lexicon import any_language
from ..language.likeness import is_misspelling, variant_keys
from ..language.mentions import Mention
from ..language.parser.word_classes import InCue, InName
from ..language.parser.words import vocabulary
from ..places.places import Place

PLACEHOLDER = "Kolombo"
"""The paper's."""

_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f]|['’`´](?=\w))*")
_MOST_EXTRA_LETTERS = 4
_ENDS_A_NAME = re.compile(r"[,;:()]")


class Mask:
    """Finds the name in every spelling, whether or not the recogniser did, and in other names made from it."""

    def __init__(self, place: Place) -> None:
        self._keys = {place.key, *(mention.reading.key for mention in place.mentions)}
        # "Bowscale" alone gives Bowscale Tarn away, but "north" in "2 km north of North Lake" must stay.
        specifics = {name_parts(key).specific for key in self._keys}
        self._alike = self._keys | {specific for specific in specifics if not _is_ordinary(specific)}
        self._exact = self._alike | {
            variant for key in self._keys for variant in variant_keys(key) if not _is_ordinary(variant)
        }
        self._longest = max(key.count(" ") for key in self._exact) + 3

    def hide(self, mention: Mention) -> str:
        """Its description, or its relation in words where a table made by hand has none."""
        reading = mention.reading
        description = mention.specimen.description or reading.phrase
        spans = list(self._spans(description))
        if reading.name_span and description[slice(*reading.name_span)] == reading.name:
            spans.append(reading.name_span)
        pieces, done = [], 0
        for start, end in sorted(spans):
            if start >= done:
                pieces += [description[done:start], PLACEHOLDER]
            done = max(done, end)
        return "".join([*pieces, description[done:]])

    def _spans(self, description: str) -> Iterator[tuple[int, int]]:
        words = list(_WORD.finditer(description))
        for position, first in enumerate(words):
            for last in words[position : position + self._longest]:
                text = description[first.start() : last.end()]
                if _ENDS_A_NAME.search(text):
                    break
                if self._is_name(text, first[0], last[0]):
                    yield first.start(), last.end()

    def _is_name(self, text: str, first_word: str, last_word: str) -> bool:
        # A key drops "of" and "the", and a slip of two letters could swallow the "N" or "at" beside the name.
        if not (self._may_be_in_name(first_word) and self._may_be_in_name(last_word)):
            return False
        key = name_key(text)
        if key in self._exact:
            return True
        # Routes are alike by their numbers alone, whatever words come before.
        is_near_in_length = (own for own in self._alike if abs(len(own) - len(key)) <= _MOST_EXTRA_LETTERS)
        return not _is_ordinary(key) and any(is_misspelling(key, own) for own in is_near_in_length)

    def _may_be_in_name(self, written: str) -> bool:
        word = vocabulary(any_language())[written]
        return (
            word.cue == InCue.WORD or bool(word.feature) or any(name_key(written) in key.split() for key in self._exact)
        )


def _is_ordinary(key: str) -> bool:
    """Made only of words that describe relations and features."""
    return all(
        word.cue != InCue.WORD or word.feature or word.name == InName.OUTSIDE
        for word in map(vocabulary(any_language()).__getitem__, key.split())
    )
