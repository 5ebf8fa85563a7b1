"""Holds an answer to what a reviewer has said that a name stands for."""

import numpy as np

from ...geodesy import Array
from ...per_group import apart_km, only, spread
from .cases import Cases
from .proposals import Proposals

_RULED_OUT = 10.0
# Collectors name a place from this far beyond its edge, and a direction with no distance reaches farther.
_BEYOND_KM, _VAGUE_KM = 2.0, 15.0
_VAGUE = ("direction", "toward", "between", "outside")


def held_to_told_places(scores: Array, cases: Cases, proposals: Proposals) -> Array:
    """Rules out the proposals that are out of reach of a told place, where any is within reach."""
    clauses, candidates = cases.clauses, cases.clauses.candidates
    if not len(told := np.flatnonzero(candidates.is_told)):
        return scores
    clause = clauses.by_clause.owner[told]
    reading = clauses.reading.take(clause)
    reach_km = np.nan_to_num(candidates.radial_km[told]) + _BEYOND_KM + _VAGUE_KM * reading.has_relation(*_VAGUE)
    reach_km += np.nan_to_num(reading.distance_km) + np.nan_to_num(reading.other_distance_km)
    by_proposal, rows = only(clauses.by_question, clause).take(proposals.question)
    km = apart_km(spread(by_proposal, proposals.point), candidates.point[told[rows]])
    # The name's own proposals are where its words put them. Others must be near to be as good.
    is_near = by_proposal.any((km <= reach_km[rows]) & (km >= np.nan_to_num(reading.distance_km[rows]) / 2))
    by_question = proposals.by_question(len(cases))
    return scores - _RULED_OUT * (~is_near & spread(by_question, by_question.any(is_near)))
