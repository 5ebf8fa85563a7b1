"""Lines and areas for extended features, from the specimens collected on them.

Sites are complex points: east + north·i, in km on the plane about their place.
"""

import numpy as np
import shapely
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

from ...geodesy import Array
from ...groups import Groups, first_rows, least_rows, medians, numbered
from ...language.keys import LINE_KINDS
from ...progress import Progress
from ...tables.record_set import Texts
from .sampling import as_pairs

_MIN_SITES = 3
_MOST_SITES = 300
_MIN_EXTENT_KM = 0.3
_AREA_MARGIN_KM = 0.2
_STRAY_FACTOR = 5
_PAIRS_AT_ONCE = 400_000


def footprints(kinds: Texts, sites: Array, groups: Groups, progress: Progress) -> Array:
    """For each place, a line or polygon through its group of sites, or None where they show no extent."""
    sites, owner = _telling_sites(sites, groups.owner)
    groups = Groups(np.bincount(owner, minlength=len(groups)))
    is_line = kinds.each(LINE_KINDS.__contains__, bool)
    shapes = np.full(len(groups), None)
    for draw, is_drawn_so in ((_spines, is_line), (_hulls, ~is_line)):
        places = np.flatnonzero(is_drawn_so & (groups.sizes > 0))
        for batch in progress.watch(Groups(groups.sizes[places] ** 2).batches(_PAIRS_AT_ONCE), every=1):
            own, rows = groups.take(places[batch])
            shapes[places[batch]] = draw(sites[rows], own)
    return shapes


def _telling_sites(sites: Array, owner: Array) -> tuple[Array, Array]:
    """Each place's distinct sites, without strays, thinned if there are many. A place with no extent keeps none."""
    sites = np.round(sites, 2)
    distinct = first_rows(numbered(owner, sites.real, sites.imag))
    sites, (places, labels) = sites[distinct], np.unique(owner[distinct], return_inverse=True)

    apart = np.abs(sites - (medians(sites.real, labels) + 1j * medians(sites.imag, labels))[labels])
    is_near = apart <= _STRAY_FACTOR * medians(apart, labels)[labels] + 1
    sites, groups = sites[is_near], Groups(np.bincount(labels[is_near]))

    is_sampled = groups.ranks() % (groups.sizes // _MOST_SITES + 1)[groups.owner] == 0
    sites, groups = sites[is_sampled], Groups.of_sizes(groups.sum(is_sampled))

    means = (groups.sum(sites.real) + 1j * groups.sum(sites.imag)) / groups.sizes
    has_extent = (groups.sizes >= _MIN_SITES) & groups.any(np.abs(sites - means[groups.owner]) >= _MIN_EXTENT_KM)
    return sites[has_extent[groups.owner]], places[groups.owner[has_extent[groups.owner]]]


def _hulls(sites: Array, groups: Groups) -> Array:
    hulls = shapely.concave_hull(shapely.multipoints(as_pairs(sites), indices=groups.owner), ratio=0.7)
    return shapely.buffer(hulls, _AREA_MARGIN_KM, quad_segs=2)


def _spines(sites: Array, groups: Groups) -> Array:
    """For each place, the longest path through the shortest tree that joins its sites, smoothed."""
    # One graph holds all the places, with an edge between every two sites of one place.
    later = Groups(groups.sizes[groups.owner] - 1 - groups.ranks())
    one, other = later.owner, later.owner + 1 + later.ranks()
    trees = minimum_spanning_tree(csr_matrix((np.abs(sites[one] - sites[other]), (one, other)), (len(sites),) * 2))

    # In a tree, the site farthest from any site is one end of the longest path.
    starts = least_rows(groups.owner, -dijkstra(trees, directed=False, indices=groups.starts, min_only=True))
    lengths, previous, _ = dijkstra(trees, directed=False, indices=starts, min_only=True, return_predecessors=True)
    path, previous = [], previous.tolist()
    for site in least_rows(groups.owner, -lengths).tolist():
        while site >= 0:
            path.append(site)
            site = previous[site]

    spine, owner = sites[path], groups.owner[path]
    inner = np.flatnonzero(owner[:-2] == owner[2:]) + 1
    spine[inner] = (spine[inner - 1] + 2 * spine[inner] + spine[inner + 1]) / 4
    return shapely.linestrings(as_pairs(spine), indices=owner)
