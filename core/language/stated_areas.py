"""Finds the areas in a record's higher geography, and the words of a description that may name one."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..folding import fold
from ..tables.placeholders import is_placeholder
from ..tables.record_set import Records, Texts, distinct_rows
from .area_names import area_key, country_code, country_of_state, listed, state_codes

_WORDS = listed("in descriptions")
_PARTS = re.compile(r"\s*(?:[|,;:>]|\s[-/]\s)\s*")
# A full stop ends a clause unless it may end an abbreviation, as in "St. Louis" and "Dpto. Beni".
_CLAUSES = re.compile(
    r"(?i)\s*([,;:()\[\]]|\s-\s|\sin\s|(?:(?<=\w{4})(?<!dpto)(?<!dept)(?<!depto)(?<!prov)(?<!mpio)|(?<=\bco)|(?<=usa)|(?<=s\.a))\.\s)\s*"
)
_COUNTY = re.compile(
    rf"(?i)\S.*\s(?:{'|'.join(_WORDS['after a county'])})\.?|(?:{'|'.join(_WORDS['before a county'])})\.?\s.+"
)
MAY_NAME_A_COUNTY = re.compile(rf"(?i)\b(?:{'|'.join(_WORDS['after a county'] + _WORDS['before a county'])})\b")
_PART_OF = re.compile(rf"(?i)^(?:{'|'.join(_WORDS['part of'])})\s+")
_LONGEST_NAME = 45
_LONGEST_CODE = 3


class Areas(NamedTuple):
    """A record's areas, as they are written."""

    country: str
    state: str
    county: str
    municipality: str


def with_higher_geography(records: Records) -> Records:
    """The records without placeholders for areas, and with the empty ones filled in from their higher geography."""
    columns = [getattr(records, level).without(is_placeholder) for level in Areas._fields]
    if records.higher_geography.has_text and len(records):
        distinct, numbers = distinct_rows([records.higher_geography, *columns])
        filled = [filled_in(Areas(*areas), text) for text, *areas in distinct]
        columns = [Texts.of(column).take(numbers) for column in zip(*filled, strict=True)]
    country, state, county, municipality = columns
    return replace(records, country=country, state=state, county=county, municipality=municipality)


def filled_in(own: Areas, higher_geography: str) -> Areas:
    """Reads a list such as "North America | United States | Wyoming | Albany County". The record's own areas stay."""
    parts = [part for part in _PARTS.split(higher_geography) if not is_placeholder(part) and not _is_continent(part)]
    country = own.country or _country_among(parts)
    code = country_code(country)
    parts = _below_the_country(parts, country)
    counties = [part for part in parts if is_county(part)]
    smaller = [part for part in parts if part not in counties]
    if own.state:
        codes = set(state_codes(own.state, code))
        states = [
            part for part in smaller if area_key(part) == area_key(own.state) or codes & set(state_codes(part, code))
        ]
    elif code:
        states = [part for part in smaller if state_codes(part, code)] or smaller
    else:
        states = [part for part in smaller if country_of_state(part)]
    smaller = smaller[smaller.index(states[0]) + 1 :] if states else smaller
    county = own.county or _first([*counties, *smaller])
    smallest = _first([part for part in reversed(smaller) if area_key(part) != area_key(own.county)])
    return Areas(country, own.state or _first(states), county, own.municipality or smallest)


def _is_continent(name: str) -> bool:
    return fold(name) in _WORDS["continents"] or fold(name).endswith(" ocean")


def _below_the_country(parts: list[str], country: str) -> list[str]:
    """Without the country, and any before it. The second Mexico in "Mexico, Mexico, Toluca" is the state, and stays."""
    code = country_code(country)
    is_same = [part == country or bool(code and country_code(part) == code) for part in parts]
    first = is_same.index(True) if any(is_same) else -1
    return [
        part
        for at, part in enumerate(parts)
        if (not is_same[at] or (at == first + 1 and is_state_of(part, code))) and (at > first or not country_code(part))
    ]


def _first(names: list[str]) -> str:
    return names[0] if names else ""


def _country_among(parts: list[str]) -> str:
    """The country that another part is a state of, or else the first. Georgia by itself may be either."""
    countries = [part for part in parts if country_code(part)]
    with_state = [
        one for one in countries if any(is_state_of(part, country_code(one)) for part in parts if part != one)
    ]
    return _first(
        with_state
        or [one for one in countries if area_key(one) not in listed("state") or area_key(one) in listed("country")]
    )


def is_state_of(name: str, country: str) -> bool:
    return any(code.startswith(country) for code in state_codes(name, country))


def is_county(name: str) -> bool:
    """Whether the name says so itself, as "Orbell Co." does."""
    return len(name) <= _LONGEST_NAME and bool(_COUNTY.fullmatch(name))


def counties_in(description: str) -> list[str]:
    """The clauses that are just a county's name."""
    return list(filter(is_county, _CLAUSES.split(description))) if MAY_NAME_A_COUNTY.search(description) else []


def countries_and_states_in(description: str, keys: Container[str]) -> Iterator[str]:
    """The clauses that are just the name of an area with one of these keys.

    So "Colorado River" and "5 km N of Washington" name none. But "Washington" alone may still be a town.
    """
    pieces, was_area = ["", *_CLAUSES.split(description)], False
    for mark, clause in zip(pieces[::2], pieces[1::2], strict=True):
        # After a dash comes the far end of a road, unless the areas are listed with dashes.
        may_be_area = 1 < len(clause) <= _LONGEST_NAME and (was_area or "-" not in mark)
        names = dict.fromkeys([clause, _PART_OF.sub("", clause)]) if may_be_area else ()
        name = next((name for name in names if area_key(name) in keys), "")
        is_small_word = len(name.rstrip(".")) <= _LONGEST_CODE and name.islower()
        if was_area := bool(name) and not is_small_word and not is_county(name):
            yield name.rstrip(".") if name.count(".") == 1 else name
