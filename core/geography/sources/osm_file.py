"""Reads an OpenStreetMap extract (.osm or .osm.pbf), with the GDAL that QGIS has."""

import re
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import RelatumError

_TYPE_IN_LAYER = {"points": "node", "lines": "way", "multipolygons": "relation", "multilinestrings": "relation"}
_OTHER_TAG = re.compile(r'"((?:[^"\\]|\\.)*)"=>"((?:[^"\\]|\\.)*)"')
_ESCAPE = re.compile(r"\\(.)")


class Element(NamedTuple):
    identifier: str
    """Such as "way/42"."""
    layer: str
    """GDAL's: points, lines, multipolygons or multilinestrings."""
    tags: dict[str, str]
    wkb: bytes | None


def elements(path: Path, wanted: Mapping[str, str] | None = None) -> Iterator[Element]:
    """All of them, or those of some layers that meet each one's SQL condition, which is many times quicker.

    The layers are read in one pass, which is the only way that GDAL reads a large extract whole.
    """
    if not find_spec("osgeo"):
        raise RelatumError(f"Reading {path.name} needs GDAL's Python bindings. 'Download maps' in QGIS converts it.")
    from osgeo import gdal, ogr

    try:
        with gdal.ExceptionMgr(), ogr.ExceptionMgr():
            # Without the custom index, an editor's file with its IDs in any order reads too.
            options = ["USE_CUSTOM_INDEXING=NO"] if path.suffix.lower() == ".osm" else []
            extract = gdal.OpenEx(str(path), gdal.OF_VECTOR, ["OSM"], options)
            if wanted:
                extract.ExecuteSQL("SET interest_layers = " + ",".join(wanted))
                for name, condition in wanted.items():
                    extract.GetLayerByName(name).SetAttributeFilter(condition)
            while (found := extract.GetNextFeature())[0] is not None:
                if (layer := found[1].GetName()) in _TYPE_IN_LAYER:
                    yield _element(found[0], layer)
    except RuntimeError as error:
        raise RelatumError(f"{path.name} is damaged, or is no OpenStreetMap extract: {error}") from error


def _element(feature: Any, layer: str) -> Element:
    tags = {key: value for key, value in feature.items().items() if value is not None}
    tags |= {key: _ESCAPE.sub(r"\1", value) for key, value in _OTHER_TAG.findall(tags.get("other_tags", ""))}
    identifier = f"way/{tags['osm_way_id']}" if "osm_way_id" in tags else f"{_TYPE_IN_LAYER[layer]}/{tags['osm_id']}"
    geometry = feature.GetGeometryRef()
    return Element(identifier, layer, tags, bytes(geometry.ExportToWkb()) if geometry else None)
