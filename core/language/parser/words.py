"""What the lexicon says about one token: its classes, and its meaning as a number, bearing or relation."""

import re
import unicodedata
from dataclasses import dataclass

from ...folding import fold
from ..keys import SLIPS
from ..lexicon import Feature, lexicon
from .word_classes import InCue, InName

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
    """The words that the lexicons list under this key of their grammar section."""
    return _LEXICON.entries("grammar", key)


def _classes(*sources: tuple[str, frozenset[str] | dict]) -> dict[str, str]:
    """The first source that has a word gives it its class."""
    return {word: letter for letter, words in reversed(sources) for word in words}


_CUE_CLASSES = _classes(
    (InCue.OF, grammar_words("of")),
    (InCue.JOINING_OF, grammar_words("joining of")),
    (InCue.FROM, grammar_words("from")),
    (InCue.TO, grammar_words("to")),
    (InCue.THE, grammar_words("definite") | grammar_words("name article")),
    (InCue.AN, grammar_words("indefinite")),
    (InCue.AND, grammar_words("and")),
    (InCue.BETWEEN, grammar_words("between")),
    (InCue.DEGREES, grammar_words("degrees")),
    (InCue.TRUE_BEARING, grammar_words("true bearing")),
    (InCue.ELEVATION, grammar_words("elevation")),
    (InCue.ASPECT, grammar_words("aspect")),
    (InCue.DOUBTFUL_COMPASS, _DOUBTFUL),
    (InCue.COMPASS_ADJECTIVE, _LEXICON.compass_adjectives),
    (InCue.COMPASS, _BEARINGS),
    (InCue.UNIT, _UNITS),
    (InCue.NUMBER_WORD, _NUMBERS),
    (InCue.FRACTION_WORD, _FRACTIONS),
    (InCue.ROAD, frozenset(_ROUTES) & (_LEXICON.features.keys() | _ABBREVIATIONS.keys())),  # "7 road miles"
    (InCue.MANNER, _ROUTES),
    (InCue.RELATION, _RELATIONS),
    (InCue.FILLER, grammar_words("filler")),
    (InCue.PART, _PARTS),
)

# Feature words get their classes later, in `_add_feature`.
_NAME_CLASSES = _classes(
    (InName.OF, grammar_words("of")),
    (InName.JOINING_OF, grammar_words("joining of")),
    (InName.THE, grammar_words("definite")),
    (InName.ARTICLE, grammar_words("name article")),
    (InName.PROPER, _LEXICON.entries("doubtful compass", "names")),
    (InName.OUTSIDE, _LEXICON.entries("doubtful compass", "words")),
    (InName.COMPASS_ADJECTIVE, _LEXICON.compass_adjectives),
    (InName.COMPASS_WORD, _LEXICON.compass_words),
    (InName.COMPASS_LETTER, _LEXICON.compass_letters),
    (InName.MODIFIER, grammar_words("modifier")),
    (InName.DESCRIPTIVE, _LEXICON.entries("words", "descriptive")),
    (InName.OUTSIDE, _LEXICON.entries("words", "stop")),
    (InName.HABITAT, _LEXICON.entries("words", "habitat")),
    (InName.QUALIFIER, grammar_words("qualifier")),
    (InName.NUMBER_WORD, _NUMBERS | _FRACTIONS),
    (InName.UNIT, frozenset(unit for unit in _UNITS if len(unit) > 3)),
    (InName.OUTSIDE, _CUE_CLASSES | _TRAILING),
)
_QUALIFIERS = grammar_words("qualifier")
_STOP = _LEXICON.entries("words", "stop")
_TERRAIN = _LEXICON.entries("feature positions", "terrain")
_PUNCTUATION = {
    "(": (InCue.OPEN, InName.OUTSIDE),
    "[": (InCue.OPEN, InName.OUTSIDE),
    ")": (InCue.CLOSE, InName.OUTSIDE),
    "]": (InCue.CLOSE, InName.OUTSIDE),
    "-": (InCue.DASH, InName.DASH),
    "–": (InCue.DASH, InName.DASH),
    "/": (InCue.SLASH, InName.SLASH),
}
_FRACTION = re.compile(r"(\d+)[/⁄]([1-9]\d*)")
_ORDINAL = re.compile(r"\d+(st|nd|rd|th)")
_NUMERAL = re.compile(r"\d*[.,]?\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?")

