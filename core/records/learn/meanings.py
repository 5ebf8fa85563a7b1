"""Looks names up: which anchors each may mean, by its own spelling or by one that is like it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ...geodesy import Array
from ...geography.enclosing import farthest_km
from ...geography.entries import Entry
from ...geography.index import Gazetteer
from ...groups import Groups, gather
from ...language.keys import name_parts
from ...language.likeness import MAX_EDITS, misspellings, variant_keys
from ...per_group import spread
from ...progress import Progress
from ...tables.record_set import Texts
from .anchors import Anchors
from .descriptions import Descriptions
from .extents import kind_by_type
from .partial_names import PartialNames
from .reviewed import ReviewedEntry

# How a name in a description matches an anchor's, from the surest to the weakest.
EXACT, VARIANT, SPELLING, RELATED = range(4)
_SAME_ENTRY_KM = 0.5
_MOST_COMPARED = 100
_LIKENESSES_AT_ONCE = 10_000

Likeness = tuple[int, str, int]
"""A name, a known key that it may stand for, and how they match."""


@dataclass(frozen=True, eq=False)
class Meanings:
    """One row for each anchor that a name may mean."""

    anchor: Array
    match: Array
    kind: Texts
    radial_km: Array
    """From the point to the feature's farthest edge, where the gazetteer says."""
    is_reviewed: Array
    is_told: Array
    """Whether a reviewer has said that the name means this. It is known only once the record is."""


