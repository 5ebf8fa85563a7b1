"""Reads a QGIS layer as one of the engine's tables."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsFeatureRequest,
    QgsProviderRegistry,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QMetaType, Qt, QTime, QVariant

from ..core.tables.columns import Roles
from ..core.tables.datums import WGS84
from ..core.tables.steps import is_made_by_relatum
from ..core.tables.table import Row, Table, Transform, own_name

_PLAIN_TYPES = frozenset({str, float, int, bool, type(None)})
_MADE_OF_SEVERAL_FILES = (".vrt", ".shp", ".tab", ".mif", ".gml")


class LayerInput:
    """Holds only what is safe to use from another thread."""

    transform: Transform | None = None
    """For coordinates in columns; the geometry has its own."""
    crs = ""

    def __init__(self, layer: Any, source: Any, get_features: Callable[[Any], Any], context: Any) -> None:
        """`source` is the layer itself, or the part of it that was chosen. It may have no `layer`."""
        self.files = _files_of(layer) if layer else []
        self.part = str(source_parts(layer).get("layerName") or "") if layer else ""
        self.source = layer.source() if layer else ""
        self.name, self._size = source.sourceName(), source.featureCount()
        self._header = list(map(own_name, source.fields().names()))
        self._types = [_python_type(field) for field in source.fields()]
        # A GeoPackage that Relatum wrote numbers its rows, and that column is not the user's.
        keys = layer.primaryKeyAttributes() if layer and layer.providerType() == "ogr" else []
        self._skipped = 1 if keys == [0] and is_made_by_relatum(self._header) else 0
        self._get_features = get_features
        self._has_geometry = source.wkbType() != Qgis.WkbType.NoGeometry
        self._transform = QgsCoordinateTransform(
            source.sourceCrs(), QgsCoordinateReferenceSystem(WGS84), context.transformContext()
        )

    def table(self, roles: Roles, chosen: Iterable[str] = ()) -> Table:
        header, types = self._header[self._skipped :], self._types[self._skipped :]
        return Table(self.name, header, self._rows(), self._size, self._has_geometry, types, self.transform, self.crs)

    def close(self) -> None:
        """Lets go of QGIS's feature source."""
        del self._get_features

    def features(self) -> Iterator[tuple[list[Any], Any]]:
        """Each feature's cells, and its geometry as QGIS has it."""
        for feature in self._get_features(QgsFeatureRequest()):
            yield _plain_cells(feature.attributes()), feature.geometry()

    def _rows(self) -> Iterator[Row]:
        for feature in self._get_features(QgsFeatureRequest()):
            cells = _plain_cells(feature.attributes()[self._skipped :])
            try:
                yield Row(feature.id(), cells, *self._position_and_shape(feature.geometry()))
            except QgsCsException:
                yield Row(feature.id(), cells, fault="coordinates cannot be transformed to WGS 84")

    def _position_and_shape(self, geometry: Any) -> tuple[tuple[float, float] | None, Any]:
        if geometry.isEmpty():
            return None, None
        if geometry.type() == Qgis.GeometryType.Point:
            vertex = geometry.vertexAt(0)
            if vertex.x() == vertex.y() == 0:  # In any CRS this stands for "unknown".
                return (0.0, 0.0), None
            point = self._transform.transform(vertex.x(), vertex.y())
            return (point.y(), point.x()), None
        import shapely

        from ..core.geography.entries import middle_of

        geometry.convertToStraightSegment()
        geometry.transform(self._transform)
        shape = shapely.force_2d(shapely.from_wkb(bytes(geometry.asWkb()), on_invalid="ignore"))
        return (None, None) if shape is None else (middle_of(shape), shape)


def _python_type(field: Any) -> type:
    if field.isNumeric():
        return float if field.type() == QMetaType.Type.Double else int
    return bool if field.type() == QMetaType.Type.Bool else str


def _plain_cells(cells: list[Any]) -> list[Any]:
    return [cell if type(cell) in _PLAIN_TYPES else _plain(cell) for cell in cells]


def _plain(cell: Any) -> str | None:
    """Text for a value of one of Qt's own types, a list or a mapping."""
    if isinstance(cell, QVariant):
        return None
    if isinstance(cell, QDate | QDateTime | QTime):
        has_fraction = not isinstance(cell, QDate) and cell.toString("zzz") != "000"
        return cell.toString(Qt.DateFormat.ISODateWithMs if has_fraction else Qt.DateFormat.ISODate)
    return json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, list | dict) else str(cell)


def source_parts(layer: Any) -> dict[str, Any]:
    return dict(QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source()))


def file_of(layer: Any) -> Path | None:
    path = source_parts(layer).get("path")
    return Path(path) if path else None


def _files_of(layer: Any) -> list[Path]:
    """Every file that the layer is read from, with those of the layers joined to it."""
    joined = [file for join in layer.vectorJoins() if join.joinLayer() for file in _files_of(join.joinLayer())]
    if not (path := file_of(layer)):
        return joined
    if path.suffix.lower() in _MADE_OF_SEVERAL_FILES and path.is_file() and layer.providerType() == "ogr":
        from osgeo import gdal

        return [*map(Path, gdal.OpenEx(str(path)).GetFileList()), *joined]
    return [path, *joined]
