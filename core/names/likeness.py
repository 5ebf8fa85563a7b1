"""When two different keys may name one place."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..geodesy import Array
from .keys import name_parts
from .lexicon import lexicon

MAX_EDITS = 2
_PAIRS_AT_ONCE = 4_000_000
_LETTERS_PER_EDIT = (5, 10)

_LEXICON = lexicon()
_ARTICLES = _LEXICON.entries("grammar", "name article")
_TELLING_WORDS = (
    _LEXICON.compass_words.keys() | _LEXICON.entries("grammar", "modifier") | _LEXICON.meanings("numbers").keys()
)
_SYNONYMS: dict[str, list[str]] = {}
for _word, _feature in _LEXICON.features.items():
    _SYNONYMS.setdefault(_feature.group, []).append(_word)
_FINAL_S = re.compile(r"(?<=\w{3})s\b")


def _squashed(key: str) -> str:
    """Without spaces, possessives or plurals."""
    return _FINAL_S.sub("", key).replace(" ", "")


def variant_keys(key: str) -> Iterator[str]:
    """The name with another word for the same feature, or with the article or "city" added or dropped."""
    specific, kind, group = name_parts(key)
    first, _, rest = key.partition(" ")
    if first in _ARTICLES and rest:
        yield rest
    elif not kind:
        yield from (f"{article} {key}" for article in _ARTICLES)
    if kind == "route":
        return
    for word in _SYNONYMS.get(group, ()):
        feature = _LEXICON.features[word]
        forms = [f"{specific} {word}"] * feature.trails + [f"{word} {specific}"] * feature.leads
        yield from (form for form in forms if form != key)
    if kind == "range" and name_parts(specific).kind == "range":  # "Sierra Nevada Mountains"
        yield specific


def misspellings(keys: Sequence[str], choices: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The number of each key, with each choice that is a slip for it."""
    rows, columns = similar_pairs(keys, choices)
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        if is_misspelling(keys[row], choices[column]):
            yield row, choices[column]


def similar_pairs(keys: Sequence[str], choices: Sequence[str]) -> tuple[Array, Array]:
    """The numbers of each key and choice that differ, but by no more than `MAX_EDITS` letters."""
    step = max(_PAIRS_AT_ONCE // (len(choices) + 1), 1)
    pairs = [np.zeros(0, int)]
    for start in range(0, len(keys), step):
        batch = keys[start : start + step]
        edits = process.cdist(batch, choices, scorer=OSA.distance, score_cutoff=MAX_EDITS, dtype=np.uint8).ravel()
        close = np.flatnonzero(edits <= MAX_EDITS)
        pairs.append(close[edits[close] > 0] + start * len(choices))
    return np.divmod(np.concatenate(pairs), max(len(choices), 1))


def is_misspelling(one: str, other: str) -> bool:
    """A slip of a letter or two, in a name long enough that this is unlikely to make another name."""
    if _squashed(one) == _squashed(other) or one.replace(" ", "") == other.replace(" ", ""):
        return True
    if _telling_words(one) != _telling_words(other):
        return False
    parts, other_parts = name_parts(one), name_parts(other)
    if parts.group and other_parts.group:
        if parts.group != other_parts.group:
            return False
        one, other = parts.specific, other_parts.specific
    length = max(len(one), len(other))
    allowed = sum(length >= letters for letters in _LETTERS_PER_EDIT)
    return min(OSA.distance(one, other), OSA.distance(_squashed(one), _squashed(other))) <= allowed


def _telling_words(key: str) -> set[str]:
    return {word for word in key.split() if word in _TELLING_WORDS or word[0].isdigit() or len(word) == 1} - {"s"}
