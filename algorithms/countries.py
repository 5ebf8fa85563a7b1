"""Countries' outlines, from the world map that comes with QGIS."""

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import QgsApplication, QgsVectorLayer

if TYPE_CHECKING:
    from ..core.gazetteer.index import Gazetteer


def world_countries() -> "Gazetteer":
    """Empty where QGIS was installed without its map."""
    import shapely

    from ..core.gazetteer.entries import Entry
    from ..core.gazetteer.index import Gazetteer

    path = Path(QgsApplication.pkgDataPath()) / "resources" / "data" / "world_map.gpkg"
    layer = QgsVectorLayer(f"{path}|layername=countries")
    fields = [field for field in ("NAME", "iso_a2", "ISO_A3") if layer.fields().lookupField(field) >= 0]
    entries = []
    for feature in layer.getFeatures():
        name, *others = (str(feature[field]) for field in fields)
        shape = shapely.from_wkb(bytes(feature.geometry().asWkb()))
        entries.append(Entry(name, shape.centroid.y, shape.centroid.x, variants=tuple(others), shape=shape))
    return Gazetteer(entries)
