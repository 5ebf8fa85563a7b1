"""Turns layers and files into the engine's tables."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsFeatureRequest,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QMetaType, Qt, QTime, QVariant

from ..core.records.columns import Roles
from ..core.records.datums import WGS84
from ..core.records.table import DELIMITED_SUFFIXES, WORKBOOK_SUFFIXES, Row, Table, Transform
from .parameters import tr
from .transforms import to_wgs84

_ZIPPED_LAYERS = (".shp", ".gpkg", ".gdbtable", ".geojson", ".kml", ".gml", ".map", ".mif")
_PLAIN_TYPES = frozenset({str, float, int, bool, type(None)})


@dataclass
class FileInput:
    path: Path
    part: str = ""
    """A workbook's sheet, or a file in a ZIP."""
    transform: Transform | None = None
    crs: str = ""

    def table(self, roles: Roles, chosen: Iterable[str] = ()) -> Table:
        if self.path.suffix.lower() == ".json":
            from ..core.pipeline.place_json import read_place_json

            return read_place_json(self.path)
        if is_osm_file(self.path):
            from .osm import read_osm

            return read_osm(self.path)
        from ..core.records.files import read_table

        return replace(read_table(self.path, roles, chosen, self.part), transform=self.transform, crs=self.crs)


class LayerInput:
    """Holds only what is safe to use from another thread."""

    transform: Transform | None = None
    """For coordinates in columns; the geometry has its own."""
    crs = ""

    def __init__(self, layer: Any, source: Any, get_features: Callable[[Any], Any], context: Any) -> None:
        self.path = _file_of(layer) if layer else None
        self._name, self._size, self._header = source.sourceName(), source.featureCount(), source.fields().names()
        self._types = [_python_type(field) for field in source.fields()]
        self._get_features = get_features
        self._has_geometry = source.wkbType() != Qgis.WkbType.NoGeometry
        self._transform = QgsCoordinateTransform(
            source.sourceCrs(), QgsCoordinateReferenceSystem(WGS84), context.transformContext()
        )

    def table(self, roles: Roles, chosen: Iterable[str] = ()) -> Table:
        return Table(
            self._name,
            self._header,
            self._rows(),
            self._size,
            self._has_geometry,
            self._types,
            self.transform,
            self.crs,
        )

    def _rows(self) -> Iterator[Row]:
        for feature in self._get_features(QgsFeatureRequest()):
            cells = [cell if type(cell) in _PLAIN_TYPES else _plain(cell) for cell in feature.attributes()]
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

        from ..core.gazetteer.entries import middle_of

        geometry.convertToStraightSegment()
        geometry.transform(self._transform)
        shape = shapely.force_2d(shapely.from_wkb(bytes(geometry.asWkb()), on_invalid="ignore"))
        return (None, None) if shape is None else (middle_of(shape), shape)


Input = FileInput | LayerInput


def _python_type(field: Any) -> type:
    if field.isNumeric():
        return float if field.type() == QMetaType.Type.Double else int
    return bool if field.type() == QMetaType.Type.Bool else str


def _plain(cell: Any) -> Any:
    if isinstance(cell, QDate | QDateTime | QTime):
        return cell.toString(Qt.DateFormat.ISODate)
    return None if isinstance(cell, QVariant) else cell


def is_table_file(value: Any) -> bool:
    """True for the files that the engine reads better than QGIS's providers do."""
    if not isinstance(value, str | Path) or len(str(value)) > 1000:
        return False
    path = Path(value)
    if path.suffix.lower() == ".json" and path.is_file():
        with path.open("rb") as file:
            return b'"place_data' in file.read(4096)
    if path.suffix.lower() == ".zip" and path.is_file():
        return not _holds_layers(path)
    return (path.suffix.lower() in DELIMITED_SUFFIXES | WORKBOOK_SUFFIXES or is_osm_file(path)) and path.is_file()


def is_osm_file(path: Path) -> bool:
    return path.suffix.lower() in (".osm", ".pbf")


