"""The radial of the feature that each option follows from, by the Georeferencing Quick Reference Guide."""

import numpy as np

from ...geodesy import Array
from ...per_group import greatest, looked_up, spread, taken
from ..learn.knowledge import Knowledge
from .ground import Ground
from .line_clauses import LineClauses
from .line_positions import AT_HEIGHT, HALFWAY, JUNCTION, LINE_END, ON_HIGHWAY, TRACED, Positions
from .line_rules import unmet_km
from .options import Ranking
from .proposals import FIRST_ON_A_LINE

# The Guide's figure for a junction of roads whose widths are not known.
_JUNCTION_KM = 0.015
# A gazetteer's point that is farther than this from a line of its name belongs to another.
_OF_THE_LINE_KM = 3.0
_LEAST_HEIGHT_FIT = np.log(0.25)


def guide_radials_km(ranking: Ranking, knowledge: Knowledge) -> Array:
    """NaN for an option that comes from another record, or from no name."""
    proposals, chosen, candidates = ranking.proposals, ranking.options.proposal, ranking.cases.clauses.candidates
    # A learned place reaches as far as its specimens, and is itself in doubt.
    learned_km = np.nan_to_num(knowledge.anchors.spreads_km[candidates.anchor]) + candidates.doubt_km
    bare_km = np.where(
        candidates.mentions > 0, learned_km, knowledge.extents.guide_km(candidates.anchor, candidates.kind)
    )
    of_place = looked_up(
        np.where(np.isnan(candidates.radial_km), bare_km, candidates.radial_km), proposals.candidate[chosen]
    )

    on_line, strength = proposals.source[chosen] - FIRST_ON_A_LINE, proposals.strength[chosen]
    of_line = np.select([on_line == JUNCTION, on_line == LINE_END], [strength + _JUNCTION_KM, _JUNCTION_KM], strength)
    is_of_line = (on_line >= 0) & (proposals.row[chosen] < 0)
    radials_km = np.where(np.isnan(of_place) & is_of_line, of_line, of_place)
    if named := ranking.cases.lines:
        positions = taken(proposals, chosen).as_positions()
        radials_km = np.fmax(radials_km, _whole_line_km(named, positions, ranking.cases.ground))
        radials_km = np.fmax(radials_km, unmet_km(named, positions))
    # One end of "between A and B" says nothing of the way to the other.
    is_at_an_end = looked_up(ranking.cases.clauses.reading.has_relation("between"), proposals.clause[chosen], False)
    return np.where(is_at_an_end & (on_line != HALFWAY) & (proposals.far_end[chosen] < 0), np.nan, radials_km)


def _whole_line_km(named: LineClauses, positions: Positions, ground: Ground | None) -> Array:
    """For each that is only a guess at a spot on a named line, how far that line reaches in the record's area."""
    naming, source = looked_up(named.naming_of, positions.clause, -1), positions.source
    is_fixed = np.isin(source, (JUNCTION, TRACED, ON_HIGHWAY, HALFWAY))
    is_fixed |= (source == LINE_END) & looked_up(named.lines.is_stream[named.line], naming, False)
    if ground and ground.height:
        rows = np.flatnonzero(source == AT_HEIGHT)
        is_fixed[rows] = (
            ground.height.log_likelihood(positions.question[rows], positions.point[rows]) > _LEAST_HEIGHT_FIT
        )
    rows = np.flatnonzero((naming >= 0) & ~is_fixed & (positions.row < 0))
    points = positions.point[rows] - named.evidence.steps(naming[rows], positions.point[rows])
    by_row, stretches = named.stretches_of(naming[rows])
    km = stretches.km_to(spread(by_row, points), named.lines.courses.points)
    is_own = (km.min(axis=1) < _OF_THE_LINE_KM + stretches.km / 100) | spread(by_row, source[rows] == LINE_END)
    reach_km = np.full(len(source), np.nan)
    reach_km[rows] = greatest(by_row, np.where(is_own, km.max(axis=1), np.nan))
    return reach_km
