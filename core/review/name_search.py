"""Searches gazetteers, maps and accepted places for what a person types."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from rapidfuzz import fuzz, process

from ..geodesy import Array, cartesian, distance_km
from ..geography.entries import Entry
from ..geography.index import Gazetteer
from ..geography.maps.lines import Lines
from ..geography.maps.maps import Maps
from ..geography.maps.places import with_maps
from ..groups import gather
from ..language.keys import name_key
from ..per_group import apart_km, taken
from ..progress import SILENT, Progress
from ..tables.record_set import Texts
from .lessons import Told

Position = tuple[float, float]
_LONGEST_SEARCH = 200
_MOST_FOUND, _MOST_LINES, _MOST_PIECES = 30, 8, 400
_LEAST_LIKENESS = 80
# How a name matches, from the best. Lying ten times as far off costs about as much as one step down.
_SAME, _BEGINS, _HAS_WORDS, _ALIKE = 0.0, 0.8, 1.2, 1.6
_NEAR_KM, _PER_TENFOLD = 30.0, 1.6
_FOOTPRINT_DETAIL = 1 / 300


class Found(NamedTuple):
    entry: Entry
    km: float | None
    """From where the search was made about."""

    def told(self, name: str) -> Told:
        """Says that a description's name stands for this."""
        one, footprint = self.entry, ""
        if one.shape is not None:
            west, south, east, north = one.shape.bounds
            simple = shapely.simplify(one.shape, min(east - west, north - south) * _FOOTPRINT_DETAIL)
            footprint = shapely.to_wkt(simple, rounding_precision=5)
        about = one.name, one.source, one.feature_type, footprint, bool(one.withheld), one.taxa
        return Told(name, round(one.latitude, 6), round(one.longitude, 6), one.radial_km, *about)


class _Names:
    """Points under keys, as in a `NameMap`."""

    def __init__(self, keys: Texts, listed: Array, points: Array) -> None:
        self._keys, self._listed, self._points = keys, listed, points
        self._spaced = pa.array([f" {key}" for key in keys.values], pa.string())
        self._by_key, self._listings = gather(keys.codes, len(keys.values))

    def matches(self, key: str, near: Position | None) -> tuple[Array, Array, Array]:
        """The points that are listed under a name like this, the likeliest first; their keys' codes; and the costs."""
        cost = np.full(len(self._spaced), np.nan)
        alike = process.extract(key, self._keys.values, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS, limit=200)
        cost[[code for _, _, code in alike]] = [_ALIKE + (100 - likeness) / 20 for _, likeness, _ in alike]
        cost[np.all([pc.match_substring(self._spaced, f" {word}") for word in key.split()], axis=0)] = _HAS_WORDS
        cost[np.array(pc.starts_with(self._spaced, f" {key}"))] = _BEGINS
        cost[np.array(pc.equal(self._spaced, f" {key}"))] = _SAME
        listings = self._listings[self._by_key.take(np.flatnonzero(~np.isnan(cost)))[1]]
        codes, rows = self._keys.codes[listings], self._listed[listings]
        cost = cost[codes]
        if near:
            cost += _PER_TENFOLD * np.log10(1 + apart_km(self._points[rows], cartesian(*zip(near))) / _NEAR_KM)
        order = cost.argsort(kind="stable")
        return rows[order], codes[order], cost[order]


class NameSearch:
    def __init__(self, entries: Sequence[Entry] = (), maps: Maps | None = None, progress: Progress = SILENT) -> None:
        self._gazetteer = gazetteer = Gazetteer(with_maps(entries, maps), progress)
        self._entries = _Names(gazetteer.keys, gazetteer.listed, gazetteer.points)
        layers = [(True, maps.roads), (False, maps.waterways)] if maps else []
        self._lines = [(is_road, lines, _names_of(lines, progress)) for is_road, lines in layers if len(lines)]

    def find(self, text: str, near: Position | None = None, reviewed: Sequence[Entry] = ()) -> list[Found]:
        """The best first. The places that have been `reviewed` are searched too, and win a tie."""
        if len(key := name_key(text[:_LONGEST_SEARCH])) < 2:
            return []
        found = [*NameSearch(reviewed)._listed(key, near), *self._listed(key, near), *self._on_lines(key, near)]
        distinct: dict[tuple[str, float, float], Entry] = {}
        for _, entry in sorted(found, key=lambda pair: pair[0]):
            distinct.setdefault((entry.name, round(entry.latitude, 2), round(entry.longitude, 2)), entry)
        return [
            Found(entry, near and float(distance_km(*near, entry.latitude, entry.longitude)))
            for entry in list(distinct.values())[:_MOST_FOUND]
        ]

    def _listed(self, key: str, near: Position | None) -> list[tuple[float, Entry]]:
        rows, _, costs = (column[: 3 * _MOST_FOUND].tolist() for column in self._entries.matches(key, near))
        return [(cost, self._gazetteer.entries[row]) for row, cost in zip(rows, costs, strict=True)]

    def _on_lines(self, key: str, near: Position | None) -> list[tuple[float, Entry]]:
        """Only the pieces that match are joined into roads and streams."""
        found = []
        for is_road, lines, names in self._lines:
            rows, codes, costs = names.matches(key, near)
            for code in list(dict.fromkeys(codes.tolist()))[:_MOST_LINES]:
                pieces = taken(lines, rows[codes == code][:_MOST_PIECES]).compact()
                maps = Maps(roads=pieces) if is_road else Maps(waterways=pieces)
                joined = NameSearch(with_maps([], maps, with_lines=True))
                found += [(max(cost, costs[codes == code][0]), entry) for cost, entry in joined._listed(key, near)]
        return found


def _names_of(lines: Lines, progress: Progress) -> _Names:
    keys = Texts.of(map(name_key, progress.watch(lines.name.values, every=256))).take(lines.name.codes)
    routes = lines.route.changed(lambda route: name_key(f"Route {route}" if route[:1].isdigit() else route))
    rows = np.arange(len(lines))
    longitude, latitude = shapely.get_coordinates(shapely.get_point(lines.shapes, 0)).T
    return _Names(Texts.joined([keys, routes]), np.r_[rows, rows], cartesian(latitude, longitude))
