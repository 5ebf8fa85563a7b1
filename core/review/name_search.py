"""Searches gazetteers, maps and accepted places for what a person types."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from rapidfuzz import fuzz, process

from ..geodesy import Array, cartesian, distance_km
from ..geography.entries import Entry
from ..geography.index import Gazetteer
from ..geography.maps.line_names import filed_under_numbers
from ..geography.maps.lines import Lines
from ..geography.maps.maps import Maps
from ..geography.maps.places import with_maps
from ..groups import Groups, gather
from ..language.keys import name_key, name_parts
from ..per_group import apart_km, taken
from ..progress import SILENT, Progress
from ..tables.record_set import Texts
from .lessons import Told

Position = tuple[float, float]
_LONGEST_SEARCH = 200
_MOST_FOUND, _MOST_LINES, _MOST_PIECES = 30, 8, 400
_LEAST_LIKENESS = 80
# How a name matches, from the best. Lying ten times as far off costs about as much as one step down.
_SAME, _BEGINS, _HAS_WORDS, _ALIKE, _RELATED = 0.0, 0.8, 1.2, 1.6, 2.2
_PER_LETTER, _SHORTEST_PART = 0.01, 4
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

    def matches(self, key: str, near: Position | None, only_same: bool = False) -> tuple[Array, Array, Array]:
        """The points that are listed under a name like this, the likeliest first; their keys' codes; and the costs.

        The costs are of the names alone, though the order also heeds the distance.
        """
        cost = np.full(len(self._spaced), np.nan) if only_same else self._likenesses(key)
        cost[np.array(pc.equal(self._spaced, f" {key}"), bool)] = _SAME
        listings = self._listings[self._by_key.take(np.flatnonzero(~np.isnan(cost)))[1]]
        codes, rows = self._keys.codes[listings], self._listed[listings]
        order = (cost[codes] + _for_distance(self._points[rows], near)).argsort(kind="stable")
        return rows[order], codes[order], cost[codes[order]]

    def _likenesses(self, key: str) -> Array:
        """The cost of each key, or NaN. Of two that match in the same way, the shorter is the likelier."""
        cost = np.full(len(self._spaced), np.nan)
        # South Yager Creek Valley is worth looking for under South Yager.
        if len(proper := name_parts(name_parts(key).specific or key).specific) >= _SHORTEST_PART:
            cost[self._have_words(proper)] = _RELATED
        alike = process.extract(key, self._keys.values, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS, limit=200)
        cost[[code for _, _, code in alike]] = [_ALIKE + (100 - likeness) / 20 for _, likeness, _ in alike]
        cost[self._have_words(key)] = _HAS_WORDS
        cost[np.array(pc.starts_with(self._spaced, f" {key}"), bool)] = _BEGINS
        return cost + _PER_LETTER * np.abs(np.array(pc.utf8_length(self._spaced)) - len(key))

    def _have_words(self, key: str) -> Array:
        return np.asarray(np.all([pc.match_substring(self._spaced, f" {word}") for word in key.split()], axis=0), bool)


class NameSearch:
    def __init__(self, entries: Sequence[Entry] = (), maps: Maps | None = None, progress: Progress = SILENT) -> None:
        self._gazetteer = gazetteer = Gazetteer(with_maps(entries, maps), progress)
        self._entries = _Names(gazetteer.keys, gazetteer.listed, gazetteer.points)
        layers = [(maps.roads, True, True), (maps.roads, True, False), (maps.waterways, False, False)] if maps else []
        self._layers = [_Layer.of(*layer, progress) for layer in layers if len(layer[0])]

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
        rows, _, costs = (column[: 3 * _MOST_FOUND] for column in self._entries.matches(key, near))
        costs += _for_distance(self._gazetteer.points[rows], near)
        return [(cost, self._gazetteer.entries[row]) for row, cost in zip(rows.tolist(), costs.tolist(), strict=True)]

    def _on_lines(self, key: str, near: Position | None) -> list[tuple[float, Entry]]:
        """Only the pieces that match are joined into roads and streams."""
        found = []
        for layer in self._layers:
            wanted = _route_key(key) if layer.is_by_route else key
            rows, codes, costs = layer.names.matches(wanted, near, only_same=layer.is_by_route)
            for code in list(dict.fromkeys(codes.tolist()))[:_MOST_LINES]:
                for entry in layer.entries(rows[codes == code][:_MOST_PIECES], wanted):
                    point = cartesian([entry.latitude], [entry.longitude])
                    found.append((costs[codes == code][0] + float(_for_distance(point, near)[0]), entry))
        return found


class _Layer(NamedTuple):
    """The roads by their names or their route numbers, or the waterways."""

    lines: Lines
    names: _Names
    is_road: bool
    is_by_route: bool

    @classmethod
    def of(cls, lines: Lines, is_road: bool, is_by_route: bool, progress: Progress) -> "_Layer":
        if is_by_route:
            numbers = lines.route.each(
                lambda routes: sorted({one.text for one in filed_under_numbers(routes)})
            ).tolist()
            keys, rows = Texts.of(chain.from_iterable(numbers)), Groups.of_sizes(list(map(len, numbers))).owner
        else:
            keys = Texts.of(map(name_key, progress.watch(lines.name.values, every=256))).take(lines.name.codes)
            rows = np.arange(len(lines))
        longitude, latitude = shapely.get_coordinates(shapely.get_point(lines.shapes, 0)).T
        return cls(lines, _Names(keys, rows, cartesian(latitude, longitude)), is_road, is_by_route)

    def entries(self, rows: Array, key: str) -> list[Entry]:
        """One for each run of these pieces."""
        pieces, unwanted = taken(self.lines, rows).compact(), "name" if self.is_by_route else "route"
        pieces = replace(pieces, **{unwanted: Texts.empty(len(rows))})  # type: ignore[arg-type]
        entries = with_maps([], Maps(roads=pieces) if self.is_road else Maps(waterways=pieces), with_lines=True)
        return [one for one in entries if not self.is_by_route or _route_key(one.name) == key]


def _route_key(name: str) -> str:
    """Its number, however it is written, or ""."""
    return max((one.text for one in filed_under_numbers(name)), key=len, default="")


def _for_distance(points: Array, near: Position | None) -> Array:
    km = apart_km(points, cartesian(*zip(near))) if near else np.zeros(len(points))
    return _PER_TENFOLD * np.log10(1 + km / _NEAR_KM)
