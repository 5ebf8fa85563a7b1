"""The layers that show the item under review."""

from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
import shapely
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsCoordinateReferenceSystem,
    QgsDataProvider,
    QgsFeature,
    QgsGeometry,
    QgsProject,
    QgsRasterLayer,
    QgsRendererCategory,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QTimer

from ..core.geodesy import distance_km, lines_between, median_position
from ..core.places.locate.surfaces import Surface
from ..core.review.shown import Detail, Offer
from ..qgis_io import styles
from ..qgis_io.profile import profile_path
from ..qgis_io.rasters import write_geotiff
from ..qgis_io.translation import tr
from .canvas import zoom_to

_MERCATOR_LIMIT = 84
_ROLE = "relatum/review"
_BASEMAP = "type=xyz&zmin=0&zmax=19&url=https://tile.openstreetmap.org/%7Bz%7D/%7Bx%7D/%7By%7D.png"
# From the bottom to the top: title, geometry and fields.
_VECTORS = {
    "regions": (tr("Regions"), "MultiPolygon?field=region:string"),
    "lines": (tr("Footprint"), "MultiLineString?field=name:string"),
    "evidence": (tr("Specimens"), "MultiLineString?field=agrees:boolean"),
    "points": (tr("Positions"), "Point?field=kind:string&field=label:string"),
}
_MARKERS = {
    "gazetteer": (tr("Gazetteer"), "#555555", 2.2, "square"),
    "candidate": (tr("Other candidate"), "#e08214", 2.4, "circle"),
    "alternative": (tr("Alternative"), "#e08214", 3.0, "circle"),
    "version": (tr("Disputed position"), styles.DISAGREEING, 3.6, "cross_fill"),
    "recorded": (tr("Recorded"), styles.DISAGREEING, 2.6, "circle"),
    "deterministic": (tr("Deterministic"), "#5e3c99", 3.4, "diamond"),
    "probabilistic": (tr("Probabilistic"), "#018571", 3.4, "triangle"),
    "calibrated": (tr("Calibrated"), styles.REGION, 2.6, "circle"),
    "chosen": (tr("Position"), styles.PLACE, 5.5, "star"),
}


def _placed(offers: Iterable[Offer]) -> list[Offer]:
    return [offer for offer in offers if offer.latitude is not None]


def _is_in_frame(offer: Offer, centre: tuple[float, float] | None) -> bool:
    return offer.kind == "version" or (offer.kind == "alternative" and not centre)


