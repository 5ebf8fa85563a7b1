"""Tells whether positions lie outside the countries that their records name."""

from collections.abc import Collection
from dataclasses import fields
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import shapely

from ...geodesy import Array
from ...geography.maps.areas import COUNTRY, Areas
from ...geography.maps.world import world_areas
from ...groups import first_rows, numbered
from ...language.area_names import country_code, country_of_state, covered_by
from ...tables.proj_database import country_boxes
from ...tables.record_set import Records, Texts, combined

# The world map's borders and coasts are coarse.
_BORDER_KM = 25.0
# A country's waters reach 200 nautical miles, which also takes in the islets that the map lacks.
WATERS_KM = 400.0
_BORDERLAND_KM = 100.0
_MARINE_SHARE = 0.02
_MOST_DOUBT_KM = 100.0
_SQUARE_DEGREES, _SQUARE_RADIUS_KM = 2.0, 160.0


def own_doubt_km(uncertainty_m: Array) -> Array:
    """How far out each record admits that its position may be."""
    return np.clip(np.nan_to_num(uncertainty_m) / 1000, 0, _MOST_DOUBT_KM)


class Borders:
    """With no world map, each country is known only by the box round it and its waters, which PROJ lists."""

    def __init__(self, records: Records, world_map: Path | None) -> None:
        self._world_map, self._uncertainty_m = world_map, records.uncertainty_m
        self._allowed = combined([records.country, records.state], _countries_allowed)
        stated = {codes[:2] for codes in self._allowed.values if codes}
        self._stated = self._outlines(stated) if stated else Areas.none()

    def is_known(self, keys: Array) -> Array:
        """Whether each of these records has a country that can be tested."""
        return self._allowed.take(keys).each(lambda codes: codes[:2] in self._stated.country.values, bool)

    def abroad(self, latitude: Array, longitude: Array) -> tuple[Array, Array]:
        """Whether each record's position is outside its country, and whether too far for a border to have moved."""
        is_abroad = self.fit(np.arange(len(latitude)), latitude, longitude) == 0
        is_far, keys = is_abroad.copy(), np.flatnonzero(is_abroad)
        is_far[keys] = self.fit(keys, latitude[keys], longitude[keys], _BORDERLAND_KM - _BORDER_KM) == 0
        return is_abroad, is_far

    def fit(self, keys: Array, latitude: Array, longitude: Array, leeway_km: float = 0.0) -> Array:
        """How well each position fits the country of the record with that key.

        It is 1 within the country, or where that is not known; small in its waters; and 0 anywhere else.
        """
        allowed = self._allowed.take(keys)
        doubt_km = own_doubt_km(self._uncertainty_m[keys]) + leeway_km
        km = _distance_km(self._stated, allowed.changed(lambda codes: codes[:2]), latitude, longitude) - doubt_km
        fit = np.ones(len(keys))
        # Nearly all lie in their country, and then the rest of the world is never read.
        if len(rows := np.flatnonzero(km > _BORDER_KM)):
            latitude, longitude = latitude[rows], longitude[rows]
            km = _distance_km(self._world, allowed.take(rows), latitude, longitude) - doubt_km[rows]
            is_on_land = self.is_on_land(latitude, longitude) if self._world_map else False
            fit[rows] = np.select([km <= _BORDER_KM, is_on_land | (km > WATERS_KM)], [1, 0], _MARINE_SHARE)
        return fit

    def is_out_of_reach(self, keys: Array, latitude: Array, longitude: Array) -> Array:
        """Whether each position is plainly beyond its country's waters. It is quick, going by squares of the map."""
        allowed = self._allowed.take(keys)
        rows, columns = (np.round(degrees / _SQUARE_DEGREES).astype(int) for degrees in (latitude, longitude))
        squares = numbered(allowed.codes, rows, columns)
        firsts = first_rows(squares)
        centres = rows[firsts] * _SQUARE_DEGREES, columns[firsts] * _SQUARE_DEGREES
        km = _distance_km(self._world, allowed.take(firsts), *centres)
        return (km > WATERS_KM + _MOST_DOUBT_KM + _SQUARE_RADIUS_KM)[squares]

    def is_on_land(self, latitude: Array, longitude: Array, leeway_km: float = 0.0) -> Array:
        """By the world map. Without one, nothing is known to be sea."""
        if not self._world_map or not len(latitude):
            return np.ones(len(latitude), bool)
        return self._world.holding(COUNTRY, latitude, longitude, leeway_km) >= 0

    @cached_property
    def _world(self) -> Areas:
        return self._outlines(None)

    def _outlines(self, countries: Collection[str] | None) -> Areas:
        return world_areas(self._world_map, countries, states=False) if self._world_map else _boxes()


def _countries_allowed(country: str, state: str) -> str:
    """The codes of the countries in which a record may lie, its own first.

    Its state may show its country to be wrong.
    """
    codes = [country_code(country), country_of_state(state)] if country else [country_of_state(state)]
    return " ".join(covered for code in codes if code for covered in covered_by(code)) if codes[0] else ""


def _distance_km(outlines: Areas, allowed: Texts, latitude: Array, longitude: Array) -> Array:
    """To the nearest of the countries whose codes each row has; NaN where there is an outline of none."""
    km = np.full(len(allowed), np.nan)
    for number, codes in enumerate(allowed.values):
        rows = np.flatnonzero(allowed.codes == number)
        for area in np.flatnonzero(outlines.country.is_in(*codes.split())).tolist() if len(rows) else ():
            km[rows] = np.fmin(km[rows], outlines.distance_km(area, latitude[rows], longitude[rows]))
    return km


@cache
def _boxes() -> Areas:
    shapes = {}
    for name, south, north, west, east in country_boxes():
        sides = [(west, east)] if west < east else [(west, 180), (-180, east)]
        if code := country_code(name.partition(" - ")[0].removesuffix(")").split(" (")[0]):
            shapes[code] = shapely.MultiPolygon([shapely.box(left, south, right, north) for left, right in sides])
    columns = {column.name: Texts.empty(len(shapes)) for column in fields(Areas)[1:]}
    return Areas(np.array(list(shapes.values())), **columns | {"country": Texts.of(shapes)})
