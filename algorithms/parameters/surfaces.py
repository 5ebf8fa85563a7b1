"""Writes the likelihood surfaces of the first places to a folder, and offers them as one layer."""

import re
from pathlib import Path

from qgis.core import QgsProcessingContext, QgsProcessingUtils

from ...core.places.locate.surfaces import surface
from ...core.places.located import Located
from ...core.progress import Progress
from ...qgis_io.rasters import write_geotiff, write_mosaic
from ...qgis_io.styles import style_on_load
from ...qgis_io.translation import tr
from ..running.job import Job

_MOSAIC = "surfaces.vrt"
_FINEST_DEGREES = 1e-4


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
    write_mosaic(str(folder / _MOSAIC), [path for _, path in files], max(files[-1][0], _FINEST_DEGREES))
    mosaic = str(Path(job.results["SURFACES"], _MOSAIC))
    if job.context.project():
        details = QgsProcessingContext.LayerDetails(
            tr("Likelihood surfaces"), job.context.project(), "SURFACES", QgsProcessingUtils.LayerHint.Raster
        )
        details.forceName = True
        job.context.addLayerToLoadOnCompletion(mosaic, details)
        style_on_load(job.context, mosaic, "surfaces")
