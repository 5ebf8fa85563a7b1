"""Holds a radius to what the roads and streams show: small at a stated spot, and wide where one was not found."""

import numpy as np

from ...geodesy import Array
from ...groups import Groups
from ...per_group import apart_km, first_where, greatest, least, spread, taken
from ..learn.meanings import RELATED
from .line_clauses import LineClauses
from .line_positions import JUNCTION, Positions
from .line_rules import AT_THE_SPOT_KM, is_stated, is_untraced, km_to_stated, unmet_km
from .options import Ranking

# Collectors name a junction or a mouth from this far away, and a distance that they give is out by this share.
_AT_A_JUNCTION_KM, _AT_A_STATED_SPOT_KM = 4.0, 6.0
_SHARE_OF_DISTANCE = 0.3
_SAME_SPOT_KM = 3.0


def held_to_the_lines_km(radii_km: Array, ranking: Ranking) -> Array:
    """For each option."""
    if not (named := ranking.cases.lines):
        return radii_km
    positions = ranking.proposals.as_positions()
    chosen = taken(positions, ranking.options.proposal)
    least_km = np.fmax(_untraced_km(named, chosen), unmet_km(named, chosen))
    return np.fmax(np.fmin(radii_km, _stated_km(named, positions, chosen, ranking.is_contender)), least_km)


def _stated_km(named: LineClauses, positions: Positions, chosen: Positions, is_contender: Array) -> Array:
    """The most that an option at a stated spot is doubted, where nothing else is in the running; else NaN."""
    is_spot, count = is_stated(named, positions), len(named.by_question)
    stated = taken(positions, np.flatnonzero(is_spot))
    is_there = km_to_stated(named, chosen.question, chosen.point, stated) <= AT_THE_SPOT_KM
    rivals = taken(positions, np.flatnonzero(is_spot | is_contender))
    by_option, rows = Groups(np.bincount(rivals.question, minlength=count)).take(chosen.question)
    rival_km = greatest(by_option, apart_km(rivals.point[rows], spread(by_option, chosen.point)))

    distance_km = np.nan_to_num(named.clauses.stated.distance_km[stated.clause])
    spot_km = np.where(stated.source == JUNCTION, _AT_A_JUNCTION_KM, _AT_A_STATED_SPOT_KM)
    spot_km = np.hypot(spot_km, _SHARE_OF_DISTANCE * distance_km + stated.strength)
    most_km = greatest(Groups(np.bincount(stated.question, minlength=count)), spot_km)[chosen.question]
    return np.where(is_there & (rival_km < _SAME_SPOT_KM), most_km + rival_km, np.nan)


def _untraced_km(named: LineClauses, chosen: Positions) -> Array:
    """Where a distance up or down was not traced: all of it, beyond the place that it is measured from."""
    clauses, rows = named.clauses, np.flatnonzero(is_untraced(named, chosen))
    clause = first_where(clauses.by_question, named.is_up_or_down)[chosen.question[rows]]
    by_row, candidate = clauses.by_clause.take(np.where(named.start[clause] >= 0, named.start[clause], clause))
    km = apart_km(clauses.candidates.point[candidate], spread(by_row, chosen.point[rows]))
    is_origin = (clauses.candidates.match[candidate] != RELATED) & ~clauses.candidates.is_extended[candidate]
    distance_km, origin_km = clauses.stated.distance_km[clause], least(by_row, np.where(is_origin, km, np.nan))
    reach_km = np.full(len(chosen.question), np.nan)
    # An origin that is farther off than the whole way is a namesake.
    reach_km[rows] = distance_km + np.where(origin_km < distance_km + _SAME_SPOT_KM, origin_km, 0)
    return reach_km
