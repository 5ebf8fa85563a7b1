"""Finds gazetteer entries by name and by position."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..geodesy import Array, cartesian, from_cartesian, positions_of
from ..names.keys import name_key
from ..progress import SILENT, Progress
from .entries import Entry

_ASIDE = re.compile(r"\s*[(\[]([^)\]]*)[)\]]")


class NameMap:
    """Earth-centred points, each under one key or more."""

    def __init__(self, keys_of: Iterable[tuple[str, ...]], points: Array) -> None:
        self.points = points
        self.by_key: dict[str, list[int]] = {}
        self.keys_of: list[tuple[str, ...]] = []
        for index, keys in enumerate(keys_of):
            self.keys_of.append(keys)
            for key in keys:
                self.by_key.setdefault(key, []).append(index)

    def __contains__(self, key: str) -> bool:
        return key in self.by_key

    def __len__(self) -> int:
        return len(self.keys_of)

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points, balanced_tree=False)

    def shape_of(self, index: int) -> Any:
        return None

    def distance_km(self, index: int, point: Array) -> float:
        """From an earth-centred point to an entry, or to the nearest part of its line or polygon."""
        shape = self.shape_of(index)
        if shape is None:
            return math.dist(self.points[index], point)
        latitude, longitude = from_cartesian(point)
        nearest = [
            shapely.shortest_line(shape, shapely.Point(longitude + turn, latitude)).coords[0] for turn in (0, -360, 360)
        ]
        longitudes, latitudes = np.transpose(nearest)
        return float(np.linalg.norm(cartesian(latitudes, longitudes) - point, axis=1).min())


class Gazetteer(NameMap):
    def __init__(self, entries: Sequence[Entry] = (), progress: Progress = SILENT) -> None:
        self.entries = entries
        super().__init__(_keys_of(progress.track(entries)), cartesian(*positions_of(progress.watch(entries))))

    def shape_of(self, index: int) -> Any:
        return self.entries[index].shape


def _keys_of(entries: Iterable[Entry]) -> Iterator[tuple[str, ...]]:
    known: dict[str, tuple[str, ...]] = {}
    for entry in entries:
        keys = known.get(entry.name) or known.setdefault(entry.name, _keys(entry.name))
        if entry.variants:
            keys = tuple(dict.fromkeys([*keys, *(key for variant in entry.variants for key in _keys(variant))]))
        yield keys


def _keys(name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(name_key, _readings(name)))))


def _readings(name: str) -> Iterator[str]:
    """ "Aoraki/Mount Cook" and "Allen Strait (Guards Pass)" each list two names."""
    if "(" in name or "[" in name:
        yield _ASIDE.sub("", name)
        # One word in brackets is usually a note, such as "historical".
        yield from (aside for aside in _ASIDE.findall(name) if " " in aside)
    yield name
    if "/" in name:
        yield from _ASIDE.sub("", name).split("/")
