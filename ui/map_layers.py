"""The layers that show the item under review."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsDataProvider,
    QgsFeature,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QTimer

from ..core.places.locate.surfaces import Surface
from ..core.records.reasoning import Pin
from ..core.review.shown import Detail
from ..qgis_io import styles
from ..qgis_io.profile import profile_path
from ..qgis_io.rasters import write_geotiff
from ..qgis_io.translation import tr
from .canvas import geometry_of, zoom_to
from .map_legend import style_marks
from .map_marks import Mark, area_marks, line_marks, point_marks, stop_marks, view_of

_MERCATOR_LIMIT = 84
ROLE = "relatum/review"
"""The property that marks these layers."""
_PUT_AWAY = "relatum/putAway"
# From the bottom to the top.
_VECTORS = {
    "regions": (tr("Its areas"), "MultiPolygon"),
    "lines": (tr("Its lines"), "MultiLineString"),
    "points": (tr("Its points"), "Point"),
}
_OF_ALL_PLACES = ("regions", "lines", "evidence", "surfaces")


class ReviewLayers:
    """Layers are looked up each time, since the user may remove them or open another project."""

    def __init__(self, canvas: Any) -> None:
        self._canvas = canvas
        self._turns = count()
        self._ids: dict[str, str] = {}
        self._shown: Detail | None = None
        self._stops: Sequence[Pin] = ()

    def show(self, detail: Detail, zoom: bool = True) -> None:
        self._shown, self._stops = detail, () if zoom else self._stops
        is_first = not QgsProject.instance().mapLayers()
        self._fill("regions", area_marks(detail))
        self._fill("lines", line_marks(detail))
        self._fill("points", [*stop_marks(self._stops), *point_marks(detail)])
        self._show_surface(detail.surface)
        _put_away_other_outlines()
        if is_first:
            # QGIS is about to give the project these layers' CRS, in which circles look squashed, and to zoom out.
            QTimer.singleShot(0, self._set_up)
        if zoom:
            self.frame()

    def show_stops(self, stops: Sequence[Pin]) -> None:
        if self._shown and (stops or self._stops):
            self._stops = stops
            self._fill("points", [*stop_marks(stops), *point_marks(self._shown)])

    def frame(self) -> None:
        if self._shown and (view := view_of(self._shown, self._stops)):
            zoom_to(self._canvas, *view)

    def _set_up(self) -> None:
        if self._shown and (view := view_of(self._shown, ())) and abs(view[0]) < _MERCATOR_LIMIT:
            QgsProject.instance().setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
            self.frame()

    def clear(self) -> None:
        self._shown = None
        self._remove()

    def _remove(self) -> None:
        project = QgsProject.instance()
        project.removeMapLayers([id_ for id_, layer in project.mapLayers().items() if layer.customProperty(ROLE)])
        for group in project.layerTreeRoot().findGroups(True):
            if group.customProperty(ROLE) and not group.children():
                group.parent().removeChildNode(group)
        self._ids.clear()

    def layer(self, role: str) -> Any:
        """None for the "surfaces", until a place has had one."""
        project = QgsProject.instance()
        if any(project.mapLayer(self._ids.get(one, "")) is None for one in _VECTORS):
            self._remove()
            project.layerTreeRoot().insertGroup(0, tr("Under review")).setCustomProperty(ROLE, True)
            for one, (title, geometry) in reversed(_VECTORS.items()):
                layer = QgsVectorLayer(
                    f"{geometry}?field=kind:string&field=label:string&crs=EPSG:4326", title, "memory"
                )
                style_marks(layer)
                self._add(one, layer)
        return project.mapLayer(self._ids.get(role, ""))

    def _add(self, role: str, layer: Any) -> None:
        """Beneath the others."""
        root = QgsProject.instance().layerTreeRoot()
        layer.setCustomProperty(ROLE, role)
        layer.setCustomProperty("skipMemoryLayersCheck", 1)
        group = next((one for one in root.findGroups(True) if one.customProperty(ROLE)), root)
        group.addLayer(QgsProject.instance().addMapLayer(layer, False)).setExpanded(False)
        self._ids[role] = layer.id()

    def _fill(self, role: str, marks: Iterable[Mark]) -> None:
        layer, features = self.layer(role), []
        for mark in marks:
            feature, geometry = QgsFeature(layer.fields()), geometry_of(mark.shape)
            if role != "points":
                geometry.convertToMultiType()
            feature.setAttributes([mark.kind, mark.label])
            feature.setGeometry(geometry)
            features.append(feature)
        if not features and not layer.featureCount():
            return
        layer.dataProvider().truncate()
        layer.dataProvider().addFeatures(features)
        layer.updateExtents()
        layer.dataProvider().dataChanged.emit()  # Snapping would otherwise go by the last item's marks.
        layer.triggerRepaint()

    def _show_surface(self, grid: Surface | None) -> None:
        layer = self.layer("surfaces")
        if grid is None:
            if layer is not None:
                QgsProject.instance().removeMapLayer(layer)
            return
        # The files are in the profile, so that a saved project finds them. They take turns, as one may be drawing.
        path = profile_path("surfaces") / f"{next(self._turns) % 8}.tif"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_geotiff(str(path), grid)
        if layer is None:
            self._add("surfaces", layer := QgsRasterLayer(str(path), tr("Its likelihood")))
        else:
            layer.setDataSource(str(path), layer.name(), "gdal", QgsDataProvider.ProviderOptions())
        styles.apply_style(layer, "surfaces")
        layer.triggerRepaint()


def _put_away_other_outlines() -> None:
    """Unticks a run's layers of every place's outline, which would bury this one's. Ticked again, they stay."""
    for node in QgsProject.instance().layerTreeRoot().findLayers():
        layer = node.layer()
        is_outlines = layer is not None and layer.customProperty(styles.OUTPUT_PROPERTY) in _OF_ALL_PLACES
        if is_outlines and not layer.customProperty(ROLE) and not layer.customProperty(_PUT_AWAY):
            layer.setCustomProperty(_PUT_AWAY, True)
            node.setItemVisibilityChecked(False)
