"""What Relatum keeps in the user's QGIS profile."""

import sys
import sysconfig
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCoordinateTransform,
    QgsCsException,
    QgsFeatureRequest,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QThread

_MARGIN_DEGREES = 0.5


def profile_path(name: str) -> Path:
    return Path(QgsApplication.qgisSettingsDirPath(), "relatum", name)


def package_folder() -> Path:
    """Compiled packages suit one Python on one platform, and a profile outlives upgrades of QGIS."""
    return profile_path("packages") / f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}"


def use_profile_packages() -> None:
    """Last on the path, so that whatever QGIS has comes first."""
    if (folder := str(package_folder())) not in sys.path:
        sys.path.append(folder)


def gazetteers_to_offer() -> list[str]:
    """The saved gazetteers; if a layer of points is selected, only those with places in its area."""
    from qgis.utils import iface

    saved = sorted(map(str, profile_path("gazetteers").glob("*.gpkg")))
    is_gui_thread = iface is not None and QThread.currentThread() == QgsApplication.instance().thread()
    layer = iface.activeLayer() if saved and is_gui_thread else None
    if not isinstance(layer, QgsVectorLayer) or layer.geometryType() != Qgis.GeometryType.Point:
        return saved
    return [path for path in saved if _has_places_in(QgsVectorLayer(path), layer)]


def _has_places_in(gazetteer: QgsVectorLayer, layer: QgsVectorLayer) -> bool:
    try:
        transform = QgsCoordinateTransform(layer.crs(), gazetteer.crs(), QgsProject.instance())
        area = transform.transformBoundingBox(layer.extent()).buffered(_MARGIN_DEGREES)
    except QgsCsException:
        return True
    return any(True for _ in gazetteer.getFeatures(QgsFeatureRequest(area).setLimit(1).setNoAttributes()))
