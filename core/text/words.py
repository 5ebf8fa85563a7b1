"""What the lexicon says about one token.

Each word gets two one-letter classes, so that the grammars can be regular expressions over a string with one letter a
token. A word has two because it can play two roles: "mile" is a unit in "1 mile north" and a name in "Ten Mile Creek".
"""

import re
import unicodedata
from dataclasses import dataclass, field

from ..names.folding import fold
from ..names.keys import SLIPS
from ..names.lexicon import Feature, lexicon

_LEXICON = lexicon()
_UNITS = _LEXICON.meanings("units")
_NUMBERS = _LEXICON.meanings("numbers")
_FRACTIONS = _LEXICON.meanings("fractions")
_ROUTES = _LEXICON.meanings("routes")
_RELATIONS = _LEXICON.meanings("relations")
_PARTS = _LEXICON.meanings("parts")
_TRAILING = _LEXICON.meanings("trailing")
_ABBREVIATIONS = _LEXICON.meanings("abbreviations")
_LEADING_ABBREVIATIONS = _LEXICON.meanings("leading abbreviations")
_DOUBTFUL = _LEXICON.meanings("doubtful compass")
_BEARINGS = _LEXICON.compass_words | _LEXICON.compass_letters | _LEXICON.compass_adjectives


def grammar_words(key: str) -> frozenset[str]:
    return _LEXICON.entries("grammar", key)


def _classes(*sources: tuple[str, frozenset[str] | dict]) -> dict[str, str]:
    """The first source that has a word gives it its class."""
    return {word: letter for letter, words in reversed(sources) for word in words}


# For relations. Numerals are "#", numeric fractions "F", and any other word is "w".
_CUE_CLASSES = _classes(
    ("o", grammar_words("of")),
    ("e", grammar_words("joining of")),
    ("r", grammar_words("from")),
    ("T", grammar_words("to")),
    ("t", grammar_words("definite") | grammar_words("name article")),
    ("a", grammar_words("indefinite")),
    ("&", grammar_words("and")),
    ("B", grammar_words("between")),
    ("%", grammar_words("degrees")),
    ("Q", grammar_words("true bearing")),
    ("E", grammar_words("elevation")),
    ("G", grammar_words("aspect")),
    ("z", _DOUBTFUL),
    ("A", _LEXICON.compass_adjectives),
    ("D", _BEARINGS),
    ("u", _UNITS),
    ("N", _NUMBERS),
    ("H", _FRACTIONS),
    ("K", frozenset(_ROUTES) & (_LEXICON.features.keys() | _ABBREVIATIONS.keys())),  # "7 road miles"
    ("M", _ROUTES),
    ("R", _RELATIONS),
    ("~", grammar_words("filler")),
    ("P", _PARTS),
)

# For names. Features are "f" (ends a name), "p" (leads one) or "b" (both); unknown words are "w"; "x" is in no name.
_NAME_CLASSES = _classes(
    ("o", grammar_words("of")),
    ("e", grammar_words("joining of")),
    ("t", grammar_words("definite")),
    ("l", grammar_words("name article")),
    ("w", _LEXICON.entries("doubtful compass", "names")),
    ("x", _LEXICON.entries("doubtful compass", "words")),
    ("A", _LEXICON.compass_adjectives),
    ("D", _LEXICON.compass_words),
    ("d", _LEXICON.compass_letters),
    ("m", grammar_words("modifier")),
    ("g", _LEXICON.entries("words", "descriptive")),
    ("x", _LEXICON.entries("words", "stop")),
    ("h", _LEXICON.entries("words", "habitat")),
    ("q", grammar_words("qualifier")),
    ("N", _NUMBERS | _FRACTIONS),
    ("u", frozenset(unit for unit in _UNITS if len(unit) > 3)),
    ("x", _CUE_CLASSES | _TRAILING),
)
_QUALIFIERS = grammar_words("qualifier")
_STOP = _LEXICON.entries("words", "stop")
_TERRAIN = _LEXICON.entries("feature positions", "terrain")
_PUNCTUATION = {"(": "(", "[": "(", ")": ")", "]": ")", "-": "-", "–": "-", "/": "/"}
_NUMERAL = re.compile(r"\d*[.,]?\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?")