class ReviewLayers:
    """Layers are looked up each time, since the user may remove them or open another project."""

    def __init__(self, canvas: Any) -> None:
        self._canvas = canvas
        self._turns = count()
        self._ids: dict[str, str] = {}

    def show(self, detail: Detail, zoom: bool) -> None:
        decision = detail.decision
        is_first = not QgsProject.instance().mapLayers()
        chosen = (
            None if decision.latitude is None or decision.longitude is None else (decision.latitude, decision.longitude)
        )
        centre = chosen or next(iter(detail.points.values()), None)
        footprint = shapely.from_wkt(decision.footprint or None)
        is_area = bool(shapely.get_dimensions(footprint) == 2)
        placed = [line for line in detail.lines if line.position]
        specimens = np.array([line.position for line in placed]).reshape(-1, 2)

        self._show_surface(detail.surface)
        self._fill(
            "regions",
            [([name], shape) for name, shape in detail.regions.items()] + [(["footprint"], footprint)] * is_area,
        )
        self._fill("lines", [([decision.name], footprint)] if footprint is not None and not is_area else [])
        lines: Any = lines_between(specimens, np.broadcast_to(centre, specimens.shape)) if centre and placed else []
        self._fill("evidence", [([line.agrees], shape) for line, shape in zip(placed, lines, strict=False)])
        points: list[tuple[str, str, Any]] = [
            (offer.kind, offer.name, (offer.latitude, offer.longitude)) for offer in _placed(detail.offers)
        ]
        points += [("recorded", "", line.position) for line in placed if not centre and line.position]
        points += [(name, "", position) for name, position in detail.points.items() if position != chosen]
        points += [("chosen", decision.name[:40], chosen)] if chosen else []
        self._fill("points", [([kind, label], shapely.Point(position[::-1])) for kind, label, position in points])
        if is_first:
            # QGIS is about to give the project these layers' CRS, in which circles look squashed, and to zoom out.
            QTimer.singleShot(0, lambda: self._set_up(detail, centre, specimens))
        if zoom:
            self._zoom(detail, centre, specimens)

    def _set_up(self, detail: Detail, centre: tuple[float, float] | None, specimens: Any) -> None:
        if centre and abs(centre[0]) < _MERCATOR_LIMIT and self._ids:
            QgsProject.instance().setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
            self._zoom(detail, centre, specimens)

    def _zoom(self, detail: Detail, centre: tuple[float, float] | None, specimens: Any) -> None:
        """To the place and most of its specimens. A few far ones would shrink the rest to a dot."""
        others = np.array(
            [
                *specimens,
                *((one.latitude, one.longitude) for one in _placed(detail.offers) if _is_in_frame(one, centre)),
            ]
        )
        if centre is None and not len(others):
            return
        centre = centre or median_position(*others.T)
        reach = np.quantile(distance_km(*centre, *others.T), 0.75 if detail.points else 1) if len(others) else 0
        zoom_to(self._canvas, *centre, min(1.2 * max(reach, detail.decision.radius_km or 0, 0.5), 5000))

    def clear(self) -> None:
        project = QgsProject.instance()
        project.removeMapLayers([id_ for id_, layer in project.mapLayers().items() if layer.customProperty(_ROLE)])
        for group in project.layerTreeRoot().findGroups(True):
            if group.customProperty(_ROLE) and not group.children():
                group.parent().removeChildNode(group)
        self._ids.clear()

    def layer(self, role: str) -> Any:
        if any(QgsProject.instance().mapLayer(self._ids.get(one, "")) is None for one in ("surfaces", *_VECTORS)):
            self._create()
        return QgsProject.instance().mapLayer(self._ids[role])

    def _create(self) -> None:
        self.clear()
        project = QgsProject.instance()
        group = project.layerTreeRoot().insertGroup(0, tr("Relatum review"))
        group.setCustomProperty(_ROLE, True)
        layers = {"surfaces": QgsRasterLayer(self._surface_file(None), tr("Likelihood"))}
        layers |= {
            role: QgsVectorLayer(f"{uri}&crs=EPSG:4326", title, "memory") for role, (title, uri) in _VECTORS.items()
        }
        for role, layer in layers.items():
            _style_points(layer) if role == "points" else styles.apply_style(layer, role)
            layer.setCustomProperty(_ROLE, role)
            layer.setCustomProperty("skipMemoryLayersCheck", 1)
            project.addMapLayer(layer, False)
            group.insertLayer(0, layer).setExpanded(role == "points")
            self._ids[role] = layer.id()

    def _fill(self, role: str, rows: Iterable[tuple[list[Any], Any]]) -> None:
        layer, features = self.layer(role), []
        for cells, shape in rows:
            feature, geometry = QgsFeature(layer.fields()), QgsGeometry()
            geometry.fromWkb(shape.wkb)
            if role != "points":
                geometry.convertToMultiType()
            feature.setAttributes(cells)
            feature.setGeometry(geometry)
            features.append(feature)
        layer.dataProvider().truncate()
        layer.dataProvider().addFeatures(features)
        layer.updateExtents()
        layer.triggerRepaint()

    def _show_surface(self, grid: Surface | None) -> None:
        layer = self.layer("surfaces")
        layer.setDataSource(self._surface_file(grid), layer.name(), "gdal", QgsDataProvider.ProviderOptions())
        styles.apply_style(layer, "surfaces")
        layer.triggerRepaint()

    def _surface_file(self, grid: Surface | None) -> str:
        """Files in the profile, so that a saved project finds them.

        They take turns, as the last may still be drawing.
        """
        path = profile_path("surfaces") / f"{next(self._turns) % 8}.tif"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_geotiff(str(path), grid or Surface(np.zeros((1, 1), dtype=np.float32), 0, 0, 1e-6, 1e-6))
        return str(path)


def _style_points(layer: Any) -> None:
    categories = [
        QgsRendererCategory(kind, styles.marker(colour, size, shape), title)
        for kind, (title, colour, size, shape) in reversed(_MARKERS.items())
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer("kind", categories))
    styles.label(layer, '"label"')


def add_basemap() -> None:
    project = QgsProject.instance()
    if not any("tile.openstreetmap.org" in layer.source() for layer in project.mapLayers().values()):
        layer = QgsRasterLayer(_BASEMAP, "OpenStreetMap", "wms")
        layer.serverProperties().setAttribution("© OpenStreetMap contributors")
        project.layerTreeRoot().addLayer(project.addMapLayer(layer, False))
