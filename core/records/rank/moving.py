"""Moves a position from a name to where the map bears the label out: at its height, in its county, and on land."""

import numpy as np

from ...evidence.interface import Evidence
from ...geodesy import Array, stepped
from ...groups import Groups
from .cases import Cases
from .ground import Ground

_MOST_MOVED = 3
# Log-likelihoods. A height that is only a little out is as often the label's fault, and is left to the ranker.
_FITS, _FAR_OUT = -0.35, -3.0
_REACH_KM, _EXTENDED_REACH_KM = 6.0, 12.0
# A town that lies farther than this outside the county is a namesake, or a contradiction. A river may run into it.
_PAST_THE_BORDER_KM, _EXTENDED_PAST_THE_BORDER_KM = 3.0, 20.0

# The spots that are tried, as north + east·i on a disc of radius 1: rings that lie farther apart as they widen.
_RINGS = np.array([0.05, 0.11, 0.2, 0.32, 0.48, 0.7, 1.0])
_TURNS = (np.arange(8) + np.arange(len(_RINGS))[:, None] / 2) / 8
_SPOTS = (_RINGS[:, None] * np.exp(2j * np.pi * _TURNS)).ravel()
_LOG_AREAS = np.log(np.repeat(_RINGS * np.gradient(_RINGS), _TURNS.shape[1]))
_LOG_APART = np.log(np.abs(_SPOTS[:, None] - _SPOTS) + 0.1)
# From the best spot, a finer search goes outward and inward, and a little to each side.
_FINER = np.array([1, 0.93, 1.07, 0.86, 1.14, 0.79, 1.21, np.exp(0.2j), np.exp(-0.2j)])


def moved(
    cases: Cases, ground: Ground, relation: Evidence, question: Array, candidate: Array, points: Array
) -> tuple[Array, Array, Array]:
    """Of positions that come from these candidates, the rows that the map tells against, and better points for them.

    The third column marks those that the words rule out where they were: at sea, or at quite another height.
    """
    statements = [
        (ground.county, question),
        (ground.land, question),
        (ground.height, question),
        (ground.relief, candidate),
    ]
    evidence = [(one, own) for one, own in statements if one is not None]
    fits = [np.nan_to_num(one.log_likelihood(own, points)) for one, own in evidence]
    own_fit = np.sum(fits, axis=0)
    outside_km = np.nan_to_num(ground.county.outside_km(question, points))
    is_extended, leeway_km = cases.clauses.candidates.is_extended[candidate], _leeway_km(cases, candidate)
    past_km = np.where(is_extended, _EXTENDED_PAST_THE_BORDER_KM, _PAST_THE_BORDER_KM) + leeway_km
    rows = np.flatnonzero((own_fit < _FITS) & (outside_km < past_km))
    rows = rows[question[rows].argsort(kind="stable")]
    rows = rows[Groups(np.bincount(question[rows])).ranks() < _MOST_MOVED]

    def map_fit(spots: Array, is_thorough: bool) -> Array:
        """Polygons are slow to try, so at first only those are tried that told against the position itself."""
        total = np.zeros(spots.shape[:2])
        for (one, own), fit in zip(evidence, fits, strict=True):
            is_asked = (fit[rows] < 0) | is_thorough | (one is ground.height) | (one is ground.relief)
            # The open sea is off the map of the coast, and is no better for that.
            unknown = fit[rows[is_asked], None] if one is ground.land else 0.0
            total[is_asked] += _tried(one, own[rows[is_asked]], spots[is_asked], unknown)
        return total

    reach_km = (np.where(is_extended, _EXTENDED_REACH_KM, _REACH_KM) + leeway_km + outside_km)[rows]
    spots = stepped(points[rows, None], reach_km[:, None] * _SPOTS)
    fit = map_fit(spots, is_thorough=False)
    chances = np.exp(fit + _tried(relation, candidate[rows], spots) + _LOG_AREAS)
    # The spot with the least expected error, among those that fit.
    best = (fit - chances / chances.sum(axis=1, keepdims=True) @ _LOG_APART).argmax(axis=1)

    spots = stepped(points[rows, None], (reach_km * _SPOTS[best])[:, None] * _FINER)
    fit = map_fit(spots, is_thorough=True)
    at = np.arange(len(rows)), (fit - 0.3 * np.abs(_FINER - 1)).argmax(axis=1)
    is_better = fit[at] > own_fit[rows] - _FITS / 2
    is_refuted = np.zeros(len(rows), bool)
    for (one, _), own in zip(evidence, fits, strict=True):
        if one is not ground.county:
            is_refuted |= own[rows] < (_FAR_OUT if one is ground.height else _FITS)
    is_refuted &= fit[at] > 3 * _FITS
    return rows[is_better], spots[at][is_better], is_refuted[is_better]


def _leeway_km(cases: Cases, candidate: Array) -> Array:
    """How far a stated distance leaves the position open: all round the place, where it has no heading."""
    clauses = cases.clauses
    clause = clauses.by_clause.owner[candidate]
    share = np.where(np.isnan(clauses.reading.bearing[clause]), 1.0, 0.35)
    return share * np.nan_to_num(clauses.reading.distance_km[clause])


def _tried(evidence: Evidence, statements: Array, spots: Array, unknown: Array | float = 0.0) -> Array:
    """The log-likelihood of each statement at its own row of spots; `unknown` where the map cannot tell."""
    flat = evidence.log_likelihood(statements.repeat(spots.shape[1]), spots.reshape(-1, 3))
    fit = flat.reshape(spots.shape[:2])
    return np.where(np.isnan(fit), unknown, np.nan_to_num(fit))
