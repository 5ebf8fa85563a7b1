"""Tells one collection from another, so that a decision stays with the records that it was made on.

A file's name says little: tables are renamed, imported, cut down and downloaded again. So a collection is known by a
sample of its records, and by where they lie, unless the user names it.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest

import numpy as np
from scipy.spatial import KDTree

from ..geodesy import Array, cartesian
from ..specimens.whole import WholeTable
from ..tables.record_set import Records, Specimen
from .keys import keyed_area, short_hash

_SAMPLE = 256
_SAME_GROUND_KM = 500.0


@dataclass(frozen=True)
class Collection:
    name: str
    """The user's name for it, or ""."""
    sample: tuple[str, ...]
    """The lowest hashes of its records, in order. Two tables that share records pick the same ones."""
    cells: tuple[tuple[int, int], ...]
    """The whole degrees of latitude and longitude that have records."""

    @classmethod
    def of(cls, name: str, hashes: Iterable[str], positions: Iterable[tuple[float, float]]) -> "Collection":
        cells = {(round(latitude), round(longitude)) for latitude, longitude in positions}
        return cls(" ".join(name.split()), tuple(nsmallest(_SAMPLE, set(hashes))), tuple(sorted(cells)))

    def with_ground(self, records: Records) -> "Collection":
        """The same, taken to lie also where these other records do."""
        return self.of(self.name, self.sample, [*self.cells, *_whole_degrees(records)])

    @classmethod
    def from_json(cls, text: str) -> "Collection":
        saved = json.loads(text)
        return cls(saved["name"], tuple(saved["sample"]), tuple(map(tuple, saved["cells"])))

    def to_json(self) -> str:
        return json.dumps({"name": self.name, "sample": self.sample, "cells": self.cells}, ensure_ascii=False)

    @cached_property
    def id(self) -> str:
        return "c" + short_hash(self.name, self.sample, self.cells)

    def is_same_as(self, other: "Collection") -> bool:
        """True where both have one name, or else most of the smaller one's records are in the larger."""
        if self.name and other.name:
            return self.name.casefold() == other.name.casefold()
        # Only the hashes that are low enough to be in both samples can be compared.
        limit = min((one.sample[-1] for one in (self, other) if len(one.sample) == _SAMPLE), default="g")
        ours, theirs = ({hash_ for hash_ in one.sample if hash_ <= limit} for one in (self, other))
        shares_records = 2 * len(ours & theirs) > min(len(ours), len(theirs))
        return shares_records and (not other.cells or self._reaches(other._points))

    def is_named_otherwise(self, other: "Collection") -> bool:
        return bool(self.name and other.name) and self.name.casefold() != other.name.casefold()

    def is_near(self, latitude: float, longitude: float) -> bool:
        """Whether it has records in that part of the world, or has no coordinates to say otherwise."""
        return self._reaches(cartesian(latitude, longitude).reshape(1, 3))

    def _reaches(self, points: Array) -> bool:
        return not self.cells or bool(self._tree.query(points)[0].min() < _SAME_GROUND_KM)

    @cached_property
    def _points(self) -> Array:
        return cartesian(*np.transpose(self.cells))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self._points)


def collection_of(name: str, placed: Records, unplaced: Iterable[Specimen] = ()) -> Collection:
    """The collection of a table, from its records that have coordinates of their own and those that have none."""
    # A description with its position is enough, and still is after identifiers are added or countries tidied.
    hashes = [short_hash(one.description, round(one.latitude, 1), round(one.longitude, 1)) for one in placed]
    hashes += [_hash(record) for record in unplaced if record.has_id]
    # A description alone may be anyone's, so it counts only where there is nothing better.
    return Collection.of(name, hashes or map(_hash, unplaced), _whole_degrees(placed))


def collection_of_table(name: str, table: WholeTable) -> Collection:
    """The same before and after Relatum has given the table's rows coordinates."""
    is_own = ~table.unplaced.is_filled() & ~table.is_estimated
    return collection_of(name, table.records.take(is_own), table.records.take(~is_own))


def _whole_degrees(records: Records) -> list[tuple[float, float]]:
    return list({*zip(records.latitude.round().tolist(), records.longitude.round().tolist(), strict=True)})


def _hash(record: Specimen) -> str:
    areas = map(keyed_area, (record.country, record.state))
    return short_hash(record.has_id and record.record_id, record.description, *areas)


class Collections:
    """The tables that decisions were made on, with those that are editions of one collection joined."""

    def __init__(self) -> None:
        self.known: dict[str, Collection] = {}
        self._lineage: dict[str, str] = {}

    def add(self, new: Collection) -> None:
        if new.id in self.known:
            return
        joined = {self._lineage[id_] for id_, other in self.known.items() if new.is_same_as(other)}
        self.known[new.id] = new
        lineage = min([*joined, new.id])
        self._lineage = {id_: lineage if old in joined else old for id_, old in self._lineage.items()}
        self._lineage[new.id] = lineage

    def name_of(self, id_: str) -> str:
        """The name that any edition of the collection was given, or ""."""
        editions = (one for one in reversed(self.known.values()) if self.lineage(one.id) == self.lineage(id_))
        return next((one.name for one in editions if one.name), "")

    def lineage(self, id_: str) -> str:
        """The same for all editions of one collection."""
        return self._lineage.get(id_, id_)
