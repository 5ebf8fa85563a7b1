"""Proposes positions on the roads and streams of the map. They join the other proposals, and the ranker chooses."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ...geodesy import Array
from ...geography.maps.line_names import SAME
from ...groups import Groups, gather, least_rows
from ...per_group import apart_km, best_rows, checksums, joined, looked_up, spread, taken
from .line_clauses import LineClauses
from .line_landmarks import Landmarks, ends, junctions
from .line_positions import (
    ALONG_STRETCH,
    AT_HEIGHT,
    HALFWAY,
    JUNCTION,
    LINE_END,
    ON_HIGHWAY,
    ON_LINE,
    STRETCH,
    TRACED,
    Positions,
)
from .line_rules import ignores_the_words, is_stated
from .line_tracing import Origins, beside, halfway, traced, travelled

HeightFit = Callable[[Array, Array], Array]
"""For questions and a point beside each, the log-likelihood of the label's elevation; NaN where it has none."""

_MOST_PROPOSALS = 16
_MOST_ORIGINS = 3
_MOST_TRACED = 5
_MOST_STRETCHES = 3
# Of the other proposals, so many from names and from records are tried on each line, and so many are kept.
_TRIED_NAMED, _KEPT_NAMED = 8, 4
_TRIED_RECORDS, _KEPT_RECORDS = 2, 2
_ONTO_LINE_KM = 20.0
_OFF_THE_LINE_KM = 1.0
_SAME_KM = 0.15
_SHARES_ALONG = np.array([0.1, 0.3, 0.7, 0.9])
_OUTERMOST_SHARES = 0.15, 0.85
_SHORTEST_SPREAD_KM = 2.5
_SHARES_TRIED_FOR_HEIGHT = np.linspace(0, 1, 41)


def propose_on_lines(named: LineClauses, others: Positions, height_fit: HeightFit | None = None) -> Positions:
    """Each question's together. `others` are the proposals that owe nothing to the lines, the likeliest first."""
    meetings, other_naming = junctions(named)
    line_ends = ends(named)
    # A junction belongs to both its lines, and either may have the distance from it.
    crossings = joined([meetings, Landmarks(other_naming, meetings.mark, meetings.strength)])
    distance_km = named.clauses.reading.distance_km[named.clause]
    is_measured_from = np.tile((distance_km[meetings.naming] > 0) | (distance_km[other_naming] > 0), 2)
    has_offset = named.evidence.distance_km[crossings.naming] > 0
    origins = joined([_origins(named, crossings), _origins(named, line_ends), _places(named)])
    is_at_an_end = _is_at_an_end(named, others)
    parts = [
        _at_landmarks(JUNCTION, named, taken(crossings, np.flatnonzero(has_offset | ~is_measured_from))),
        _at_landmarks(LINE_END, named, line_ends),
        *_along_ways(named, origins),
        _at_landmarks(AT_HEIGHT, named, _at_height(named, height_fit)),
        _onto_lines(named, taken(others, np.flatnonzero((others.row < 0) & ~is_at_an_end)), _TRIED_NAMED, _KEPT_NAMED),
        _onto_lines(named, taken(others, np.flatnonzero(others.row >= 0)), _TRIED_RECORDS, _KEPT_RECORDS),
        _at_landmarks(STRETCH, named, _middles(named)),
        _at_landmarks(ALONG_STRETCH, named, _spread_along(named, others)),
    ]
    found = joined(parts)
    is_kept = is_stated(named, found)
    is_kept |= ~_is_needless(found, named) & ~ignores_the_words(named, found, taken(found, np.flatnonzero(is_kept)))
    return _first(_each_spot_once(taken(found, np.flatnonzero(is_kept))), _MOST_PROPOSALS)


def superseded(named: LineClauses, others: Positions, found: Positions) -> Array:
    """Whether each of the others goes against the label's words, where the lines give a position that does not."""
    is_ignoring = ignores_the_words(named, others, taken(found, np.flatnonzero(is_stated(named, found))))
    return is_ignoring | _is_not_between(named, others, found) | _leaves_the_line(named, others, found)


def _is_not_between(named: LineClauses, others: Positions, found: Positions) -> Array:
    """For "between A and B", whether each is at an end, or midway as the crow flies, where the way has been found."""
    is_between = looked_up(named.clauses.reading.has_relation("between"), others.clause, False) & (others.row < 0)
    # Both names may match one place, such as a campsite that is named after the two.
    is_one_place = others.strength < _SAME_KM
    return is_between & (is_one_place | _is_of_the_way(named, others, found, found.source == HALFWAY))


