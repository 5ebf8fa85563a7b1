"""How likely an unlisted name is to be a real place, and what it is worth to review."""

import math
import re
from collections.abc import Iterator

from ..locate.places import Place
from ..names.keys import AREA_KINDS, name_key, name_parts
from ..text.cues import MEASURED
from ..text.relations import IMPLICIT
from ..text.tokens import VOCABULARY
from .verdicts import Verdict

_EVERYDAY_ENDING = re.compile(r"\w{3,}(ed|ing|ly|ous|tion|sion|ive|ment|ness|ary|ish|ful|ic|ical|ate|ity|ence|ance)s?$")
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


def confidence(place: Place, verdict: Verdict, namesake_mentions: int) -> float:
    """`namesake_mentions` counts the name's mentions in the whole collection."""
    log_odds = sum(_EFFECTS[sign] * amount for sign, amount in _signs(place, verdict, namesake_mentions) if amount)
    return round(1 / (1 + math.exp(-max(log_odds, -30))), 3)


def priority(place: Place, confidence: float) -> float:
    """Well-cited, compact places come first: deciding one settles the most records."""
    return confidence * math.log2(1 + place.records) * _WORTH.get(name_parts(place.key).kind, 1.0)


def _signs(place: Place, verdict: Verdict, namesake_mentions: int) -> Iterator[tuple[str, float]]:
    parts = name_parts(place.key)
    words = place.key.split()
    proper = [word for word in parts.specific.split() if VOCABULARY[word].name == "w"]
    sample = place.mentions[:200]
    relations = [mention.reading.relation for mention in sample]
    origins = sum(relation in MEASURED for relation in relations)
    explicit = sum(relation not in IMPLICIT for relation in relations)
    has_capitals = any(not name.islower() and not name.isupper() for name in (m.reading.name for m in sample))
    sites = len({(mention.specimen.latitude, mention.specimen.longitude) for mention in sample})

    yield "any name", 1
    yield "has a feature word", bool(parts.kind)
    yield "is an origin", min(origins, 3) ** 0.5 * (0.5 if parts.kind else 1)
    yield "has a relation", explicit > 0
    yield "has capitals", has_capitals * (0.5 if parts.kind else 1)
    yield "is the whole description", any(len(m.specimen.description) <= len(m.reading.name) + 2 for m in sample)
    yield "recurs", math.log(sites) * (1 if parts.kind or origins or has_capitals else 0.6)
    yield "is everyday words", (not proper) * (1 if has_capitals else 1.2) * (1.5 if sites == 1 else 1)
    yield "has an everyday ending", not has_capitals and any(_EVERYDAY_ENDING.match(word) for word in proper)
    yield (
        "is scattered",
        0 if parts.kind and proper else math.log(place.namesakes) * (len(place.mentions) < namesake_mentions / 2),
    )
    yield (
        "is a stray",
        sites < 3 and namesake_mentions >= 8 * len(place.mentions) and not (parts.kind and place.namesakes > 4),
    )
    yield "is long", max(len(proper) - 2, 0) + max(len(words) - 4, 0)
    yield "is very short", len(parts.specific) <= 3 and bool(proper)
    yield (
        "has odd tokens",
        any(len(word) == 1 or word[0].isdigit() for word in words)
        or words[0] == "junction"
        or VOCABULARY[words[-1]].name in "qh",
    )
    yield (
        "is two names joined",
        "-" in place.name and sites == 1 and (not parts.kind or place.name.split("-")[-1].count(" ") == 0),
    )
    yield "is a numbered route", parts.kind == "route"
    yield (
        "may be short for a listed name",
        verdict.kind == "related" and not parts.kind and origins < 2 and explicit < 3,
    )
    yield "may be a listed landform", verdict.kind == "related" and parts.kind not in ("", *_BUILT_KINDS)
    related = name_key(verdict.entry.name) if verdict.entry and verdict.kind == "related" else ""
    yield "is another word for a listed stream", parts.kind == "stream" and name_parts(related)[:2] == parts[:2]
    # Ranges and rivers are seldom missing from a gazetteer, and often misspelt.
    yield "is a lone large feature", sites == 1 and (parts.kind == "range" or parts.group == "stream.river")
    yield "describes part of another name", _describes_part(place)
    yield "is listed elsewhere", verdict.kind == "distant" and sites < 3


def _describes_part(place: Place) -> bool:
    """ "Jackson Bay stream" and "Cobb River valley" describe ground at a named place, and are not names."""
    stem, _, last = place.key.rpartition(" ")
    if not name_parts(stem).kind or not name_parts(place.key).kind:
        return False
    is_lower_case_tail = place.name[0].isupper() and place.name.split()[-1].islower()
    return last in _PART_WORDS or (is_lower_case_tail and name_parts(place.key).kind not in _BUILT_KINDS)
