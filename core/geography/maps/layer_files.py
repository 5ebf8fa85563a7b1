"""Reads the layers of a GIS file whole, with GDAL's own bindings, which QGIS has, or else through pyogrio."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import shapely

from ...errors import RelatumError
from ...geodesy import Array
from ...tables.record_set import Texts
from ...tables.table import cell_text
from .layer import MapLayer
from .projection import shapes_in_degrees

Choose = Callable[[dict[str, str]], list[str]]
"""Picks among a file's layers, given each one's name and type of geometry."""


class _Content(NamedTuple):
    name: str
    table: pa.Table
    geometry_column: str
    crs: str


def split_source(source: str | PathLike[str]) -> tuple[Path, str]:
    """The file and the layer of "file.gpkg|layername=roads". The layer is "" if none is named."""
    path, _, layer = str(source).partition("|layername=")
    return Path(path), layer


def read_layers(source: str | PathLike[str], choose: Choose = list, driver: str = "") -> list[MapLayer]:
    """The layer that the source names, or else the chosen ones of those that have geometries.

    A `driver` is the only format that is accepted, since some formats lead to other files.
    """
    path, only = split_source(source)
    read = partial(_with_gdal, driver=driver) if find_spec("osgeo") else _with_pyogrio
    try:
        found = list(read(path, (lambda layers: [only] * (only in layers)) if only else choose))
    except (RuntimeError, OSError, pa.ArrowException) as error:
        raise RelatumError(f"{path.name} cannot be read as a map: {error}") from error
    if not found:
        raise RelatumError(f"{path.name} holds no layer {f'called {only} ' if only else ''}with geometries.")
    return [_layer(path.name if one.name in path.name else f"{path.name}, {one.name}", one) for one in found]


def _layer(name: str, content: _Content) -> MapLayer:
    geometry_column = content.geometry_column or "wkb_geometry"
    cells = content.table.drop_columns([geometry_column])
    wkb = content.table[geometry_column].combine_chunks()
    shapes = shapes_of(getattr(wkb, "storage", wkb).to_numpy(zero_copy_only=False))
    in_degrees = shapes_in_degrees(shapes, content.crs, name)
    return MapLayer(name, cells.column_names, lambda at: _texts(cells.column(at)), in_degrees)


def shapes_of(wkb: Array) -> Array:
    """Shapely geometries, with None for those that cannot be read."""
    with np.errstate(invalid="ignore"):
        try:
            shapes: Array = shapely.from_wkb(wkb, on_invalid="ignore")
        except NotImplementedError:  # Some are curves.
            shapes = np.full(len(wkb), None)
        for at in np.flatnonzero(shapely.is_missing(shapes)).tolist():
            with suppress(NotImplementedError, RuntimeError):
                shapes[at] = shapely.from_wkb(_mended(wkb[at]), on_invalid="ignore") if wkb[at] else None
    return shapes


def _mended(wkb: bytes) -> bytes:
    """With curves as short straight lines, and rings closed."""
    if not find_spec("osgeo"):
        return wkb
    from osgeo import gdal, ogr

    with ogr.ExceptionMgr(), gdal.quiet_errors():
        geometry = ogr.CreateGeometryFromWkb(wkb).GetLinearGeometry()
        geometry.CloseRings()
        return bytes(geometry.ExportToIsoWkb())


def _texts(column: pa.ChunkedArray) -> Texts:
    if not pa.types.is_string(column.type):
        cells = column.to_pylist()
        return Texts.of(";".join(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell) for cell in cells)
    encoded = column.combine_chunks().view(pa.binary()).dictionary_encode(null_encoding="encode")
    return Texts.of(map(_decoded, encoded.dictionary.to_pylist())).take(encoded.indices.to_numpy())


def _decoded(cell: bytes | None) -> str:
    """A Shapefile that does not state its encoding is most often in Windows' western one."""
    try:
        return (cell or b"").decode().strip()
    except UnicodeDecodeError:
        return (cell or b"").decode("cp1252", "replace").strip()


def _with_gdal(path: Path, choose: Choose, driver: str) -> Iterator[_Content]:
    from osgeo import gdal, ogr

    with gdal.ExceptionMgr(), ogr.ExceptionMgr():
        is_plain_zip = path.suffix.lower() == ".zip" and not path.name.lower().endswith((".gpkg.zip", ".gdb.zip"))
        dataset = gdal.OpenEx(
            f"/vsizip/{path}" if is_plain_zip else str(path), gdal.OF_VECTOR, [driver] if driver else []
        )
        layers = {layer.GetName(): layer for layer in map(dataset.GetLayer, range(dataset.GetLayerCount()))}
        kinds = {name: ogr.GeometryTypeToName(layer.GetGeomType()) for name, layer in layers.items()}
        for name in choose({name: kind for name, kind in kinds.items() if kind != "None"}):
            layer = layers[name]
            table, crs = pa.table(layer.GetArrowArrayStreamInterface(["INCLUDE_FID=NO"])), layer.GetSpatialRef()
            yield _Content(name, table, layer.GetGeometryColumn(), crs.ExportToWkt() if crs else "")


def _with_pyogrio(path: Path, choose: Choose) -> Iterator[_Content]:
    import pyogrio

    kinds: dict[str, Any] = dict(pyogrio.list_layers(path).tolist())
    for name in choose({name: kind for name, kind in kinds.items() if kind}):
        facts, table = pyogrio.read_arrow(path, layer=name)
        yield _Content(name, table, facts["geometry_name"], facts["crs"] or "")
