"""Sizes the features that a gazetteer lists as bare points, from their types and their neighbours."""

import re
from functools import lru_cache
from operator import attrgetter

import numpy as np
import shapely

from ...evidence.scatter import Scatters
from ...folding import fold
from ...geodesy import Array
from ...geography.index import Gazetteer
from ...groups import objects
from ...language.keys import name_parts
from ...per_group import looked_up
from ...tables.record_set import Texts

SETTLEMENT = "settlement"
# The words that gazetteers have for settlements, from the smallest. A type that gives no size counts as a village.
_SETTLEMENTS = (
    "hamlet|isolated dwelling|lugarejo|povoado|nucleo|aldeia|neighbou?rhood|quarter|sublocality|pplx|ppll",
    r"populated|locality|localidad|village|suburb|borough|vila|ppl[cfghqrsw]?|ppla\d?",
    "town|cidade|localadmin",
    "city",
)
_IS_SETTLEMENT = [re.compile(rf"\b(?:{words})\b").search for words in _SETTLEMENTS]
# The point of such an entry is the middle of a wide area, though a town may have the same name.
_IS_DISTRICT = re.compile(r"(?:macro)?(?:county|region)|state|country|province|adm[12]|civil|.*administrative division")
# Types that mean another thing as the last word of a name, or nothing.
_KIND_OF_TYPE = {"summit": "mountain", "basin": "valley", "farmstead": "building", "building": "building"}
_SADDLE = "pass"
# From the middle of a large feature of each kind to its edge.
_LARGE_KM = {
    "building": 1.5, "spring": 1.5, _SADDLE: 2.0, "mountain": 4.0, "lake": 4.0, "coast": 5.0, "flat": 6.0,
    "ridge": 12.0, "valley": 20.0, "stream": 30.0, "road": 30.0, "island": 20.0, "reserve": 30.0, "range": 40.0,
    "region": 40.0, "admin": 40.0, "route": 40.0,
}  # fmt: skip
_LARGE_SETTLEMENT_KM = np.array([2.5, 5.0, 6.0, 12.0])
_LARGE_OF_NO_KIND_KM = 5.0
# Gazetteers that overlap list one feature several times, this close together.
_SAME_FEATURE_KM = 0.3
NEIGHBOURS_WITHIN_KM = 100.0
_RANKS = [2, 3, 4, 8]


@lru_cache(maxsize=5000)
def settlement_size(feature_type: str) -> int:
    """From 0 for a hamlet to 3 for a city; -1 for a type that is no settlement's."""
    words = fold(feature_type).replace("_", " ")
    return next((size for size, has_word in enumerate(_IS_SETTLEMENT) if has_word(words)), -1)


@lru_cache(maxsize=5000)
def kind_by_type(feature_type: str) -> str:
    """The kind of feature that a gazetteer's type stands for, or ""."""
    if settlement_size(feature_type) >= 0:
        return SETTLEMENT
    words = feature_type.lower().replace("_", " ").removesuffix("(s)").removesuffix("(es)")
    if _IS_DISTRICT.fullmatch(words):
        return "region"
    return words and _KIND_OF_TYPE.get(words, name_parts(f"the {words}").kind)


class Extents:
    """By anchor. The learned places come first, and have no type, name length, height, polygon or neighbour."""

    def __init__(self, gazetteer: Gazetteer, learned: int) -> None:
        entries, self._learned, self._points = gazetteer.entries, learned, gazetteer.points

        def by_anchor(listed: Array, missing: object) -> Array:
            return np.concatenate([np.full(learned, missing, listed.dtype), listed])

        types = Texts.of(map(attrgetter("feature_type"), entries))
        self.settlement_sizes = by_anchor(types.each(settlement_size, np.int8), -1)
        self.is_mostly_natural = 2 * np.count_nonzero(self.settlement_sizes >= 0) < len(entries)
        """Whether the gazetteer lists more peaks, streams and the like than settlements."""
        self.name_lengths = by_anchor(np.fromiter(map(len, map(attrgetter("name"), entries)), np.float32), np.nan)
        self.heights_m = by_anchor(np.array(list(map(attrgetter("elevation_m"), entries)), np.float32), np.nan)
        shapes = objects(list(map(attrgetter("shape"), entries)))
        self.is_polygon = by_anchor(shapely.get_dimensions(shapes) == 2, False)
        self.polygons = by_anchor(shapes, None) if self.is_polygon.any() else objects([])
        shapely.prepare(self.polygons)

        self._likes = types.changed(lambda one: f"{kind_by_type(one) or one.lower()} {settlement_size(one)}").codes
        self._neighbours = Scatters(self._likes, self._points)
        self._km = np.full((len(gazetteer), 2), np.nan, np.float32)

    def neighbours_km(self, anchors: Array) -> Array:
        """A row for each: how far off the nearest entry of like type and size is, and the seventh nearest.

        It is `NEIGHBOURS_WITHIN_KM` where there is none so near. Each is measured once, when it is first asked about.
        """
        entries = np.maximum(anchors - self._learned, -1)
        asked = entries[entries >= 0]
        if len(new := np.unique(asked[np.isnan(self._km[asked, 0])])):
            km = self._neighbours.nearest(self._likes[new], self._points[new], _RANKS, NEIGHBOURS_WITHIN_KM, 0)[0]
            nearest_km = np.where(km > _SAME_FEATURE_KM, km, km[:, -1:]).min(axis=1)
            self._km[new] = np.column_stack([nearest_km, km[:, -1]])
        return looked_up(self._km, entries)

    def large_km(self, anchors: Array, kinds: Texts) -> Array:
        """The radial of a large feature of each one's kind; for a settlement, of its size."""
        sizes = self.settlement_sizes[anchors]
        by_kind = kinds.each(lambda kind: _LARGE_KM.get(kind, _LARGE_OF_NO_KIND_KM), float)
        return np.where(sizes >= 0, _LARGE_SETTLEMENT_KM[sizes], by_kind)

    def guide_km(self, anchors: Array, kinds: Texts) -> Array:
        """The radial that the Georeferencing Quick Reference Guide gives a bare point: halfway to the next of its like.

        One that has no such neighbour is taken to be large for its kind.
        """
        km = self.neighbours_km(anchors)[:, 0]
        return np.where(km < NEIGHBOURS_WITHIN_KM, np.maximum(km, _SAME_FEATURE_KM) / 2, self.large_km(anchors, kinds))
