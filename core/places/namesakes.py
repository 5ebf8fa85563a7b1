"""Tells apart the places that share a name, by where their mentions put them."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..geodesy import EARTH_RADIUS_KM, Array
from ..groups import Groups, first_rows, gather, medians, numbered, objects
from ..language.keys import name_parts
from ..language.mentions import Mentions
from ..progress import SILENT, Progress
from ..tables.record_set import Texts
from .inversion import implied_points

_GAP_FACTORS = {"range": 3, "region": 5, "admin": 8, "route": 8, "reserve": 2}
_CELLS_PER_GAP = 6
_OFFSET_SLACK = 0.6
_WELL_ATTESTED = 3
_MOST_HOSTS = 50
_SAMPLE = 50
_MENTIONS_AT_ONCE = 30_000


@dataclass(frozen=True, eq=False)
class Clusters:
    """The mentions of one name in one area are a cluster. This is all that is needed to merge it with others."""

    key: Texts
    size: Array
    centre: Array
    spread_km: Array
    slack_km: Array
    """How far long offsets may have thrown the centre."""

    def __len__(self) -> int:
        return len(self.size)

    def take(self, keys: Array) -> "Clusters":
        numbers = self.size[keys], self.centre[keys], self.spread_km[keys], self.slack_km[keys]
        return Clusters(self.key.take(keys), *numbers)


def namesake_clusters(mentions: Mentions, gap_km: float, progress: Progress = SILENT) -> tuple[Clusters, Array]:
    """The clusters, and the number of each mention's. A name's clusters depend on its own mentions alone."""
    keys = mentions.readings.key.take(mentions.reading_keys)
    by_key, order = progress.wait_for(lambda: gather(keys.codes))
    parts, cluster_of, count = [], np.zeros(len(mentions), np.int32), 0
    for batch in progress.track(by_key.batches(_MENTIONS_AT_ONCE), every=1):
        if len(rows := order[by_key.take(batch)[1]]):
            own = mentions.take(rows)
            clusters, labels = _without_strays(*_split_at_gaps(own, gap_km), own, gap_km)
            cluster_of[rows] = labels + count
            count += len(clusters)
            parts.append((clusters.key.codes, clusters.size, clusters.centre, clusters.spread_km, clusters.slack_km))
    nothing = np.zeros(0, np.int32), np.zeros(0, int), np.zeros((0, 3)), np.zeros(0), np.zeros(0)
    codes, *numbers = map(np.concatenate, zip(nothing, *parts, strict=True))
    return Clusters(Texts(codes, keys.values), *numbers), cluster_of


def _split_at_gaps(mentions: Mentions, gap_km: float) -> tuple[Clusters, Array]:
    """Mentions of one key are one cluster unless a gap separates them. A gap of 0 never splits."""
    keys = mentions.reading.key.compact()
    points = implied_points(mentions)
    labels = link(points / (gap_km * keys.each(_gap_factor, float))[:, None], keys.codes) if gap_km else keys.codes
    centres = median_points(points, labels)
    spreads = medians(np.linalg.norm(points - centres[labels], axis=1), labels)
    slacks = _OFFSET_SLACK * medians(np.nan_to_num(mentions.reading.distance_km), labels)
    return Clusters(
        mentions.reading.key.take(first_rows(labels)), np.bincount(labels), centres, spreads, slacks
    ), labels


def _gap_factor(key: str) -> float:
    """Large features have wider gaps between their specimens."""
    return 3 if key.endswith(" river") else _GAP_FACTORS.get(name_parts(key).kind, 1)


def median_points(points: Array, labels: Array) -> Array:
    """The middle of the earth-centred points that have each label, brought back to the earth's surface."""
    centres = np.column_stack([medians(points[:, axis], labels) for axis in range(3)])
    return centres * (EARTH_RADIUS_KM / np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-9))


def link(points: Array, groups: Array) -> Array:
    """Labels alike the points of a group that a chain of steps no longer than 1 joins.

    Points are first rounded to cells, which keeps the pairs few however many mentions there are.
    """
    cells = np.round(points * _CELLS_PER_GAP).astype(np.int64)
    cell_of = numbered(*cells.T[::-1], groups)
    firsts = first_rows(cell_of)
    # The group is one more axis, along which neighbours are out of each other's reach.
    distinct = np.column_stack([groups[firsts] * 2.0, cells[firsts] * (1 / _CELLS_PER_GAP)])
    pairs = KDTree(distinct, balanced_tree=False).query_pairs(1.0, output_type="ndarray")
    graph = coo_matrix((np.ones(len(pairs)), pairs.T), shape=(len(distinct),) * 2)
    return connected_components(graph, directed=False)[1][cell_of]


def _without_strays(clusters: Clusters, labels: Array, mentions: Mentions, gap_km: float) -> tuple[Clusters, Array]:
    """Joins to a larger namesake each cluster that nearly touches it, or that is only a stray record.

    A lone record far from a well-cited place is more often misplaced than a namesake, unless its county differs.
    """
    sizes, centres = clusters.size.tolist(), list(zip(*clusters.centre.T.tolist(), strict=True))
    reaches = (gap_km * 0.8 + clusters.slack_km).tolist()
    by_cluster, order = gather(labels)
    is_lone, counties = _sites_and_counties(by_cluster, mentions.take(order))

    largest_first = np.lexsort((-clusters.size, clusters.key.codes))
    by_key = Groups(np.unique(clusters.key.codes, return_counts=True)[1])
    host_of = np.arange(len(clusters))
    for largest, *others in by_key.split(largest_first.tolist()):
        kept = [largest]
        for cluster in others:
            hosts: list[tuple[float, int, int]] = []
            own, centre, reach, size = counties[cluster], centres[cluster], reaches[cluster], sizes[cluster]
            for host in kept:
                distance = math.dist(centres[host], centre)
                is_dwarfed = is_lone[cluster] and sizes[host] >= _WELL_ATTESTED * size
                is_stray = is_dwarfed and (not counties[host] or not own & ~counties[host])
                if is_stray or distance <= reach or distance <= reaches[host]:
                    hosts.append((distance, len(hosts), host))
            if hosts:
                host_of[cluster] = host = min(hosts)[2]
                sizes[host] += size
            elif len(kept) < _MOST_HOSTS:
                kept.append(cluster)
    left, labels = np.unique(host_of[labels], return_inverse=True)
    return replace(clusters.take(left), size=np.bincount(labels)), labels


def _sites_and_counties(by_cluster: Groups, mentions: Mentions) -> tuple[list[bool], list[int]]:
    """For each cluster, whether its specimens share one position, and a bit for each county that they give."""
    specimen = mentions.specimen
    first = by_cluster.starts[by_cluster.owner]
    is_elsewhere = (specimen.latitude != specimen.latitude[first]) | (specimen.longitude != specimen.longitude[first])
    county = specimen.county.compact().composed().changed(str.casefold)
    bits = objects([1 << code if name else 0 for code, name in enumerate(county.values)])
    groups, rows = by_cluster.distinct(county.codes)
    counties = np.bitwise_or.reduceat(bits[county.codes[rows]], groups.starts).tolist()
    return (~by_cluster.any(is_elsewhere & (by_cluster.ranks() < _SAMPLE))).tolist(), counties
