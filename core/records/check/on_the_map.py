"""How a position stands to its record's state and county, to the coast and to the terrain. It needs no description."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import shapely

from ...evidence.outline import OutlineEvidence
from ...geodesy import Array, cartesian, from_cartesian
from ...geography.maps.areas import COUNTRY, COUNTY, STATE
from ...geography.maps.world import WORLD_MAP
from ...per_group import looked_up
from ...tables.record_set import Records, Texts
from ..learn.county_outlines import CountyOutlines
from ..learn.outlines import outlines_of
from ..rank.ground import height_evidence, is_of_land, land_evidence
from .centroids import centre_under
from .countries import WATERS_KM, Borders, own_doubt_km
from .slips import AT_SEA, OUT_OF_COUNTY, OUT_OF_STATE

if TYPE_CHECKING:
    from ...geography.maps.maps import Maps

# How far out an outline may be drawn.
_ROUGH_KM, _WORLD_MAP_ROUGH_KM = 2.0, 10.0
# Collectors stray over borders, and borders move. A position is plainly outside only beyond these.
_FAR_OUTSIDE_KM, _FAR_AT_SEA_KM = 25.0, 5.0
_OPEN_SEA_KM = 25.0
_HIGH_GROUND_M = 200.0
# Where more of the records than this lie at sea, any of them may be marine.
_MARINE_COLLECTION, _FEWEST_MARINE = 0.1, 8
# No map has every islet.
_ISLET = re.compile(
    r"(?i)\b(?:isl(?:and|et|e|a|ote)?s?|is?\.|ilh(?:a|ota|éu)s?|[iî]l(?:e|ot|et)s?|\w*inseln?|motu\w*|cay[eo]?s?|keys?"
    r"|atoll?|rocks?|stacks?|skerr\w+|shoals?|banks?|farall[oó]n\w*)(?!\w)"
)
_ISLET_SQUARE_DEGREES = 0.05
_AT_SEA_FIT = 0.02
# The share of a district's ground that fits a label's height.
_CHANCE_HEIGHT_FIT = 0.3
_HEIGHT_DOUBTS_ALLOWED = 5.0
# A position that is vaguer than this says little of the ground's height.
_VAGUEST_FOR_HEIGHT_KM = 5.0


class Misfits(NamedTuple):
    """One row for each position. Distances are beyond the record's radius and the map's roughness, or NaN."""

    state_km: Array
    county_km: Array
    sea_km: Array


class OnTheMap:
    """A record is known by its key. What no map shows is NaN, and counts neither way."""

    def __init__(self, records: Records, maps: "Maps", counties: CountyOutlines | None, borders: Borders) -> None:
        self._records, self._areas, self._borders = records, maps.areas, borders
        self._outlines = outlines_of(records, maps.areas, counties)
        self._doubt_km = own_doubt_km(records.uncertainty_m)
        self._rough_km = np.where(maps.areas.source.is_in(WORLD_MAP), _WORLD_MAP_ROUGH_KM, _ROUGH_KM)
        self._land = land_evidence(np.ones(len(records), bool), maps.areas)
        self._height = maps.terrain and height_evidence(records, maps.terrain)

        self._keys = keys = np.flatnonzero((np.abs(records.latitude) <= 90) & (np.abs(records.longitude) <= 180))
        self._points = points = cartesian(records.latitude[keys], records.longitude[keys])
        self._is_of_land, self._is_on_islet = np.ones(len(records), bool), np.zeros(len(records), bool)
        self.recorded = Misfits(*map(self._by_key, self.misfits(keys, points)))
        """Of each record's own position."""
        self._allow_for_the_sea()
        self.centre = centre_under(records, maps.areas, self._outlines)
        """The area on whose centre each record lies, or -1."""

    def misfits(self, keys: Array, points: Array) -> Misfits:
        """For each record, if it lay at the point beside it."""
        sea_km, outside = self._sea_km(keys, points), []
        for level in (STATE, COUNTY):
            numbers = self._outlines[level]
            km = OutlineEvidence(self._areas, numbers).outside_km(keys, points)
            rough_km = looked_up(self._rough_km, numbers[keys])
            # An outline ends at the shore, but an area's waters go on, and its islands may lie an ocean away.
            out = np.flatnonzero((km > 0) & ((km < WATERS_KM) | self._is_on_islet[keys]))
            position = from_cartesian(points[out])
            is_offshore = (sea_km[out] > 0) | ~self._borders.is_on_land(*position)
            holders = self._areas.holding(level, *position)
            is_offshore |= ~self._is_of_land[keys[out]] & (holders < 0)
            # The world map makes a state of many a remote island, such as Lord Howe.
            is_tiny = shapely.area(self._areas.shapes[holders[holders >= 0]]) < _ISLET_SQUARE_DEGREES
            is_offshore[holders >= 0] |= is_tiny & (self._is_on_islet[keys[out]] & (level == STATE))[holders >= 0]
            km[out[is_offshore]] = np.nan
            outside.append(np.maximum(km - rough_km - self._doubt_km[keys], 0))
        return Misfits(outside[0], outside[1], np.where(self._is_of_land[keys], sea_km, np.nan))

    def ground_fit(self, keys: Array, points: Array, misfits: Misfits) -> Array:
        """How much likelier the coast and the terrain make each position than any other in the district."""
        fit = np.where(misfits.sea_km > 0, _AT_SEA_FIT, 1.0)
        if self._height:
            by_height = np.exp(self._height.log_likelihood(keys, points)) / _CHANCE_HEIGHT_FIT
            fit *= np.where(np.isnan(by_height) | (self._doubt_km[keys] > _VAGUEST_FOR_HEIGHT_KM), 1, by_height)
        return fit

    def issues(self) -> dict[str, Array]:
        """Whether the maps alone plainly show each record's position to have each of these issues."""
        state_km, county_km, sea_km = self.recorded
        # The world map lacks so many islands that its sea counts only against a specimen from high ground.
        is_sea_sure = self._land is not None or self._records.elevation.lowest_m > _HIGH_GROUND_M
        return {
            OUT_OF_STATE: state_km > _FAR_OUTSIDE_KM,
            OUT_OF_COUNTY: county_km > _FAR_OUTSIDE_KM,
            AT_SEA: (sea_km > _FAR_AT_SEA_KM) & is_sea_sure,
        }

    @cached_property
    def is_contradicted(self) -> Array:
        return np.logical_or.reduce(list(self.issues().values()))

    def remarks(self) -> Texts:
        """All that does not fit, in words."""
        said: dict[int, list[str]] = {}

        def say(key: int, sentence: str) -> None:
            said.setdefault(key, []).append(sentence)

        state_km, county_km, sea_km = self.recorded
        for level, is_outside in ((STATE, state_km > 0), (COUNTY, (county_km > 0) & ~(state_km > 0))):
            keys = np.flatnonzero(is_outside)
            own = self._outlines[level][keys]
            km = self._areas.distance_km(own, self._records.latitude[keys], self._records.longitude[keys])
            for key, area, apart in zip(keys.tolist(), own.tolist(), km.tolist(), strict=True):
                say(key, f"It is {apart:,.0f} km outside {self._areas.name[area]}.")
        for key in np.flatnonzero(sea_km > 0).tolist():
            say(key, "The map puts it at sea.")
        for key in np.flatnonzero(self.centre >= 0).tolist():
            say(key, f"It is on the centre of {self._areas.name[self.centre.item(key)]}.")
        if self._height:
            height_m = self._by_key(self._height.heights_m(self._keys, self._points))
            misfit_m = self._height.misfit_m(np.arange(len(height_m)), height_m)
            is_out = np.abs(misfit_m) > _HEIGHT_DOUBTS_ALLOWED * self._height.doubt_m
            is_out &= (self._doubt_km <= _VAGUEST_FOR_HEIGHT_KM) & ~(self._height.highest_m < 0)
            for key in np.flatnonzero(is_out).tolist():
                by = f"{abs(misfit_m[key]):,.0f} m {'above' if misfit_m[key] > 0 else 'below'}"
                say(key, f"The terrain is at {height_m[key]:,.0f} m, {by} the stated elevation.")
        return Texts.empty(len(self._records)).replaced(np.fromiter(said, int), Texts.of(map(" ".join, said.values())))

    def is_on_centre(self, *kinds: str) -> Array:
        return looked_up(self._areas.kind.is_in(*kinds), self.centre, False)

    def _allow_for_the_sea(self) -> None:
        """Takes back what is against records that may be marine or from an islet.

        Only those that misfit need be read.
        """
        keys = np.flatnonzero(np.fmax.reduce(self.recorded) > 0)
        records = self._records.take(keys).compact()
        if (self.recorded.sea_km > 0).sum() >= max(_MARINE_COLLECTION * len(self._keys), _FEWEST_MARINE):
            self._is_of_land[:] = False
        is_on_islet = (
            records.description.each(lambda text: bool(_ISLET.search(text)), bool) | records.island.is_filled()
        )
        self._is_on_islet[keys] = is_on_islet
        self._is_of_land[keys] &= is_of_land(records) & ~is_on_islet
        points = cartesian(records.latitude, records.longitude)
        for column, anew in zip(self.recorded, self.misfits(keys, points), strict=True):
            column[keys] = anew

    def _sea_km(self, keys: Array, points: Array) -> Array:
        """From a layer of land where one is near, or else from the world map, which can tell only the open sea."""
        km = self._land.outside_km(keys, points) if self._land else np.full(len(keys), np.nan)
        rows = np.flatnonzero(np.isnan(km))
        position = from_cartesian(points[rows])
        out_km = self._areas.distance_km(self._outlines[COUNTRY][keys[rows]], *position)
        far = np.flatnonzero(out_km > _OPEN_SEA_KM)
        far = far[~self._borders.is_on_land(position[0][far], position[1][far], _WORLD_MAP_ROUGH_KM)]
        km[rows[far]] = out_km[far]
        return np.maximum(km - _ROUGH_KM - self._doubt_km[keys], 0)

    def _by_key(self, column: Array) -> Array:
        """From a row for each record that has a position."""
        whole = np.full(len(self._records), np.nan)
        whole[self._keys] = column
        return whole