def _holds_layers(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return any(name.lower().endswith(_ZIPPED_LAYERS) for name in archive.namelist())
    except (BadZipFile, NotImplementedError, OSError):
        return False  # The engine's reader says what is wrong.


def _source_parts(layer: Any) -> dict[str, Any]:
    return dict(QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source()))


def _file_of(layer: Any) -> Path | None:
    path = _source_parts(layer).get("path")
    return Path(path) if path else None


def _as_file(layer: Any) -> FileInput | None:
    """A table that was dropped on the map is still read as a file, unless the layer now differs from it."""
    is_untouched = not (layer.subsetString() or layer.isModified() or layer.vectorJoins() or layer.isSpatial())
    path = _file_of(layer)
    if not (path and layer.providerType() == "ogr" and is_untouched and is_table_file(path)):
        return None
    parts = _source_parts(layer)
    return FileInput(path, str(parts.get("vsiSuffix") or parts.get("layerName") or "").lstrip("/"))


def open_inputs(algorithm: Any, parameters: dict[str, Any], context: Any) -> dict[str, list[Input]]:
    inputs: dict[str, list[Input]] = {}
    for definition in algorithm.parameterDefinitions():
        name, value = definition.name(), parameters.get(definition.name())
        if isinstance(value, QgsProperty):
            value = value.value(context.expressionContext())[0]
        if definition.type() == "source":
            inputs[name] = [_open_source(algorithm, {**parameters, name: value}, name, context)] if value else []
        elif definition.type() == "multilayer" or (definition.type(), name) == ("file", "FILE"):
            inputs[name] = [_open_layer(one, context) for one in (value if isinstance(value, list) else [value]) if one]
    for name, group in inputs.items():
        for one in group:
            one.transform = to_wgs84(context)
            if name in ("INPUT", "FILE") and parameters.get("COORDINATE_CRS"):
                crs = algorithm.parameterAsCrs(parameters, "COORDINATE_CRS", context)
                one.crs = crs.authid() or crs.toWkt()
    return inputs


def _open_source(algorithm: Any, parameters: dict[str, Any], name: str, context: Any) -> Input:
    value = parameters[name]
    if is_table_file(value):
        return FileInput(Path(value))
    source = algorithm.parameterAsSource(parameters, name, context)
    if source is None:
        raise QgsProcessingException(algorithm.invalidSourceError(parameters, name))
    is_part = isinstance(value, QgsProcessingFeatureSourceDefinition)
    whole = value.source.staticValue() if is_part else value
    layer = algorithm.parameterAsVectorLayer({**parameters, name: whole}, name, context)
    if layer and not is_part and (file := _as_file(layer)):
        return file
    unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
    return LayerInput(layer, source, lambda request: source.getFeatures(request, unchecked), context)


def _open_layer(value: Any, context: Any) -> Input:
    if is_table_file(value):
        return FileInput(Path(value))
    layer = value if isinstance(value, QgsVectorLayer) else QgsProcessingUtils.mapLayerFromString(str(value), context)
    if not isinstance(layer, QgsVectorLayer) or not layer.isValid():
        raise QgsProcessingException(tr("{} is not a vector layer or table that can be opened.").format(value))
    return _as_file(layer) or LayerInput(layer, layer, QgsVectorLayerFeatureSource(layer).getFeatures, context)


def refuse_overwriting(algorithm: Any, parameters: dict[str, Any], inputs: dict[str, list[Input]]) -> None:
    """A file output replaces the whole file, so it must be neither an input nor another output."""
    taken = {one.path.resolve(): name for name, group in inputs.items() for one in group if one.path}
    for definition in algorithm.parameterDefinitions():
        if definition.type() == "file" and isinstance(value := parameters.get(definition.name()), str) and value:
            taken[Path(value).resolve()] = definition.name()
    for definition in algorithm.destinationParameterDefinitions():
        value = parameters.get(definition.name())
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            value = value.sink.staticValue()
        if isinstance(value, str) and Path(value).suffix and not value.startswith(("ogr:", "memory:")):
            other = taken.setdefault(Path(value).resolve(), definition.name())
            if other != definition.name():
                message = tr("{} would overwrite {}, which is also {}. Choose another file.")
                raise QgsProcessingException(message.format(definition.name(), Path(value).name, other))
