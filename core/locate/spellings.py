"""Merges the clusters of mentions whose names are spellings of one another."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..gazetteer.index import NameMap
from ..gazetteer.matching import alike_nearby
from ..geodesy import Array
from ..progress import SILENT, Progress
from .namesakes import Clusters

_REACH_KM = 8.0
_FARTHEST_KM = 100.0
_RIVAL_RECORDS = 4


class Hosts(NamedTuple):
    clusters: Array
    """For each place, the cluster that gives it its name and centre. The largest come first."""
    place_of: Array
    """For each cluster."""


def choose_hosts(clusters: Clusters, progress: Progress = SILENT) -> Hosts:
    """Each cluster joins the largest nearby one with a like name, so chains of small slips cannot drift."""
    order = _largest_first(clusters, progress)
    keys = [clusters.keys[at] for at in progress.watch(order)]
    sizes, centres, spreads = clusters.sizes[order], clusters.centres[order], clusters.spreads_km[order]
    reaches = np.minimum(_REACH_KM + 2 * spreads + clusters.slacks_km[order], _FARTHEST_KM)
    themselves = NameMap(((key,) for key in progress.watch(keys)), centres)
    alike: dict[int, list[tuple[int, bool]]] = defaultdict(list)
    for index, matches in progress.watch(alike_nearby(themselves, keys, centres, reaches, progress).items()):
        for match in matches:
            is_spacing = keys[index].replace(" ", "") == match.key.replace(" ", "")
            alike[max(index, match.entry)].append((min(index, match.entry), is_spacing))
    host_of = np.arange(len(keys))
    for index in progress.watch(sorted(alike)):
        for host, is_spacing in sorted(alike[index]):
            # Two names that are both in common use are two places, unless their mentions coincide.
            are_rivals = not is_spacing and sizes[index] >= max(_RIVAL_RECORDS, sizes[host] / 5)
            is_apart = are_rivals and np.linalg.norm(centres[index] - centres[host]) > 1 + spreads[host] / 2
            if host_of[host] == host != index and not is_apart:
                host_of[index] = host
                break
    hosts, places = np.unique(host_of, return_inverse=True)
    return Hosts(order[hosts], places[order.argsort()])


def _largest_first(clusters: Clusters, progress: Progress) -> Array:
    """Ties go by name and position, so that the order of the records does not matter."""
    rank_of = {key: rank for rank, key in enumerate(progress.watch(sorted(dict.fromkeys(clusters.keys))))}
    ranks = np.fromiter(map(rank_of.__getitem__, progress.watch(clusters.keys)), dtype=int)
    return progress.wait_for(lambda: np.lexsort((*clusters.centres.T[::-1], ranks, -clusters.sizes)))
