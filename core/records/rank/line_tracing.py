"""Follows roads and streams: a stated distance from a place, or half the way between two."""

from dataclasses import dataclass

import numpy as np

from ...geodesy import Array, cartesian, from_cartesian, travel
from ...geography.maps.network import STEP_KM
from ...groups import least_rows
from ...per_group import apart_km, only, spread, taken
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


@dataclass(frozen=True, eq=False)
class Origins:
    """The points that a clause may be measured from: its candidates, or a landmark on the map."""

    clause: Array
    candidate: Array
    point: Array


@dataclass(frozen=True, eq=False)
class Traces:
    origin: Array
    mark: Array
    strength: Array
    """How far the line passes from the origin; or between two, half the way. In km."""
    is_named: Array
    """Whether the description names the line. If not, it is the highway that goes that way."""


def moved(points: Array, bearings: Array, km: Array) -> Array:
    return cartesian(*travel(*from_cartesian(points), bearings, km))


def traced(named: LineClauses, origins: Origins) -> Traces:
    """The stated distance along each line that passes the origin, in whichever direction the description allows."""
    lines, courses, all_readings = named.lines, named.lines.courses, named.clauses.reading
    is_one_leg = (all_readings.distance_km > 0) & (all_readings.legs < 2)
    measured = np.flatnonzero((is_one_leg & ~all_readings.route.is_in("air"))[origins.clause])
    reading = all_readings.take(origins.clause[measured])
    # Where a winding road might have got to; NaN with no bearing.
    goal = moved(origins.point[measured], reading.bearing, _STRAIGHT_SHARE * reading.distance_km)
    at, line, is_named = _guides(named, origins.clause[measured], goal, reading.distance_km)
    origin, reading, goal = measured[at], reading.take(at), goal[at]

    point, km = origins.point[origin], reading.distance_km
    passes_km, start = lines.nearest(line, point, _MOST_PASSES_KM)
    stops, mapped_km = courses.both_ways(start, km)
    is_possible = (start >= 0) & (passes_km < _reach_km(km)) & (mapped_km >= _LEAST_SHARE_MAPPED * km)

    # Without a bearing both directions stay open, unless a stream is followed up or down.
    led, wanted = courses.points[stops] - courses.points[start], goal - point
    on_heading = (led * wanted).sum(axis=2) / (np.linalg.norm(led, axis=2) * np.linalg.norm(wanted, axis=1) + 1e-9)
    is_possible &= ~(on_heading < np.maximum(on_heading.max(axis=0) - _LEAST_ON_HEADING, _LEAST_ON_HEADING))
    is_possible &= ~(lines.is_stream[line] & np.stack([reading.route.is_in("down"), reading.route.is_in("up")]))
    direction, row = np.nonzero(is_possible)
    return Traces(origin[row], stops[direction, row], passes_km[row], is_named[row])


def _reach_km(km: Array) -> Array:
    return np.maximum(_PASSES_KM, _PASSES_SHARE * km)


def _guides(named: LineClauses, clause: Array, on_the_way: Array, km: Array) -> tuple[Array, Array, Array]:
    """The lines that each clause's way may follow: the place of the clause in these columns, the line, and if named.

    They are those that its description names; or where it names no road, the highway nearest to `on_the_way`.
    """
    lines, clauses, reading = named.lines, named.clauses, named.clauses.reading
    by_clause, naming = named.by_question.take(clauses.by_question.owner[clause])
    theirs = named.clause[naming]
    # "2 km north of Hwy 4" leads away from that road, and so does "Mill Road, 2 km from its junction with Hwy 4".
    # "2 km north of the junction of Hwy 4 and Mill Road" may follow either.
    is_left = (reading.distance_km > 0) & ~np.isnan(reading.bearing) & ~reading.part.is_filled()
    has_unmeasured = clauses.by_question.any(named.is_line & ~(reading.distance_km > 0))
    is_left |= reading.part.is_in("junction") & spread(clauses.by_question, has_unmeasured)
    is_guide = ~is_left[theirs] & ~reading.has_relation("between")[theirs]
    has_road = by_clause.any(is_guide & lines.is_highway[named.line[naming]])

    free = np.flatnonzero(~has_road & (km >= _SHORTEST_ON_HIGHWAY_KM) & ~np.isnan(on_the_way[:, 0]))
    highway = lines.nearest_highway(on_the_way[free], _MOST_PASSES_KM)
    at = np.r_[by_clause.owner[is_guide], free[highway >= 0]]
    return at, np.r_[named.line[naming[is_guide]], highway[highway >= 0]], np.arange(len(at)) < is_guide.sum()


def halfway(named: LineClauses, origins: Origins) -> Traces:
    """For "between A and B", or "on the road from A to B": the middle of the shortest way that passes both."""
    clauses, lines = named.clauses, named.lines
    is_end = clauses.reading.has_relation("between", "toward")
    end = np.flatnonzero(is_end[origins.clause])
    end = end[origins.clause[end].argsort(kind="stable")]
    ends = taken(origins, end)
    question = clauses.by_question.owner[ends.clause]
    by_end, far = only(clauses.by_question, ends.clause).take(question)
    is_pair = ends.clause[far] > spread(by_end, ends.clause)
    near, far = by_end.owner[is_pair], far[is_pair]

    apart = apart_km(ends.point[near], ends.point[far])
    at, line, is_named = _guides(named, ends.clause[near], (ends.point[near] + ends.point[far]) / 2, apart)
    near, far, apart = near[at], far[at], apart[at]
    (near_km, first), (far_km, last) = (lines.nearest(line, ends.point[one], _MOST_PASSES_KM) for one in (near, far))
    way_km = np.abs(last - first) * STEP_KM
    is_way = (np.minimum(first, last) >= 0) & (lines.courses.course_of(first) == lines.courses.course_of(last))
    is_way &= (np.maximum(near_km, far_km) < _reach_km(apart)) & (way_km > apart / 2) & (way_km < 3 * apart + 1)
    row = np.flatnonzero(is_way)
    row = row[least_rows(question[near[row]], (way_km + 4 * (near_km + far_km))[row])]
    return Traces(end[near[row]], (first + last)[row] // 2, way_km[row] / 2, is_named[row])
