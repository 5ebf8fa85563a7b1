"""Finds the entries whose names are like a given name and that lie near it."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..geodesy import Array
from ..names.likeness import misspellings, variant_keys
from ..progress import SILENT, Progress
from .index import NameMap

TILE_KM = 40.0


class Match(NamedTuple):
    entry: int
    key: str
    """The entry's key that matched; an entry can have several."""
    kind: str
    """ "exact", "variant" or "spelling"."""
    distance_km: float


def nearest_with_key(gazetteer: NameMap, key: str, point: Array, kind: str = "exact") -> Match | None:
    indices = gazetteer.by_key.get(key)
    if not indices:
        return None
    if len(indices) > 8:
        closest = indices[int(np.argmin(np.square(gazetteer.points[indices] - point).sum(axis=1)))]
        indices = [closest, *(index for index in indices if gazetteer.shape_of(index) is not None)]
    distance, index = min((gazetteer.distance_km(index, point), index) for index in indices)
    return Match(index, key, kind, distance)


def alike_nearby(
    gazetteer: NameMap, keys: Sequence[str], points: Array, reaches_km: Array, progress: Progress = SILENT
) -> dict[int, list[Match]]:
    """By the number of each key that has any: its variants and misspellings within its reach, nearest first."""
    found: dict[int, list[Match]] = defaultdict(list)

    def note(query: int, other: str, kind: str) -> None:
        match = nearest_with_key(gazetteer, other, points[query], kind)
        if match and match.distance_km <= reaches_km[query]:
            insort(found[query], match, key=attrgetter("distance_km"))

    if not len(gazetteer):
        return {}
    for query, key in enumerate(progress.part(0, 0.3).track(keys)):
        for variant in filter(gazetteer.by_key.__contains__, variant_keys(key)):
            note(query, variant, "variant")
    # A tile at a time, so that each name meets only its neighbours and not the whole gazetteer.
    for queries, nearby in _tiles(gazetteer, points, reaches_km, progress.part(0.3, 1)):
        choices = list(set(chain.from_iterable(map(gazetteer.keys_of.__getitem__, nearby))))
        for at, other in sorted(misspellings([keys[query] for query in queries], choices)):
            note(queries[at], other, "spelling")
    return dict(found)


def _tiles(
    gazetteer: NameMap, points: Array, reaches_km: Array, progress: Progress
) -> Iterator[tuple[list[int], list[int]]]:
    """Groups of points that lie together, each with the entries that may be within reach of them."""
    cells = np.column_stack([points // TILE_KM, reaches_km > TILE_KM]) @ (2e6, 2e3, 2, 1)
    order, tree = progress.wait_for(lambda: (cells.argsort(kind="stable"), gazetteer.tree))
    for queries in progress.track(np.split(order, np.unique(cells[order], return_index=True)[1])[1:], every=1):
        centre = points[queries].mean(axis=0)
        radius = (np.linalg.norm(points[queries] - centre, axis=1) + reaches_km[queries]).max()
        if nearby := tree.query_ball_point(centre, radius):
            yield queries.tolist(), nearby
