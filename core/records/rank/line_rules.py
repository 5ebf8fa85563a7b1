"""Where a label states a spot that the map bears out, rules out the positions that ignore it.

The trees have seen too few such labels to know this for themselves.
"""

import numpy as np

from ...geodesy import Array
from ...geography.maps.line_names import NAMED_AFTER, SAME
from ...groups import gather
from ...per_group import apart_km, greatest, least, looked_up, spread, taken
from ..learn.meanings import EXACT, RELATED, SPELLING
from .line_clauses import LineClauses
from .line_landmarks import junctions
from .line_positions import JUNCTION, LINE_END, ON_HIGHWAY, TRACED, Positions
from .line_tracing import is_beside_a_road, travelled

AT_THE_SPOT_KM = 0.6
"""Positions this near to a stated one stay, since their agreement narrows its radius."""

_ON_THE_LINE_KM = 0.3
_MEETS_KM = 0.15
_PASSES_KM = 3.0
# How far from a spot the label's other lines, places and long features may lie. An offset may miss by a share more.
_OTHER_LINE_KM, _OTHER_PLACE_KM, _OTHER_FEATURE_KM = 1.0, 10.0, 50.0
_OFFSET_KM, _OFFSET_SHARE = 3.0, 0.35
# A gazetteer's entry that lies this far from the mapped stream of its name is another stream.
_NAMESAKE_KM = 10.0


def is_stated(named: LineClauses, positions: Positions) -> Array:
    """Whether each is the junction, the mouth or the traced spot that its label states, and fits all else in it."""
    rows = np.flatnonzero(np.isin(positions.source, (TRACED, JUNCTION, LINE_END)))
    spots = taken(positions, rows)
    is_so = _is_junction(named, spots) | _is_mouth(named, spots) | _is_traced(named, spots)
    result = np.zeros(len(positions.question), bool)
    result[rows[is_so]] = _fits_the_rest(named, taken(spots, np.flatnonzero(is_so)))
    return result


def ignores_the_words(named: LineClauses, positions: Positions, stated: Positions) -> Array:
    """Whether each rests only on names, and lies away from its question's `stated` positions.

    Records keep their say.
    """
    is_ignoring = (km_to_stated(named, positions.question, positions.point, stated) > AT_THE_SPOT_KM) & (
        positions.row < 0
    )
    is_ignoring &= positions.clause >= 0
    # Two names that meet vouch for each other, but a stream alone may be a namesake of the one that is meant.
    is_alone = np.isin(positions.clause, stated.clause[(stated.source != JUNCTION) & (stated.candidate < 0)])
    is_alone &= looked_up(named.clauses.candidates.match == EXACT, positions.candidate, False)
    rows = np.flatnonzero(is_ignoring & is_alone & (named.by_question.sizes[positions.question] == 1))
    line = named.line[named.by_question.starts[positions.question[rows]]]
    points = named.clauses.candidates.point[positions.candidate[rows]]
    is_ignoring[rows] = named.lines.nearest(line, points, _NAMESAKE_KM)[1] >= 0
    return is_ignoring


def km_to_stated(named: LineClauses, question: Array, points: Array, stated: Positions) -> Array:
    """From each point to the nearest of its question's `stated` positions; NaN if that has none."""
    by_question, order = gather(stated.question, len(named.by_question))
    by_point, rows = by_question.take(question)
    return least(by_point, apart_km(spread(by_point, points), stated.point[order[rows]]))


def speaks_of_a_meeting(named: LineClauses) -> Array:
    """Whether each question names two lines as they stand, and says "at" or "junction" of one."""
    is_sure = named.match == SAME
    says_so = named.clauses.reading.has_relation("at", "junction")[named.clause]
    return (named.by_question.sum(is_sure) > 1) & named.by_question.any(is_sure & says_so)


def unmet_km(named: LineClauses, chosen: Positions) -> Array:
    """For each guess on one of two lines that meet on the label and not on the map, how far the other is; else NaN."""
    position = named.clauses.stated.position[named.clause].astype(float)
    are_neighbours = greatest(named.by_question, position) - least(named.by_question, position) == 1
    is_unmet = speaks_of_a_meeting(named) & are_neighbours
    is_unmet[named.question[junctions(named, is_unmet)[0].naming]] = False
    rows = np.flatnonzero(is_unmet[chosen.question] & looked_up(named.is_line, chosen.clause, False) & (chosen.row < 0))
    by_row, naming = named.by_question.take(chosen.question[rows])
    km = np.full(len(chosen.question), np.nan)
    km[rows] = greatest(by_row, named.lines.nearest(named.line[naming], spread(by_row, chosen.point[rows]))[0])
    return km


