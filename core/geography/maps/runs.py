"""Gathers lines into runs: those of one name that follow on from each other."""

import numpy as np
import shapely
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ...geodesy import Array, cartesian
from ...groups import first_rows, numbered

# Lines follow on if they end in cells that touch.
_CELL_KM = 1.5


def runs_of(names: Array, shapes: Array) -> Array:
    """The number of each line's run, from 0. `names` are numbers too."""
    ends = np.vstack([shapely.get_coordinates(shapely.get_point(shapes, end)) for end in (0, -1)])
    cells = np.column_stack([np.tile(names, 2) * 10, cartesian(ends[:, 1], ends[:, 0]) // _CELL_KM]).astype(np.int64)
    cell_of_end = numbered(*cells.T)
    distinct = cells[first_rows(cell_of_end)]
    touching = KDTree(distinct, balanced_tree=False).query_pairs(1, p=np.inf, output_type="ndarray")
    links = np.hstack([touching.T, cell_of_end.reshape(2, -1)])
    graph = coo_matrix((np.ones(links.shape[1], bool), tuple(links)), shape=(len(distinct),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1][cell_of_end[: len(shapes)]])


def whole_runs(shapes: Array, runs: Array) -> Array:
    """Each run as one geometry of several lines."""
    order = runs.argsort(kind="stable")
    return np.asarray(shapely.multilinestrings(shapes[order], indices=runs[order]))
