"""The check's first, cheap step: clears the records whose coordinates plainly fit their own words."""

import numpy as np

from ...evidence.area import COUNTY, STATE, AreaEvidence
from ...geodesy import Array, cartesian
from ...language.written_coordinates import read_written
from ...per_group import apart_km, greatest, spread
from ...progress import Progress
from ..learn.knowledge import Knowledge
from ..rank.cases import batches_of
from ..rank.clauses import ClauseFinder
from ..rank.questions import Questions

AGREES_WITHIN_KM = 5.0
"""Positions this close are never said to disagree."""
WITNESSES = 3
"""An area is judged by its third nearest point, so that neither the record's own nor another stray vouches for it."""
# Densities per km², of a specimen that lies anywhere within 10 km of its place, within 55 km, and within 1,800 km.
_FITS = 3e-3
_POSSIBLE = 1e-4
_REMOTE = 1e-7
_MINOR_SHARE = 0.5
_WELL_CITED = 3
# A position is within its area while its density is this share of the area's own.
_WITHIN_AREA = 0.1


def plainly_fit(questions: Questions, knowledge: Knowledge, progress: Progress) -> Array:
    """Whether each record can be cleared without ranking it. The questions' coordinates must be valid."""
    finder = ClauseFinder(questions, knowledge, progress.part(0, 0.1), only_exact=True)
    batches = batches_of(questions, progress.part(0.1, 1))
    return np.concatenate([np.zeros(0, bool), *(_plainly_fit(batch, finder, knowledge) for batch in batches)])


def _plainly_fit(questions: Questions, finder: ClauseFinder, knowledge: Knowledge) -> Array:
    records = questions.records
    points = cartesian(records.latitude, records.longitude)
    clauses = finder.clauses(questions, np.zeros((len(questions), 0), int))
    by_question, by_clause = clauses.by_question, clauses.by_clause
    statements, recorded = np.arange(len(by_clause.owner)), spread(by_clause, spread(by_question, points))
    log_densities = clauses.evidence(questions, knowledge.model).log_likelihood(statements, recorded)

    # Records that share a slip make a false place of their own, so a namesake with far fewer records does not count.
    citing = clauses.candidates.records
    is_minor = (citing > 0) & (citing < spread(by_clause, greatest(by_clause, citing)) * _MINOR_SHARE)
    density = np.exp(greatest(by_clause, np.where(is_minor, np.nan, log_densities)))

    # A name, placed by a gazetteer or by other records, makes the position likely, and no other is against it.
    is_well_cited = greatest(by_clause, citing) >= _WELL_CITED
    is_against = np.where(clauses.reading.distance_km > 0, density < _POSSIBLE, is_well_cited & (density < _REMOTE))
    fits = by_question.any(density >= _FITS) & ~by_question.any(is_against)

    # It lies within its own state and county.
    areas = knowledge.areas
    for level, extent, own in ((areas.states, STATE, questions.state), (areas.counties, COUNTY, questions.county)):
        asked = np.flatnonzero(fits)
        in_area = AreaEvidence(level.points, extent, own, WITNESSES).log_likelihood(asked, points[asked])
        fits[asked[in_area < np.log(_WITHIN_AREA / extent.size_km2)]] = False

    # Coordinates written in the description outrank its names, so it is cleared only if they are the recorded ones.
    for at in np.flatnonzero(fits).tolist():
        written = read_written(records.description[at], records.country[at], knowledge.transform, records.date[at])
        if written and written.positions:
            fits[at] = apart_km(cartesian(*np.transpose(written.positions)), points[at]).min() <= AGREES_WITHIN_KM
    return fits
