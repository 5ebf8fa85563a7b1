"""Tells the parser which town a record is from, for "5 km ao N da cidade" and "5 km N of town".

The town is noted after the description. The parser takes no words from the note, and uses it only for such a measure.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..geodesy import Array
from ..tables.record_set import Records, Texts, combined
from .area_names import country_code, listed

_NOTE = " [record-town: "
# "Ca. 8 km ao W na estrada", with no "of" and no name after the heading.
_NO_ORIGIN = re.compile(r"\D{0,9}[\d,.-]+ ?[Kk]m\.? (?:a[lo]? )?\w{1,8}(?:[,.;]|$| (?!d[eao]|of|from)[a-z]| Rod)")

Confirm = Callable[[str, str, str], str | None]
"""From a description, a municipality and a county: the town, "" if there is none, or None if it cannot say."""


def with_towns_noted(records: Records, confirm: Confirm | None = None) -> Records:
    """The records, with a note after each description that may measure from an unnamed town."""
    words = _words()
    may_have_seat = ~records.country.changed(country_code).is_in(*words["no seats"]) & records.county.is_filled()
    rows = np.flatnonzero(records.municipality.is_filled() | may_have_seat)
    rows = rows[_may_have_one(records.description.take(rows).compact())]
    if not len(rows):
        return records

    def noted(text: str, municipality: str, county: str, country: str) -> str:
        town = confirm(text, municipality, county) if confirm else None
        if town is None:
            is_municipal = country_code(country) in words["county is municipality"] or _seat().search(text.lower())
            town = _as_a_name(municipality or (county if is_municipal else ""))
        return f"{text}{_NOTE}{town}]" if town else text

    columns = (records.description, records.municipality, records.county, records.country)
    texts: Texts = combined([column.take(rows) for column in columns], noted)
    return replace(records, description=records.description.replaced(rows, texts))


def split_note(description: str) -> tuple[str, str]:
    """What was written, and any note after it."""
    written, mark, rest = description.partition(_NOTE)
    return written, mark + rest


def as_written(description: str) -> str:
    """Without any note, for showing to the user."""
    return description.partition(_NOTE)[0]


def town_in(text: str) -> str:
    """The town in the text's note, or ""."""
    return text.partition(_NOTE)[2][:-1]


def _may_have_one(descriptions: Texts) -> Array:
    texts = pa.array(descriptions.values, pa.large_string())
    has_word = np.array(pc.match_substring_regex(pc.utf8_lower(texts), _town()))
    return has_word[descriptions.codes] | descriptions.each(lambda text: bool(_NO_ORIGIN.match(text)), bool)


def _as_a_name(area: str) -> str:
    """ "Mun. RIO DE CONTAS" gives "Rio de Contas"."""
    words = area.split()
    if len(words) > 1 and words[0].lower().rstrip(".") in _words()["before a county"]:
        words = words[2:] if len(words) > 2 and words[1].lower() == "de" else words[1:]
    if area.isupper() or area.islower():
        words = [
            word.lower() if at and word.lower() in _words()["links"] else word.title() for at, word in enumerate(words)
        ]
    return " ".join(words) if any(map(str.isalpha, area)) else ""


@cache
def _words() -> dict[str, list[str]]:
    return listed("in descriptions")


@cache
def _seat() -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, _words()["seat"])))


@cache
def _town() -> str:
    return "|".join(map(re.escape, _words()["seat"] + _words()["town"]))
