"""Reads pieces of a raster, with GDAL's own bindings, which QGIS has, or else through rasterio."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from ...errors import RelatumError
from ...geodesy import Array

Window = tuple[int, int, int, int]
"""The first column and row, and how many of each."""


class Grid(NamedTuple):
    width: int
    height: int
    geotransform: tuple[float, ...]
    """GDAL's six numbers, which place the cells in the CRS."""
    crs: str
    bands: int
    no_data: float | None
    scale: float
    offset: float
    unit: str
    copyright: str


def grid_of(path: str) -> Grid:
    if find_spec("osgeo"):
        from osgeo import gdal

        with gdal.ExceptionMgr():
            raster = gdal.Open(path)
            band = raster.GetRasterBand(1)
            if band is None:
                raise RuntimeError("it has no band")
            return Grid(
                width=raster.RasterXSize,
                height=raster.RasterYSize,
                geotransform=raster.GetGeoTransform(),
                crs=raster.GetProjection(),
                bands=raster.RasterCount,
                no_data=band.GetNoDataValue(),
                scale=band.GetScale() or 1.0,
                offset=band.GetOffset() or 0.0,
                unit=band.GetUnitType(),
                copyright=raster.GetMetadataItem("TIFFTAG_COPYRIGHT") or "",
            )
    if not find_spec("rasterio"):
        raise RelatumError("Reading an elevation raster outside QGIS needs rasterio: pip install rasterio")
    import rasterio

    with rasterio.open(path) as raster:
        return Grid(
            width=raster.width,
            height=raster.height,
            geotransform=raster.transform.to_gdal(),
            crs=raster.crs.to_wkt() if raster.crs else "",
            bands=raster.count,
            no_data=raster.nodata,
            scale=raster.scales[0],
            offset=raster.offsets[0],
            unit=raster.units[0] or "",
            copyright=raster.tags().get("TIFFTAG_COPYRIGHT", ""),
        )


def read_windows(path: str, windows: Sequence[Window]) -> Iterator[Array | None]:
    """The first band's cells in each window, or None where the file is damaged. The file is not kept open."""
    if find_spec("osgeo"):
        from osgeo import gdal

        with gdal.ExceptionMgr(useExceptions=False), gdal.quiet_errors():
            raster = gdal.Open(path)
            found = [raster and raster.GetRasterBand(1).ReadRaster(*one, buf_type=gdal.GDT_Float32) for one in windows]
        for (_, _, width, height), cells in zip(windows, found, strict=True):
            yield np.frombuffer(cells, np.float32).reshape(height, width) if cells else None
        return
    import rasterio

    with rasterio.open(path) as raster:
        for window in windows:
            try:
                yield raster.read(1, window=rasterio.windows.Window(*window), out_dtype=np.float32)
            except OSError:
                yield None