def _is_of_the_way(named: LineClauses, others: Positions, middles: Positions, is_middle: Array) -> Array:
    """Whether each lies within a whole way's length of the middle of its question's way."""
    row = np.full(len(named.by_question), -1)
    row[middles.question[is_middle]] = np.flatnonzero(is_middle)
    row = row[others.question]
    return apart_km(others.point, looked_up(middles.point, row)) < 2 * looked_up(middles.strength, row)


def _is_at_an_end(named: LineClauses, others: Positions) -> Array:
    """Whether each is at A or at B, for "between A and B"."""
    return looked_up(named.clauses.reading.has_relation("between"), others.clause, False) & np.isnan(others.strength)


def _leaves_the_line(named: LineClauses, others: Positions, found: Positions) -> Array:
    """Whether each of the others is a straight offset that misses the line which the label says that it followed.

    That is only so where the same distance from the same place could be traced along the line.
    """
    rows = np.flatnonzero((others.row < 0) & np.isin(others.candidate, found.candidate[found.source == TRACED]))
    rows = rows[others.candidate[rows] >= 0]
    by_row, naming = named.by_question.take(others.question[rows])
    is_on = named.clauses.reading.has_relation("on")[named.clause[naming]] & (named.match[naming] == SAME)
    km, _ = named.evidence.misfit(naming, spread(by_row, others.point[rows]))
    leaves = np.zeros(len(others.question), bool)
    leaves[rows] = by_row.any(is_on) & ~by_row.any(is_on & (km < _OFF_THE_LINE_KM))
    return leaves


def _is_needless(found: Positions, named: LineClauses) -> Array:
    """Whether each stands only for a whole line or a rough middle, where the description gives a sure point."""
    clauses = named.clauses
    is_exact = np.zeros(len(named.is_line), bool)
    is_exact[named.clause[named.match == SAME]] = True
    is_end = (found.source == LINE_END) & clauses.reading.has_relation("head", "mouth")[found.clause]
    is_junction = (found.source == JUNCTION) & clauses.reading.has_relation("junction")[found.clause]
    is_sure = ((is_end | is_junction) & is_exact[found.clause]) | np.isin(found.source, (TRACED, HALFWAY))
    is_whole = np.isin(found.source, (STRETCH, ALONG_STRETCH)) & np.isin(found.question, found.question[is_sure])
    is_midway = (found.source == ON_LINE) & looked_up(clauses.reading.has_relation("between"), found.clause, False)
    is_midway &= np.isin(found.question, found.question[found.source == HALFWAY])
    return is_whole | is_midway | _is_straight_though_traced(found, named)


def _is_straight_though_traced(found: Positions, named: LineClauses) -> Array:
    """Whether each is a straight offset moved onto a line, where the label's distance was traced along that line."""
    is_along = named.clauses.reading.has_relation("on")[named.clause] & (named.match == SAME)
    is_traced = (found.source == TRACED) & (found.candidate >= 0) & np.isin(found.question, named.question[is_along])
    return (found.source == ON_LINE) & (found.row < 0) & np.isin(found.candidate, found.candidate[is_traced])


def _positions(
    source: ArrayLike,
    question: Array,
    point: Array,
    clause: Array,
    strength: Array,
    candidate: ArrayLike = -1,
    row: ArrayLike = -1,
) -> Positions:
    source, candidate, row = (np.broadcast_to(column, question.shape) for column in (source, candidate, row))
    return Positions(question, point, source, clause, candidate, row, strength)


def _first(positions: Positions, most: int) -> Positions:
    by_question, order = gather(positions.question)
    return taken(positions, order[by_question.ranks() < most])