class NameIndex:
    def __init__(self, descriptions: Descriptions, anchors: Anchors, gazetteer: Gazetteer) -> None:
        self._descriptions, self._anchors, self._gazetteer = descriptions, anchors, gazetteer
        learned = (descriptions.keys[name] for name in np.flatnonzero(anchors.by_name.sizes).tolist())
        self._known = dict.fromkeys(chain(learned, gazetteer.by_key))
        self._partial: PartialNames | None = None

    def index_all(self, like: "NameIndex | None" = None) -> None:
        """Prepares for many look-ups of a few names each. What `like` has of the same gazetteer is used again."""
        is_same = like and like._gazetteer is self._gazetteer
        self._partial = like._partial if like and is_same else PartialNames(self._gazetteer, None)
        _ = self._shelves

    def with_descriptions(self, descriptions: Descriptions, anchors: Anchors) -> "NameIndex":
        """For more descriptions, and the same places."""
        index = copy(self)
        index._descriptions, index._anchors = descriptions, anchors
        return index

    def look_up(self, names: Array, progress: Progress, only_exact: bool = False) -> tuple[Groups, Meanings]:
        """The meanings of these names, with a group for every name of the descriptions."""
        keys = {name: self._descriptions.keys[name] for name in progress.watch(names.tolist())}
        likenesses = [(name, key, EXACT) for name, key in progress.watch(keys.items()) if key in self._known]
        if not only_exact:
            unlisted = {name: key for name, key in progress.watch(keys.items()) if key not in self._gazetteer}
            loose = [*self._variants(unlisted, progress.part(0, 0.2)), *self._slips(unlisted, progress.part(0.2, 0.8))]
            partial = self._partial or progress.wait_for(
                lambda: PartialNames(self._gazetteer, keys.values(), unlisted.values())
            )
            loose += [
                (name, seat, VARIANT) for name, key in progress.watch(keys.items()) for seat in partial.seats(key)
            ]
            # A misspelling is a guess, which a related name may better.
            matched = {name for name, _, match in loose if match == VARIANT}
            loose += [
                (name, town, VARIANT)
                for name, key in progress.watch(unlisted.items())
                for town in partial.qualified(key)
            ]
            likenesses += sorted(loose, key=lambda likeness: likeness[2])
            for name, key in progress.part(0.8, 0.9).track(unlisted.items()):
                if name not in matched:
                    likenesses += [(name, other, RELATED) for other in partial.related(key, self._known)]
        return self._meanings(likenesses, progress.part(0.9, 1))

    def _variants(self, keys: dict[int, str], progress: Progress) -> Iterator[Likeness]:
        for name, key in progress.track(keys.items()):
            for other in sorted(self._known.keys() & variant_keys(key)):
                yield name, other, VARIANT

    def _slips(self, keys: dict[int, str], progress: Progress) -> Iterator[Likeness]:
        """Misspellings, sought among the keys that have the same initial and nearly the same length."""
        shelves = defaultdict(list)
        for name, key in progress.watch(keys.items()):
            shelves[key[0], len(key)].append(name)
        for (initial, length), names in progress.track(shelves.items(), every=1):
            lengths = range(length - MAX_EDITS, length + MAX_EDITS + 1)
            choices = [key for other in lengths for key in self._shelves.get((initial, other), ())]
            for at, other in misspellings([keys[name] for name in names], choices):
                yield names[at], other, SPELLING

    @cached_property
    def _shelves(self) -> dict[tuple[str, int], list[str]]:
        keys = defaultdict(list)
        for key in self._known:
            keys[key[0], len(key)].append(key)
        return keys

    def _meanings(self, likenesses: Sequence[Likeness], progress: Progress) -> tuple[Groups, Meanings]:
        names, matches = (np.array([one[part] for one in likenesses], np.int32) for part in (0, 2))
        known = Texts.of(progress.watch(key for _, key, _ in likenesses))
        by_key, anchors, kinds, radials, is_reviewed = self._anchors_of(known.values, progress)

        # Some names at a time, since a million records' names have many millions of meanings.
        by_name, order = gather(names, len(self._descriptions.keys))
        parts = [(np.zeros(0, np.intp), np.zeros(0, np.int32), np.zeros(0, np.int8))]
        for some in progress.watch(by_name.batches(_LIKENESSES_AT_ONCE), every=1):
            own, at = by_name.take(some)
            by_likeness, rows = by_key.take(known.codes[order[at]])
            # An anchor that matches in two ways keeps the surer, which comes first.
            kept, firsts = Groups.of_sizes(own.sum(by_likeness.sizes)).distinct(anchors[rows])
            match = spread(by_likeness, matches[order[at]])[firsts]
            parts.append((kept.sizes, rows[firsts].astype(np.int32), match.astype(np.int8)))
        sizes, rows, match = map(np.concatenate, zip(*parts, strict=True))
        untold = np.broadcast_to(False, len(rows))
        return Groups(sizes), Meanings(anchors[rows], match, kinds.take(rows), radials[rows], is_reviewed[rows], untold)

    def _anchors_of(self, keys: Sequence[str], progress: Progress) -> tuple[Groups, Array, Texts, Array, Array]:
        """Each key's anchors, with their kinds, their radials and whether a reviewer made them."""
        anchors, name_of_key = self._anchors, self._descriptions.name_of_key
        names = np.array([name_of_key.get(key, -1) for key in progress.watch(keys)], int)
        by_key, rows = anchors.by_name.take(names[names >= 0])
        places, place_owners = anchors.places_of_names[rows], spread(by_key, np.flatnonzero(names >= 0))

        listed = [(owner, index) for owner, key in enumerate(progress.track(keys)) for index in self._listed(key)]
        entry_owners, indices = np.array(listed, int).reshape(-1, 2).T
        entries = [self._gazetteer.entries[index] for index in indices.tolist()]
        entry_kinds = Texts.of(
            kind_by_type(entry.feature_type) or name_parts(keys[owner]).kind
            for (owner, _), entry in zip(listed, progress.watch(entries), strict=True)
        )
        radials = np.array([_radial_km(entry) for entry in progress.watch(entries, every=256)], float)
        is_reviewed = np.array([isinstance(entry, ReviewedEntry) for entry in entries], bool)

        owners = np.r_[place_owners, entry_owners]
        order = owners.argsort(kind="stable")
        return (
            Groups(np.bincount(owners, minlength=len(keys))),
            np.r_[places, indices + anchors.learned][order].astype(np.int32),
            Texts.joined([anchors.kinds.take(places), entry_kinds]).take(order),
            np.r_[np.full(len(places), np.nan), radials][order],
            np.r_[np.zeros(len(places), bool), is_reviewed][order],
        )

    def _listed(self, key: str) -> Sequence[int]:
        """The key's entries, each place once: gazetteers that overlap list a place twice."""
        indices = self._gazetteer.by_key.get(key, ())
        if len(indices) < 2:
            return indices
        kept: dict[int, list[float]] = {}
        for index, point in zip(indices, self._gazetteer.points[indices].tolist(), strict=True):
            is_new = len(kept) > _MOST_COMPARED or all(math.dist(point, one) >= _SAME_ENTRY_KM for one in kept.values())
            if is_new or getattr(self._gazetteer.entries[index], "is_told", False):
                kept[index] = point
        return list(kept)


def _radial_km(entry: Entry) -> float | None:
    if entry.shape is None or entry.radial_km:
        return entry.radial_km
    return farthest_km(entry.latitude, entry.longitude, entry.shape)
