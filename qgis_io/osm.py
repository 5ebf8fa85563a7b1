"""Reads an OpenStreetMap extract (.osm or .osm.pbf) as a gazetteer table, with the GDAL that QGIS has."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import shapely
from osgeo import gdal

from ..core.errors import RelatumError
from ..core.geography.entries import middle_of
from ..core.geography.sources import openstreetmap
from ..core.geography.sources.listing import Listing
from ..core.tables.table import Row, Table

_ELEMENTS = {"points": "node", "lines": "way", "multipolygons": "relation", "multilinestrings": "relation"}
_OTHER_TAG = re.compile(r'"((?:[^"\\]|\\.)*)"=>"((?:[^"\\]|\\.)*)"')
_ESCAPE = re.compile(r"\\(.)")


def read_osm(path: Path) -> Table:
    return Table(path.name, Listing._fields, _rows(path), has_geometry=True)


def _rows(path: Path) -> Iterator[Row]:
    for number, (feature, layer) in enumerate(_features(path), start=1):
        tags = {key: value for key, value in feature.items().items() if value is not None}
        tags |= {key: _ESCAPE.sub(r"\1", value) for key, value in _OTHER_TAG.findall(tags.get("other_tags", ""))}
        element = f"way/{tags['osm_way_id']}" if "osm_way_id" in tags else f"{_ELEMENTS.get(layer)}/{tags['osm_id']}"
        if layer not in _ELEMENTS or not (listing := openstreetmap.listing(tags, element)):
            continue
        geometry = feature.GetGeometryRef()
        shape = geometry and shapely.from_wkb(bytes(geometry.ExportToWkb()), on_invalid="ignore")
        if shape:
            yield Row(number, listing, middle_of(shape), None if layer == "points" else shape)
        else:
            yield Row(number, listing)


def _features(path: Path) -> Iterator[tuple[Any, str]]:
    """All layers in one pass, which is the only way that GDAL reads a large extract whole."""
    try:
        with gdal.ExceptionMgr(useExceptions=True):
            # Without the custom index, an editor's file with its IDs in any order reads too.
            options = ["USE_CUSTOM_INDEXING=NO"] if path.suffix.lower() == ".osm" else []
            extract = gdal.OpenEx(str(path), gdal.OF_VECTOR, ["OSM"], options)
            while (found := extract.GetNextFeature())[0] is not None:
                yield found[0], found[1].GetName()
    except RuntimeError as error:
        raise RelatumError(f"{path.name} is damaged, or is no OpenStreetMap extract: {error}") from error
