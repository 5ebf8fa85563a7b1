"""Reads a table that is about to be replaced, and the one that would take its place, so that they can be compared."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..progress import SILENT
from ..specimens.options import SPECIMEN_ROLES
from ..specimens.taxa import NAME_ROLES
from ..tables.cells import gather
from ..tables.readers.delimited import EmptyFile, parse_delimited
from ..tables.readers.encodings import decode
from ..tables.readers.files import read_table
from ..tables.table import DELIMITED_SUFFIXES, WORKBOOK_SUFFIXES, layer_names
from ..tables.targets import contents_of

ROLES = {**SPECIMEN_ROLES, **NAME_ROLES}
SHEET_SUFFIXES = DELIMITED_SUFFIXES | WORKBOOK_SUFFIXES | {".zip"}
GEOMETRY = "[relatum geometry]"
_HEAD_BYTES = 1_000_000

Columns = dict[str, Any]
"""Arrow arrays of bytes, by their names. An empty cell is not null."""


def header_of(path: Path, layer: str = "", other_formats: Callable[[Path], Sequence[str]] | None = None) -> list[str]:
    """The names of a file's columns. There are none if it is no table, or is a GeoPackage of several."""
    suffix = path.suffix.lower()
    if layers := _layers_of(path):
        return _layer_header(path, layer or layers[0]) if layer or len(layers) == 1 else []
    with suppress(EmptyFile):
        if suffix in DELIMITED_SUFFIXES:
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
            head = head.rpartition(b"\n")[0] or head if len(head) == _HEAD_BYTES else head  # No letter is cut in two.
            return list(parse_delimited(path.name, decode(path.name, head), ROLES).header)
        if suffix in SHEET_SUFFIXES and path.stat().st_size:
            return list(read_table(path, ROLES).header)
    return list(other_formats(path)) if other_formats else []


def _layers_of(path: Path) -> list[str]:
    return [name for name in contents_of(path).layers if name != "layer_styles"]


def _layer_header(path: Path, layer: str) -> list[str]:
    """Without GeoPackage's own two columns."""
    columns = "SELECT name FROM pragma_table_info(?) WHERE NOT pk AND name NOT IN ('geom', 'geom_')"
    with closing(sqlite3.connect(path, timeout=2)) as connection:
        return [name for (name,) in connection.execute(columns, [layer])]


def columns_of(path: Path, layer: str = "") -> Columns:
    """Every cell of a table, and any geometry."""
    if path.suffix.lower() in SHEET_SUFFIXES:
        cells = gather(read_table(path, ROLES), SILENT)
        columns = dict(zip(layer_names(cells.header), cells.columns.values(), strict=True))
    else:
        table, geometry = _read_layer(path, layer or next(iter(_layers_of(path)), 0))
        columns = {GEOMETRY if name == geometry else name: table[name] for name in table.column_names}
    return {name: _as_bytes(column) for name, column in columns.items()}


def _read_layer(path: Path, layer: str | int) -> tuple[Any, str]:
    """The table, and the name of its geometry. QGIS has GDAL's own bindings, and the command has pyogrio."""
    if find_spec("osgeo") is None:
        from pyogrio import read_arrow

        facts, table = read_arrow(path, layer=layer)
        return table, facts["geometry_name"]
    from osgeo import gdal, ogr

    with gdal.ExceptionMgr(), ogr.ExceptionMgr(), gdal.OpenEx(str(path), gdal.OF_VECTOR) as dataset:
        source = dataset.GetLayer(layer)
        table = pa.table(source.GetArrowArrayStreamInterface(["INCLUDE_FID=NO"]))
        return table, source.GetGeometryColumn() or "wkb_geometry"


def _as_bytes(column: Any) -> Any:
    cells = column if pa.types.is_binary(column.type) else column.cast(pa.string())
    return pc.fill_null(cells.cast(pa.large_binary()), b"")
