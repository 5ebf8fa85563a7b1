from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..core.settings import GEOREFERENCERS, BatchSettings
from ..qgis_io.translation import tr
from .parameters import common, review
from .parameters.common import SourceType
from .parameters.georeference_methods import georeferencer, georeferencer_parameters
from .parameters.knowledge import knowledge_parameters, sources
from .running.base import RelatumAlgorithm
from .running.job import Job


class GeoreferenceLocalities(RelatumAlgorithm):
    identifier, title, section = "georeferencelocalities", tr("Georeference localities"), "jobs"

    def declare(self) -> Iterator[Any]:
        yield common.table(
            "INPUT", tr("Specimens"), tr("Rows without coordinates get them. Rows with coordinates are learned from.")
        )
        yield common.optional_table(
            "REFERENCE", tr("Reference records"), tr("More georeferenced records to learn from.")
        )
        yield from knowledge_parameters()
        yield common.choice(
            "METHOD", tr("Method"), tr("Ranked is the most accurate. The others are the paper's."), GEOREFERENCERS
        )
        help_ = tr(
            "Calibrated holds the truth about 93 times in 100. The Calculator's applies where the position follows "
            "from a named feature; elsewhere the remarks say that it is the calibrated one."
        )
        yield common.choice("RADIUS", tr("Uncertainty"), help_, ("calibrated", "calculator"), advanced=True)
        help_ = tr(
            "Each is worked out without its own coordinates. Only the ranked method does this. Turn it off for speed."
        )
        yield common.switch("PROPOSE", tr("Propose positions for rows that have coordinates"), help_, True)
        help_ = tr("Places them where they were kept, never where their seed or stock came from.")
        yield common.switch("CULTIVATED", tr("Georeference cultivated and captive records"), help_, False)
        yield from georeferencer_parameters()
        yield common.sink(
            "OUTPUT",
            tr("Georeferenced records"),
            tr("Every input row and column, with the georeferences."),
            SourceType.VectorPoint,
        )
        yield common.skipped_output()
        yield from review.review_parameters()

    def perform(self, job: Job) -> None:
        from ..core.jobs.georeference import georeference

        part, method = job.progress.part, job.value("METHOD")
        settings = BatchSettings(
            job.value("PROPOSE"),
            job.value("CULTIVATED"),
            job.value("RADIUS") == "calculator",
            county_level=job.value("COUNTY_LEVEL"),
        )
        run = georeference(
            job.whole_table(part(0, 0.05)),
            job.reader.reference(job.inputs["REFERENCE"], part(0.05, 0.08)),
            _with_largest_radius(sources(job, part(0.08, 0.1)), job.value("MAX_RADIUS_KM")),
            partial(georeferencer, job, method),
            settings.for_method(method),
            part(0.1, 0.85),
        )
        job.write("OUTPUT", *run.tables["records"], part(0.85, 0.97))
        job.write_skipped()
        review.save_result(job, run, part(0.97, 1))


def _with_largest_radius(given: Any, km: float) -> Any:
    """For the dock, which gets the other settings from the job."""
    return replace(given, parameters={**given.parameters, "MAX_RADIUS_KM": km})
