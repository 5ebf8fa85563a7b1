"""Where a record is likely to lie, going only by its county, state and country, and by the rest of the collection."""

import numpy as np

from ...evidence.area import COLLECTION, COUNTY, STATE, AreaEvidence
from ...evidence.area_map import code_of_country
from ...evidence.scatter import Scatters
from ...geodesy import Array
from ...language.area_names import state_codes
from ...per_group import looked_up
from ...tables.record_set import combined
from ..learn.knowledge import Knowledge
from ..rank.questions import Questions
from .clearing import WITNESSES
from .on_the_map import Misfits

# How often a record lies outside the state or county that it names.
_WRONG_AREA_RATE = 0.03
_WRONG_AREA_FIT = 0.1
# The share of an area's specimens that may come from anywhere in it.
_LEVEL_SHARE = 0.3
_MOST_CROWDING = 8.0
_WIDEST_COUNTY_KM, _WIDEST_STATE_KM = 200.0, 600.0
_MOST_LISTED_POINTS = 50_000
_OUT_OF_STATE_KM = 250.0
# Densities per km², of a record from anywhere in its country, and of one from where the collection has seldom been.
_IN_ITS_COUNTRY = 1e-9
_FAR_AFIELD = 1e-7
# A state or country is known well enough to judge by once this many of its cells have a point.
_WELL_KNOWN = 20


class ByAreas:
    def __init__(self, knowledge: Knowledge) -> None:
        self._areas, listed = knowledge.areas, knowledge.gazetteer.points
        everything = np.vstack([knowledge.points, listed[:: len(listed) // _MOST_LISTED_POINTS + 1]])
        self._collection = Scatters(np.zeros(len(everything)), everything)
        # In a large collection several records share a slip, so more witnesses are needed.
        self._witnesses = min(max(len(everything) // 200, WITNESSES), 20)
        self._has_witnesses = len(everything) >= self._witnesses

    def density(
        self, questions: Questions, whose: Array, points: Array, unmapped: Array, misfits: Misfits | None
    ) -> tuple[Array, Array]:
        """From the record's county if it is known, or else its state, or else the collection as a whole.

        Also gives how well each point fits those areas, from 0 to 1. An area's outline overrules its known points.
        """
        density, fit = self._in_collection(points), np.ones(len(points))
        for level, extent, areas, outline_km in (
            (self._areas.states, STATE, questions.state, misfits and misfits.state_km),
            (self._areas.counties, COUNTY, questions.county, misfits and misfits.county_km),
        ):
            km = AreaEvidence(level.points, extent, areas, WITNESSES).outside_km(whose, points)
            # Collectors go where others have been, so the density is partly that of the known points thereabouts.
            crowding = extent.size_km2 * (WITNESSES - 1) / (np.pi * km**2 * looked_up(level.sizes, areas[whose]))
            within = extent.fit(km)
            if outline_km is not None:
                within = np.where(np.isnan(outline_km), within, extent.fit(outline_km))
            level_share = _LEVEL_SHARE + (1 - _LEVEL_SHARE) * np.nan_to_num(np.minimum(crowding, _MOST_CROWDING), nan=1)
            in_area = within * level_share / extent.size_km2
            density = np.where(np.isnan(within), density, _WRONG_AREA_RATE * density + in_area)
            density += unmapped if extent is STATE else 0
            fit = np.fmin(fit, _WRONG_AREA_FIT + within)
        return density, fit

    def may_be_outpost(self, questions: Questions, points: Array) -> Array:
        """Whether each record's point may be in a remote part of its county or state, such as an island.

        It is then within reach of that area's known points, and no other area is known to be there.
        """
        states, counties = self._areas.states, self._areas.counties
        # Each of a county's points is listed twice.
        is_in_county = counties.strangers_near(questions.county, points, listings=2) < WITNESSES
        is_in_county &= counties.points.distance_km(questions.county, points, WITNESSES) < _WIDEST_COUNTY_KM
        is_in_state = states.strangers_near(questions.state, points) < WITNESSES
        is_in_state &= ~(states.points.distance_km(questions.state, points, WITNESSES) > _WIDEST_STATE_KM)
        has_county = looked_up(counties.sizes, questions.county, 0) >= WITNESSES
        return np.where(has_county, is_in_county, is_in_state)

    def is_in_another_state(self, questions: Questions, points: Array) -> Array:
        """Whether each record's point lies among another state's, and far from those of its own."""
        states, records = self._areas.states, questions.records
        is_far = ~(states.points.distance_km(questions.state, points, WITNESSES) < _OUT_OF_STATE_KM)
        codes = combined([records.country, records.state], code_of_country)
        return is_far & states.is_among_others(records.state, codes, points, WITNESSES)

    def unmapped_density(self, questions: Questions, points: Array, has_borders: Array, is_lost: Array) -> Array:
        """How likely each record is to come from a part of its state or country that no known point shows.

        So the one Chinese record of a Kansas collection is not wrong for being far from the rest. `is_lost` marks the
        records whose points are surely wrong.
        """
        states, countries, records = self._areas.states, self._areas.countries, questions.records
        codes = combined([records.country, records.state], code_of_country)
        has_state = combined([records.state, codes], lambda *both: " ".join(state_codes(*both))).is_filled()
        is_country_new = records.country.is_filled() & (looked_up(countries.sizes, questions.country, 0) < _WELL_KNOWN)
        is_afield = is_lost | ((has_state | is_country_new) & (self._in_collection(points) < _FAR_AFIELD))
        is_afield &= looked_up(states.sizes, questions.state, 0) < _WELL_KNOWN
        return np.select([is_afield, has_borders & ~has_state], [_FAR_AFIELD, _IN_ITS_COUNTRY], 0)

    def _in_collection(self, points: Array) -> Array:
        if not self._has_witnesses:
            return np.full(len(points), 1e-8)
        collection = AreaEvidence(self._collection, COLLECTION, np.zeros(1), self._witnesses)
        return np.exp(collection.log_likelihood(np.zeros(len(points), int), points))
