"""Chooses the language of each description."""

from collections.abc import Sequence
from typing import NamedTuple

from ..folding import fold
from .lexicon import Language, declared, language


class Chosen(NamedTuple):
    languages: Sequence[Language]
    """One for each description."""
    rivals: dict[int, Language]
    """By the number of a description: another language that it may be in, which reads one of its headings otherwise."""


def choose_languages(descriptions: Sequence[str]) -> Chosen:
    english, spanish = (frozenset(declared(code, "signs")) for code in ("en", "es"))
    words = (set(fold(text).split()) for text in descriptions)
    return Chosen([language("es" if len(own & spanish) > len(own & english) else "en") for own in words], {})
