"""Countries and states, from the world map that comes with QGIS. There are none where it was installed without."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import QgsApplication, QgsVectorLayer

if TYPE_CHECKING:
    from ..core.geography.index import Gazetteer

_NAME_FIELDS = {"countries": ("NAME", "iso_a2", "ISO_A3"), "states_provinces": ("name", "woe_name", "gn_name")}
# The map's coasts and borders are coarse.
_LEEWAY_DEGREES = 0.1


def world_map() -> Path | None:
    path = Path(QgsApplication.pkgDataPath()) / "resources" / "data" / "world_map.gpkg"
    return path if path.is_file() else None


def _areas(layer_name: str) -> Iterator[tuple[list[str], Any]]:
    """Each area's names, and its shapely shape."""
    import shapely

    layer = QgsVectorLayer(f"{world_map()}|layername={layer_name}")
    fields = [field for field in _NAME_FIELDS[layer_name] if layer.fields().lookupField(field) >= 0]
    for feature in layer.getFeatures():
        if names := [feature[field] for field in fields if isinstance(feature[field], str)]:
            yield names, shapely.from_wkb(bytes(feature.geometry().asWkb()))


def world_countries() -> "Gazetteer":
    from ..core.geography.entries import Entry
    from ..core.geography.index import Gazetteer

    return Gazetteer(
        [
            Entry(name, shape.centroid.y, shape.centroid.x, variants=tuple(others), shape=shape)
            for (name, *others), shape in _areas("countries")
        ]
    )


def areas_at(latitude: float, longitude: float) -> tuple[Sequence[str], Sequence[str]]:
    """The names of the country, and of the state, at a position."""
    return _names_at("countries", latitude, longitude), _names_at("states_provinces", latitude, longitude)


def _names_at(layer_name: str, latitude: float, longitude: float) -> Sequence[str]:
    import shapely

    names, tree = _indexed(layer_name)
    nearest = tree.query_nearest(shapely.Point(longitude, latitude), max_distance=_LEEWAY_DEGREES)
    return names[nearest[0]] if len(nearest) else []


@cache
def _indexed(layer_name: str) -> tuple[list[list[str]], Any]:
    import shapely

    areas = list(_areas(layer_name))
    return [names for names, _ in areas], shapely.STRtree([shape for _, shape in areas])
