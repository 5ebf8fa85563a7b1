"""Which rows of the queue the features selected on the map stand for."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsFeatureRequest, QgsProject, QgsVectorLayer

from ..core.review.session import Session
from ..core.tables.datums import WGS84

_ID_FIELDS = {"placeid", "groupid", "recordid", "occurrenceid", "gbifid", "id", "catalognumber"}
_SAME_DEGREES = 2e-6


def selected_on_the_map(session: Session) -> set[str]:
    """The rows that lie in a selected polygon, and those of selected records, by identifier or else by position."""
    found, shapes = set(), []
    for layer, feature in _selected_features():
        is_area = layer.geometryType() == Qgis.GeometryType.Polygon
        named = set() if is_area else _named_by(feature, session)
        found |= named
        if not named and feature.hasGeometry():
            shapes.append(shapely.from_wkb(bytes(feature.geometry().asWkb())))
    if shapes:
        positions = session.whereabouts()
        points = shapely.points(np.array(list(positions.values())).reshape(-1, 2)[:, ::-1])
        ids = list(positions)
        found.update(ids[at] for at in shapely.STRtree(points).query(shapes, "dwithin", _SAME_DEGREES)[1])
    return found


def _selected_features() -> Iterator[tuple[Any, Any]]:
    project = QgsProject.instance()
    for layer in project.mapLayers().values():
        if isinstance(layer, QgsVectorLayer) and layer.selectedFeatureCount():
            request = QgsFeatureRequest()
            request.setDestinationCrs(QgsCoordinateReferenceSystem(WGS84), project.transformContext())
            yield from ((layer, feature) for feature in layer.getSelectedFeatures(request))


def _named_by(feature: Any, session: Session) -> set[str]:
    rows_of = session.rows_by("record_id")
    cells = {str(feature[name]) for name in feature.fields().names() if name.lower() in _ID_FIELDS}
    return {cell for cell in cells if cell in session.items}.union(*(rows_of.get(cell, ()) for cell in cells))
