"""The positions that a name may stand for: gazetteer entries, and places learned from the reference records."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..gazetteer.entries import Entry
from ..gazetteer.index import Gazetteer
from ..geodesy import Array, cartesian, distance_km
from ..locate.calibrated import CalibratedLocator
from ..locate.grouping import group_places
from ..locate.inversion import implied_positions
from ..locate.places import Place
from ..names.keys import AREA_KINDS, LINE_KINDS, name_parts
from ..names.likeness import MAX_EDITS, is_misspelling, variant_keys
from ..progress import Progress
from ..records.specimens import Specimen
from ..text.mentions import Mention

EXACT, VARIANT, SPELLING, RELATED = range(4)
_SAME_ENTRY_KM = 0.5
_STEADY_WITH = 8


@dataclass(frozen=True, slots=True)
class Anchor:
    key: str
    name: str
    point: Array
    """Earth-centred."""
    doubt_km: float
    entry: Entry | None = None
    place: Place | None = None
    match: int = EXACT

    @property
    def kind(self) -> str:
        """A gazetteer's type outranks the name: Mill Valley is a town."""
        stated = self.entry.feature_type.lower() if self.entry else ""
        if any(word in stated for word in ("populated", "locality", "town", "city", "suburb", "ppl")):
            return "settlement"
        return name_parts(f"the {stated}").kind or name_parts(self.key).kind if stated else name_parts(self.key).kind

    @property
    def is_extended(self) -> bool:
        return self.kind in LINE_KINDS or self.kind in AREA_KINDS

    def radial_km(self) -> float | None:
        """From the point to the feature's farthest edge, where the gazetteer says."""
        if self.entry is None:
            return None
        if self.entry.shape is None or self.entry.radial_km:
            return self.entry.radial_km
        longitudes, latitudes = shapely.get_coordinates(self.entry.shape).T
        return float(distance_km(self.entry.latitude, self.entry.longitude, latitudes, longitudes).max())


class Anchors:
    def __init__(self, mentions: Sequence[Mention], gazetteer: Gazetteer, progress: Progress) -> None:
        self._gazetteer = gazetteer
        self._learned: dict[str, list[Anchor]] = defaultdict(list)
        self._readings: dict[str, list[tuple[str, int]]] = {}
        self._found: dict[str, list[Anchor]] = {}
        places = group_places(mentions, progress=progress.part(0, 0.3))
        estimates = CalibratedLocator().locate(places, progress.part(0.3, 1))
        positions = np.array([(one.latitude, one.longitude) for one in estimates], dtype=float).reshape(-1, 2)
        doubts = np.sqrt(shapely.area([one.regions["50%"] for one in estimates]) / np.pi).tolist() if places else []
        for place, point, doubt in zip(places, cartesian(*positions.T), doubts, strict=True):
            anchor = Anchor(place.key, place.name, point, doubt, place=place)
            for key in dict.fromkeys(mention.reading.key for mention in place.mentions):
                self._learned[key].append(anchor)

    def prepare(self, keys: Iterable[str]) -> None:
        """Works out, for many keys at once, which known names they may be."""
        unknown = defaultdict(list)
        for key in set(keys) - self._readings.keys():
            self._readings[key] = [(key, EXACT)] if self._knows(key) else []
            if key not in self._gazetteer:
                self._readings[key] += [
                    (other, VARIANT) for other in sorted(set(variant_keys(key))) if self._knows(other)
                ]
                unknown[key[0]].append(key)
        for initial, queries in unknown.items():
            choices = self._by_initial.get(initial, [])
            for start in range(0, len(queries), 200):
                edits = process.cdist(
                    queries[start : start + 200], choices, scorer=OSA.distance, score_cutoff=MAX_EDITS, dtype=np.uint8
                )
                for row, column in zip(*np.nonzero((edits > 0) & (edits <= MAX_EDITS)), strict=True):
                    if is_misspelling(queries[start + row], choices[column]):
                        self._readings[queries[start + row]].append((choices[column], SPELLING))
            for key in queries:
                if all(match == EXACT for _, match in self._readings[key]):
                    self._readings[key] += [(other, RELATED) for other in self._related(key)]

    def of(self, key: str) -> list[Anchor]:
        if key not in self._found:
            anchors: dict[object, Anchor] = {}
            for other, match in self._readings[key]:
                for anchor in (*self._learned.get(other, ()), *self._listed(other)):
                    anchors.setdefault(anchor.place or anchor.entry, replace(anchor, match=match) if match else anchor)
            self._found[key] = list(anchors.values())
        return self._found[key]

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

    def _listed(self, key: str) -> list[Anchor]:
        anchors: list[Anchor] = []
        for index in self._gazetteer.by_key.get(key, ()):
            entry, point = self._gazetteer.entries[index], self._gazetteer.points[index]
            # Gazetteers that overlap list a place twice.
            if len(anchors) > 100 or not any(math.dist(point, other.point) < _SAME_ENTRY_KM for other in anchors):
                anchors.append(Anchor(key, entry.name, point, 0.0, entry))
        return anchors


def without_record(anchor: Anchor, record: Specimen) -> Anchor | None:
    """The anchor as the other records put it.

    One record barely moves a well-cited place, unless it sits right on it.
    """
    if anchor.place is None:
        return anchor
    mentions = anchor.place.mentions
    if len(mentions) >= 8 * _STEADY_WITH or not any(mention.specimen is record for mention in mentions):
        return anchor
    is_other = np.array([mention.specimen is not record for mention in mentions])
    if not is_other.any():
        return None
    points = cartesian(*implied_positions(mentions))
    if is_other.sum() >= _STEADY_WITH and np.linalg.norm(points[~is_other] - anchor.point, axis=1).min() > 0.3:
        return anchor
    others = points[is_other]
    medoid = others[np.linalg.norm(others - others[:, None], axis=2).sum(axis=1).argmin()]
    place = replace(anchor.place, mentions=[mention for mention in mentions if mention.specimen is not record])
    return replace(anchor, point=medoid, doubt_km=anchor.doubt_km * 1.3, place=place)
