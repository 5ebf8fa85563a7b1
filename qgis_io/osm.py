"""Reads an OpenStreetMap extract as a gazetteer table."""

from collections.abc import Iterator
from pathlib import Path

import shapely

from ..core.geography.entries import middle_of
from ..core.geography.sources import openstreetmap
from ..core.geography.sources.listing import Listing
from ..core.geography.sources.osm_file import elements
from ..core.tables.table import Row, Table


def read_osm(path: Path) -> Table:
    return Table(path.name, Listing._fields, _rows(path), has_geometry=True)


def _rows(path: Path) -> Iterator[Row]:
    for number, element in enumerate(elements(path), start=1):
        if not (listing := openstreetmap.listing(element.tags, element.identifier)):
            continue
        if shape := shapely.from_wkb(element.wkb, on_invalid="ignore"):
            yield Row(number, listing, middle_of(shape), None if element.layer == "points" else shape)
        else:
            yield Row(number, listing)
