"""Opens each of an algorithm's inputs in the way that keeps its cells as they were written."""

from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
)

from .file_input import FileInput, is_table_file
from .layer_input import LayerInput
from .map_input import LAYER_PARAMETERS, MapFileInput, MapLayerInput, RasterInput, is_map_file
from .retyped_input import RetypedInput, file_behind, is_whole
from .transforms import to_wgs84
from .translation import tr

Input = FileInput | LayerInput | RetypedInput


def open_inputs(algorithm: Any, parameters: dict[str, Any], context: Any) -> dict[str, list[Input]]:
    inputs: dict[str, list[Any]] = {}
    for definition in algorithm.parameterDefinitions():
        name, value = definition.name(), parameters.get(definition.name())
        if isinstance(value, QgsProperty):
            value = value.value(context.expressionContext())[0]
        if definition.type() == "source":
            inputs[name] = [_open_source(algorithm, {**parameters, name: value}, name, context)] if value else []
        elif definition.type() == "multilayer" or (definition.type(), name) == ("file", "FILE"):
            opening = _open_map if name in LAYER_PARAMETERS else _open_layer
            inputs[name] = [opening(one, context) for one in (value if isinstance(value, list) else [value]) if one]
        elif definition.type() == "raster" and value:
            inputs[name] = [RasterInput(algorithm.parameterAsRasterLayer(parameters, name, context), value)]
    for name, group in inputs.items():
        for one in group:
            one.transform = to_wgs84(context)
            if name in ("INPUT", "FILE") and parameters.get("COORDINATE_CRS"):
                crs = algorithm.parameterAsCrs(parameters, "COORDINATE_CRS", context)
                one.crs = crs.authid() or crs.toWkt()
    return inputs


def open_file(path: Path, context: Any) -> Input:
    """Opens a file without leaving its layer in the context, which would keep it open."""
    return _open_layer(path if is_table_file(path) else QgsVectorLayer(str(path)), context)


def _open_source(algorithm: Any, parameters: dict[str, Any], name: str, context: Any) -> Input:
    value = parameters[name]
    is_definition = isinstance(value, QgsProcessingFeatureSourceDefinition)
    whole = value.source.valueAsString(context.expressionContext())[0] if is_definition else value
    is_part = is_definition and (value.selectedFeaturesOnly or value.featureLimit >= 0 or value.filterExpression)
    if is_table_file(whole) and not is_part:
        return FileInput(Path(whole))
    source = algorithm.parameterAsSource(parameters, name, context)
    if source is None:
        raise QgsProcessingException(algorithm.invalidSourceError(parameters, name))
    layer = algorithm.parameterAsVectorLayer({**parameters, name: whole}, name, context)
    unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
    shown = LayerInput(layer, source, lambda request: source.getFeatures(request, unchecked), context)
    return _as_written(layer, shown, bool(is_part), context) if layer else shown


def _open_layer(value: Any, context: Any) -> Input:
    if is_table_file(value):
        return FileInput(Path(value))
    layer = _vector_layer(value, context)
    shown = LayerInput(layer, layer, QgsVectorLayerFeatureSource(layer).getFeatures, context)
    return _as_written(layer, shown, False, context)


def _open_map(value: Any, context: Any) -> MapFileInput | MapLayerInput:
    return MapFileInput(Path(value)) if is_map_file(value) else MapLayerInput(_vector_layer(value, context), context)


def _vector_layer(value: Any, context: Any) -> QgsVectorLayer:
    layer = value if isinstance(value, QgsVectorLayer) else QgsProcessingUtils.mapLayerFromString(str(value), context)
    if not isinstance(layer, QgsVectorLayer) or not layer.isValid():
        raise QgsProcessingException(tr("{} is not a vector layer or table that can be opened.").format(value))
    return layer


def _as_written(layer: Any, shown: LayerInput, is_part: bool, context: Any) -> Input:
    """A table that was dropped on the map is still read as a file, as far as the layer does not differ from it."""
    file = file_behind(layer, context)
    if file is None:
        return shown
    has_geometry_of_its_own = layer.isSpatial() and (isinstance(file, FileInput) or not _has_files_crs(layer))
    if is_whole(layer) and not is_part and not has_geometry_of_its_own:
        return file
    return RetypedInput(layer, shown, file, is_part)


def _has_files_crs(layer: Any) -> bool:
    return bool(layer.crs() == layer.dataProvider().crs())
