from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingParameterFile, QgsProcessingParameterFileDestination

from ..qgis_io.translation import tr
from .parameters import review
from .parameters.common import described
from .running.base import RelatumAlgorithm
from .running.job import Job


class MergeDecisions(RelatumAlgorithm):
    identifier, title, section = "mergedecisions", tr("Merge two decisions files"), "data"

    def declare(self) -> Iterator[Any]:
        yield review.decisions_parameter(optional=False)
        other = QgsProcessingParameterFile("OTHER", tr("Another copy"), fileFilter=review.GEOPACKAGE_FILTER)
        yield described(other, tr("Such as one that a colleague took on a field trip. It is only read."))
        merged = QgsProcessingParameterFileDestination("OUTPUT", tr("Merged decisions"), review.GEOPACKAGE_FILTER)
        yield described(merged, tr("A new file, with every entry of both."))

    def perform(self, job: Job) -> None:
        from ..core.review.log import merge_files

        if path := job.destination("OUTPUT"):
            merge_files([Path(job.value("DECISIONS")), Path(job.value("OTHER"))], path, job.progress)
