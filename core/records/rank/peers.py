"""What the records of one run show of each other: roughly where those that write the same areas were collected.

This is never evidence of a position. It can only put a county's outline in doubt, and choose among namesakes.
"""

import numpy as np

from ...evidence.scatter import Scatters
from ...geodesy import Array
from ...groups import first_rows, numbered

_WITNESSES = 3
_FEWEST_TO_JUDGE = 8
_NEAR_THE_OUTLINE_KM = 30.0
_LEAST_SHARE_NEAR = 0.6
# With this many places to judge by, a few strays no longer excuse it.
_MANY, _LEAST_SHARE_OF_MANY = 40, 0.75


class Peers:
    def __init__(self, labels: Array, names: Array, points: Array) -> None:
        """From clauses whose names mean one place only: the label of each one's record, its name, and that place."""
        once = first_rows(numbered(labels, names))
        self.labels, self.points = labels[once], points[once]
        self._places = Scatters(self.labels, self.points)

    def distance_km(self, labels: Array, points: Array) -> Array:
        """From each point to where a few of its label's places lie; NaN for a label with too few to judge by."""
        is_known = np.bincount(self.labels, minlength=labels.max(initial=0) + 1)[labels] >= _FEWEST_TO_JUDGE
        km = np.full(len(labels), np.nan)
        km[is_known] = self._places.nearest(labels[is_known], points[is_known], [_WITNESSES])[0][:, 0]
        return km

    def labels_elsewhere(self, outside_km: Array) -> Array:
        """The labels whose places often lie far outside an outline of the same name, which is then another area's.

        `outside_km` is for each of `points`.
        """
        counts = np.bincount(self.labels)
        near = np.bincount(self.labels, ~(outside_km > _NEAR_THE_OUTLINE_KM))
        least_share = np.where(counts >= _MANY, _LEAST_SHARE_OF_MANY, _LEAST_SHARE_NEAR)
        return np.flatnonzero((counts >= _FEWEST_TO_JUDGE) & (near < least_share * counts))
