"""The positions that a name may stand for: gazetteer entries, and places learned from the reference records."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial.distance import cdist

from ..bulk import drained
from ..gazetteer.entries import Entry
from ..gazetteer.index import Gazetteer
from ..geodesy import Array, cartesian, distance_km
from ..locate.calibrated import CalibratedLocator
from ..locate.grouping import group_places
from ..locate.inversion import implied_positions
from ..names.keys import EXTENDED_KINDS, name_parts
from ..names.likeness import MAX_EDITS, misspellings, variant_keys
from ..progress import SILENT, Progress
from ..records.marks import Marks, marks_of
from ..records.specimens import Specimen
from ..text.mentions import Mention

EXACT, VARIANT, SPELLING, RELATED = range(4)
_SAME_ENTRY_KM = 0.5
_STEADY_WITH = 8
_UNMOVED_WITH = 64
_CACHED_KEYS = 30_000


@dataclass(frozen=True)
class Cited:
    """What is kept of a place that was learned from the reference records."""

    mentions: list[Mention]
    spread_km: float

    @cached_property
    def marks(self) -> Marks:
        return marks_of(mention.specimen for mention in self.mentions)


class Anchor(NamedTuple):
    key: str
    name: str
    point: Array
    """Earth-centred."""
    doubt_km: float
    entry: Entry | None = None
    place: Cited | None = None
    match: int = EXACT

    @property
    def kind(self) -> str:
        return _kind(self.key, self.entry.feature_type if self.entry else "")

    @property
    def is_extended(self) -> bool:
        return self.kind in EXTENDED_KINDS

    def radial_km(self) -> float | None:
        """From the point to the feature's farthest edge, where the gazetteer says."""
        if self.entry is None:
            return None
        if self.entry.shape is None or self.entry.radial_km:
            return self.entry.radial_km
        longitudes, latitudes = shapely.get_coordinates(self.entry.shape).T
        return float(distance_km(self.entry.latitude, self.entry.longitude, latitudes, longitudes).max())


@lru_cache(maxsize=50_000)
def _kind(key: str, feature_type: str) -> str:
    """A gazetteer's type outranks the name: Mill Valley is a town."""
    stated = feature_type.lower()
    if any(word in stated for word in ("populated", "locality", "town", "city", "suburb", "ppl")):
        return "settlement"
    return (stated and name_parts(f"the {stated}").kind) or name_parts(key).kind


