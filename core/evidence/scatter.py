"""Things that are known only by a scatter of points, such as a county, or the collecting sites along a road."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..geodesy import Array

FAR_KM = 1000.0
_APART = 1e5
# From afar many points are all but equally near. Allowing this share too much spares a search of them all.
_SLACK = 0.1
_CELL_KM = 2.0
_CELLS_ACROSS = 8192


class Scatters:
    """Nearest-neighbour searches within many numbered scatters at once. The number -1 stands for no scatter."""

    def __init__(self, numbers: Array, points: Array) -> None:
        self._tree = KDTree(_kept_apart(numbers, points), balanced_tree=False)

    def nearest(
        self, numbers: Array, points: Array, ranks: list[int], within_km: float = FAR_KM
    ) -> tuple[Array, Array]:
        """The distances from each point to the nearest of its scatter, and their rows, with a column for each rank.

        Where there is none so near, the distance is `within_km` and the row is one past the last.
        """
        sought = _kept_apart(numbers, points)
        distances, rows = self._tree.query(sought, k=ranks, eps=_SLACK, distance_upper_bound=within_km)
        return np.minimum(distances, within_km), rows

    def distance_km(self, numbers: Array, points: Array, rank: int = 1) -> Array:
        """From each point to the nearest, or the `rank`th, of its scatter; NaN where it has none.

        A point in the same 2 km cell as its nearest is taken to be on it, which spares most of the searches.
        """
        distances = np.where(numbers < 0, np.nan, 0.0)
        is_sought = numbers >= 0
        if rank == 1 and len(self._occupied):
            cells = cells_of(numbers, points)
            is_sought &= self._occupied[self._occupied[:-1].searchsorted(cells)] != cells
        distances[is_sought] = self.nearest(numbers[is_sought], points[is_sought], [rank])[0][:, 0]
        return distances

    @cached_property
    def _occupied(self) -> Array:
        return np.sort(cells_of(np.round(self._tree.data[:, 0] / _APART), self._tree.data[:, 1:]))


def cells_of(numbers: Array, points: Array) -> Array:
    """One whole number for each scatter and 2 km cell."""
    cells = numbers.astype(np.int64)
    for axis in np.round(points / _CELL_KM).astype(np.int64).T:
        cells = cells * _CELLS_ACROSS + axis
    return cells


def _kept_apart(numbers: Array, points: Array) -> Array:
    """A fourth axis puts each scatter far from every other."""
    return np.column_stack([numbers * _APART, points])
