"""Merges the clusters of mentions whose names are spellings of one another."""

from typing import NamedTuple

import numpy as np

from ..geodesy import Array
from ..geography.index import NameMap
from ..geography.matching import alike_nearby
from ..progress import SILENT, Progress
from .namesakes import Clusters

_REACH_KM = 8.0
_FARTHEST_KM = 100.0
_RIVAL_RECORDS = 4


class Hosts(NamedTuple):
    clusters: Clusters
    """For each place, the cluster that gives it its name and centre. The largest come first."""
    place_of: Array
    """For each of the clusters that were merged."""


def choose_hosts(clusters: Clusters, progress: Progress = SILENT) -> Hosts:
    """Each cluster joins the largest nearby one with a like name, so chains of small slips cannot drift."""
    order = progress.wait_for(lambda: _largest_first(clusters))
    clusters = clusters.take(order)
    host_of = np.arange(len(clusters))
    for guest, host in progress.watch(_possible_merges(clusters, progress)):
        if host_of[guest] == guest and host_of[host] == host:
            host_of[guest] = host
    hosts, places = np.unique(host_of, return_inverse=True)
    return Hosts(clusters.take(hosts), places[order.argsort()])


def _largest_first(clusters: Clusters) -> Array:
    """Ties go by name and position, so that the order of the records does not matter."""
    keys = clusters.key.values
    ranks = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
    return np.lexsort((*clusters.centre.T[::-1], ranks[clusters.key.codes], -clusters.size))


def _possible_merges(clusters: Clusters, progress: Progress) -> "zip[tuple[int, int]]":
    """The numbers of each cluster and of a larger one that it may join, in order."""
    reaches = np.minimum(_REACH_KM + 2 * clusters.spread_km + clusters.slack_km, _FARTHEST_KM)
    themselves = NameMap(clusters.key, np.arange(len(clusters)), clusters.centre)
    matches = alike_nearby(themselves, clusters.key, clusters.centre, reaches, progress)
    guests, hosts = np.maximum(matches.query, matches.entry), np.minimum(matches.query, matches.entry)

    # Two names that are both in common use are two places, unless their mentions coincide.
    unspaced = [clusters.key.take(side).compact().each(lambda key: key.replace(" ", "")) for side in (guests, hosts)]
    is_common = clusters.size[guests] >= np.maximum(_RIVAL_RECORDS, clusters.size[hosts] / 5)
    are_apart = is_common & (unspaced[0] != unspaced[1]) & (matches.distance_km > 1 + clusters.spread_km[hosts] / 2)
    order = np.lexsort((hosts, guests))
    order = order[~are_apart[order]]
    return zip(guests[order].tolist(), hosts[order].tolist(), strict=True)