class Anchors:
    def __init__(self, mentions: Sequence[Mention], gazetteer: Gazetteer, progress: Progress) -> None:
        self._gazetteer = gazetteer
        self._learned: dict[str, list[int]] = defaultdict(list)
        self._readings: dict[str, list[tuple[str, int]]] = {}
        self._found: dict[str, list[Anchor]] = {}
        places = group_places(mentions, progress=progress.part(0, 0.3))
        # Anchors are made only when asked for: one for each learned place would be a fifth of a large job's memory.
        self._places: list[tuple[str, str, list[Mention]]] = []
        self._measures = np.zeros((len(places), 5))
        centres = CalibratedLocator().centres(drained(places), len(mentions), progress.part(0.3, 1))
        for number, (place, point, doubt) in enumerate(centres):
            self._places.append((place.key, place.name, place.mentions))
            self._measures[number] = *point.tolist(), doubt, place.spread_km
            for key in dict.fromkeys(mention.reading.key for mention in place.mentions):
                self._learned[key].append(number)

    def prepare(self, keys: Iterable[str], progress: Progress = SILENT) -> None:
        """Works out, for many keys at once, which known names they may be."""
        unlisted = defaultdict(list)
        for key in progress.part(0, 0.3).track(list(set(keys) - self._readings.keys())):
            self._readings[key] = [(key, EXACT)] if self._knows(key) else []
            if key not in self._gazetteer:
                self._readings[key] += [
                    (other, VARIANT) for other in sorted(set(variant_keys(key))) if self._knows(other)
                ]
                unlisted[key[0], len(key)].append(key)
        for (initial, length), alike in progress.part(0.3, 1).track(list(unlisted.items()), every=1):
            choices = [key for key in self._by_initial.get(initial, ()) if abs(len(key) - length) <= MAX_EDITS]
            for at, other in misspellings(alike, choices):
                self._readings[alike[at]].append((other, SPELLING))
            for key in alike:
                if all(match == EXACT for _, match in self._readings[key]):
                    self._readings[key] += [(other, RELATED) for other in self._related(key)]

    def of(self, key: str) -> list[Anchor]:
        if key not in self._found:
            if len(self._found) > _CACHED_KEYS:
                self._found.clear()
            anchors: dict[int | Entry | None, Anchor] = {}
            for other, match in self._readings[key]:
                for number in self._learned.get(other, ()):
                    anchors.setdefault(number, self._learned_anchor(number, match))
                for anchor in self._listed(other, match):
                    anchors.setdefault(anchor.entry, anchor)
            self._found[key] = list(anchors.values())
        return self._found[key]

    def _learned_anchor(self, number: int, match: int) -> Anchor:
        (key, name, mentions), (doubt, spread) = self._places[number], self._measures[number, 3:].tolist()
        return Anchor(key, name, self._measures[number, :3], doubt, None, Cited(mentions, spread), match)

    def _knows(self, key: str) -> bool:
        return key in self._learned or key in self._gazetteer

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key in dict.fromkeys([*self._learned, *self._gazetteer.by_key]):
            keys[key[0]].append(key)
        return keys

    @cached_property
    def _by_specific(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key in self._gazetteer.by_key:
            if " " in key and (parts := name_parts.__wrapped__(key)).kind:
                keys[parts.specific].append(key)
        return keys

    def _related(self, key: str) -> list[str]:
        """Names that share its proper part, such as Cobb River for Cobb Valley.

        A street may be named after anywhere.
        """
        parts = name_parts(key)
        if parts.kind in ("route", "admin") or parts.group == "road.road":
            return [parts.specific] if name_parts(parts.specific).kind and self._knows(parts.specific) else []
        others = [parts.specific] if self._knows(parts.specific) else []
        return [other for other in (*others, *self._by_specific.get(parts.specific, [])[:20]) if other != key]

    def _listed(self, key: str, match: int) -> list[Anchor]:
        anchors: list[Anchor] = []
        for index in self._gazetteer.by_key.get(key, ()):
            entry, point = self._gazetteer.entries[index], self._gazetteer.points[index]
            # Gazetteers that overlap list a place twice.
            if len(anchors) > 100 or not any(math.dist(point, other.point) < _SAME_ENTRY_KM for other in anchors):
                anchors.append(Anchor(key, entry.name, point, 0.0, entry, None, match))
        return anchors


def without_own_records(asked: Sequence[tuple[list[Anchor], Specimen]]) -> None:
    """Replaces each list's anchors with those that the other records give."""
    moved = [
        (anchors, at, anchor.place, record)
        for anchors, record in asked
        for at, anchor in enumerate(anchors)
        if anchor.place
        and len(anchor.place.mentions) < _UNMOVED_WITH
        and record in [mention.specimen for mention in anchor.place.mentions]
    ]
    points = cartesian(*implied_positions([mention for *_, place, _ in moved for mention in place.mentions]))
    end = len(points)
    for anchors, at, place, record in reversed(moved):
        start = end - len(place.mentions)
        anchors[at : at + 1] = _without(record, anchors[at], place, points[start:end])
        end = start


def _without(record: Specimen, anchor: Anchor, place: Cited, points: Array) -> list[Anchor]:
    """One record barely moves a well-cited place, unless it sits right on it."""
    is_other = [mention.specimen is not record for mention in place.mentions]
    others = list(compress(place.mentions, is_other))
    if not others:
        return []
    own = (points[at] for at, other in enumerate(is_other) if not other)
    if len(others) >= _STEADY_WITH and all(math.dist(point, anchor.point) > 0.3 for point in own):
        return [anchor]
    points = points[is_other]
    medoid = points[cdist(points, points).sum(axis=1).argmin() if len(others) > 2 else 0]
    return [anchor._replace(point=medoid, doubt_km=anchor.doubt_km * 1.3, place=Cited(others, place.spread_km))]
