"""Reads the layers of a GIS file whole, with GDAL's own bindings, which QGIS has, or else through pyogrio."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from ...errors import RelatumError
from ...geodesy import Array
from ...tables.record_set import Texts
from ...tables.table import cell_text
from .layer import MapLayer
from .projection import shapes_in_degrees


def read_layers(path: Path, only: str = "") -> list[MapLayer]:
    """The file's layers that have geometries, or the one of that name."""
    read = _with_gdal if find_spec("osgeo") else _with_pyogrio
    try:
        found = list(read(path, only))
    except (RuntimeError, OSError, pa.ArrowException) as error:
        raise RelatumError(f"{path.name} cannot be read as a map: {error}") from error
    if not found:
        raise RelatumError(f"{path.name} holds no layer with geometries.")
    return [
        _layer(path.name if len(found) == 1 and not only else f"{path.name} ({name})", *content)
        for name, *content in found
    ]


def _layer(name: str, table: pa.Table, geometry_column: str, crs: str, attribution: str) -> MapLayer:
    cells = table.drop_columns([geometry_column])
    wkb = table[geometry_column].cast(pa.large_binary()).to_numpy()
    return MapLayer(
        name,
        cells.column_names,
        lambda at: _texts(cells.column(at)),
        shapes_in_degrees(shapes_of(wkb), crs),
        attribution,
    )


def shapes_of(wkb: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(shapely.from_wkb(wkb, on_invalid="ignore"))


def _texts(column: pa.ChunkedArray) -> Texts:
    encoded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    return Texts.of(map(cell_text, encoded.dictionary.to_pylist())).take(encoded.indices.to_numpy())


def _with_gdal(path: Path, only: str) -> Iterator[tuple[Any, ...]]:
    from osgeo import gdal, ogr

    with gdal.ExceptionMgr(), ogr.ExceptionMgr():
        dataset = gdal.OpenEx(_gdal_name(path), gdal.OF_VECTOR)
        for layer in map(dataset.GetLayer, range(dataset.GetLayerCount())):
            if layer.GetGeomType() != ogr.wkbNone and only in ("", layer.GetName()):
                table = pa.table(layer.GetArrowArrayStreamInterface(["INCLUDE_FID=NO"]))
                crs = layer.GetSpatialRef()
                yield (
                    layer.GetName(),
                    table,
                    layer.GetGeometryColumn() or "wkb_geometry",
                    crs.ExportToWkt() if crs else "",
                    "",
                )


def _gdal_name(path: Path) -> str:
    return f"/vsizip/{path}" if path.suffix.lower() == ".zip" and len(path.suffixes) == 1 else str(path)


def _with_pyogrio(path: Path, only: str) -> Iterator[tuple[Any, ...]]:
    import pyogrio

    for name, geometry_type in pyogrio.list_layers(path).tolist():
        if geometry_type and only in ("", name):
            facts, table = pyogrio.read_arrow(path, layer=name)
            yield name, table, facts["geometry_name"] or "wkb_geometry", facts["crs"] or "", ""
