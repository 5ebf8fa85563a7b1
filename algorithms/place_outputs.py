"""The outputs of every algorithm that locates places."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingParameterFileDestination, QgsProcessingParameterFolderDestination

from ..core.progress import Progress
from ..core.settings import OFFLINE_METHODS
from . import review
from .job import Job
from .method_parameters import method_settings
from .parameters import SourceType, described, number, sink, tr

if TYPE_CHECKING:
    from ..core.locate.estimates import Locator
    from ..core.pipeline.located import Located
    from ..core.screen.verdicts import Candidates


def place_outputs() -> Iterator[Any]:
    help_ = tr("Surfaces are written for this many places, from the top of the list.")
    yield number("SURFACE_COUNT", tr("Places that get a surface"), help_, 20, 1, 2000)
    yield sink("PLACES", tr("Places"), tr("One row for each unlisted place, best first."), SourceType.VectorPoint)
    yield sink(
        "REGIONS",
        tr("Regions"),
        tr("Likelihood regions or ALRs, and the footprints of areas."),
        SourceType.VectorPolygon,
        True,
    )
    yield sink("EVIDENCE", tr("Evidence"), tr("A line from each specimen to its place."), SourceType.VectorLine, True)
    yield sink(
        "LINES",
        tr("Line footprints"),
        tr("The courses of creeks, roads, valleys and ridges."),
        SourceType.VectorLine,
        True,
        False,
    )
    surfaces = QgsProcessingParameterFolderDestination("SURFACES", tr("Likelihood surfaces"), None, True, False)
    yield described(surfaces, tr("A folder of GeoTIFFs, with a surfaces.vrt that joins them into one layer."))
    yield place_json_output()
    yield from review.review_parameters()


def place_json_output() -> Any:
    file = QgsProcessingParameterFileDestination("PLACE_JSON", tr("Place JSON"), "JSON (*.json)", None, True, False)
    return described(file, tr("The places and their inverted relations, in the paper's format."))


def locate_and_write(job: Job, candidates: "Candidates", locator: "Locator", progress: Progress) -> None:
    from ..core.gazetteer.index import Gazetteer
    from ..core.pipeline.decided_places import locate_with_decisions
    from ..core.pipeline.saved_places import save_places

    job.leftovers.keep(candidates)
    reviewed = review.reviewed(job, job.collection)
    results = locate_with_decisions(candidates, reviewed, locator, progress.part(0, 0.45))
    _write_places(job, results, progress.part(0.45, 0.85))
    with review.result_file(job) as path:
        if path:
            settings = method_settings(job, locator.method) if locator.method in OFFLINE_METHODS else {}
            save_places(
                path,
                results,
                job.last_gazetteer or Gazetteer(),
                locator,
                settings,
                job.collection,
                progress.part(0.85, 1),
            )


def _write_places(job: Job, results: "Located", progress: Progress) -> None:
    from ..core.pipeline import place_tables as tables
    from ..core.pipeline.place_json import write_place_json
    from .rasters import write_surfaces

    job.write("PLACES", tables.PLACES, results, progress.part(0, 0.15))
    job.write("REGIONS", tables.REGIONS, results, progress.part(0.15, 0.4))
    job.write("EVIDENCE", tables.EVIDENCE, results, progress.part(0.4, 0.85))
    job.write("LINES", tables.LINES, results, progress.part(0.85, 0.9))
    if folder := job.destination("SURFACES"):
        write_surfaces(job, folder, results, progress.part(0.9, 1))
    if path := job.destination("PLACE_JSON"):
        write_place_json(path, results.places, progress)
    job.write_skipped()
