"""Finds the entries whose names are like a given name and that lie near it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..geodesy import Array
from ..names.likeness import misspellings, variant_keys
from ..progress import SILENT, Progress
from .index import Gazetteer

TILE_KM = 40.0


class Match(NamedTuple):
    entry: int
    key: str
    """The entry's key that matched; an entry can have several."""
    kind: str
    """ "exact", "variant" or "spelling"."""
    distance_km: float


def nearest_with_key(gazetteer: Gazetteer, key: str, point: Array, kind: str = "exact") -> Match | None:
    indices = gazetteer.by_key.get(key)
    if not indices:
        return None
    if len(indices) > 8:
        closest = indices[int(np.argmin(np.square(gazetteer.points[indices] - point).sum(axis=1)))]
        indices = [closest, *(index for index in indices if gazetteer.entries[index].shape is not None)]
    distance, index = min((gazetteer.distance_km(index, point), index) for index in indices)
    return Match(index, key, kind, distance)


def alike_nearby(
    gazetteer: Gazetteer, keys: Sequence[str], points: Array, reaches_km: Array, progress: Progress = SILENT
) -> list[list[Match]]:
    """For each key, its variants and misspellings that lie within its reach, nearest first."""
    found: list[list[Match]] = [[] for _ in keys]
    if not len(gazetteer):
        return found
    for query, key in enumerate(progress.part(0, 0.3).track(keys)):
        for variant in variant_keys(key):
            if variant in gazetteer.by_key and (
                match := nearest_with_key(gazetteer, variant, points[query], "variant")
            ):
                found[query].append(match)
    # A tile at a time, so that each name meets only its neighbours and not the whole gazetteer.
    for queries, nearby in _tiles(gazetteer, points, reaches_km, progress.part(0.3, 1)):
        choices = list(set(chain.from_iterable(map(gazetteer.keys_of.__getitem__, nearby))))
        for at, other in sorted(misspellings([keys[query] for query in queries], choices)):
            if match := nearest_with_key(gazetteer, other, points[queries[at]], "spelling"):
                found[queries[at]].append(match)
    return [
        sorted((match for match in matches if match.distance_km <= reach), key=lambda match: match.distance_km)
        for matches, reach in zip(found, reaches_km.tolist(), strict=True)
    ]


def _tiles(
    gazetteer: Gazetteer, points: Array, reaches_km: Array, progress: Progress
) -> Iterator[tuple[list[int], list[int]]]:
    """Groups of points that lie together, each with the entries that may be within reach of them."""
    members = defaultdict(list)
    cells = np.column_stack([points // TILE_KM, reaches_km > TILE_KM])
    for query, cell in enumerate(map(tuple, cells.tolist())):
        members[cell].append(query)
    for queries in progress.track(list(members.values()), every=8):
        centre = points[queries].mean(axis=0)
        radius = (np.linalg.norm(points[queries] - centre, axis=1) + reaches_km[queries]).max()
        if nearby := gazetteer.tree.query_ball_point(centre, radius):
            yield queries, nearby
