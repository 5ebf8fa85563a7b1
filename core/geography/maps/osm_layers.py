"""Sorts an OpenStreetMap extract into roads, waterways, areas and named places."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import shapely

from ...groups import objects
from ...progress import Progress
from ...tables.record_set import Texts
from ..entries import Entry, middle_of
from ..sources import openstreetmap
from ..sources.osm_file import Element, elements
from .area_layers import KIND_OF_ADMIN_LEVEL
from .areas import ISLAND, LAKE, PARK
from .layer import AREAS, ROADS, WATERWAYS, MapLayer
from .layer_files import shapes_of

NAMES = "names"
_MAIN_ROADS = ("motorway", "trunk", "primary", "secondary", "tertiary")
# These count only if they have a name or a number.
_MINOR_ROADS = ("unclassified", "residential", "road", "service", "track", "path", "footway", "bridleway")
_STREAMS = ("river", "stream", "canal", "drain", "ditch", "wadi", "tidal_channel")
_KIND_OF_TAG = {
    ("natural", "water"): LAKE,
    ("landuse", "reservoir"): LAKE,
    ("boundary", "national_park"): PARK,
    ("boundary", "protected_area"): PARK,
    ("leisure", "nature_reserve"): PARK,
    ("leisure", "park"): PARK,
    ("place", "island"): ISLAND,
    ("place", "islet"): ISLAND,
}
_NAMED = "name IS NOT NULL"
_NAMED_OR_ROAD = f"""{_NAMED} OR highway IN {_MAIN_ROADS} OR (highway IS NOT NULL AND other_tags LIKE '%"ref"=>%')"""
_READ_FOR = {
    NAMES: {"points": _NAMED, "lines": _NAMED, "multipolygons": _NAMED},
    WATERWAYS: {"lines": _NAMED},
    AREAS: {"multipolygons": _NAMED},
    ROADS: {"lines": _NAMED_OR_ROAD},  # Last, because its condition includes the others'.
}


class Extract(NamedTuple):
    layers: dict[str, MapLayer]
    """By their roles."""
    places: list[Entry]
    """Whatever else has a name."""


def read_extracts(paths: Sequence[Path], roles: Collection[str], progress: Progress) -> Extract:
    """What the files hold for some of the maps' roles, and for `NAMES`."""
    rows: dict[str, list[tuple]] = defaultdict(list)
    places = []
    for element in progress.watch(_each_once(paths, roles), every=256):
        role, feature_type = _sorted(element.layer, element.tags)
        if role == NAMES and role in roles:
            places += _place(element)
        elif role in roles:
            name, *others = openstreetmap.names_in(element.tags) or [""]
            variants = "|".join(other for other in dict.fromkeys(others) if other != name)
            rows[role].append((name, variants, element.tags.get("ref", ""), feature_type, element.wkb))
    return Extract({role: _layer(rows[role]) for role in roles if role != NAMES}, places)


def _each_once(paths: Sequence[Path], roles: Collection[str]) -> Iterator[Element]:
    """Neighbouring extracts both hold what crosses their border."""
    wanted = {layer: condition for role in _READ_FOR if role in roles for layer, condition in _READ_FOR[role].items()}
    earlier: set[str] = set()
    for path in paths:
        is_last, own = path == paths[-1], []
        for element in elements(path, wanted):
            if element.identifier not in earlier:
                own += [] if is_last else [element.identifier]
                yield element
        earlier.update(own)


def _sorted(layer: str, tags: Mapping[str, str]) -> tuple[str, str]:
    """An element's role and its type; or "" for the role if it is of no use."""
    if layer == "lines" and (road := tags.get("highway")):
        is_named = "name" in tags or "ref" in tags
        return ROADS if road in _MAIN_ROADS or (road in _MINOR_ROADS and is_named) else "", road
    if layer == "lines" and tags.get("waterway") in _STREAMS:
        return WATERWAYS, tags["waterway"]
    if layer == "multipolygons" and tags.get("boundary") == "administrative":
        kind = KIND_OF_ADMIN_LEVEL.get(tags.get("admin_level", ""), "")
        return kind and AREAS, kind
    if tags.get("water") in _STREAMS or (layer == "lines" and "boundary" in tags):  # A river's banks, or a border.
        return "", ""
    kinds = (kind for (key, value), kind in _KIND_OF_TAG.items() if layer == "multipolygons" and tags.get(key) == value)
    return next(((AREAS, kind) for kind in kinds), (NAMES, ""))


def _place(element: Element) -> list[Entry]:
    """None or one. Only natural features keep their shapes: a school's outline tells nothing."""
    listing = openstreetmap.listing(element.tags, element.identifier)
    if not listing or not (shape := shapely.from_wkb(element.wkb, on_invalid="ignore")):
        return []
    entry = Entry(listing.name, *middle_of(shape), listing.source, listing.featureType, source_id=listing.sourceID)
    entry.variants = tuple(filter(None, listing.variants.split("|")))
    entry.shape = shape if element.layer != "points" and "natural" in element.tags else None
    return [entry]


def _layer(rows: list[tuple]) -> MapLayer:
    header = ("name", "variants", "ref", "featureType")
    columns = {name: Texts.of(row[at] for row in rows) for at, name in enumerate(header)}
    layer = MapLayer.of(openstreetmap.NAME, columns, shapes_of(objects([row[-1] for row in rows])))
    return replace(layer, attribution=openstreetmap.ATTRIBUTION)
