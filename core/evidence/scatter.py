"""Things that are known only by a scatter of points, such as a county, or the collecting sites along a road."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..geodesy import Array
from ..groups import gather
from ..per_group import checksums, looked_up

FAR_KM = 1000.0
_APART = 1e5
# From afar many points are all but equally near. Allowing this share too much spares a search of them all.
_SLACK = 0.1
_ALWAYS_SOUGHT_KM = 50.0
_LEAF_POINTS = 24
_CELLS_ACROSS = 8192


class Scatters:
    """Nearest-neighbour searches within many numbered scatters at once. The number -1 stands for no scatter."""

    def __init__(self, numbers: Array, points: Array, cell_km: float = 2.0) -> None:
        self._tree = KDTree(_kept_apart(numbers, points), _LEAF_POINTS, balanced_tree=False)
        self._cell_km = cell_km

    @property
    def points(self) -> Array:
        return self._tree.data[:, 1:]

    def nearest(
        self, numbers: Array, points: Array, ranks: list[int], within_km: float = FAR_KM, slack: float = _SLACK
    ) -> tuple[Array, Array]:
        """The distances from each point to the nearest of its scatter, and their rows, with a column for each rank.

        Where there is none so near, the distance is `within_km` and the row is one past the last.
        """
        sought = _kept_apart(numbers, points)
        distances, rows = self._tree.query(sought, k=ranks, eps=slack, distance_upper_bound=within_km)
        return np.minimum(distances, within_km), rows

    def nearest_to_repeated(
        self, numbers: Array, points: Array, ranks: list[int], within_km: float = FAR_KM
    ) -> tuple[Array, Array]:
        """The same, but quicker where many questions recur, as those of records from one place do."""
        questions = checksums(numbers, *points.astype(np.float32).view(np.int32).T)
        _, firsts, same = np.unique(questions, return_index=True, return_inverse=True)
        order = numbers[firsts].argsort()  # One scatter at a time, so that its part of the tree stays at hand.
        distances, rows = self.nearest(numbers[firsts[order]], points[firsts[order]], ranks, within_km)
        back = order.argsort()[same]
        return distances.take(back, axis=0), rows.take(back, axis=0)

    def distance_km(self, numbers: Array, points: Array, rank: int = 1) -> Array:
        """From each point to the nearest, or the `rank`th, of its scatter; NaN where it has none.

        Few points need a search. One that is far from its whole scatter is measured to the box around it, and one in
        the same cell as its nearest is taken to be on it.
        """
        distances, asked = np.full(len(numbers), np.nan), np.flatnonzero(numbers >= 0)
        if not len(asked):
            return distances
        numbers, points = numbers[asked].astype(np.intp), points[asked]
        counts, lows, highs = (column[numbers] for column in self._boxes)
        km = np.linalg.norm(points - np.clip(points, lows, highs), axis=1)
        km[counts < rank] = FAR_KM
        is_sought = km < np.minimum(2 * np.linalg.norm(highs - lows, axis=1) + _ALWAYS_SOUGHT_KM, FAR_KM)
        if rank == 1:
            cells = cells_of(numbers, points, self._cell_km)
            is_on = self._occupied[self._occupied[:-1].searchsorted(cells)] == cells
            km[is_on], is_sought[is_on] = 0, False
        km[is_sought] = self.nearest_to_repeated(numbers[is_sought], points[is_sought], [rank])[0][:, 0]
        distances[asked] = np.minimum(km, FAR_KM)
        return distances

    def sizes(self, numbers: Array) -> tuple[Array, Array]:
        """How many points each scatter has, and how many km across it is; NaN for no scatter."""
        if not len(self.points):
            return np.full(len(numbers), np.nan), np.full(len(numbers), np.nan)
        counts, lows, highs = self._boxes
        return looked_up(counts, numbers), looked_up(np.linalg.norm(highs - lows, axis=1), numbers)

    def _numbers(self) -> Array:
        return np.round(self._tree.data[:, 0] / _APART).astype(np.intp)

    @cached_property
    def _occupied(self) -> Array:
        return np.sort(cells_of(self._numbers(), self.points, self._cell_km))

    @cached_property
    def _boxes(self) -> tuple[Array, Array, Array]:
        """How many points each scatter has, and their least and greatest coordinates. No scatter may be empty."""
        by_scatter, order = gather(self._numbers())
        lows, highs = (end.reduceat(self.points[order], by_scatter.starts) for end in (np.minimum, np.maximum))
        return by_scatter.sizes, lows, highs


def cells_of(numbers: Array, points: Array, cell_km: float) -> Array:
    """One whole number for each scatter and cell. A cell must be 2 km wide or more."""
    cells = numbers.astype(np.int64)
    for axis in np.round(points / cell_km).astype(np.int64).T:
        cells = cells * _CELLS_ACROSS + axis
    return cells


def _kept_apart(numbers: Array, points: Array) -> Array:
    """A fourth axis puts each scatter far from every other."""
    return np.column_stack([numbers * _APART, points])