DOTTED = frozenset(
    word
    for word in (*_CUE_CLASSES, *_ABBREVIATIONS, *_LEADING_ABBREVIATIONS, *grammar_words("route number"))
    if word.isalpha()
    and word not in _LEXICON.features
    and (
        word in _ABBREVIATIONS
        or len(word) <= 3
        or _CUE_CLASSES.get(word, InCue.WORD) in (InCue.FILLER, InCue.ELEVATION, InCue.WORD)
        or word in ("jnct", "junc", "betw")
    )
)
"""A full stop after one of these does not end a sentence."""

PHRASES = frozenset(entry for entry in (*_CUE_CLASSES, *_NAME_CLASSES, *_LEXICON.features, *_TRAILING) if " " in entry)
"""Entries of several words, such as "by road". Each becomes one token."""

ROUTES = ("", *sorted(set(_ROUTES.values())))
"""The ways in which a distance can be measured, after "" for none stated."""

_KNOWN = frozenset().union(_NAME_CLASSES, _LEXICON.features, _ABBREVIATIONS, _LEADING_ABBREVIATIONS)


@dataclass(slots=True)
class Word:
    """One token. All its occurrences share one of these."""

    key: str
    """In lower case, without accents or a final full stop."""
    cue: str = InCue.WORD
    name: str = InName.OUTSIDE
    capital: bool = False
    feature: Feature | None = None
    terrain: bool = False
    """True for a feature word such as "slope", which more often describes the ground than names it."""
    qualifier: bool = False
    number: float = 0.0
    unit_km: float = 0.0
    bearing: float = 0.0
    route: str = ""
    relation: str = ""
    part: str = ""
    trailing: str = ""
    """The relation that it gives to a name before it, as "area" does."""
    followers: frozenset[str] = frozenset()
    """The words that can come next in a phrase."""


def classify(written: str) -> Word:
    """Looks up a token as it is written."""
    if not written.isalpha() and (number := _as_number(written)):
        return number
    key = written if written == "º" else fold(written).rstrip(".")
    key = SLIPS.get(key, key)
    if key not in _CUE_CLASSES and not key.replace(" ", "").isalpha():
        other = InCue.CODE if any(map(str.isalnum, key)) else InCue.MARK
        return Word(key, *_PUNCTUATION.get(written, (other, InName.OUTSIDE)))
    capital = written[0].isupper()
    name_class = _NAME_CLASSES.get(key, InName.PROPER if len(key) > 1 else InName.INITIAL)
    if key not in _KNOWN:
        return Word(key, InCue.WORD, name_class, capital)
    word = Word(
        key,
        _CUE_CLASSES.get(key, InCue.WORD),
        name_class,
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
    if not is_plain_word and word.name != InName.COMPASS_LETTER:
        _add_feature(word)
    return word


def _as_number(written: str) -> Word | None:
    if written[-1] in "¼½¾⅓⅔⅛⅜⅝⅞":
        return Word(written, InCue.FRACTION, number=unicodedata.numeric(written[-1]))
    if _NUMERAL.fullmatch(written):
        digits = written.replace(",", "") if "." in written else written.replace(",", ".")
        number = float(digits if digits.count(".") < 2 else digits.replace(".", ""))
        return Word(written, InCue.NUMERAL, InName.NUMERAL if written.isdigit() else InName.OUTSIDE, number=number)
    if fraction := _FRACTION.fullmatch(written):
        return Word(written, InCue.FRACTION, number=int(fraction[1]) / int(fraction[2]))
    if _ORDINAL.fullmatch(written.lower()):
        return Word(written.lower(), name=InName.NUMBER_WORD)
    return None


def _add_feature(word: Word) -> None:
    """Marks a feature word, or its abbreviation, with the end of a name at which it can stand."""
    feature = _LEXICON.features.get(_ABBREVIATIONS.get(word.key, word.key))
    if full := _ABBREVIATIONS.get(word.key):
        feature = feature or _LEXICON.features.get(full.split()[-1])
    leads = word.key in _LEADING_ABBREVIATIONS and word.key not in _DOUBTFUL
    if feature:
        word.feature = feature
        word.terrain = _ABBREVIATIONS.get(word.key, word.key) in _TERRAIN
        if not feature.trails:
            word.name = InName.LEADING_FEATURE
        else:
            word.name = InName.EITHER_FEATURE if leads or feature.leads else InName.TRAILING_FEATURE
    elif leads:
        word.feature = _LEXICON.features.get(_LEADING_ABBREVIATIONS[word.key])
        word.name = InName.LEADING_FEATURE if word.feature else InName.PROPER
