"""How likely an unlisted name is to be a real place, and what it is worth to review."""

import re
from typing import NamedTuple

import numpy as np

from ...geodesy import Array
from ...language.keys import AREA_KINDS, name_key, name_parts
from ...language.lexicon import any_language
from ...language.parser.cues import MEASURED
from ...language.parser.word_classes import InName
from ...language.parser.words import vocabulary
from ...language.relations import IMPLICIT
from ..places import Places
from .verdicts import Candidates, Verdicts

SAMPLE = 200
"""A place is judged on no more than this many of its mentions."""

_ODD_LAST_WORDS = InName.any_of("QUALIFIER HABITAT")
_EVERYDAY_ENDING = re.compile(r"\w{3,}(ed|ing|ly|ous|tion|sion|ive|ment|ness|ary|ish|ful|ic|ical|ate|ity|ence|ance)s?$")
_LETTER_OR_NUMBER = re.compile(r"(?:^| )(?:\d|[^ ](?: |$))")
_BUILT_KINDS = ("road", "building", "settlement")
_PART_WORDS = frozenset({"summit", "saddle", "junction", "bridge", "crossing", "valley", "canyon", "gorge", "divide",
                         "basin", "estuary", "top", "forks", "swamp", "ridge", "roads"})  # fmt: skip
_WORTH = {"road": 0.3, "route": 0.1, **dict.fromkeys(AREA_KINDS, 0.4)}

# Log odds. They are set by judgement, so the result ranks names well but is no measured probability.
_EFFECTS = {
    "any name": -1.4,
    "has a feature word": 1.9,
    "is an origin": 1.9,
    "has a relation": 0.4,
    "has capitals": 1.3,
    "is the whole description": 1.5,
    "recurs": 1.0,
    "is everyday words": -1.2,
    "has an everyday ending": -1.4,
    "is scattered": -1.5,
    "is a stray": -2.5,
    "is long": -1.3,
    "is very short": -1.5,
    "has odd tokens": -1.5,
    "is two names joined": -1.3,
    "is a numbered route": -8.0,
    "may be short for a listed name": -2.6,
    "may be a listed landform": -1.1,
    "describes part of another name": -3.6,
    "is another word for a listed stream": -2.2,
    "is a lone large feature": -1.0,
    "is listed elsewhere": -1.8,
}


def confidence(places: Places, verdicts: Verdicts, namesake_mentions: Array) -> Array:
    """From 0 to 1 for each place. `namesake_mentions` counts its name's mentions in the whole collection."""
    signs = _signs(places, verdicts, namesake_mentions)
    log_odds = sum((effect * signs[sign] for sign, effect in _EFFECTS.items()), np.zeros(len(places)))
    return np.round(1 / (1 + np.exp(-np.maximum(log_odds, -30))), 3)


def priority(candidates: Candidates) -> Array:
    """Well-cited, compact places come first: deciding one settles the most records."""
    worth = candidates.places.kind.each(lambda kind: _WORTH.get(kind, 1.0), float)
    return candidates.verdicts.confidence * np.log2(1 + candidates.places.records) * worth


