"""The check's second step: weighs a record's coordinates against the ways in which they may have gone wrong.

There are three explanations of the recorded position. Each gets odds: how often it happens, times how well it fits.

- It is right. It should then lie where the description and the record's areas put the specimen, and fit the maps.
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
from ..rank.ground import is_of_land
from ..rank.options import Ranking
from .by_areas import ByAreas
from .by_lines import density_on_lines
from .clearing import AGREES_WITHIN_KM
from .countries import Borders
from .on_the_map import OnTheMap
from .slips import DIGIT, SLIPS, repaired

_OTHER_ERROR_RATE = 0.025
_OTHER_ERROR_KM = 60.0
# However vague its description, a position farther than this from the expected one is weighed.
_ALWAYS_WEIGHED_KM = 30.0
# How often an answer is simply wrong grows with its radius, between these bounds.
_WHOLLY_VAGUE_KM, _VAGUENESS = 350.0, (0.02, 0.6)
# A slip is named only if it has this share of all the slips' odds.
_CLEAR_SLIP = 0.4
# Densities per km², of a wrong position anywhere on earth, and in the midst of the collection.
_ANYWHERE = 1e-10
_AMONG_OTHERS = 4e-6
_SLIP_RATES = np.array([slip.rate for slip in SLIPS])
# Some wrong digit would bring nearly any position into a country, so that alone is no sign of one.
_IS_DIGIT = np.array([slip.issue == DIGIT for slip in SLIPS])
_SLIP_DEGREES = np.array([abs(sum(slip.degrees)) for slip in SLIPS])
_WRONG_TENS = 10
# A remote record is this many times as likely to be right as to have a wrong digit, if nothing else is against it.
_OUTPOST_ODDS = 2.0
# The maps are asked about the recorded position, the common slips, and others with this share of the best density.
_ALWAYS_ON_THE_MAP = np.r_[True, _SLIP_RATES > 0.001]
_NEGLIGIBLE_ON_THE_MAP = 1e-2
# A slip with less than this share of a record's odds is not worth testing against its borders.
_NEGLIGIBLE = 1e-6


class Weighed(NamedTuple):
    """One row for each record."""

    suspicion: Array
    apart_km: Array
    """From the position that the description gives; NaN where there is none, or the two agree."""
    slip: Array
    """The number of the one slip that explains the position, or -1."""
    is_vouched_for: Array
    """Whether the description may well put the specimen there, even if it was refused or is vague."""


def is_valid(latitudes: Array, longitudes: Array) -> Array:
    return (np.abs(latitudes) <= 90) & (np.abs(longitudes) <= 180)


class Weigher:
    def __init__(self, knowledge: Knowledge, borders: Borders, is_abroad: Array, on_the_map: OnTheMap | None) -> None:
        """`is_abroad` has a row for each record of the questions' table."""
        self._borders, self._is_abroad = borders, is_abroad
        self._by_areas, self._map = ByAreas(knowledge), on_the_map
        self._is_off_the_map = on_the_map.is_contradicted if on_the_map else np.zeros(len(is_abroad), bool)

    def weigh(self, ranking: Ranking, decisions: Decisions) -> Weighed:
        """The recorded coordinates may be out of range, or NaN."""
        records, (*expected, radius_km) = ranking.cases.questions.records, decisions.circles.T
        are_valid = is_valid(records.latitude, records.longitude)
        km = np.where(are_valid, apart_km(cartesian(records.latitude, records.longitude), cartesian(*expected)), np.nan)
        agrees = km <= np.clip(radius_km, AGREES_WITHIN_KM, _ALWAYS_WEIGHED_KM)
        from_best_km = apart_km(cartesian(records.latitude, records.longitude), ranking.best_point)
        is_vouched_for = agrees | (km <= radius_km) | ((from_best_km <= _ALWAYS_WEIGHED_KM) & np.isnan(km))
        no_slips = np.full(len(records), -1)
        weighed = Weighed(np.where(agrees, 0.0, 1.0), np.where(agrees, np.nan, km), no_slips, is_vouched_for)

        asked = np.flatnonzero(~agrees & ~np.isnan(records.latitude))
        right, slipped, otherwise = self._odds(asked, ranking, decisions)
        wrong = slipped.sum(axis=1) + otherwise
        weighed.suspicion[asked] = np.where(are_valid[asked], wrong / (wrong + right), 1)
        likeliest = slipped.max(axis=1)
        is_clear = (likeliest > otherwise * are_valid[asked] + 1e-11) & (likeliest > _CLEAR_SLIP * slipped.sum(axis=1))
        # A few degrees would bring many a stray position into its areas. With no description, only a county shows one.
        degrees = _SLIP_DEGREES[slipped.argmax(axis=1)]
        is_by_chance = (degrees > records.county.is_filled()[asked]) & (degrees < _WRONG_TENS)
        is_clear &= ~is_by_chance | (ranking.best[asked] >= 0)
        weighed.slip[asked[is_clear]] = slipped[is_clear].argmax(axis=1)
        return weighed

    def _odds(self, asked: Array, ranking: Ranking, decisions: Decisions) -> tuple[Array, Array, Array]:
        """That each position is right; that it has each of the slips; and that it is otherwise wrong."""
        questions, described = ranking.cases.questions, _Described(ranking, decisions)
        written = questions.records.latitude[asked], questions.records.longitude[asked]
        own, recorded = questions.take(asked), np.nan_to_num(cartesian(*written))
        positions = np.concatenate([np.column_stack(written)[:, None], repaired(*written)], axis=1)
        is_lost = self._is_abroad[own.key] | ~is_valid(*written)
        # A whole file may lie abroad, and few of its repairs lead anywhere near home. Only those are worth weighing.
        rows, slips = np.nonzero(is_lost[:, None] & ~np.isnan(positions[:, 1:, 0]))
        if len(rows):
            is_hopeless = self._borders.is_out_of_reach(own.key[rows], *positions[rows, slips + 1].T)
            positions[rows[is_hopeless], slips[is_hopeless] + 1] = np.nan
        by_description, by_areas = self._fits(asked, positions, is_lost, ranking, described)

        # Lying far from the others is no fault by itself, though some wrong digit would bring the record among them.
        is_outpost = ~is_lost & ~self._is_off_the_map[own.key] & self._by_areas.may_be_outpost(own, recorded)
        least = _OUTPOST_ODDS * (by_areas[:, 1:] @ (_SLIP_RATES * _IS_DIGIT) + _ANYWHERE)
        by_areas[is_outpost, 0] = np.maximum(by_areas[:, 0], least)[is_outpost]
        by_areas[is_lost, 0] = 0  # Only its description can speak for a position abroad.

        vagueness = described.vagueness[asked]
        fits = by_description + vagueness[:, None] * by_areas
        astray = (1 - vagueness) * described.density_astray(asked, cartesian(*written)) + _ANYWHERE
        # A position in the midst of another state's records may have been copied from one of them.
        astray += self._by_areas.is_in_another_state(own, recorded) * vagueness * _AMONG_OTHERS
        otherwise = _OTHER_ERROR_RATE * astray
        # A marine record names the nearest place ashore, and may lie well out from it.
        offshore = np.flatnonzero(is_outpost)[~is_of_land(own.records.take(np.flatnonzero(is_outpost)))]
        fits[offshore, 0] += _OUTPOST_ODDS * (fits[offshore, 1:] @ (_SLIP_RATES * _IS_DIGIT) + otherwise[offshore])

        # No repair may lead out of the record's country.
        slipped = fits[:, 1:] * _SLIP_RATES
        rows, slips = np.nonzero(slipped > np.maximum(_NEGLIGIBLE * slipped.sum(axis=1), otherwise / 10)[:, None])
        slipped[rows, slips] *= self._borders.fit(own.key[rows], *positions[rows, slips + 1].T)
        return fits[:, 0], slipped, otherwise

    def _fits(
        self, asked: Array, positions: Array, is_lost: Array, ranking: Ranking, described: "_Described"
    ) -> tuple[Array, Array]:
        """The density at each record's position and at each repair of it: from its description, and from its areas."""
        questions, is_tried = ranking.cases.questions, ~np.isnan(positions[..., 0])
        own, recorded = questions.take(asked), np.nan_to_num(cartesian(*positions[:, 0].T))
        unmapped = self._by_areas.unmapped_density(own, recorded, self._borders.is_known(own.key), is_lost)
        unmapped = (unmapped[:, None] * np.r_[True, ~_IS_DIGIT])[is_tried]
        whose, points = asked[np.nonzero(is_tried)[0]], cartesian(*positions[is_tried].T)
        by_description = (1 - described.vagueness[whose]) * described.density(whose, points)
        if ranking.cases.lines:
            by_description += density_on_lines(ranking.cases.lines, whose, points)
        by_areas, fit = self._by_areas.density(questions, whose, points, unmapped, None)

        if self._map:
            odds = np.zeros(is_tried.shape)
            odds[is_tried] = by_description + by_areas
            is_likely = _ALWAYS_ON_THE_MAP | (odds > _NEGLIGIBLE_ON_THE_MAP * odds.max(axis=1, keepdims=True))
            rows = np.flatnonzero(is_likely[is_tried])
            whose, points = whose[rows], points[rows]
            misfits = self._map.misfits(questions.key[whose], points)
            by_areas[rows], fit[rows] = self._by_areas.density(questions, whose, points, unmapped[rows], misfits)
            on_ground = self._map.ground_fit(questions.key[whose], points, misfits)
            by_areas[rows] *= on_ground
            fit[rows] *= on_ground

        fits = np.zeros((2, *is_tried.shape))
        fits[:, is_tried] = by_description * fit, by_areas
        return fits[0], fits[1]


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
        self.vagueness = np.nan_to_num(np.clip(self._radius_km / _WHOLLY_VAGUE_KM, *_VAGUENESS), nan=1)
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
