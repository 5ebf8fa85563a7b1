"""Fills in the areas that a record names only in its description, as "Kenya: Marindu" does, or by its municipality."""

from dataclasses import replace
from itertools import chain

import numpy as np
from scipy.spatial.distance import cdist

from ...evidence.area_map import AMONG_KM, Level, code_of_country
from ...geodesy import Array
from ...groups import first_rows, numbered
from ...language.area_names import (
    area_key,
    country_code,
    has_level_word,
    is_ordinary_word,
    keys_in_descriptions,
    state_codes,
)
from ...language.keys import name_key
from ...language.stated_areas import counties_in, countries_and_states_in, is_state_of, with_higher_geography
from ...progress import Progress
from ...tables.record_set import Records, Texts, combined
from .knowledge import Knowledge

_TOWN_NEAR_KM = 60.0
_ADMIN_TYPES = ("civil", "adm", "pcl", "state", "province", "region", "country", "county", "boundary")


def with_all_areas(records: Records, knowledge: Knowledge, progress: Progress) -> Records:
    """The records with each empty country, state and county filled in from whatever else they say."""
    records = progress.wait_for(lambda: with_higher_geography(records))
    reader = _Reader(knowledge)
    if len(stateless := np.flatnonzero(~records.state.is_filled())):
        descriptions = knowledge.descriptions.numbers(records.description)
        numbers = numbered(descriptions[stateless], records.country.codes[stateless])
        firsts = progress.watch(stateless[first_rows(numbers)].tolist())
        found = [reader.country_and_state(descriptions.item(key), records.country[key]) for key in firsts]
        country, state = (Texts.of(column).take(numbers) for column in zip(*found, strict=True))
        records = replace(
            records,
            country=records.country.replaced(stateless, country),
            state=records.state.replaced(stateless, state),
        )
    if len(rows := np.flatnonzero(~records.county.is_filled())) and len(knowledge.areas.counties.sizes):
        some = records.take(rows)
        columns = [some.description, some.municipality, some.country, some.state]
        records = replace(
            records, county=records.county.replaced(rows, progress.wait_for(lambda: combined(columns, reader.county)))
        )
    return records


class _Reader:
    """Tells an area from a town that shares its name, by what the gazetteers and the reference records show."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._areas = knowledge, knowledge.areas
        self._keys_within: dict[str, frozenset[str]] = {}

    def county(self, description: str, municipality: str, country: str, state: str) -> str:
        """One that the description names. Or else the municipality, where the map has that as a county."""
        for name in counties_in(description):
            if self._areas.find(country, state, name)[2] >= 0:
                return name
        number = self._areas.find(country, state, municipality)[2] if municipality else -1
        if number < 0:
            return ""
        # The town of Washington need not lie in Washington County.
        towns = self._towns(name_key(municipality))
        return municipality if not len(towns) or _is_within(self._areas.counties, number, towns).any() else ""

    def country_and_state(self, description: int, country: str) -> tuple[str, str]:
        """From the description with that number, for a record that has no state and perhaps no country."""
        code, text = country_code(country), self._knowledge.descriptions.texts[description]
        if (country and not code) or not (names := list(countries_and_states_in(text, self._keys(code)))):
            return country, ""
        countries = [] if country else [name for name in names if country_code(name) and not has_level_word(name)]
        # A country and one of its states bear each other out.
        pairs = [
            (one, name) for one in countries for name in names if name != one and is_state_of(name, country_code(one))
        ]
        if not pairs:
            pairs = [(name, "") for name in countries]
            pairs += [(country, name) for name in names if self._is_state(name, code)]
            pairs = [pair for pair in pairs if self._is_area(description, *pair, names)]
        mapped = {self._area(*pair): pair for pair in pairs if self._area(*pair)[1] >= 0}
        states = [pair for pair in mapped.values() if pair[1] and pair[1] not in countries]
        if len(states) > 1:  # It lies on a border, or on a road between them.
            return country, ""
        return next(chain(states, mapped.values(), pairs), (country, ""))

    def _keys(self, country: str) -> frozenset[str]:
        """Those that may name an area, with the map's own states among them."""
        if country not in self._keys_within:
            mapped = {key for key in self._areas.states.keys if len(key) > 3 and not is_ordinary_word(key)}
            self._keys_within[country] = keys_in_descriptions(country) | mapped
        return self._keys_within[country]

    def _is_state(self, name: str, country: str) -> bool:
        if country:
            return is_state_of(name, country) and country_code(name) != country
        return bool(state_codes(name)) or area_key(name) in self._areas.states.keys

    def _area(self, country: str, state: str) -> tuple[Level, int]:
        """The state on the map, or without one the country."""
        level = self._areas.states if state else self._areas.countries
        return level, level.find(state or country, country=code_of_country(country, state))

    def _is_area(self, description: int, country: str, state: str, area_names: list[str]) -> bool:
        """A name that may be a town's or a county's is taken for an area only where that explains the other names."""
        descriptions, key = self._knowledge.descriptions, name_key(state or country)
        rows = range(*descriptions.by_description.span(description).indices(len(descriptions.readings)))
        cited = {descriptions.readings.key[row]: descriptions.readings.relation[row] for row in rows}
        if cited.get(key, "listed") not in ("listed", "in", "side"):  # "Washington, 2 mi N"
            return False
        towns, learned, county = self._towns(key), self._learned(key), self._areas.counties.find(state or country)
        other_keys = cited.keys() - set(map(name_key, area_names))
        others = np.vstack([np.zeros((0, 3)), *map(self._towns, other_keys), *map(self._learned, other_keys)])
        if not len(others):
            return not len(towns) and not len(learned)
        if len(towns) and cdist(towns, others).min() < _TOWN_NEAR_KM:
            return False
        level, area = self._area(country, state)
        is_within = _is_within(level, area, np.vstack([others, learned]))
        # A place that the reference has under this name, within the area itself, is only the area.
        has_namesake = len(towns) or not is_within[len(others) :].all()
        may_be_county = _is_within(self._areas.counties, county, others).any()
        return bool(is_within[: len(others)].any() or not (has_namesake or may_be_county))

    def _towns(self, key: str) -> Array:
        """Where the gazetteers have a place with this key, other than an administrative area."""
        gazetteer = self._knowledge.gazetteer
        entries = gazetteer.by_key.get(key, ())
        return gazetteer.points[
            [at for at in entries if not gazetteer.entries[at].feature_type.lower().startswith(_ADMIN_TYPES)]
        ]

    def _learned(self, key: str) -> Array:
        """Where the reference records put places with this key."""
        anchors, name = self._knowledge.anchors, self._knowledge.descriptions.name_of_key.get(key)
        return anchors.points[[] if name is None else anchors.places_of_names[anchors.by_name.span(name)]]


def _is_within(level: Level, area: int, points: Array) -> Array:
    return level.distance_km(np.full(len(points), area), points) < AMONG_KM
