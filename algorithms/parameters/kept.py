"""Keeps the parameters that name a run's sources in its result file, and finds those sources again."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsProviderRegistry,
)

from ...core.errors import RelatumError
from ...qgis_io.translation import tr
from ..running.job import Job

_SEVERAL = ("GAZETTEERS", "ROADS", "WATERWAYS", "AREAS")
_SINGLE = ("DEM", "PLSS", "SENSITIVE", "MODEL")
_SETTINGS = ("GAZETTEER_NAME_FIELD", "USE_WITHHELD", "LANGUAGE")
_OF_GEOREFERENCING = ("RADIUS", "MAX_RADIUS_KM", "COUNTY_LEVEL")
_FROM_FILES = ("ogr", "gdal", "delimitedtext")


def kept_parameters(job: Job) -> dict[str, Any]:
    """Each source is a file's path, or a layer's provider and address without any password."""
    kept = {name: value for name in _SETTINGS if (value := job.value(name)) is not None}
    for name in filter(job.parameters.get, (*_SEVERAL, *_SINGLE)):
        given = job.parameters[name]
        given = given.value(job.context.expressionContext())[0] if isinstance(given, QgsProperty) else given
        kept[name] = [_address(one, job.context) for one in (given if isinstance(given, list) else [given]) if one]
    return kept


def _address(value: Any, context: Any) -> str:
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        value = value.source.valueAsString(context.expressionContext())[0]
    if not isinstance(value, QgsMapLayer):
        path, bar, layer_name = str(value).partition("|")
        if len(path) < 1000 and Path(path).exists():
            return f"{Path(path).resolve()}{bar}{layer_name}"
        value = QgsProcessingUtils.mapLayerFromString(str(value), context, False)
    return _address_of(value) if value else ""


def _address_of(layer: Any) -> str:
    return str(QgsProcessingUtils.encodeProviderKeyAndUri(layer.providerType(), layer.publicSource()))


def found_again(kept: Mapping[str, Any], project: Any, folder: Path) -> dict[str, Any]:
    """The parameters for another run with the same sources. A file that has gone is looked for in the folder.

    A result may have come from anyone, so a layer that is no local file is used only if the project has it.
    """
    layers = {_address_of(layer): layer for layer in project.mapLayers().values() if layer.isValid()}
    parameters, missing = {name: kept[name] for name in (*_SETTINGS, *_OF_GEOREFERENCING) if name in kept}, []
    for name in filter(kept.get, (*_SEVERAL, *_SINGLE)):
        found = [layers.get(address) or _file(address, folder) for address in kept[name]]
        missing += [_name_of(address) for address, one in zip(kept[name], found, strict=True) if not one]
        parameters[name] = found if name in _SEVERAL else found[0]
    if missing:
        message = tr("The run used {}, which cannot be found. Put it back, or beside the result, and open that again.")
        raise RelatumError(message.format(", ".join(missing)))
    return parameters


def _parts(address: str) -> tuple[str, str]:
    """The provider, if any, and the path of the file."""
    has_provider, provider, uri = QgsProcessingUtils.decodeProviderKeyAndUri(address)
    if not has_provider:
        return "", address.partition("|")[0]
    return provider, str(QgsProviderRegistry.instance().decodeUri(provider, uri).get("path") or "")


def _file(address: str, folder: Path) -> str:
    provider, path = _parts(address)
    if not path or provider not in ("", *_FROM_FILES):
        return ""
    if Path(path).exists():
        return address
    beside = folder / PureWindowsPath(path).name
    return f"{beside}{''.join(address.partition('|')[1:])}" if beside.is_file() else ""


def _name_of(address: str) -> str:
    provider, path = _parts(address)
    return path or tr("a layer ({}) that is not in this project").format(provider)