def _each_spot_once(positions: Positions) -> Positions:
    spots = checksums(positions.question, *(positions.point // _SAME_KM).T)
    return taken(positions, np.sort(np.unique(spots, return_index=True)[1]))


def _places(named: LineClauses) -> Origins:
    clauses = named.clauses
    own = np.arange(len(clauses.by_clause))
    by_clause, candidate = clauses.by_clause.take(np.where(named.start >= 0, named.start, own), _MOST_ORIGINS)
    return Origins(by_clause.owner, candidate, clauses.candidates.point[candidate])


def _origins(named: LineClauses, landmarks: Landmarks) -> Origins:
    clause = named.clause[landmarks.naming]
    return Origins(clause, np.full(len(clause), -1), named.lines.courses.points[landmarks.mark])


def _at_landmarks(source: int, named: LineClauses, landmarks: Landmarks) -> Positions:
    """At each landmark, or the stated distance and bearing from it."""
    naming, points, evidence = landmarks.naming, named.lines.courses.points[landmarks.mark], named.evidence
    moves = evidence.distance_km[naming] > 0
    points[moves] = travelled(points[moves], evidence.bearing[naming[moves]], evidence.distance_km[naming[moves]])
    return _positions(source, named.question[naming], points, named.clause[naming], landmarks.strength)


def _along_ways(named: LineClauses, origins: Origins) -> list[Positions]:
    parts = []
    measured = joined([traced(named, origins), beside(named, origins)])
    for traces, sources in ((measured, (TRACED, ON_HIGHWAY)), (halfway(named, origins), (HALFWAY,) * 2)):
        origin = taken(origins, traces.origin)
        question, source = named.clauses.by_question.owner[origin.clause], np.where(traces.is_named, *sources)
        found = _positions(source, question, traces.point, origin.clause, traces.strength, origin.candidate)
        parts.append(_first(_each_spot_once(taken(found, np.lexsort((found.strength, source)))), _MOST_TRACED))
    return parts


def _onto_lines(named: LineClauses, others: Positions, most_tried: int, most_kept: int) -> Positions:
    """The nearest position to each of the first few proposals that fits a line, for those that move the least."""
    tried = _first(others, most_tried)
    by_tried, naming = named.by_question.take(tried.question)
    points = tried.point[by_tried.owner]
    steps = named.evidence.steps(naming, points)
    km, marks = named.lines.nearest(named.line[naming], points - steps, _ONTO_LINE_KM)
    rows = np.flatnonzero(marks >= 0)
    rows = rows[km[rows].argsort(kind="stable")]
    origin, points = taken(tried, by_tried.owner[rows]), named.lines.courses.points[marks[rows]] + steps[rows]
    found = _positions(ON_LINE, origin.question, points, origin.clause, km[rows], origin.candidate, origin.row)
    return _first(_each_spot_once(found), most_kept)


def _middles(named: LineClauses) -> Landmarks:
    """The middle of each line's longest stretches, or of their upper or lower parts."""
    by_naming, stretches = named.stretches_of(np.arange(len(named.line)), _MOST_STRETCHES)
    share = np.clip(np.nan_to_num(named.evidence.share, nan=0.5), *_OUTERMOST_SHARES)
    middles = Landmarks(by_naming.owner, stretches.at(spread(by_naming, share)), stretches.km / 2)
    order = by_naming.ranks().argsort(kind="stable")
    is_old_road = stretches.is_branch & named.lines.is_highway[named.line[middles.naming]]
    return taken(middles, order[~is_old_road[order]])


def _shortest(named: LineClauses) -> Array:
    """Each question's naming that leaves the least room."""
    return least_rows(named.question, named.total_km)


def _spread_along(named: LineClauses, others: Positions) -> Landmarks:
    """A few more marks on each question's shortest line, among which a park or a vague name may choose.

    They are left out where reference records, or a distance from a known place, say more.
    """
    clauses, naming = named.clauses, _shortest(named)
    has_more = clauses.by_question.any((clauses.reading.distance_km > 0) & clauses.is_known)
    has_more[others.question[others.row >= 0]] = True
    # A highway alone gives nothing to choose by.
    has_more[named.question] |= (clauses.by_question.sizes[named.question] == 1) & named.lines.is_highway[named.line]
    _, stretches = named.stretches_of(naming, 1)
    is_wanted = (stretches.km > _SHORTEST_SPREAD_KM) & ~has_more[named.question[naming]]
    marks, count = stretches.at(_SHARES_ALONG[:, None]).T[is_wanted].ravel(), len(_SHARES_ALONG)
    return Landmarks(naming[is_wanted].repeat(count), marks, stretches.km[is_wanted].repeat(count) / 2)


def _at_height(named: LineClauses, height_fit: HeightFit | None) -> Landmarks:
    """On each stretch of a question's shortest line, the middle of the part that is at the label's elevation."""
    points, naming = named.lines.courses.points, _shortest(named)
    if height_fit is None:
        return Landmarks(naming[:0], naming[:0], np.zeros(0))
    naming = naming[~np.isnan(height_fit(named.question[naming], points[named.stretches_of(naming, 1)[1].at(0.5)]))]
    by_naming, stretches = named.stretches_of(naming, 2)
    naming, count = spread(by_naming, naming), len(_SHARES_TRIED_FOR_HEIGHT)
    marks, by_stretch = stretches.at(_SHARES_TRIED_FOR_HEIGHT[:, None]).T.ravel(), Groups(np.full(len(naming), count))
    fit = np.nan_to_num(np.exp(height_fit(named.question[naming].repeat(count), points[marks]))).reshape(-1, count)
    # The mark that fits, and that has the most of those that fit near it.
    support = fit * (fit @ (1 - np.abs(_SHARES_TRIED_FOR_HEIGHT[:, None] - _SHARES_TRIED_FOR_HEIGHT)))
    return Landmarks(naming, marks[best_rows(by_stretch, support.ravel())], fit.mean(axis=1) * stretches.km / 2)
