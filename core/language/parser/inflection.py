"""Gives inflected names the form that a gazetteer lists: "unweit des Jungfernsees" is near the Jungfernsee."""

import re
from functools import cache

from ...folding import fold
from ..lexicon import Language
from .cues import Parse
from .spans import Spans
from .words import Word

_SINGULAR, _FEMININE_OR_PLURAL = "inflects", "inflects feminine or plural"
_ADJECTIVE_ENDINGS = {"masculine": "r", "neuter": "s"}
_CASE_ENDINGS = ("es", "s", "e")
_WORD = re.compile(r"[\w\u0300-\u036f]+")


def restore_inflected(parse: Parse, spans: Spans) -> None:
    """Puts their plain forms in `spans.uninflected`. Only an article shows a case: Schönwalde is not Schönwald."""
    words = parse.tokens.words
    if not any("inflected names" in one.habits for one in {words[end].language for end in parse.description_ends()}):
        return
    for number, (first, end) in enumerate(zip(spans.firsts, spans.ends, strict=True)):
        if not (article := words[first - 1]).roles.isdisjoint((_SINGULAR, _FEMININE_OR_PLURAL)):
            name = article.language.spelt_out(parse.tokens.written(first, end))
            spans.uninflected[number] = _plain_form(name, article)


def _plain_form(name: str, article: Word) -> str:
    language, is_singular = article.language, _SINGULAR in article.roles
    # The article governs the first noun only: not the Mittelwalde of "am Bahnhofe Mittelwalde".
    for word in _WORD.finditer(name):
        if noun := _plain_noun(word[0], is_singular, language):
            plain, adjective_ending = noun
            return _with_plain_adjective(name[: word.start()] + plain + name[word.end() :], adjective_ending, language)
    return name if is_singular else _with_plain_adjective(name, "", language)


def _plain_noun(word: str, is_singular: bool, language: Language) -> tuple[str, str] | None:
    """The word without its case ending, and what its gender adds to "große". None if its gender is not known."""
    key = fold(word)
    for nouns, adjective_ending in _genders(language):
        if key.endswith(nouns):
            return word, adjective_ending
        if not is_singular and key.endswith("en") and key[:-2].endswith(nouns):  # "den Bergen"
            return (word if key.endswith("seen") else word[:-1]), ""
        for ending in _CASE_ENDINGS if is_singular else ():
            if key.endswith(ending) and key.removesuffix(ending).endswith(nouns):
                return word[: -len(ending)], adjective_ending
    return None


def _with_plain_adjective(name: str, ending: str, language: Language) -> str:
    """ "Großen Teich" gives "Großer Teich"."""
    first, space, rest = name.partition(" ")
    key = fold(first)
    if not rest or not (key in language.entries("grammar", "inflected adjective") or key.endswith("schen")):
        return name
    return first[:-1] + (ending.upper() if first.isupper() else ending) + space + rest


@cache
def _genders(language: Language) -> list[tuple[tuple[str, ...], str]]:
    """For each gender, the last parts of its nouns, and the ending of their adjectives."""
    return [(tuple(language.entries("word endings", gender)), end) for gender, end in _ADJECTIVE_ENDINGS.items()]
