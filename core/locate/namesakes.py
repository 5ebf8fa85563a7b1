"""Tells apart the places that share a name, by where their mentions put them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..geodesy import EARTH_RADIUS_KM, Array, cartesian
from ..names.keys import name_parts
from ..progress import SILENT, Progress
from ..text.mentions import Mention
from .inversion import implied_positions

_GAP_FACTORS = {"range": 3, "region": 5, "admin": 8, "route": 8, "reserve": 2}
_CELLS_PER_GAP = 6
_OFFSET_SLACK = 0.6
_WELL_ATTESTED = 3
_MENTIONS_AT_ONCE = 30_000

Item = TypeVar("Item")


class Cluster(NamedTuple):
    """All that must be known of one name's mentions in one area to merge them with those of other names."""

    key: str
    size: int
    centre: Array
    spread_km: float
    slack_km: float
    """How far long offsets may have thrown the centre."""


class Clusters(NamedTuple):
    """Many, as columns, since a million records make more than a million."""

    keys: list[str]
    sizes: Array
    centres: Array
    spreads_km: Array
    slacks_km: Array

    def at(self, number: int) -> Cluster:
        key, centre = self.keys[number], self.centres[number]
        return Cluster(key, self.sizes.item(number), centre, self.spreads_km.item(number), self.slacks_km.item(number))

    @classmethod
    def joined(cls, parts: "Sequence[Clusters]") -> "Clusters":
        nothing = cls([], np.zeros(0, dtype=int), np.zeros((0, 3)), np.zeros(0), np.zeros(0))
        keys, *columns = zip(nothing, *parts, strict=True)
        return cls(list(chain.from_iterable(keys)), *map(np.concatenate, columns))


def namesake_clusters(
    mentions: Sequence[Mention], gap_km: float, progress: Progress = SILENT
) -> tuple[Clusters, Array]:
    """The clusters, and the number of each mention's. A name's clusters depend on its own mentions alone."""
    numbers: dict[str, int] = {}
    keys = (numbers.setdefault(mention.reading.key, len(numbers)) for mention in progress.watch(mentions))
    key_numbers = np.fromiter(keys, dtype=np.int32)
    order = progress.wait_for(lambda: key_numbers.argsort(kind="stable"))
    cuts = np.unique(np.searchsorted(key_numbers[order], key_numbers[order[::_MENTIONS_AT_ONCE]]))
    parts, cluster_of, count = [], np.zeros(len(mentions), dtype=np.int32), 0
    for rows in progress.track(np.split(order, cuts)[1:], every=1):
        own = [mentions[row] for row in rows.tolist()]
        clusters, labels = _without_strays(*_by_name(own, key_numbers[rows], gap_km), own, gap_km)
        cluster_of[rows] = labels + count
        count += len(clusters.keys)
        parts.append(clusters)
    return Clusters.joined(parts), cluster_of


def gathered(items: Sequence[Item], groups: Array, progress: Progress = SILENT) -> Iterator[list[Item]]:
    """The items of each group in turn, in their own order; groups are numbered from 0 with none missing."""
    ordered = map(items.__getitem__, progress.wait_for(lambda: groups.argsort(kind="stable")))
    return (list(islice(ordered, size)) for size in np.bincount(groups).tolist())


def group_medians(values: Array, groups: Array) -> Array:
    """The median of each group; groups are numbered from 0 with none missing."""
    counts = np.bincount(groups)
    starts = np.cumsum(counts) - counts
    ordered = values[np.lexsort((values, groups))]
    return (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2


def _by_name(mentions: Sequence[Mention], key_numbers: Array, gap_km: float) -> tuple[Clusters, Array]:
    """Mentions of one key are one cluster unless a gap separates them. A gap of 0 never splits."""
    _, firsts, key_numbers = np.unique(key_numbers, return_index=True, return_inverse=True)
    keys = [mentions[first].reading.key for first in firsts.tolist()]
    gaps = gap_km * np.array([_gap_factor(key) for key in keys])
    points = cartesian(*implied_positions(mentions))
    labels = link(points / gaps[key_numbers, None], key_numbers) if gap_km else key_numbers
    centres = np.column_stack([group_medians(points[:, axis], labels) for axis in range(3)])
    centres *= EARTH_RADIUS_KM / np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-9)
    spreads = group_medians(np.linalg.norm(points - centres[labels], axis=1), labels)
    slacks = _OFFSET_SLACK * group_medians(np.array([mention.reading.distance_km or 0 for mention in mentions]), labels)
    own_keys = [keys[number] for number in key_numbers[np.unique(labels, return_index=True)[1]].tolist()]
    return Clusters(own_keys, np.bincount(labels), centres, spreads, slacks), labels


def _gap_factor(key: str) -> float:
    return 3 if key.endswith(" river") else _GAP_FACTORS.get(name_parts(key).kind, 1)


def link(points: Array, groups: Array) -> Array:
    """Single linkage at distance 1, within each group. Cells keep the pairs few however many mentions there are."""
    cells = np.column_stack([groups, np.round(points * _CELLS_PER_GAP)]).astype(np.int64)
    order = np.lexsort(cells.T)
    is_new = np.r_[True, np.diff(cells[order], axis=0).any(axis=1)]
    cell_of = np.empty(len(cells), dtype=np.int64)
    cell_of[order] = np.cumsum(is_new) - 1
    distinct = cells[order][is_new] * [2, *[1 / _CELLS_PER_GAP] * points.shape[1]]
    pairs = KDTree(distinct).query_pairs(1.0, output_type="ndarray")
    graph = coo_matrix((np.ones(len(pairs)), pairs.T), shape=(len(distinct),) * 2)
    return connected_components(graph, directed=False)[1][cell_of]


def _without_strays(
    clusters: Clusters, labels: Array, mentions: Sequence[Mention], gap_km: float
) -> tuple[Clusters, Array]:
    """A lone record far from a well-cited place is more often misplaced than a namesake, unless its county differs."""
    sizes, centres, slacks = clusters.sizes.tolist(), clusters.centres.tolist(), clusters.slacks_km.tolist()
    members = list(gathered([mention.specimen for mention in mentions], labels))
    namesakes = defaultdict(list)
    for number in np.argsort(-clusters.sizes, kind="stable").tolist():
        namesakes[clusters.keys[number]].append(number)
    host_of = np.arange(len(sizes))
    for numbers in (numbers for numbers in namesakes.values() if len(numbers) > 1):
        kept: dict[int, set[str]] = {}
        for number in numbers:
            own = {specimen.county.casefold() for specimen in members[number]} - {""}
            is_lone = len({(specimen.latitude, specimen.longitude) for specimen in members[number][:50]}) == 1
            hosts: list[tuple[float, int, int]] = []
            for host, counties in islice(kept.items(), 50):
                distance = math.dist(centres[host], centres[number])
                dwarfs = sizes[host] >= _WELL_ATTESTED * sizes[number]
                is_stray = is_lone and dwarfs and (not own or not counties or own <= counties)
                if is_stray or distance <= gap_km * 0.8 + max(slacks[number], slacks[host]):
                    hosts.append((distance, len(hosts), host))
            if hosts:
                host_of[number] = host = min(hosts)[2]
                sizes[host] += sizes[number]
            else:
                kept[number] = own
    left, labels = np.unique(host_of[labels], return_inverse=True)
    keys = [clusters.keys[number] for number in left.tolist()]
    return Clusters(keys, np.bincount(labels), *(column[left] for column in clusters[2:])), labels
