"""Works out which file each output means, however its path is spelt, and refuses those that would destroy something."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessing,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsProviderRegistry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ..core.errors import RelatumError
from ..core.tables.targets import FORMATS_THAT_WORK, RESULT_LAYERS, Targets
from .inputs import Input
from .translation import tr

_PROVIDER = re.compile(r"([a-z]{3,}):(.*)", re.DOTALL)
_SHAPEFILES = (".shp", ".dbf", ".shz", ".shp.zip")
# Text parameters that name a file or folder.
_NAMED_INPUTS = ("LLM_CACHE", "SPACY_MODEL", "BASE_MODEL")


class Destination(NamedTuple):
    """Where one output goes."""

    uri: str
    """As the algorithm returns it."""
    path: Path | None = None
    """None for a layer in memory or in a database."""
    layer: str = ""
    """The layer that it is to be, where the file's other layers stay."""
    load_in: Any = None
    """The project to add it to, if any."""
    title: str = ""


def protected_inputs(
    algorithm: Any, parameters: dict[str, Any], context: Any, inputs: dict[str, list[Input]]
) -> Targets:
    """Every file that the run reads."""
    targets = Targets()
    for name, group in inputs.items():
        for one in group:
            targets.inputs |= dict.fromkeys(one.files, name)
            targets.input_layers += [(file, one.part) for file in one.files]
    for definition in algorithm.parameterDefinitions():
        names_a_file = definition.type() == "file" or definition.name() in _NAMED_INPUTS
        if names_a_file and (value := algorithm.parameterAsString(parameters, definition.name(), context)):
            targets.inputs[Path(value)] = definition.name()
    return targets


def claim_outputs(
    algorithm: Any, parameters: dict[str, Any], context: Any, inputs: dict[str, list[Input]], targets: Targets
) -> dict[str, Destination]:
    """The destination of each output that is wanted."""
    destinations = {}
    for definition in algorithm.destinationParameterDefinitions():
        name, value = definition.name(), parameters.get(definition.name())
        text = _text_of(value, context)
        if not text and definition.flags() & definition.Flag.FlagOptional:
            continue
        if text.startswith("/vsi"):
            raise RelatumError(tr("{} must be an ordinary file, so that it can be written whole.").format(name))
        if definition.type() == "sink":
            destination = _layer_destination(definition, text or QgsProcessing.TEMPORARY_OUTPUT, value)
        else:
            given = {name: text or QgsProcessing.TEMPORARY_OUTPUT}
            uri = algorithm.parameterAsFileOutput(given, name, context)
            destination = Destination(uri, Path(uri))
        destinations[name] = destination
        if destination.path is None:
            _require_no_input_table(name, destination.uri, inputs)
        else:
            _claim(definition, destination.path, destination.layer, targets)
    return destinations


def check_draft(targets: Targets, draft: Path, target: Path) -> bool:
    """The last check before a finished draft takes a file's place. True if that file must be kept beside it."""
    targets.require_replaceable(target)
    if not target.exists():
        return False
    from ..core.export.replacing import must_be_kept

    return must_be_kept(draft, target, field_names)


def field_names(path: Path) -> list[str]:
    return list(QgsVectorLayer(str(path)).fields().names())


def _text_of(value: Any, context: Any) -> str:
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        if value.useRemapping():
            raise RelatumError(tr("Relatum does not append to a layer. Choose a new one."))
        value = value.sink
    if isinstance(value, QgsProperty):
        value = value.valueAsString(context.expressionContext())[0]
    return str(value) if value else ""


def _layer_destination(definition: Any, text: str, value: Any) -> Destination:
    """Reads a path as QGIS does: "ogr:dbname='a.gpkg' table=…", "a.gpkg|layername=…", or a file's name."""
    provider, layer = _PROVIDER.fullmatch(text), ""
    if text == QgsProcessing.TEMPORARY_OUTPUT or (provider and provider[1] not in ("ogr", "spatialite")):
        return Destination(text)
    if provider:
        parts = QgsDataSourceUri(provider[2])
        text, layer = (parts.database(), parts.table()) if parts.database() else (provider[2], "")
    text, *options = text.strip().split("|")
    layer = next((one.removeprefix("layername=") for one in options if one.startswith("layername=")), layer)
    if text.lower().endswith(_SHAPEFILES):
        message = tr(
            "{} cannot be a Shapefile, which cuts names to 10 letters and text to 254, and so loses the mark on "
            "Relatum's own estimates. {}, and GeoJSON and XLSX most things."
        )
        raise RelatumError(message.format(definition.name(), FORMATS_THAT_WORK))
    if not Path(text).suffix:
        text += f".{definition.defaultFileExtension()}".replace(".shp", ".gpkg")
    elif not QgsVectorFileWriter.driverForExtension(Path(text).suffix[1:]):
        text += ".gpkg"
    if layer and Path(text).suffix.lower() != ".gpkg":
        raise RelatumError(tr("{} can be a named layer only in a GeoPackage.").format(definition.name()))
    is_loaded = isinstance(value, QgsProcessingOutputLayerDefinition)
    project, title = (value.destinationProject, value.destinationName) if is_loaded else (None, "")
    uri = f"{text}|layername={layer}" if layer else text
    return Destination(uri, Path(text), layer, project, title or definition.description())


def _claim(definition: Any, path: Path, layer: str, targets: Targets) -> None:
    name = definition.name()
    if definition.type() == "folderDestination":
        targets.claim_folder(name, path)
    elif layer:
        targets.claim_layer(name, path, layer)
    elif definition.type() == "sink":
        targets.claim_file(name, path, [path.stem, name])
        if path.suffix.lower() not in (".gpkg", ".csv", ".geojson") and path.is_file():
            parts = [part.name() for part in QgsProviderRegistry.instance().querySublayers(str(path))]
            if len(parts) > 1:
                message = tr("{} would overwrite {}, which holds other layers or sheets ({}). Choose another file.")
                raise RelatumError(message.format(name, path.name, ", ".join(parts[:5])))
    elif name == "RESULT":
        targets.claim_file(name, path, RESULT_LAYERS, is_result=True)
    else:
        targets.claim_file(name, path, ["gazetteer"])  # The only other GeoPackage that may be written again.


def _require_no_input_table(name: str, uri: str, inputs: dict[str, list[Input]]) -> None:
    """QGIS replaces a database's table without asking."""
    provider = _PROVIDER.fullmatch(uri)
    wanted = QgsDataSourceUri(provider[2] if provider else "")
    for one in (one for group in inputs.values() for one in group):
        read = QgsDataSourceUri(one.source)
        if wanted.table() and (wanted.database(), wanted.table()) == (read.database(), read.table()):
            raise RelatumError(tr("{} would overwrite the table {}, which is an input.").format(name, read.table()))
