"""Opens the layers and the raster that an algorithm is given as maps."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingException, QgsVectorLayerFeatureSource

from ..core.progress import Progress
from .layer_input import LayerInput, source_parts
from .retyped_input import is_whole
from .translation import tr

if TYPE_CHECKING:
    from ..core.geography.maps.layer import MapLayer
    from ..core.geography.maps.terrain import Terrain

LAYER_PARAMETERS = ("ROADS", "WATERWAYS", "AREAS")
# Each of these is one file, which the engine reads without QGIS's opening it first.
_WHOLE_IN_ONE_FILE = (".gpkg", ".zip", ".geojson", ".fgb", ".osm", ".pbf")


def is_map_file(value: Any) -> bool:
    return isinstance(value, str | Path) and str(value).lower().endswith(_WHOLE_IN_ONE_FILE) and Path(value).is_file()


class MapFileInput:
    part = source = ""

    def __init__(self, path: Path) -> None:
        self.files = [path]

    def layers(self, role: str, progress: Progress) -> "list[MapLayer]":
        from ..core.geography.maps.loading import MapFile

        return MapFile(self.files[0]).layers(role, progress)

    def close(self) -> None:
        """Nothing of the file is held open."""


class MapLayerInput(LayerInput):
    """A layer as QGIS shows it: with its filter, its joins, its unsaved edits and the CRS that the user gave it."""

    def __init__(self, layer: Any, context: Any) -> None:
        super().__init__(layer, layer, QgsVectorLayerFeatureSource(layer).getFeatures, context)
        self._crs = layer.crs().toWkt()
        self._attribution = "; ".join(layer.metadata().rights())
        self._same_as_file = _file_that_it_equals(layer)

    def layers(self, role: str, progress: Progress) -> "list[MapLayer]":
        from ..core.geography.maps.loading import MapFile

        # A file is read by columns, which is many times quicker than asking QGIS for each feature.
        (layer,) = MapFile(self._same_as_file).layers(role, progress) if self._same_as_file else [self._read(progress)]
        return [replace(layer, name=self.name, attribution=self._attribution)]

    def _read(self, progress: Progress) -> "MapLayer":
        from ..core.geography.maps.layer import MapLayer
        from ..core.geography.maps.layer_files import shapes_of
        from ..core.geography.maps.projection import shapes_in_degrees
        from ..core.groups import objects
        from ..core.tables.record_set import Texts
        from ..core.tables.table import cell_text

        rows, wkb = [], []
        for cells, geometry in progress.watch(self.features()):
            rows.append(cells)
            wkb.append(bytes(geometry.asWkb()) or None)
        shapes = shapes_in_degrees(shapes_of(objects(wkb)), self._crs, self.name)
        return MapLayer(self.name, self._header, lambda at: Texts.of(cell_text(row[at]) for row in rows), shapes)


def _file_that_it_equals(layer: Any) -> str:
    """The file, and the layer in it, if reading that gives just what QGIS shows. Otherwise ""."""
    parts = {key: value for key, value in source_parts(layer).items() if value not in (None, "", [])}
    path, name = parts.pop("path", ""), parts.pop("layerName", "")
    is_as_stored = is_whole(layer) and layer.crs() == layer.dataProvider().crs()
    if layer.providerType() != "ogr" or parts or not is_as_stored or not path.lower().endswith((".gpkg", ".fgb")):
        return ""
    names = [name] if name else [one.split(layer.dataProvider().sublayerSeparator())[1] for one in layer.subLayers()]
    return f"{path}|layername={names[0]}" if len(names) == 1 else ""


class RasterInput:
    part = ""

    def __init__(self, layer: Any, value: Any) -> None:
        if layer is None or not layer.isValid() or layer.providerType() != "gdal":
            raise QgsProcessingException(tr("{} is not a raster file that can be opened.").format(value))
        from osgeo import gdal

        self.source, self.name, self._crs = layer.source(), layer.name(), layer.crs().toWkt()
        self._attribution = "; ".join(layer.metadata().rights())
        with gdal.ExceptionMgr(useExceptions=False):
            raster = gdal.Open(self.source)
            self.files = list(map(Path, (raster and raster.GetFileList()) or ()))

    def terrain(self) -> "Terrain":
        from ..core.geography.maps.terrain import Terrain

        return Terrain(self.source, self.files[0].name if self.files else self.name, self._attribution, self._crs)

    def close(self) -> None:
        """Nothing of the file is held open."""
