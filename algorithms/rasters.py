"""Writes likelihood surfaces as GeoTIFFs, and joins them into one layer."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsProcessingContext, QgsProcessingUtils

from ..core.locate.surfaces import Surface, surface
from ..core.pipeline.located import Located
from ..core.progress import Progress
from ..core.records.datums import WGS84
from .job import Job
from .parameters import tr
from .styles import style_on_load

_MOSAIC = "surfaces.vrt"
_NO_DATA = 0.0
_FAINTEST = 0.01
_FINEST_DEGREES = 1e-4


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
def _write_mosaic(path: str, files: list[str], cell: float) -> None:
    mosaic = gdal.BuildVRT(path, files, resolution="user", xRes=cell, yRes=cell)
    # QGIS would otherwise sample the mostly empty mosaic for its range.
    mosaic.GetRasterBand(1).SetStatistics(0, 1, 0, 0)
    mosaic.FlushCache()


def write_surfaces(job: Job, folder: Path, results: Located, progress: Progress) -> None:
    """`folder` is the draft of the output."""
    job.when_written.append(lambda: Path(job.results["SURFACES"]).mkdir(exist_ok=True))  # Even with no surface in it.
    chosen = results.take(results.estimates.is_located.nonzero()[0][: job.value("SURFACE_COUNT")])
    files = []
    for place, estimate in zip(progress.track(chosen.places, every=1), chosen.estimates, strict=True):
        if grid := surface(results.locator, place, estimate):
            readable = re.sub(r"[^a-z0-9]+", "-", place.key)[:40].strip("-")
            files.append((grid.cell_height, str(folder / f"{place.place_id}-{readable}.tif")))
            write_geotiff(files[-1][1], grid)
    if not files:
        return
    # The finest surfaces go last, and so on top.
    files.sort(reverse=True)
    _write_mosaic(str(folder / _MOSAIC), [path for _, path in files], max(files[-1][0], _FINEST_DEGREES))
    mosaic = str(Path(job.results["SURFACES"], _MOSAIC))
    if job.context.project():
        details = QgsProcessingContext.LayerDetails(
            tr("Likelihood surfaces"), job.context.project(), "SURFACES", QgsProcessingUtils.LayerHint.Raster
        )
        details.forceName = True
        job.context.addLayerToLoadOnCompletion(mosaic, details)
        style_on_load(job.context, mosaic, "surfaces")
