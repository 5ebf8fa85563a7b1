from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingParameterFileDestination, QgsProcessingParameterString

from ..qgis_io.countries import world_map
from ..qgis_io.translation import tr
from .parameters import review
from .parameters.common import described
from .running.base import RelatumAlgorithm
from .running.job import Job


class ReportProgress(RelatumAlgorithm):
    identifier, title, section = "reportprogress", tr("Report progress"), "jobs"

    def declare(self) -> Iterator[Any]:
        yield described(
            review.decisions_parameter(optional=False), tr("The file that the dock keeps. It is only read.")
        )
        name = QgsProcessingParameterString("COLLECTION", tr("Only the collection of this name"), optional=True)
        yield described(name, tr("Empty reports on each collection in the file."))
        page = QgsProcessingParameterFileDestination("OUTPUT", tr("Progress report"), "HTML (*.html)")
        yield described(page, tr("One page that needs no other file and no network."))

    def perform(self, job: Job) -> None:
        from ..core.review.report.progress_page import progress_page

        page = progress_page(review.decision_log(job), job.value("COLLECTION"), world_map(), job.progress)
        if path := job.destination("OUTPUT"):
            path.write_text(page, encoding="utf-8")
