"""The check's second step: weighs a record's coordinates against the ways in which they may have gone wrong.

There are three explanations of the recorded position. Each gets odds: how often it happens, times how well it fits.

- It is right. It should then lie where the description and the record's areas put the specimen.
- It has a slip, such as a lost sign. The position with that slip undone should then lie there.
- It is wrong in some other way. It may then lie anywhere in the district.

The suspicion is the share of the odds that the last two have. One outside its country is wrong unless its description
puts it there.
"""

import math
from typing import NamedTuple

import numpy as np

from ...geodesy import Array, cartesian
from ...groups import gather
from ...per_group import apart_km, greatest, looked_up, spread
from ..learn.knowledge import Knowledge
from ..rank.decision import Decisions, Outcome
from ..rank.options import Ranking
from .by_areas import ByAreas
from .by_lines import density_on_lines
from .clearing import AGREES_WITHIN_KM
from .countries import Borders
from .slips import DIGIT, SLIPS, repaired

_OTHER_ERROR_RATE = 0.08
_OTHER_ERROR_KM = 60.0
# However vague its description, a position farther than this from the expected one is weighed.
_ALWAYS_WEIGHED_KM = 30.0
# A slip is named only if it has this share of all the slips' odds.
_CLEAR_SLIP = 0.4
# Densities per km², of a wrong position anywhere on earth, and in the midst of the collection.
_ANYWHERE = 1e-10
_AMONG_OTHERS = 1e-6
_SLIP_RATES = np.array([slip.rate for slip in SLIPS])
# Some wrong digit would bring nearly any position into a country, so that alone is no sign of one.
_COUNTRY_MAY_SHOW = np.array([True, *(slip.issue != DIGIT for slip in SLIPS)])
# A slip with less than this share of a record's odds is not worth testing against its borders.
_NEGLIGIBLE = 1e-6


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
    def __init__(self, knowledge: Knowledge, borders: Borders, is_abroad: Array) -> None:
        """`is_abroad` has a row for each record of the questions' table."""
        self._borders, self._is_abroad = borders, is_abroad
        self._by_areas = ByAreas(knowledge)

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

        own, recorded = questions.take(asked), np.nan_to_num(cartesian(*written))
        is_lost = self._is_abroad[own.key] | ~is_valid(*written)
        unmapped = self._by_areas.unmapped_density(own, recorded, self._borders.is_known(own.key), is_lost)
        unmapped = unmapped[:, None] * _COUNTRY_MAY_SHOW

        described = _Described(ranking, decisions)
        vagueness = described.vagueness[whose]
        fits = np.zeros(is_possible.shape)
        fits[is_possible] = (1 - vagueness) * described.density(whose, points)
        by_areas = np.zeros(is_possible.shape)
        by_areas[is_possible] = vagueness * self._by_areas.density(questions, whose, points, unmapped[is_possible])
        by_areas[is_lost, 0] = 0  # Only its description can speak for a position abroad.
        fits += by_areas
        if ranking.cases.lines:
            fits[is_possible] += density_on_lines(ranking.cases.lines, whose, points)
        astray = described.density_astray(asked, cartesian(*written)) + _ANYWHERE
        # A position in the midst of another state's records may have been copied from one of them.
        astray += self._by_areas.is_in_another_state(own, recorded) * described.vagueness[asked] * _AMONG_OTHERS
        otherwise = _OTHER_ERROR_RATE * astray

        # No repair may lead out of the record's country.
        slipped = fits[:, 1:] * _SLIP_RATES
        rows, slips = np.nonzero(slipped > np.maximum(_NEGLIGIBLE * slipped.sum(axis=1), otherwise / 10)[:, None])
        slipped[rows, slips] *= self._borders.fit(own.key[rows], *positions[rows, slips + 1].T)
        return fits[:, 0], slipped, otherwise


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
        self._own_doubt_km = np.clip(np.nan_to_num(ranking.cases.questions.records.uncertainty_m), 0, 30_000) / 3000
        self.vagueness = np.nan_to_num(np.clip(self._radius_km / 250, 0.02, 0.6), nan=1)
        """How much is left to the record's areas: all, where the description gives nothing."""
        self.vagueness[np.isin(decisions.outcome, (Outcome.ABROAD, Outcome.OUT_OF_STATE))] = 1  # It is a namesake's.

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
