"""Follows roads and streams: a stated distance from a place, or half the way between two."""

from dataclasses import dataclass

import numpy as np

from ...geodesy import EARTH_RADIUS_KM, Array, cartesian, from_cartesian, travel
from ...geography.maps.network import STEP_KM
from ...groups import least_rows
from ...per_group import apart_km, first_where, joined, looked_up, only, spread, taken
from ..learn.meanings import EXACT
from .ground import is_of_land
from .line_clauses import LineClauses

# A road may pass this far from the place that it is measured from, and farther for a long way.
_PASSES_KM, _PASSES_SHARE = 3.0, 0.25
_MOST_PASSES_KM = 12.0
# A map's road may stop short of the stated distance, but not by much.
_LEAST_SHARE_MAPPED = 0.7
# The cosine of the widest angle between the stated heading and the way that the road has led.
_LEAST_ON_HEADING = 0.3
_STRAIGHT_SHARE = 0.85
_SHORTEST_ON_HIGHWAY_KM = 0.7
_TOWNS_APART_KM = 12.0, 150.0
# The cosine of the least angle between two headings that are at odds: one along a road, and one away from it.
_ACROSS = 0.75


@dataclass(frozen=True, eq=False)
class Origins:
    """The points that a clause may be measured from: its candidates, or a landmark on the map."""

    clause: Array
    candidate: Array
    point: Array


@dataclass(frozen=True, eq=False)
class Traces:
    origin: Array
    point: Array
    strength: Array
    """How far the line passes from the origin, and a stream stops short; or between two, half the way. In km."""
    is_named: Array
    """Whether the description names the line. If not, it is the highway that goes that way."""


def travelled(points: Array, bearings: Array, km: Array) -> Array:
    return cartesian(*travel(*from_cartesian(points), bearings, km))


def traced(named: LineClauses, origins: Origins) -> Traces:
    """The stated distance along each line that passes the origin, in whichever direction the description allows."""
    lines, courses, all_readings = named.lines, named.lines.courses, named.clauses.reading
    is_one_leg = (all_readings.distance_km > 0) & (all_readings.legs < 2)
    measured = np.flatnonzero((is_one_leg & ~all_readings.route.is_in("air"))[origins.clause])
    reading = all_readings.take(origins.clause[measured])
    has_start, stated = named.start[origins.clause[measured]] >= 0, named.clauses.stated.take(origins.clause[measured])
    km = np.where(has_start, stated.distance_km, reading.distance_km)
    # Where a winding road might have got to; NaN with no bearing.
    goal = travelled(origins.point[measured], np.where(has_start, np.nan, reading.bearing), _STRAIGHT_SHARE * km)
    at, line, naming = _guides(named, origins.clause[measured], goal, km)
    origin, reading, goal, km = measured[at], reading.take(at), goal[at], km[at]

    point = origins.point[origin]
    passes_km, start = lines.nearest(line, point, _MOST_PASSES_KM)
    stops, mapped_km = courses.both_ways(start, km)
    is_possible = (start >= 0) & (passes_km < _reach_km(km)) & (mapped_km >= _LEAST_SHARE_MAPPED * km)

    # Without a bearing both directions stay open, unless a stream is followed up or down.
    led, wanted = courses.points[stops] - courses.points[start], goal - point
    on_heading = (led * wanted).sum(axis=2) / (np.linalg.norm(led, axis=2) * np.linalg.norm(wanted, axis=1) + 1e-9)
    is_possible &= ~(on_heading < np.maximum(on_heading.max(axis=0) - _LEAST_ON_HEADING, _LEAST_ON_HEADING))
    is_possible &= ~(lines.is_stream[line] & np.stack([reading.route.is_in("down"), reading.route.is_in("up")]))
    direction, row = np.nonzero(is_possible)
    points, naming = courses.points[stops[direction, row]], naming[row]
    is_beside = looked_up(named.clause, naming, -1) != origins.clause[origin[row]]
    is_beside &= looked_up(is_beside_a_road(named), naming, False)
    points[is_beside] += named.evidence.steps(naming[is_beside], points[is_beside])
    short_km = np.maximum(km[row] - mapped_km[direction, row], 0) * lines.is_stream[line[row]]
    return Traces(origin[row], points, passes_km[row] + short_km, naming >= 0)


def is_beside_a_road(named: LineClauses) -> Array:
    """Whether each naming is like "5 km W of Hwy 4", which says nothing of where along the road."""
    stated = named.clauses.stated.take(named.clause)
    is_offset = (stated.distance_km > 0) & ~np.isnan(stated.bearing) & ~stated.part.is_filled()
    return is_offset & ~named.lines.is_stream[named.line] & (named.by_question.sizes[named.question] == 1)


def beside(named: LineClauses, origins: Origins) -> Traces:
    """For "5 km W of Hwy 4 at Kelby": the offset from where the road passes the place."""
    stated, question = named.clauses.stated, named.clauses.by_question.owner[origins.clause]
    naming = looked_up(first_where(named.by_question, is_beside_a_road(named)), question, -1)
    origin = np.flatnonzero((naming >= 0) & stated.has_relation("at")[origins.clause])
    naming = naming[origin]
    km, marks = named.lines.nearest(named.line[naming], origins.point[origin], _PASSES_KM)
    # A place that is itself well off the road is where the specimen was.
    row = np.flatnonzero((marks >= 0) & (km < named.evidence.distance_km[naming] / 2))
    points = named.lines.courses.points[marks[row]]
    return Traces(origin[row], points + named.evidence.steps(naming[row], points), km[row], np.ones(len(row), bool))


