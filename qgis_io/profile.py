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
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QThread

from ..core.settings import MAP_FILES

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
    return [*_in_active_area(sorted(map(str, profile_path("gazetteers").glob("*.gpkg")))), *maps_to_offer("GAZETTEERS")]


def maps_to_offer(parameter: str) -> list[str]:
    """The same for the saved maps that serve a parameter, the newest first."""
    saved = sorted(profile_path("maps").glob(f"[!.]*/{MAP_FILES[parameter]}"), key=lambda path: -path.stat().st_mtime)
    return _in_active_area(list(map(str, saved)))


def _in_active_area(saved: list[str]) -> list[str]:
    from qgis.utils import iface

    is_gui_thread = iface is not None and QThread.currentThread() == QgsApplication.instance().thread()
    layer = iface.activeLayer() if saved and is_gui_thread else None
    if not isinstance(layer, QgsVectorLayer) or layer.geometryType() != Qgis.GeometryType.Point:
        return saved
    return [path for path in saved if _has_anything_in(path, layer)]


def _has_anything_in(path: str, layer: QgsVectorLayer) -> bool:
    saved = QgsVectorLayer(path) if path.endswith(".gpkg") else QgsRasterLayer(path)
    try:
        transform = QgsCoordinateTransform(layer.crs(), saved.crs(), QgsProject.instance())
        area = transform.transformBoundingBox(layer.extent()).buffered(_MARGIN_DEGREES)
    except QgsCsException:
        return True
    if isinstance(saved, QgsRasterLayer):
        return bool(saved.extent().intersects(area))
    return any(True for _ in saved.getFeatures(QgsFeatureRequest(area).setLimit(1).setNoAttributes()))
