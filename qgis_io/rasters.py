"""Writes likelihood surfaces as GeoTIFFs, and joins them into one layer."""

from collections.abc import Iterator
from contextlib import contextmanager

from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem

from ..core.places.locate.surfaces import Surface
from ..core.tables.datums import WGS84

_NO_DATA = 0.0
_FAINTEST = 0.01


@contextmanager
def _gdal_failures() -> Iterator[None]:
    try:
        with gdal.ExceptionMgr():
            yield
    except RuntimeError as error:
        raise OSError(str(error)) from error


@_gdal_failures()
def write_geotiff(path: str, grid: Surface) -> None:
    """Faint cells are left empty, so that surfaces which overlap show through each other."""
    rows, columns = grid.values.shape
    raster = gdal.GetDriverByName("GTiff").Create(path, columns, rows, 1, gdal.GDT_Float32, ["COMPRESS=DEFLATE"])
    raster.SetGeoTransform((grid.west, grid.cell_width, 0, grid.north, 0, -grid.cell_height))
    raster.SetProjection(QgsCoordinateReferenceSystem(WGS84).toWkt())
    band = raster.GetRasterBand(1)
    band.SetNoDataValue(_NO_DATA)
    band.WriteRaster(0, 0, columns, rows, (grid.values * (grid.values >= _FAINTEST)).tobytes())
    # QGIS would otherwise work these out, and complain of a surface that is empty.
    band.SetStatistics(0, 1, 0, 0)
    raster.FlushCache()


@_gdal_failures()
def write_mosaic(path: str, files: list[str], cell: float) -> None:
    mosaic = gdal.BuildVRT(path, files, resolution="user", xRes=cell, yRes=cell)
    # QGIS would otherwise sample the mostly empty mosaic for its range.
    mosaic.GetRasterBand(1).SetStatistics(0, 1, 0, 0)
    mosaic.FlushCache()
