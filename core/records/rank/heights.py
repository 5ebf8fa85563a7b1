"""Lets a label's elevation rule out the namesakes that lie at quite another height."""

import numpy as np

from ...geodesy import Array, from_cartesian
from ...groups import Groups
from ...language.keys import EXTENDED_KINDS
from ...language.readings import Readings
from ...per_group import only, spread
from ..learn.knowledge import Knowledge
from ..learn.meanings import EXACT, Meanings
from .questions import Questions

# A namesake that misses the label's height by the first is not the one meant, if another is within the second.
_ANOTHER_HEIGHT_M, _SAME_HEIGHT_M = 1500.0, 300.0
_AT_THE_PLACE = ("listed", "at", "in", "on", "near", "top", "side")


def at_another_height(
    by_clause: Groups, meanings: Meanings, reading: Readings, asked: Array, questions: Questions, knowledge: Knowledge
) -> Array:
    """For each meaning. `reading` and `asked` have each clause's words and question."""
    terrain, heights_m = knowledge.maps and knowledge.maps.terrain, knowledge.extents.heights_m[meanings.anchor]
    is_torn = (by_clause.sizes > 1) & reading.has_relation(*_AT_THE_PLACE)
    if not terrain:
        is_torn &= only(by_clause, ~np.isnan(heights_m)).sizes > 1
    if not is_torn.any():
        return np.zeros(len(heights_m), bool)
    lowest_m, highest_m = (spread(by_clause, metres[asked]) for metres in questions.records.elevation[:2])
    is_asked = spread(by_clause, is_torn) & ~np.isnan(lowest_m)
    if terrain:
        rows = np.flatnonzero(is_asked)
        mapped_m = terrain.heights(*from_cartesian(knowledge.anchors.points[meanings.anchor[rows]]))
        heights_m[rows] = np.where(np.isnan(mapped_m), heights_m[rows], mapped_m)
    above_m = np.where(is_asked, heights_m - np.clip(heights_m, lowest_m, highest_m), np.nan)
    has_fit = by_clause.any((np.abs(above_m) < _SAME_HEIGHT_M) & (meanings.match == EXACT))
    # A specimen may be from far below a summit, and a river's one point does not show how high the rest of it is.
    is_off = (above_m < -_ANOTHER_HEIGHT_M) | ((above_m > _ANOTHER_HEIGHT_M) & ~meanings.kind.is_in("mountain"))
    is_off &= ~meanings.kind.is_in(*EXTENDED_KINDS) & ~meanings.is_told
    return np.asarray(is_off & spread(by_clause, has_fit))
