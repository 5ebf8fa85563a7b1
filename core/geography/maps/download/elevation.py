"""Heights, from the Copernicus elevation model at 90 m."""

from pathlib import Path

import numpy as np
import shapely
from osgeo import gdal

from ....progress import Progress
from .region import Region
from .web import NotFetched, NotThere, Web

ATTRIBUTION = "Copernicus DEM GLO-90, © DLR e.V. and Airbus Defence and Space GmbH, provided by the EU and ESA"
TILE_BYTES = 4_500_000
"""About. A tile has 1,200 by 1,200 heights of four bytes, compressed a little."""
_BUCKET = "https://copernicus-dem-90m.s3.amazonaws.com"


def tiles_for(region: Region) -> list[str]:
    """The names of the one-degree tiles that the region touches."""
    souths, wests = np.mgrid[-90:90, -180:180].reshape(2, -1)
    is_touched = shapely.intersects(region.outline, shapely.box(wests, souths, wests + 1, souths + 1))
    return [
        f"Copernicus_DSM_COG_30_{'SN'[south >= 0]}{abs(south):02}_00_{'WE'[west >= 0]}{abs(west):03}_00_DEM"
        for south, west in zip(souths[is_touched].tolist(), wests[is_touched].tolist(), strict=True)
    ]


def fetch_elevation(tiles: list[str], mosaic: Path, web: Web, progress: Progress) -> None:
    """Writes a virtual raster, and beside it a folder of the tiles that it is made of."""
    (folder := mosaic.with_suffix("")).mkdir()
    paths = []
    for tile, part in progress.shares(tiles):
        try:
            paths.append(str(web.download(f"{_BUCKET}/{tile}/{tile}.tif", folder / f"{tile}.tif", part)))
        except NotThere:  # It is all sea.
            continue
        with gdal.ExceptionMgr(useExceptions=False), gdal.quiet_errors():
            if not gdal.OpenEx(paths[-1], gdal.OF_RASTER, ["GTiff"]):
                raise NotFetched(f"The tile {tile} is not a GeoTIFF.")
    if not paths:
        raise NotFetched("The source has none of the region's tiles.")
    with gdal.ExceptionMgr():
        raster = gdal.BuildVRT(str(mosaic), paths, resolution="highest", VRTNodata=-32767)
        raster.SetMetadataItem("TIFFTAG_COPYRIGHT", ATTRIBUTION)
        raster.Close()