def is_untraced(named: LineClauses, chosen: Positions) -> Array:
    """Whether each comes from names, and not from tracing the only distance of its label, which runs up or down."""
    by_question, is_measured = named.clauses.by_question, named.clauses.stated.distance_km > 0
    is_asked = by_question.any(named.is_up_or_down) & (by_question.sum(is_measured) == 1)
    is_from_names = looked_up(named.is_up_or_down | named.is_line, chosen.clause, False) | np.isin(
        chosen.clause, named.start[named.start >= 0]
    )
    is_from_names &= (chosen.row < 0) & ~np.isin(chosen.source, (TRACED, ON_HIGHWAY))
    return is_asked[chosen.question] & is_from_names


def _is_junction(named: LineClauses, spots: Positions) -> Array:
    is_unmeasured = ~named.by_question.any(named.clauses.reading.distance_km[named.clause] > 0)
    is_meant = (speaks_of_a_meeting(named) & is_unmeasured)[spots.question]
    return (spots.source == JUNCTION) & is_meant & (spots.strength < _MEETS_KM)


def _is_mouth(named: LineClauses, spots: Positions) -> Array:
    is_meant = named.clauses.reading.has_relation("mouth")[named.clause] & (named.match == SAME)
    is_meant &= named.lines.is_stream[named.line]
    return (spots.source == LINE_END) & looked_up(is_meant, named.naming_of[spots.clause], False)


def _is_traced(named: LineClauses, spots: Positions) -> Array:
    """Up or down a named stream, or along a named road and then away from it."""
    clauses, own = named.clauses, named.naming_of[spots.clause]
    by_spot, naming = named.by_question.take(spots.question)
    points, is_sure = spread(by_spot, spots.point), named.match[naming] != NAMED_AFTER
    is_on = is_sure & (named.lines.nearest(named.line[naming], points, _ON_THE_LINE_KM)[1] >= 0)
    fits = is_sure & (named.evidence.misfit(naming, points)[0] < _ON_THE_LINE_KM)
    is_own, is_stream = naming == spread(by_spot, own), named.lines.is_stream[named.line]
    # "3 km up Slate Creek, Orin River" and "Orin River, 3 km above Slate Creek" read alike.
    may_be_either = looked_up(is_stream, own, False) & ~clauses.stated.part.is_filled()[spots.clause]
    is_along = by_spot.any(is_on & is_stream[naming] & (is_own | ~spread(by_spot, may_be_either)))
    is_from_mouth = clauses.stated.part.is_in("mouth") & np.isnan(clauses.stated.bearing)
    is_along &= (named.is_up_or_down | is_from_mouth)[spots.clause]
    is_beside = by_spot.any(fits & is_beside_a_road(named)[naming] & ~is_own)

    # A gazetteer's one point for a stream is no place to measure from.
    is_place = (own < 0) | (named.start[spots.clause] >= 0)
    is_place &= looked_up(clauses.candidates.match < SPELLING, spots.candidate, False)
    has_origin = (is_place | (spots.candidate < 0)) & (spots.strength < _PASSES_KM)
    return (spots.source == TRACED) & (is_along | is_beside) & has_origin


def _fits_the_rest(named: LineClauses, spots: Positions) -> Array:
    """Whether each spot fits every other clause of its label whose name is known."""
    clauses, candidates = named.clauses, named.clauses.candidates
    by_spot, clause = clauses.by_question.take(spots.question)
    own, points = spread(by_spot, spots.clause), spread(by_spot, spots.point)
    reading, naming = clauses.reading.take(clause), named.naming_of[clause]
    km, has_bearing = np.nan_to_num(reading.distance_km), ~np.isnan(reading.bearing)

    by_clause, candidate = clauses.by_clause.take(clause)
    goals, row = candidates.point[candidate], by_clause.owner
    moves = (has_bearing & (km > 0))[row]
    goals[moves] = travelled(goals[moves], reading.bearing[row[moves]], km[row[moves]])
    reach_km = np.where(candidates.is_extended[candidate], _OTHER_FEATURE_KM, _OTHER_PLACE_KM)
    reach_km = np.where(km[row] > 0, _OFFSET_KM + (_OFFSET_SHARE * km + km * ~has_bearing)[row], reach_km)
    reach_km += np.nan_to_num(candidates.radial_km[candidate])
    is_near = (apart_km(goals, points[row]) < reach_km) & (candidates.match[candidate] != RELATED)
    fits = by_clause.any(is_near) | ~clauses.is_known[clause]

    lines = np.flatnonzero(naming >= 0)
    is_on = named.evidence.misfit(naming[lines], points[lines])[0] < _OTHER_LINE_KM
    fits[lines] = is_on & (has_bearing | (km == 0))[lines]
    return ~by_spot.any(~fits & (clause != own) & (clause != named.start[own]))
