"""Where a record is likely to lie, going only by its county, state and country, and by the rest of the collection."""

import numpy as np

from ...evidence.area import COLLECTION, COUNTY, STATE, AreaEvidence, Extent
from ...evidence.area_map import Level, code_of_country
from ...evidence.scatter import Scatters
from ...geodesy import Array
from ...language.area_names import state_codes
from ...per_group import looked_up
from ...tables.record_set import combined
from ..learn.knowledge import Knowledge
from ..rank.questions import Questions
from .clearing import WITNESSES

# How often a record lies outside the state or county that it names.
_WRONG_AREA_RATE = 0.03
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

    def density(self, questions: Questions, whose: Array, points: Array, unmapped: Array) -> Array:
        """From the record's county if it is known, or else its state, or else the collection as a whole."""

        def narrowed(wider: Array, level: Level, extent: Extent, areas: Array) -> Array:
            within = np.exp(AreaEvidence(level.points, extent, areas, WITNESSES).log_likelihood(whose, points))
            return np.where(np.isnan(within), wider, _WRONG_AREA_RATE * wider + within)

        in_state = narrowed(self._in_collection(points), self._areas.states, STATE, questions.state) + unmapped
        return narrowed(in_state, self._areas.counties, COUNTY, questions.county)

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