DOTTED = frozenset(
    word
    for word in (*_CUE_CLASSES, *_ABBREVIATIONS, *_LEADING_ABBREVIATIONS, *grammar_words("route number"))
    if word.isalpha()
    and word not in _LEXICON.features
    and (
        word in _ABBREVIATIONS
        or len(word) <= 3
        or _CUE_CLASSES.get(word, "w") in "~Ew"
        or word in ("jnct", "junc", "betw")
    )
)
"""A full stop after one of these does not end a sentence."""

PHRASES = frozenset(entry for entry in (*_CUE_CLASSES, *_NAME_CLASSES, *_LEXICON.features, *_TRAILING) if " " in entry)


@dataclass(slots=True)
class Word:
    key: str
    cue: str = "w"
    name: str = "x"
    capital: bool = False
    feature: Feature | None = None
    terrain: bool = False
    qualifier: bool = False
    number: float = 0.0
    unit_km: float = 0.0
    bearing: float = 0.0
    route: str = ""
    relation: str = ""
    part: str = ""
    trailing: str = ""
    followers: frozenset[str] = field(default_factory=frozenset)
    """The words that can come next in a phrase."""


def classify(written: str) -> Word:
    if written[-1] in "¼½¾⅓⅔⅛⅜⅝⅞":
        return Word(written, "F", number=unicodedata.numeric(written[-1]))
    if _NUMERAL.fullmatch(written):
        digits = written.replace(",", "") if "." in written else written.replace(",", ".")
        return Word(
            written,
            "#",
            "#" if written.isdigit() else "x",
            number=float(digits if digits.count(".") < 2 else digits.replace(".", "")),
        )
    if fraction := re.fullmatch(r"(\d+)[/⁄]([1-9]\d*)", written):
        return Word(written, "F", number=int(fraction[1]) / int(fraction[2]))
    if re.fullmatch(r"\d+(st|nd|rd|th)", written.lower()):
        return Word(written.lower(), name="N")
    key = written if written == "º" else fold(written).rstrip(".")
    key = SLIPS.get(key, key)
    if key not in _CUE_CLASSES and not key.replace(" ", "").isalpha():
        mark = _PUNCTUATION.get(written, "x" if any(map(str.isalnum, key)) else ",")
        return Word(key, mark, mark if mark in "-/" else "x")
    capital = written[0].isupper()
    word = Word(
        key,
        _CUE_CLASSES.get(key, "w"),
        _NAME_CLASSES.get(key, "w" if len(key) > 1 else "i"),
        capital,
        qualifier=key in _QUALIFIERS or _ABBREVIATIONS.get(key) in _QUALIFIERS,
        number=1 / float(_FRACTIONS[key]) if key in _FRACTIONS else float(_NUMBERS.get(key, 0)),
        unit_km=float(_UNITS.get(key, 0)),
        bearing=_BEARINGS.get(key, 0.0),
        route=_ROUTES.get(key, ""),
        relation=_RELATIONS.get(key, ""),
        part=_PARTS.get(key, ""),
        trailing=_TRAILING.get(key, ""),
    )
    # "is" and "can" stand for Island and Canyon only when written as abbreviations.
    is_plain_word = key in _STOP and not (capital or written.endswith("."))
    if not is_plain_word and word.name != "d":
        _add_feature(word)
    return word


def _add_feature(word: Word) -> None:
    trailing = _LEXICON.features.get(_ABBREVIATIONS.get(word.key, word.key))
    if full := _ABBREVIATIONS.get(word.key):
        trailing = trailing or _LEXICON.features.get(full.split()[-1])
    leads = word.key in _LEADING_ABBREVIATIONS and word.key not in _DOUBTFUL
    if trailing:
        word.feature = trailing
        word.terrain = _ABBREVIATIONS.get(word.key, word.key) in _TERRAIN
        word.name = "p" if not trailing.trails else "b" if leads or trailing.leads else "f"
    elif leads:
        word.feature = _LEXICON.features.get(_LEADING_ABBREVIATIONS[word.key])
        word.name = "p" if word.feature else "w"