def _reach_km(km: Array) -> Array:
    return np.maximum(_PASSES_KM, _PASSES_SHARE * km)


def _guides(named: LineClauses, clause: Array, on_the_way: Array, km: Array) -> tuple[Array, Array, Array]:
    """The lines that each clause's way may follow: the place of the clause in these columns, the line, and its naming.

    They are those that its description names; or where it names no road, the highway nearest to `on_the_way`,
    whose naming is -1.
    """
    lines, clauses, reading = named.lines, named.clauses, named.clauses.reading
    by_clause, naming = named.by_question.take(clauses.by_question.owner[clause])
    theirs = named.clause[naming]
    # "2 km north of Hwy 4" leads away from that road, and so does "Mill Road, 2 km from its junction with Hwy 4".
    # "2 km north of the junction of Hwy 4 and Mill Road" may follow either.
    is_left = (reading.distance_km > 0) & ~np.isnan(reading.bearing) & ~reading.part.is_filled()
    has_unmeasured = clauses.by_question.any(named.is_line & ~(reading.distance_km > 0))
    is_left |= reading.part.is_in("junction") & spread(clauses.by_question, has_unmeasured)
    is_left &= named.start < 0
    is_guide = ~is_left[theirs] & ~reading.has_relation("between")[theirs]
    # "5 km W of Hwy 4, 10 km N of Kelby" goes north along that road, and then leaves it.
    ours = spread(by_clause, clause)
    is_beside = is_beside_a_road(named)[naming] & (theirs != ours)
    is_guide |= is_beside & (np.abs(np.cos(np.radians(reading.bearing[theirs] - reading.bearing[ours]))) < _ACROSS)
    has_road = by_clause.any((is_guide | is_beside) & lines.is_highway[named.line[naming]])

    free = np.flatnonzero(~has_road & (km >= _SHORTEST_ON_HIGHWAY_KM) & ~np.isnan(on_the_way[:, 0]))
    free = free[is_of_land(named.records)[clauses.by_question.owner[clause[free]]]]
    highway = lines.nearest_highway(on_the_way[free], _MOST_PASSES_KM)
    free, highway, naming = free[highway >= 0], highway[highway >= 0], naming[is_guide]
    return (
        np.r_[by_clause.owner[is_guide], free],
        np.r_[named.line[naming], highway],
        np.r_[naming, np.full(len(free), -1)],
    )


def halfway(named: LineClauses, origins: Origins) -> Traces:
    """For "between A and B", or "on the road from A to B": the middle of the shortest way that passes both.

    Where no road joins two towns that lie well apart, and the label says no more, the way is the straight line.
    """
    clauses, lines = named.clauses, named.lines
    is_end = clauses.reading.has_relation("between", "toward")
    # A way runs between towns, and not between the schools or parks that are named after them.
    is_town = (clauses.candidates.match == EXACT) & clauses.candidates.kind.is_in("settlement")
    is_likely = looked_up(is_town, origins.candidate, True) | ~clauses.by_clause.any(is_town)[origins.clause]
    end = np.flatnonzero(is_end[origins.clause] & is_likely)
    end = end[origins.clause[end].argsort(kind="stable")]
    ends = taken(origins, end)
    question = clauses.by_question.owner[ends.clause]
    by_end, far = only(clauses.by_question, ends.clause).take(question)
    is_pair = ends.clause[far] > spread(by_end, ends.clause)
    near, far = by_end.owner[is_pair], far[is_pair]

    apart = apart_km(ends.point[near], ends.point[far])
    middle = ends.point[near] + ends.point[far]
    middle *= EARTH_RADIUS_KM / np.linalg.norm(middle, axis=1, keepdims=True)
    by_air = Traces(end[near], middle, apart / 2, np.zeros(len(near), bool))
    closest = least_rows(question[near], apart)
    is_of_towns = looked_up(is_town, ends.candidate, False) & clauses.reading.has_relation("between")[ends.clause]
    is_plain = is_of_towns[near] & is_of_towns[far] & (clauses.by_question.sizes[question[near]] == 2)
    closest = closest[(is_plain & (apart > _TOWNS_APART_KM[0]) & (apart < _TOWNS_APART_KM[1]))[closest]]
    asked = question[near[closest]]

    at, line, naming = _guides(named, ends.clause[near], middle, apart)
    near, far, apart = near[at], far[at], apart[at]
    (near_km, first), (far_km, last) = (lines.nearest(line, ends.point[one], _MOST_PASSES_KM) for one in (near, far))
    way_km = np.abs(last - first) * STEP_KM
    is_way = (np.minimum(first, last) >= 0) & (lines.courses.course_of(first) == lines.courses.course_of(last))
    is_way &= (np.maximum(near_km, far_km) < _reach_km(apart)) & (way_km > apart / 2) & (way_km < 3 * apart + 1)
    row = np.flatnonzero(is_way)
    row = row[least_rows(question[near[row]], (way_km + 4 * (near_km + far_km))[row])]
    by_road = Traces(end[near[row]], lines.courses.points[(first + last)[row] // 2], way_km[row] / 2, naming[row] >= 0)
    return joined([by_road, taken(by_air, closest[~np.isin(asked, question[near[row]])])])
