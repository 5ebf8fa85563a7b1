"""A named collection's layers: a group with one for each queue, and one of its specimens."""

from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsSingleSymbolRenderer, QgsVectorLayer

from ...core.review.decisions import FLAGGED, PLACES, RECORDS
from ...core.review.folder import FLAGGED_FILE, PLACES_FILE, RECORDS_FILE, CollectionFolder
from ...core.review.session import Session
from ...qgis_io import styles
from ...qgis_io.translation import tr
from .status_layer import StatusLayer, is_status_layer, new_layer

_COLLECTION, _KIND = "relatum/collection", "relatum/queue"
_SPECIMENS = "specimens"
FILES = {RECORDS: RECORDS_FILE, FLAGGED: FLAGGED_FILE, PLACES: PLACES_FILE}
_TITLES = {
    RECORDS: tr("Georeferences"),
    FLAGGED: tr("Flagged coordinates"),
    PLACES: tr("Unlisted places"),
    _SPECIMENS: tr("Recorded positions"),
}


class CollectionLayers:
    """Layers are looked up each time, since the user may remove them.

    One that was removed comes back with its queue.
    """

    def __init__(self) -> None:
        self._followed: dict[str, StatusLayer] = {}

    def follow(self, session: Session) -> None:
        """Shows a queue that has been opened, if its collection has a name."""
        result = session.result
        self._followed.pop(result.kind, None)
        if not (name := session.reviewed.log.collections.name_of(result.collection.id)):
            return
        if (layer := _found(name, result.kind)) is None or not is_status_layer(layer):
            path = CollectionFolder(result.path.parent, name).file(f"-{FILES[result.kind]}-layer.gpkg")
            layer = _add(new_layer(path, "", result.kind), name, result.kind)
        self._followed[result.kind] = StatusLayer(session, layer)
        self.update()

    def update(self) -> None:
        for one in self._followed.values():
            if (layer := QgsProject.instance().mapLayer(one.layer_id)) is not None:
                one.update(layer)

    def forget(self) -> None:
        self._followed.clear()


def show_specimens(name: str, source: str) -> Any:
    if (layer := _found(name, _SPECIMENS)) is not None and Path(layer.source()) == Path(source):
        layer.setDataSource(source, layer.name(), "ogr")  # It has been written anew.
        return layer
    layer = QgsVectorLayer(source, "", "ogr")
    layer.setRenderer(QgsSingleSymbolRenderer(styles.marker("#a9b2bd", 1.3)))
    return _add(layer, name, _SPECIMENS)


def _is_of(name: str, marked: Any) -> bool:
    return bool((marked.customProperty(_COLLECTION) or "").casefold() == name.casefold())


def _found(name: str, kind: str) -> Any:
    layers = QgsProject.instance().mapLayers().values()
    return next((one for one in layers if _is_of(name, one) and one.customProperty(_KIND) == kind), None)


def _add(layer: Any, name: str, kind: str) -> Any:
    """In the place of any earlier one, and under the layers that show the row under review."""
    project = QgsProject.instance()
    if (earlier := _found(name, kind)) is not None:
        project.removeMapLayer(earlier)
    root = project.layerTreeRoot()
    if (group := next((one for one in root.findGroups(True) if _is_of(name, one)), None)) is None:
        group = root.insertGroup(sum(bool(one.customProperty("relatum/review")) for one in root.children()), name)
        group.setCustomProperty(_COLLECTION, name)
    layer.setName(f"{_TITLES[kind]}: {name}")
    for key, value in ((_COLLECTION, name), (_KIND, kind), ("relatum/output", kind)):
        layer.setCustomProperty(key, value)
    project.addMapLayer(layer, False)
    group.insertLayer(-1 if kind == _SPECIMENS else 0, layer).setExpanded(kind == RECORDS)
    return layer
