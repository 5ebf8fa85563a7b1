"""Scores the proposals of many queries at once, and picks each query's best and its alternatives."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..geodesy import Array, from_cartesian
from .candidates import Query
from .features import Measures, measure
from .knowledge import Knowledge
from .ranker import Ranker, outlook

ALTERNATIVE_APART_KM = 2.0
_ALTERNATIVES = 3
_ALTERNATIVE_BEHIND = 2.5
BLEND_KM = 0.5
_BLEND_SHARPNESS = 4.0
_OUTSIDE_KM = 250.0
_AMONG_KM = 25.0


@dataclass(frozen=True)
class Ranking:
    query: Query
    points: Array
    scores: Array
    order: list[int]
    """The best proposal, then the alternatives."""
    circles: list[list[float]]
    """The latitude, longitude and radius in km of each of those."""
    outside: str
    """The record's country or state, if the best lies among others' points and far from any of its own."""

    @property
    def radius_km(self) -> float:
        return self.circles[0][2]


def rank(queries: Sequence[Query], knowledge: Knowledge, ranker: Ranker) -> list[Ranking]:
    """Every query must have a proposal."""
    if not queries:
        return []
    measures = measure(queries, knowledge)
    scores = ranker.scores(measures)
    spans = [slice(*ends) for ends in pairwise(measures.starts.tolist())]
    orders = [_distinct_best(measures.points[span], scores[span]) for span in spans]
    circles = _circles(measures, scores, orders, ranker).tolist()
    outside = _outside(queries, measures.points[measures.starts[:-1] + [order[0] for order in orders]], knowledge)
    return [
        Ranking(query, measures.points[span], scores[span], order, own[: len(order)], area)
        for query, span, order, own, area in zip(queries, spans, orders, circles, outside, strict=True)
    ]


def _distinct_best(points: Array, scores: Array) -> list[int]:
    order: list[int] = []
    cells, marks = points.tolist(), scores.tolist()
    for at in (-scores).argsort(kind="stable").tolist():
        if len(order) > _ALTERNATIVES or (order and marks[at] < marks[order[0]] - _ALTERNATIVE_BEHIND):
            break
        for other in order:
            if math.dist(cells[at], cells[other]) <= ALTERNATIVE_APART_KM:
                break
        else:
            order.append(at)
    return order


def _circles(measures: Measures, scores: Array, orders: list[list[int]], ranker: Ranker) -> Array:
    circles = np.zeros((len(orders), _ALTERNATIVES + 1, 3))
    owners = np.repeat(np.arange(len(orders)), np.diff(measures.starts))
    for place in range(max(map(len, orders))):
        has_place = np.array([len(order) > place for order in orders])
        chosen = measures.starts[:-1] + [order[min(place, len(order) - 1)] for order in orders]
        ahead = scores - scores[chosen][owners]
        # Proposals that nearly coincide are separate estimates of one spot.
        is_near = np.linalg.norm(measures.points - measures.points[chosen][owners], axis=1) < BLEND_KM
        weights = np.exp(_BLEND_SHARPNESS * np.minimum(ahead, 0)) * is_near
        blends = np.add.reduceat(weights[:, None] * measures.points, measures.starts[:-1])
        circles[:, place, :2] = np.column_stack(from_cartesian(blends))
        # An alternative is sized as if those above it had been ruled out.
        outlooks = outlook(measures, np.where(ahead > 0, -20, scores), chosen)[1]
        circles[has_place, place, 2] = ranker.radii_km(outlooks[has_place])
    return circles


def _outside(queries: Sequence[Query], points: Array, knowledge: Knowledge) -> list[str]:
    areas = knowledge.areas
    countries, states, counties = np.transpose([query.areas for query in queries])
    is_in_county = areas.counties.distance_km(counties, points) < _AMONG_KM
    abroad, in_other_state = (
        ~(level.distance_km(own, points) < _OUTSIDE_KM) & (level.distance_to_any_km(points) < _AMONG_KM) & ~is_in_county
        for level, own in ((areas.countries, countries), (areas.states, states))
    )
    return [
        query.record.country * is_abroad or query.record.state * is_out
        for query, is_abroad, is_out in zip(queries, abroad.tolist(), in_other_state.tolist(), strict=True)
    ]
