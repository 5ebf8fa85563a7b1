"""Lines and areas for extended features, from the specimens collected on them."""

from statistics import median
from typing import Any

import numpy as np
import shapely
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

from ..geodesy import Array
from ..names.keys import LINE_KINDS
from .sampling import as_pairs

MIN_SITES = 3
_MOST_SITES = 300
_MIN_EXTENT_KM = 0.3
_AREA_MARGIN_KM = 0.2
_STRAY_FACTOR = 5


def footprint(kind: str, sites: Array) -> Any:
    """`sites` are distinct complex points in km. None where they show no extent."""
    if len(sites) < MIN_SITES:
        return None
    apart = np.abs(sites - complex(median(sites.real.tolist()), median(sites.imag.tolist())))
    sites = sites[apart <= _STRAY_FACTOR * median(apart.tolist()) + 1]
    sites = sites[:: len(sites) // _MOST_SITES + 1]
    if len(sites) < MIN_SITES or np.abs(sites - sites.mean()).max() < _MIN_EXTENT_KM:
        return None
    if kind in LINE_KINDS:
        return shapely.LineString(as_pairs(_spine(sites)))
    hull = shapely.concave_hull(shapely.multipoints(as_pairs(sites)), ratio=0.7)
    return shapely.buffer(hull, _AREA_MARGIN_KM, quad_segs=2)


def _spine(sites: Array) -> Array:
    """The longest path through the shortest tree that joins the sites, smoothed."""
    # Given dense, the distances would go through masked arrays, which is most of the time for a few sites.
    tree = minimum_spanning_tree(csr_matrix(np.abs(sites - sites[:, None])))
    start = dijkstra(tree, directed=False, indices=0).argmax()
    lengths, previous = dijkstra(tree, directed=False, indices=start, return_predecessors=True)
    path = [lengths.argmax()]
    while path[-1] != start:
        path.append(previous[path[-1]])
    spine = sites[path]
    spine[1:-1] = (spine[:-2] + 2 * spine[1:-1] + spine[2:]) / 4
    return spine
