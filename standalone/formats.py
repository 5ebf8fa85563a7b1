"""Opens a file as one of the engine's tables: the formats that the engine reads, Parquet, and GIS layers."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, time
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..core.errors import RelatumError
from ..core.geography.entries import middle_of
from ..core.tables.columns import Roles
from ..core.tables.datums import WGS84
from ..core.tables.readers.files import read_table
from ..core.tables.table import Row, Table, own_name
from .transforms import to_wgs84, transformer

PARQUET_SUFFIXES = frozenset({".parquet", ".pq"})
_LAYER_SUFFIXES = frozenset({".gpkg", ".shp", ".geojson", ".fgb"})
_TYPE_OF_KIND = {"f": float, "i": int, "u": int, "b": bool}


def open_table(path: Path, roles: Roles, chosen: Iterable[str] = (), crs: str = "") -> Table:
    if path.suffix.lower() in PARQUET_SUFFIXES:
        table = _read_parquet(path)
    elif path.suffix.lower() in _LAYER_SUFFIXES:
        table = _read_layer(path)
    else:
        table = read_table(path, roles, chosen)
    return replace(table, transform=to_wgs84, crs=crs)


def _cell(value: Any, kind: type) -> Any:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return value.isoformat() if isinstance(value, date | time) else kind(value)


def _read_parquet(path: Path) -> Table:
    from pyarrow import ArrowException, parquet, types

    def kind(of: Any) -> type:
        if types.is_floating(of) or types.is_decimal(of):
            return float
        return int if types.is_integer(of) else bool if types.is_boolean(of) else str

    try:
        content = parquet.ParquetFile(path).read()
    except (ArrowException, OSError) as error:
        raise RelatumError(f"{path.name} cannot be read as Parquet: {error}") from error
    kinds = [kind(field.type) for field in content.schema]
    records = (
        cells
        for batch in content.to_batches(10_000)
        for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True)
    )
    rows = (Row(number, list(map(_cell, cells, kinds))) for number, cells in enumerate(records, start=1))
    return Table(path.name, content.column_names, rows, content.num_rows, types=kinds)


def _read_layer(path: Path) -> Table:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    as_written = {"DATE_AS_STRING": "YES"} if path.suffix.lower() == ".geojson" else {}
    try:
        layers = pyogrio.list_layers(path)[:, 0].tolist()
        layers = [name for name in layers if name != "layer_styles"]
        if len(layers) != 1:
            raise RelatumError(f"{path.name} must hold one layer, and holds: {', '.join(layers) or 'none'}.")
        facts, ids, wkb, columns = pyogrio.raw.read(
            path, layer=layers[0], force_2d=True, return_fids=True, datetime_as_string=True, **as_written
        )
    except (DataSourceError, DataLayerError) as error:
        raise RelatumError(f"{path.name} cannot be read as a layer: {error}") from error
    kinds = [_TYPE_OF_KIND.get(np.dtype(name).kind, str) if "list" not in name else str for name in facts["dtypes"]]
    shapes = [None] * len(ids) if wkb is None else shapely.from_wkb(wkb, on_invalid="ignore")

    def rows() -> Iterator[Row]:
        for number, shape, *cells in zip(ids.tolist(), shapes, *(one.tolist() for one in columns), strict=True):
            yield _placed(Row(number, list(map(_cell, cells, kinds))), shape, facts["crs"] or WGS84)

    return Table(path.name, list(map(own_name, facts["fields"].tolist())), rows(), len(ids), wkb is not None, kinds)


def _placed(row: Row, shape: Any, crs: str) -> Row:
    if shape is None or shape.is_empty:
        return row
    is_point = shapely.get_dimensions(shape) == 0
    if is_point and not shapely.get_coordinates(shape)[0].any():  # In any CRS this stands for "unknown".
        return row._replace(position=(0.0, 0.0))
    operation = transformer(crs, False) or transformer(crs, True)
    if operation and crs != WGS84:
        shape = shapely.transform(shape, lambda points: np.column_stack(operation.transform(*points.T)))
    points = shapely.get_coordinates(shape)
    if operation is None or not np.isfinite(points).all():
        return row._replace(fault="coordinates cannot be transformed to WGS 84")
    if is_point:
        return row._replace(position=(float(points[0, 1]), float(points[0, 0])))
    return row._replace(position=middle_of(shape), shape=shape)