def _signs(places: Places, verdicts: Verdicts, namesake_mentions: Array) -> dict[str, Array]:
    """How far each of the `_EFFECTS` applies to each place."""
    keys = places.key.compact()
    words = _Words(*np.reshape([_words_of(key) for key in keys.values], (-1, len(_Words._fields)))[keys.codes].T)
    use = _use_of(places)
    has_kind, has_proper = places.kind.each(bool, bool), words.proper_words > 0
    is_built = places.kind.each(_BUILT_KINDS.__contains__, bool)
    mentions, is_lone, is_rare = places.groups.sizes, use.sites == 1, use.sites < 3
    is_related = verdicts.kind == "related"

    names = places.name.compact()
    has_hyphen = names.each(lambda name: "-" in name, bool)
    ends_in_one_word = names.each(lambda name: " " not in name.rpartition("-")[2], bool)
    has_lower_case_tail = names.each(lambda name: name[0].isupper() and name.split()[-1].islower(), bool)

    # A feature word already shows that it is a name, so the other signs of that add less.
    unless_shown = np.where(has_kind, 0.5, 1)
    return {
        "any name": np.ones(len(places)),
        "has a feature word": has_kind,
        "is an origin": np.minimum(use.origins, 3) ** 0.5 * unless_shown,
        "has a relation": use.relations > 0,
        "has capitals": use.has_capitals * unless_shown,
        "is the whole description": use.stands_alone,
        "recurs": np.log(use.sites) * np.where(has_kind | (use.origins > 0) | use.has_capitals, 1, 0.6),
        "is everyday words": ~has_proper * np.where(use.has_capitals, 1, 1.2) * np.where(is_lone, 1.5, 1),
        "has an everyday ending": ~use.has_capitals * words.has_everyday_ending,
        "is scattered": ~(has_kind & has_proper) * np.log(places.namesakes) * (mentions < namesake_mentions / 2),
        "is a stray": is_rare & (namesake_mentions >= 8 * mentions) & ~(has_kind & (places.namesakes > 4)),
        "is long": words.excess_words,
        "is very short": words.is_very_short,
        "has odd tokens": words.has_odd_tokens,
        "is two names joined": has_hyphen & is_lone & (~has_kind | ends_in_one_word),
        "is a numbered route": places.kind.each("route".__eq__, bool),
        "may be short for a listed name": is_related & ~has_kind & (use.origins < 2) & (use.relations < 3),
        "may be a listed landform": is_related & has_kind & ~is_built,
        # "Jackson Bay stream" and "Cobb River valley" describe ground at a named place, and are not names.
        "describes part of another name": words.holds_a_name
        * np.maximum(words.ends_in_part, has_lower_case_tail & ~is_built),
        "is another word for a listed stream": _is_listed_stream(places, verdicts),
        # Ranges and rivers are seldom missing from a gazetteer, and often misspelt.
        "is a lone large feature": is_lone * words.is_large,
        "is listed elsewhere": (verdicts.kind == "distant") & is_rare,
    }


class _Words(NamedTuple):
    """What the words of each key show."""

    proper_words: Array
    excess_words: Array
    has_everyday_ending: Array
    is_very_short: Array
    has_odd_tokens: Array
    is_large: Array
    holds_a_name: Array
    """It is a name with a feature word, followed by another feature word."""
    ends_in_part: Array


def _words_of(key: str) -> tuple[int, ...]:
    """One row of `_Words`."""
    parts, words = name_parts(key), key.split() or ["?"]
    proper = [word for word in parts.specific.split() if vocabulary(any_language())[word].name == InName.PROPER]
    excess_words = max(len(proper) - 2, 0) + max(len(words) - 4, 0)
    has_everyday_ending = any(map(_EVERYDAY_ENDING.match, proper))
    is_very_short = len(parts.specific) <= 3 and bool(proper)
    has_odd_tokens = (
        bool(_LETTER_OR_NUMBER.search(key))
        or words[0] == "junction"
        or vocabulary(any_language())[words[-1]].name in _ODD_LAST_WORDS
    )
    is_large = parts.kind == "range" or parts.group == "stream.river"
    holds_a_name = bool(parts.kind and len(words) > 2 and name_parts(key.rpartition(" ")[0]).kind)
    ends_in_part = words[-1] in _PART_WORDS
    return (len(proper), excess_words, has_everyday_ending, is_very_short, has_odd_tokens, is_large, holds_a_name,
            ends_in_part)  # fmt: skip


class _Use(NamedTuple):
    """How the records use each name."""

    origins: Array
    """How many mentions measure a distance or bearing from it."""
    relations: Array
    sites: Array
    has_capitals: Array
    stands_alone: Array


def _use_of(places: Places) -> _Use:
    sample = places.take(np.arange(len(places)), SAMPLE)
    groups, reading, specimen = sample.groups, sample.mentions.reading, sample.mentions.specimen
    written = reading.name.compact()
    return _Use(
        origins=groups.sum(reading.has_relation(*MEASURED)),
        relations=groups.sum(~reading.has_relation(*IMPLICIT)),
        sites=groups.distinct(specimen.latitude, specimen.longitude)[0].sizes,
        has_capitals=groups.any(written.each(lambda name: not name.islower() and not name.isupper(), bool)),
        stands_alone=groups.any(sample.mentions.other_characters() <= 2),
    )


def _is_listed_stream(places: Places, verdicts: Verdicts) -> Array:
    """True for "Cobb Stream" where the gazetteer has Cobb River."""
    result = places.kind.each("stream".__eq__, bool) & (verdicts.kind == "related")
    for key in np.flatnonzero(result).tolist():
        own, listed = name_parts(places.key[key]), name_parts(name_key(verdicts.entry[key].name))
        result[key] = (own.specific, own.kind) == (listed.specific, listed.kind)
    return result
