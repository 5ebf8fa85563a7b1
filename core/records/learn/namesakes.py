"""Lets a record's country, island and municipality pick among the places that share a name."""

from functools import cached_property

import numpy as np

from ...evidence.area_map import AMONG_KM, Level, code_of_country, key_of
from ...geodesy import Array
from ...groups import Groups
from ...language.area_names import country_code, listed
from ...language.keys import name_key
from ...per_group import least, spread
from ...tables.record_set import Records, Texts, combined
from .knowledge import Knowledge

# A namesake this near to the record's island or municipality rules out those that are much farther from it.
_AT_HOME_KM = 30.0
_FARTHER_KM = 15.0
_AT_THE_BORDER_KM = 10.0
_ISLAND_FORMS = listed("in descriptions")["island names"]


class NamesakeFilter:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def keeps(
        self, by_clause: Groups, records: Records, keys: Array, points: Array, is_exact: Array, outside_km: Array
    ) -> Array:
        """Which of each clause's meanings stay. One always does.

        `keys` has each clause's record, and `outside_km` each meaning's distance from the record's state and county.
        """
        keys, is_kept = spread(by_clause, keys), np.ones(len(points), bool)
        has_rivals = spread(by_clause, by_clause.sizes > 1)
        countries = self._knowledge.areas.countries
        if len(countries.sizes) > 1:
            rows = np.flatnonzero(has_rivals & ~(outside_km < AMONG_KM).any(axis=1))
            codes = combined([records.country.take(keys[rows]), records.state.take(keys[rows])], code_of_country)
            is_at_home = countries.distance_km(codes.each(countries.find, int), points[rows]) < _AT_THE_BORDER_KM
            is_kept[rows] = is_at_home | ~countries.is_among_others(codes, codes, points[rows])
            is_kept |= ~spread(by_clause, by_clause.any(is_kept & is_exact))

        may_be_home = is_exact & ~(outside_km > AMONG_KM).any(axis=1)
        for column in ("island", "municipality"):
            names = getattr(records, column).take(keys)
            if column == "island":  # The middle of Jamaica is no more in Jamaica than its coast is.
                names = names.compact().without(lambda name: bool(country_code(name)))
            if len(rows := np.flatnonzero(has_rivals & is_kept & names.is_filled())):
                km = np.full(len(points), np.nan)
                km[rows] = self._distance_km(column, names.take(rows).compact(), points[rows])
                nearest_km = spread(by_clause, least(by_clause, np.where(may_be_home & (km < _AT_HOME_KM), km, np.nan)))
                is_kept &= ~(km > 2 * nearest_km + _FARTHER_KM)
        return is_kept

    def _distance_km(self, column: str, names: Texts, points: Array) -> Array:
        """To a gazetteer's place of that name, or to a reference record that has it in the same column."""
        gazetteer, labelled = self._knowledge.gazetteer, self._labelled[column]
        km = np.nan_to_num(labelled.distance_km(names.each(labelled.find, int), points), nan=np.inf)
        for form in ("*", *_ISLAND_FORMS) if column == "island" else ("*",):
            keys = (name_key(form.replace("*", name)) for name in names.values)
            codes = np.array([gazetteer.code_of.get(key, -1) for key in keys])[names.codes]
            if len(rows := np.flatnonzero(codes >= 0)):
                km[rows] = np.minimum(km[rows], gazetteer.nearest(codes[rows], points[rows])[1])
        return km

    @cached_property
    def _labelled(self) -> dict[str, Level]:
        reference, points = self._knowledge.reference, self._knowledge.points
        return {
            column: Level("county", getattr(reference, column).changed(lambda name: key_of("county", name)), points)
            for column in ("island", "municipality")
        }
