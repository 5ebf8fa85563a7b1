"""What Relatum keeps in the user's QGIS profile."""

import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsFeatureRequest,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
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
    return maps_to_offer("GAZETTEERS")


def maps_to_offer(parameter: str) -> list[str]:
    """The same for whatever is saved that serves a parameter."""
    from qgis.utils import iface

    saved = _saved(parameter)
    is_gui_thread = iface is not None and QThread.currentThread() == QgsApplication.instance().thread()
    layer = iface.activeLayer() if saved and is_gui_thread else None
    if not isinstance(layer, QgsVectorLayer) or layer.geometryType() != Qgis.GeometryType.Point:
        return saved
    return [path for path in saved if _has_anything_in(path, layer.extent(), layer.crs())]


def saved_for(parameter: str, areas: Sequence[QgsRectangle]) -> list[str]:
    """Those that reach into any of some areas, which are in degrees. With no areas, all."""
    degrees = QgsCoordinateReferenceSystem("EPSG:4326")
    return [
        path for path in _saved(parameter) if not areas or any(_has_anything_in(path, one, degrees) for one in areas)
    ]


def _saved(parameter: str) -> list[str]:
    """Any gazetteers, and then the maps, the newest first."""
    gazetteers = sorted(profile_path("gazetteers").glob("*.gpkg")) if parameter == "GAZETTEERS" else []
    maps = sorted(profile_path("maps").glob(f"[!.]*/{MAP_FILES[parameter]}"), key=lambda path: -path.stat().st_mtime)
    return list(map(str, gazetteers + maps))


def _has_anything_in(path: str, extent: QgsRectangle, crs: QgsCoordinateReferenceSystem) -> bool:
    saved = QgsVectorLayer(path) if path.endswith(".gpkg") else QgsRasterLayer(path)
    try:
        transform = QgsCoordinateTransform(crs, saved.crs(), QgsProject.instance())
        area = transform.transformBoundingBox(extent).buffered(_MARGIN_DEGREES)
    except QgsCsException:
        return True
    if isinstance(saved, QgsRasterLayer):
        return bool(saved.extent().intersects(area))
    return any(True for _ in saved.getFeatures(QgsFeatureRequest(area).setLimit(1).setNoAttributes()))
