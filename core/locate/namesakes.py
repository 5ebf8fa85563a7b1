"""Tells apart the places that share a name, by where their mentions put them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..geodesy import EARTH_RADIUS_KM, Array
from ..names.keys import name_parts
from ..text.mentions import Mention

_GAP_FACTORS = {"range": 3, "region": 5, "admin": 8, "route": 8, "reserve": 2}
_CELLS_PER_GAP = 6
_OFFSET_SLACK = 0.6
_WELL_ATTESTED = 3


@dataclass(slots=True, eq=False)
class Cluster:
    key: str
    members: list[int]
    centre: Array
    spread_km: float
    slack_km: float
    """How far long offsets may have thrown the centre."""


def group_medians(values: Array, groups: Array) -> Array:
    """The median of each group; groups are numbered from 0 with none missing."""
    counts = np.bincount(groups)
    starts = np.cumsum(counts) - counts
    ordered = values[np.lexsort((values, groups))]
    return (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2


def cluster_by_name(mentions: Sequence[Mention], points: Array, gap_km: float) -> list[Cluster]:
    """Mentions of one key are one cluster unless a gap separates them. A gap of 0 never splits."""
    numbers: dict[str, int] = {}
    key_numbers = np.array([numbers.setdefault(mention.reading.key, len(numbers)) for mention in mentions])
    keys = list(numbers)
    gaps = gap_km * np.array([_gap_factor(key) for key in keys])
    labels = link(points / gaps[key_numbers, None], key_numbers) if gap_km else key_numbers

    centres = np.column_stack([group_medians(points[:, axis], labels) for axis in range(3)])
    centres *= EARTH_RADIUS_KM / np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-9)
    spreads = group_medians(np.linalg.norm(points - centres[labels], axis=1), labels)
    slacks = _OFFSET_SLACK * group_medians(np.array([mention.reading.distance_km or 0 for mention in mentions]), labels)
    members: list[list[int]] = [[] for _ in spreads]
    for index, label in enumerate(labels.tolist()):
        members[label].append(index)
    return [
        Cluster(mentions[indices[0]].reading.key, indices, centre, spread, slack)
        for indices, centre, spread, slack in zip(members, centres, spreads.tolist(), slacks.tolist(), strict=True)
    ]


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


def absorb_strays(namesakes: list[Cluster], mentions: Sequence[Mention], gap_km: float) -> list[Cluster]:
    """A lone record far from a well-attested place is more often misplaced than a namesake, unless its county
    differs.
    """
    kept: list[Cluster] = []
    counties: dict[Cluster, set[str]] = {}
    for cluster in sorted(namesakes, key=lambda cluster: -len(cluster.members)):
        own = {mentions[index].specimen.county.casefold() for index in cluster.members} - {""}
        is_lone = (
            len({(mentions[i].specimen.latitude, mentions[i].specimen.longitude) for i in cluster.members[:50]}) == 1
        )
        hosts: list[tuple[float, int, Cluster]] = []
        for host in kept[:50]:
            distance = math.dist(host.centre, cluster.centre)
            dwarfs = len(host.members) >= _WELL_ATTESTED * len(cluster.members)
            is_stray = is_lone and dwarfs and (not own or not counties[host] or own <= counties[host])
            if is_stray or distance <= gap_km * 0.8 + max(cluster.slack_km, host.slack_km):
                hosts.append((distance, len(hosts), host))
        if hosts:
            min(hosts)[2].members += cluster.members
        else:
            kept.append(cluster)
            counties[cluster] = own
    return kept
