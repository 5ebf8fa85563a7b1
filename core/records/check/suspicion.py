"""The check's second step: weighs a record's coordinates against the ways in which they may have gone wrong.

There are three explanations of the recorded position. Each gets odds: how often it happens, times how well it fits.

- It is right. It should then lie where the description and the record's areas put the specimen.
- It has a slip, such as a lost sign. The position with that slip undone should then lie there.
- It is wrong in some other way. It may then lie anywhere in the district.

The suspicion is the share of the odds that the last two have.
"""

import math
from typing import NamedTuple

import numpy as np

from ...evidence.area import COLLECTION, COUNTY, STATE, AreaEvidence
from ...evidence.scatter import Scatters
from ...geodesy import Array, cartesian
from ...groups import gather
from ...per_group import apart_km, greatest, looked_up, spread
from ..learn.knowledge import Knowledge
from ..rank.decision import Decisions
from ..rank.options import Ranking
from ..rank.questions import Questions
from .clearing import AGREES_WITHIN_KM, WITNESSES
from .slips import SLIPS, repaired

_OTHER_ERROR_RATE = 0.08
_OTHER_ERROR_KM = 60.0
# However vague its description, a position farther than this from the expected one is weighed.
_ALWAYS_WEIGHED_KM = 30.0
# A slip is named only if it has this share of all the slips' odds.
_CLEAR_SLIP = 0.4
# How often a record lies outside the state or county that it names.
_WRONG_AREA_RATE = 0.03
_ANYWHERE = 1e-10
_MOST_LISTED_POINTS = 50_000
_SLIP_RATES = np.array([slip.rate for slip in SLIPS])


class Weighed(NamedTuple):
    """One row for each record."""

    suspicion: Array
    apart_km: Array
    """From the position that the description gives; NaN where there is none, or the two agree."""
    slip: Array
    """The number of the one slip that explains the position, or -1."""


def is_valid(latitudes: Array, longitudes: Array) -> Array:
    return (np.abs(latitudes) <= 90) & (np.abs(longitudes) <= 180)


