"""Gathers mentions into places: namesakes apart, spellings together."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..geodesy import cartesian, from_cartesian
from ..names.folding import fold
from ..names.keys import name_key
from ..names.lexicon import lexicon
from ..progress import SILENT, Progress
from ..settings import NAMESAKE_GAP_KM
from ..text.mentions import Mention
from .inversion import implied_positions
from .namesakes import Cluster, Clusters, gathered, namesake_clusters
from .places import Place
from .spellings import Hosts, choose_hosts

_LITTLE_WORDS = frozenset().union(
    *(lexicon().entries("grammar", key) for key in ("of", "joining of", "definite", "name article", "and"))
)
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")


class Outline(NamedTuple):
    """A place, but for its mentions."""

    place_id: str
    host: Cluster
    namesakes: int

    def place(self, mentions: list[Mention]) -> Place:
        key, _, centre, spread_km, slack_km = self.host
        name = display_name([mention.reading.full_name for mention in mentions if mention.reading.key == key])
        spread_km += slack_km / len(mentions) ** 0.5
        return Place(self.place_id, name, key, mentions, centre, spread_km, self.namesakes)


def group_places(
    mentions: Sequence[Mention], gap_km: float = NAMESAKE_GAP_KM, progress: Progress = SILENT
) -> list[Place]:
    clusters, cluster_of = namesake_clusters(mentions, gap_km, progress.part(0, 0.25))
    hosts = choose_hosts(clusters, progress.part(0.25, 0.8))
    members = gathered(mentions, hosts.place_of[cluster_of], progress)
    outlines = progress.part(0.8, 1).track(outline_places(clusters, hosts, progress), len(hosts.clusters))
    return [outline.place(own) for outline, own in zip(outlines, members, strict=True)]


def outline_places(clusters: Clusters, hosts: Hosts, progress: Progress = SILENT) -> Iterator[Outline]:
    namesakes_of = Counter(clusters.keys[at] for at in progress.watch(hosts.clusters))
    taken: Counter[str] = Counter()
    for at in hosts.clusters:
        host = clusters.at(at)
        place_id = _place_id(host)
        if namesakes_of[host.key] > 1:
            taken[place_id] += 1
            place_id += f"-{taken[place_id]}" if taken[place_id] > 1 else ""
        yield Outline(place_id, host, namesakes_of[host.key])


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


def _place_id(cluster: Cluster) -> str:
    """From the name and a 100 km cell, so that it seldom changes when records are added."""
    cell = [round(axis / 100) for axis in cluster.centre.tolist()]
    return "p" + hashlib.sha256(f"{cluster.key} {cell}".encode()).hexdigest()[:11]


def display_name(spellings: Sequence[str]) -> str:
    """The commonest spelling, with capitals where the labels had none."""
    name = spellings[0]
    if spellings.count(name) < len(spellings):
        counts = Counter(spellings)
        folded = Counter(fold(spelling) for spelling in spellings)
        name = max(
            counts, key=lambda s: (folded[fold(s)], not s.islower() and not s.isupper(), not s.isascii(), len(s), s)
        )
    return _capitalised(name)


@lru_cache(maxsize=20_000)
def _capitalised(name: str) -> str:
    if not name.islower() and not name.isupper():
        return " ".join(name.split())
    return _WORD.sub(
        lambda word: word[0] if word.start() and word[0] in _LITTLE_WORDS else word[0].capitalize(),
        " ".join(name.lower().split()),
    )
