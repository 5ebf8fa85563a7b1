"""Gives a heading to a distance that runs toward a second place: "12 mi from Kelby on the road to Dunmow"."""

from dataclasses import replace

import numpy as np

from ...geodesy import Array, bearing_and_distance, from_cartesian
from ...groups import Groups
from ...language.readings import Readings
from ...per_group import apart_km, best_rows, spread
from ...tables.record_set import Texts

# A road may be this many times as long as the straight line between its ends.
_MOST_WINDING = 1.8
# A namesake of the destination that lies farther off than this is not the one meant.
_FARTHEST_KM = 400


def aimed(reading: Readings, by_question: Groups, by_clause: Groups, points: Array) -> tuple[Readings, Array]:
    """The readings with each such distance as an offset, and for each the clause that it runs toward, or -1.

    `points` are the candidates of each clause, or NaN. Of namesakes, the two that lie closest are taken.
    """
    toward = np.full(len(reading), -1)
    origins = np.flatnonzero(reading.has_relation("distance"))
    by_origin, others = by_question.take(by_question.owner[origins])
    origin = spread(by_origin, origins)
    is_on_the_way = reading.has_relation("toward", "between")[others]
    is_same_name = reading.key.codes[others] == reading.key.codes[origin]
    repeats, repeated = others[is_on_the_way & is_same_name], origin[is_on_the_way & is_same_name]
    is_destination = is_on_the_way & ~is_same_name
    origin, destination = origin[is_destination], others[is_destination]

    # Every candidate of an origin, with every candidate of its destinations.
    by_pair, near = by_clause.take(origin)
    by_near, far = by_clause.take(spread(by_pair, destination))
    near = spread(by_near, near)
    origin, destination = by_clause.owner[near], by_clause.owner[far]
    km = apart_km(points[near], points[far])
    is_possible = (km * _MOST_WINDING > reading.distance_km[origin]) & (km < _FARTHEST_KM)
    if not is_possible.any():
        return reading, toward
    closest = best_rows(Groups(np.bincount(origin)), np.where(is_possible, -km, np.nan))
    closest = closest[closest >= 0]
    origin = origin[closest]

    toward[origin] = destination[closest]
    bearing, distance_km = reading.bearing.copy(), reading.distance_km.copy()
    bearing[origin] = bearing_and_distance(
        *from_cartesian(points[near[closest]]), *from_cartesian(points[far[closest]])
    )[0]
    distance_km[origin] = np.minimum(distance_km[origin], km[closest])
    relation = Texts.first_filled([Texts.where(toward >= 0, "offset"), reading.relation])
    route = Texts.first_filled([reading.route, Texts.where(toward >= 0, "road")])
    offsets = replace(reading, relation=relation, bearing=bearing, distance_km=distance_km, route=route)

    # In "between Kelby and Dunmow, 5 km from Kelby" the first Kelby adds nothing, and the middle is no answer.
    rows = np.arange(len(reading))
    rows[repeats] = np.where(toward[repeated] >= 0, repeated, repeats)
    return offsets.take(rows), toward[rows]