class Weigher:
    def __init__(self, knowledge: Knowledge) -> None:
        self._areas, listed = knowledge.areas, knowledge.gazetteer.points
        everything = np.vstack([knowledge.points, listed[:: len(listed) // _MOST_LISTED_POINTS + 1]])
        self._collection = Scatters(np.zeros(len(everything)), everything)
        # In a large collection several records share a slip, so more witnesses are needed.
        self._witnesses = min(max(len(everything) // 200, WITNESSES), 20)
        self._has_witnesses = len(everything) >= self._witnesses

    def weigh(self, ranking: Ranking, decisions: Decisions) -> Weighed:
        """The recorded coordinates may be out of range, or NaN."""
        records, (*expected, radius_km) = ranking.cases.questions.records, decisions.circles.T
        are_valid = is_valid(records.latitude, records.longitude)
        km = np.where(are_valid, apart_km(cartesian(records.latitude, records.longitude), cartesian(*expected)), np.nan)
        agrees = km <= np.clip(radius_km, AGREES_WITHIN_KM, _ALWAYS_WEIGHED_KM)
        weighed = Weighed(np.where(agrees, 0.0, 1.0), np.where(agrees, np.nan, km), np.full(len(records), -1))

        asked = np.flatnonzero(~agrees & ~np.isnan(records.latitude))
        right, slipped, otherwise = self._odds(asked, ranking, decisions)
        wrong = slipped.sum(axis=1) + otherwise
        weighed.suspicion[asked] = np.where(are_valid[asked], wrong / (wrong + right), 1)
        likeliest = slipped.max(axis=1)
        is_clear = (likeliest > otherwise * are_valid[asked] + 1e-11) & (likeliest > _CLEAR_SLIP * slipped.sum(axis=1))
        weighed.slip[asked[is_clear]] = slipped[is_clear].argmax(axis=1)
        return weighed

    def _odds(self, asked: Array, ranking: Ranking, decisions: Decisions) -> tuple[Array, Array, Array]:
        """That each position is right; that it has each of the slips; and that it is otherwise wrong."""
        questions = ranking.cases.questions
        written = questions.records.latitude[asked], questions.records.longitude[asked]
        positions = np.concatenate([np.column_stack(written)[:, None], repaired(*written)], axis=1)
        is_possible = ~np.isnan(positions[..., 0])
        whose, points = asked[np.nonzero(is_possible)[0]], cartesian(*positions[is_possible].T)

        described = _Described(ranking, decisions)
        vagueness = described.vagueness[whose]
        fits = np.zeros(is_possible.shape)
        fits[is_possible] = (1 - vagueness) * described.density(whose, points)
        fits[is_possible] += vagueness * self._area_density(questions, whose, points)
        astray = described.density_astray(asked, cartesian(*written)) + _ANYWHERE
        return fits[:, 0], fits[:, 1:] * _SLIP_RATES, _OTHER_ERROR_RATE * astray

    def _area_density(self, questions: Questions, whose: Array, points: Array) -> Array:
        """From the record's county if it is known, or else its state, or else the collection as a whole."""
        collection = AreaEvidence(self._collection, COLLECTION, np.zeros(len(questions)), self._witnesses)
        density = np.exp(collection.log_likelihood(whose, points)) if self._has_witnesses else np.full(len(whose), 1e-8)
        for evidence in (
            AreaEvidence(self._areas.states.points, STATE, questions.state, WITNESSES),
            AreaEvidence(self._areas.counties.points, COUNTY, questions.county, WITNESSES),
        ):
            within = np.exp(evidence.log_likelihood(whose, points))
            density = np.where(np.isnan(within), density, _WRONG_AREA_RATE * density + within)
        return density


class _Described:
    """Where each description puts its specimen: half about the answer, and half about the proposals by their scores."""

    def __init__(self, ranking: Ranking, decisions: Decisions) -> None:
        by_question, (*answer, radius_km) = ranking.by_question, decisions.circles.T
        shares = np.exp(2 * (ranking.scores - spread(by_question, greatest(by_question, ranking.scores))))
        shares /= spread(by_question, by_question.sum(shares))
        answered = np.flatnonzero(~np.isnan(radius_km))
        self._by_question, order = gather(np.r_[by_question.owner, answered], len(by_question))
        self._centres = np.vstack([ranking.proposals.point, cartesian(*answer)[answered]])[order].astype(np.float32)
        self._weights = np.r_[shares, np.ones(len(answered))][order]
        self._weights /= spread(self._by_question, self._by_question.sum(self._weights))

        self._radius_km = np.where(
            np.isnan(radius_km), looked_up(ranking.options.radius_km, ranking.options.best), radius_km
        )
        self._own_doubt_km = np.minimum(np.nan_to_num(ranking.cases.questions.records.uncertainty_m), 30_000) / 3000
        self.vagueness = np.nan_to_num(np.clip(self._radius_km / 250, 0.02, 0.6), nan=1)
        """How much is left to the record's areas: all, where the description gives nothing."""

    def density(self, whose: Array, points: Array) -> Array:
        """Of the true position. Most lie well inside the radius, so there is a narrow part and a wide one."""
        narrow, wide = (np.sqrt((self._radius_km / parts) ** 2 + self._own_doubt_km**2 + 0.2**2) for parts in (12, 3))
        return self._mixed(whose, points, (0.55, narrow), (0.45, wide))

    def density_astray(self, whose: Array, points: Array) -> Array:
        """Of a position that is wrong for no known reason."""
        return self._mixed(whose, points, (1.0, np.maximum(self._radius_km, _OTHER_ERROR_KM)))

    def _mixed(self, whose: Array, points: Array, *parts: tuple[float, Array]) -> Array:
        """Each part has a share, and for each question the scale in km of a heavy-tailed density about its centres."""
        by_point, centres = self._by_question.take(whose)
        squared_km = apart_km(spread(by_point, points.astype(np.float32)), self._centres.take(centres, axis=0)) ** 2
        density = np.zeros(len(centres))
        for share, scale_km in parts:
            width = spread(by_point, 2 * scale_km[whose] ** 2)
            density += share / math.pi * width / (width + squared_km) ** 2
        return by_point.sum(density * self._weights[centres])
