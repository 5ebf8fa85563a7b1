"""Countries and states, from the world map that comes with QGIS."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import QgsApplication, QgsFeatureRequest, QgsGeometry, QgsPointXY, QgsRectangle, QgsVectorLayer

if TYPE_CHECKING:
    from ..core.gazetteer.index import Gazetteer

_COUNTRY_NAMES = ("NAME", "iso_a2", "ISO_A3")
_STATE_NAMES = ("name", "woe_name", "gn_name")
# The map's coasts and borders are coarse.
_LEEWAY_DEGREES = 0.1


def _world_layer(name: str) -> QgsVectorLayer:
    """Empty where QGIS was installed without its map."""
    path = Path(QgsApplication.pkgDataPath()) / "resources" / "data" / "world_map.gpkg"
    return QgsVectorLayer(f"{path}|layername={name}")


def _present(layer: QgsVectorLayer, fields: Sequence[str]) -> list[str]:
    return [field for field in fields if layer.fields().lookupField(field) >= 0]


def world_countries() -> "Gazetteer":
    import shapely

    from ..core.gazetteer.entries import Entry
    from ..core.gazetteer.index import Gazetteer

    layer, entries = _world_layer("countries"), []
    fields = _present(layer, _COUNTRY_NAMES)
    for feature in layer.getFeatures():
        name, *others = (str(feature[field]) for field in fields)
        shape = shapely.from_wkb(bytes(feature.geometry().asWkb()))
        entries.append(Entry(name, shape.centroid.y, shape.centroid.x, variants=tuple(others), shape=shape))
    return Gazetteer(entries)


class WorldAreas:
    """Called with a latitude and longitude, it gives the names of the country and of the state there."""

    def __init__(self) -> None:
        self._layers: dict[str, QgsVectorLayer] = {}

    def __call__(self, latitude: float, longitude: float) -> tuple[list[str], list[str]]:
        point = QgsPointXY(longitude, latitude)
        return self._names("countries", _COUNTRY_NAMES, point), self._names("states_provinces", _STATE_NAMES, point)

    def _names(self, layer_name: str, fields: Sequence[str], point: QgsPointXY) -> list[str]:
        if layer_name not in self._layers:
            self._layers[layer_name] = _world_layer(layer_name)
        layer, spot = self._layers[layer_name], QgsGeometry.fromPointXY(point)
        near = layer.getFeatures(QgsFeatureRequest(QgsRectangle(point, point).buffered(_LEEWAY_DEGREES)))
        nearest = min(near, key=lambda feature: feature.geometry().distance(spot), default=None)
        if nearest is None or nearest.geometry().distance(spot) > _LEEWAY_DEGREES:
            return []
        return [nearest[field] for field in _present(layer, fields) if isinstance(nearest[field], str)]
