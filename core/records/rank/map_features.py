"""Measures how well each proposed position fits the areas and the terrain."""

import numpy as np
import shapely

from ...geodesy import Array, from_cartesian
from ...groups import Groups
from ...per_group import best_rows, greatest, looked_up, only, spread
from ..learn.knowledge import Knowledge
from .cases import Cases
from .proposals import Proposals

GROUND_FEATURES = ("outside county km", "at sea km", "height fit", "height fit, against the best", "relief fit")
"""Each is NaN where there is no map to tell."""

_WITHIN = ("listed", "in", "at", "on")


def ground_features(cases: Cases, proposals: Proposals, by_question: Groups) -> dict[str, Array]:
    features = dict.fromkeys(GROUND_FEATURES, np.full(len(proposals), np.nan, np.float32))
    if (ground := cases.ground) is None:
        return features
    question, points = proposals.question, proposals.point
    features["outside county km"] = ground.county.outside_km(question, points)
    if ground.land:
        features["at sea km"] = ground.land.outside_km(question, points)
    if ground.height:
        features["height fit"] = fit = ground.height.log_likelihood(question, points)
        features["height fit, against the best"] = fit - spread(by_question, greatest(by_question, fit))
    if ground.relief:
        rows = np.flatnonzero(proposals.candidate >= 0)
        features["relief fit"] = fit = np.full(len(proposals), np.nan)
        fit[rows] = ground.relief.log_likelihood(proposals.candidate[rows], points[rows])
    return features


def named_areas(cases: Cases, knowledge: Knowledge, question: Array, points: Array) -> tuple[Array, Array]:
    """For each point: whether its description puts it in a polygon, and the smallest such that holds it, or -1.

    The polygons are those of candidates, such as parks and islands.
    """
    clauses, candidates = cases.clauses, cases.clauses.candidates
    is_area = knowledge.extents.is_polygon[candidates.anchor]
    is_area &= spread(clauses.by_clause, clauses.reading.has_relation(*_WITHIN))
    if not is_area.any():
        return np.zeros(len(question), bool), np.full(len(question), -1)
    by_question = Groups.of_sizes(clauses.by_question.sum(only(clauses.by_clause, is_area).sizes))
    by_point, rows = by_question.take(question)
    candidate = np.flatnonzero(is_area)[rows]
    latitude, longitude = (spread(by_point, degrees) for degrees in from_cartesian(points))
    holds = shapely.intersects_xy(knowledge.extents.polygons[candidates.anchor[candidate]], longitude, latitude)
    smallest = best_rows(by_point, np.where(holds, -candidates.radial_km[candidate], np.nan))
    return by_point.sizes > 0, looked_up(candidate, smallest, -1)
