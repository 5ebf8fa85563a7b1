"""Lines and areas for extended features, from the specimens collected on them."""

from statistics import median
from typing import Any

import numpy as np
import shapely
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

from ..geodesy import Array
from ..groups import Groups, first_rows, numbered
from ..names.keys import LINE_KINDS
from ..progress import Progress
from ..records.record_set import Texts
from .sampling import as_pairs

MIN_SITES = 3
_MOST_SITES = 300
_MIN_EXTENT_KM = 0.3
_AREA_MARGIN_KM = 0.2
_STRAY_FACTOR = 5


def footprints(kinds: Texts, sites: Array, groups: Groups, progress: Progress) -> Array:
    """A line, a polygon or None for each place. `sites` are complex points in km, grouped by place."""
    sites = np.round(sites, 2)
    distinct = first_rows(numbered(groups.owner, sites.real, sites.imag))
    sites, groups = sites[distinct], Groups(np.bincount(groups.owner[distinct], minlength=len(groups)))
    shapes = np.full(len(groups), None)
    for place in progress.track(np.flatnonzero(groups.sizes >= MIN_SITES).tolist(), every=64):
        shapes[place] = _footprint(kinds[place], sites[groups.span(place)])
    return shapes


def _footprint(kind: str, sites: Array) -> Any:
    """None where the sites show no extent."""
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
