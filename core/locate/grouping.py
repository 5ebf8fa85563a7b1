"""Gathers mentions into places: namesakes apart, spellings together."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..gazetteer.entries import Entry
from ..gazetteer.index import Gazetteer
from ..gazetteer.matching import alike_nearby
from ..geodesy import Array, cartesian, from_cartesian
from ..names.folding import fold
from ..names.keys import name_key
from ..names.lexicon import lexicon
from ..progress import SILENT, Progress
from ..settings import NAMESAKE_GAP_KM
from ..text.mentions import Mention
from .inversion import implied_positions
from .namesakes import Cluster, absorb_strays, cluster_by_name
from .places import Place

_VARIANT_REACH_KM = 8.0
_RIVAL_RECORDS = 4
_LITTLE_WORDS = frozenset().union(
    *(lexicon().entries("grammar", key) for key in ("of", "joining of", "definite", "name article", "and"))
)
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")


class Summary(NamedTuple):
    """All that must be known of a cluster to merge it with those of other names."""

    key: str
    size: int
    centre: Array
    spread_km: float
    slack_km: float

    @classmethod
    def of(cls, cluster: Cluster) -> "Summary":
        return cls(cluster.key, len(cluster.members), cluster.centre, cluster.spread_km, cluster.slack_km)


class Outline(NamedTuple):
    """A place, but for its mentions."""

    place_id: str
    clusters: list[int]
    """The numbers of the summaries that it is made of."""
    host: Summary
    namesakes: int

    def place(self, mentions: list[Mention]) -> Place:
        key, _, centre, spread_km, slack_km = self.host
        name = display_name([mention.reading.full_name for mention in mentions if mention.reading.key == key])
        spread_km += slack_km / len(mentions) ** 0.5
        return Place(self.place_id, name, key, mentions, centre, spread_km, self.namesakes)


def group_places(
    mentions: Sequence[Mention], gap_km: float = NAMESAKE_GAP_KM, progress: Progress = SILENT
) -> list[Place]:
    clusters = namesake_clusters(mentions, gap_km, progress.part(0.2, 0.3))
    outlines = outline_places([Summary.of(cluster) for cluster in clusters], progress.part(0.3, 0.9))
    return [
        outline.place([mentions[index] for index in sorted(i for at in outline.clusters for i in clusters[at].members)])
        for outline in progress.part(0.9, 1).track(outlines)
    ]


def namesake_clusters(mentions: Sequence[Mention], gap_km: float, progress: Progress = SILENT) -> list[Cluster]:
    """A name's clusters depend on its own mentions alone."""
    if not mentions:
        return []
    by_key = defaultdict(list)
    for cluster in cluster_by_name(mentions, cartesian(*implied_positions(mentions)), gap_km):
        by_key[cluster.key].append(cluster)
    return [
        cluster
        for namesakes in progress.track(list(by_key.values()))
        for cluster in (absorb_strays(namesakes, mentions, gap_km) if len(namesakes) > 1 else namesakes)
    ]


def outline_places(summaries: Sequence[Summary], progress: Progress = SILENT) -> list[Outline]:
    if not summaries:
        return []
    groups = _merge_variants(summaries, progress.part(0, 0.9))
    namesakes_of = Counter(summaries[group[0]].key for group in groups)
    outlines = []
    taken: Counter[str] = Counter()
    for group in progress.part(0.9, 1).track(groups):
        host = summaries[group[0]]
        place_id = _place_id(host)
        taken[place_id] += 1
        place_id += f"-{taken[place_id]}" if taken[place_id] > 1 else ""
        outlines.append(Outline(place_id, group, host, namesakes_of[host.key]))
    return outlines


def place_of(place_id: str, name: str, mentions: Sequence[Mention]) -> Place:
    """The place that a reviewer has made of these mentions."""
    points = cartesian(*implied_positions(mentions))
    centre = cartesian(*from_cartesian(np.median(points, axis=0)))
    return Place(
        place_id,
        name,
        name_key(name),
        list(mentions),
        centre,
        float(np.median(np.linalg.norm(points - centre, axis=1))),
    )


def _merge_variants(summaries: Sequence[Summary], progress: Progress) -> list[list[int]]:
    """Each cluster joins the largest nearby one with a like name, so chains of small slips cannot drift.

    Gives the numbers of each group's summaries, the host's first.
    """
    order = sorted(
        range(len(summaries)), key=lambda at: (-summaries[at].size, summaries[at].key, *summaries[at].centre.tolist())
    )
    clusters, groups = [summaries[at] for at in order], [[at] for at in order]
    sizes = [cluster.size for cluster in clusters]
    centres = np.array([cluster.centre for cluster in clusters])
    latitudes, longitudes = from_cartesian(centres)
    keys = [cluster.key for cluster in clusters]
    themselves = Gazetteer([Entry(*entry) for entry in zip(keys, latitudes.tolist(), longitudes.tolist(), strict=True)])
    reaches = np.array([_VARIANT_REACH_KM + 2 * cluster.spread_km + cluster.slack_km for cluster in clusters])
    alike: dict[int, list[tuple[int, bool]]] = defaultdict(list)
    for index, matches in enumerate(alike_nearby(themselves, keys, centres, np.minimum(reaches, 100), progress)):
        for match in matches:
            is_spacing = keys[index].replace(" ", "") == match.key.replace(" ", "")
            alike[max(index, match.entry)].append((min(index, match.entry), is_spacing))

    merged = set()
    for index in sorted(alike):
        for host, is_spacing in sorted(alike[index]):
            # Two names that are both in common use are two places, unless their mentions coincide.
            are_rivals = not is_spacing and sizes[index] >= max(_RIVAL_RECORDS, sizes[host] / 5)
            apart = np.linalg.norm(centres[index] - centres[host])
            if host not in merged and host != index and not (are_rivals and apart > 1 + clusters[host].spread_km / 2):
                groups[host] += groups[index]
                merged.add(index)
                break
    return [group for index, group in enumerate(groups) if index not in merged]


def _place_id(cluster: Summary) -> str:
    """From the name and a 100 km cell, so that it seldom changes when records are added."""
    cell = [round(axis / 100) for axis in cluster.centre.tolist()]
    return "p" + hashlib.sha256(f"{cluster.key} {cell}".encode()).hexdigest()[:11]


def display_name(spellings: Sequence[str]) -> str:
    """The commonest spelling, with capitals where the labels had none."""
    name = spellings[0]
    if len(spellings) > 1:
        counts = Counter(spellings)
        folded = Counter(fold(spelling) for spelling in spellings)
        name = max(
            counts, key=lambda s: (folded[fold(s)], not s.islower() and not s.isupper(), not s.isascii(), len(s), s)
        )
    if not name.islower() and not name.isupper():
        return " ".join(name.split())
    return _WORD.sub(
        lambda word: word[0] if word.start() and word[0] in _LITTLE_WORDS else word[0].capitalize(),
        " ".join(name.lower().split()),
    )
