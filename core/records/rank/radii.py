"""Holds the fitted radii within what is known of each feature's size."""

import numpy as np

from ...geodesy import Array
from ...geography.survey_references import radial_km
from ...per_group import looked_up
from ..learn.meanings import RELATED
from .options import Ranking
from .proposals import BETWEEN, NAMED, SURVEY

_SURVEY_DOUBT_KM = 0.6
# For a feature of unknown size: a town or a peak, and a river or a range.
_SMALL_KM, _EXTENDED_KM = 15.0, 120.0
_VAGUE_KM = 40.0


def bounded_radii_km(ranking: Ranking) -> Array:
    """The radius of each option. It is never less than the feature, and where nothing is in doubt, not far more."""
    cases, proposals, chosen = ranking.cases, ranking.proposals, ranking.options.proposal
    question, source, strength = proposals.question[chosen], proposals.source[chosen], proposals.strength[chosen]
    candidate, is_unrivalled = proposals.candidate[chosen], ~ranking.has_rival[question]
    section_km = radial_km(cases.survey_side_miles[question])
    is_only_survey = (source == SURVEY) & (cases.clauses.by_question.sizes[question] == 0)

    most = np.select(
        [is_unrivalled & (source == NAMED), is_unrivalled & is_only_survey],
        [looked_up(_unrivalled_km(ranking), candidate), section_km + _SURVEY_DOUBT_KM * (1 + strength)],
        np.nan,
    )
    least = np.select(
        [source == NAMED, source == BETWEEN, source == SURVEY],
        [looked_up(_least_km(ranking), candidate), strength, section_km],
        np.nan,
    )
    return np.fmax(np.fmin(ranking.options.radius_km, most), least)


def _least_km(ranking: Ranking) -> Array:
    """For each candidate, its own extent, and any distance from it that has no heading."""
    clauses = ranking.cases.clauses
    around_km = np.where(np.isnan(clauses.reading.bearing), np.nan_to_num(clauses.reading.distance_km), 0)
    return np.nan_to_num(clauses.candidates.radial_km) + around_km[clauses.by_clause.owner]


def _unrivalled_km(ranking: Ranking) -> Array:
    """For each candidate that is a listed place, the most that it is doubted when it has no rival.

    The fitted radius also allows for namesakes that no gazetteer lists, and with little else to go on would refuse the
    plainest of descriptions.
    """
    clauses, candidates = ranking.cases.clauses, ranking.cases.clauses.candidates
    reading = clauses.reading.take(clauses.by_clause.owner)
    unknown_km = np.where(candidates.is_extended, _EXTENDED_KM, _SMALL_KM)
    extent_km = np.where(np.isnan(candidates.radial_km), unknown_km, 2 * candidates.radial_km + 2)
    other_km = np.nan_to_num(reading.other_distance_km)
    is_vague = reading.has_relation("direction", "toward", "between", "outside") | (other_km > 0)
    most_km = extent_km + np.nan_to_num(reading.distance_km) + is_vague * (_VAGUE_KM + other_km)
    return np.where((candidates.mentions == 0) & (candidates.match != RELATED), most_km, np.nan)
