from collections.abc import Iterator
from typing import Any

from ..core.settings import CHECK_THRESHOLD
from ..qgis_io.translation import tr
from .parameters import common, review
from .parameters.common import SourceType
from .parameters.knowledge import knowledge_parameters, sources
from .running.base import RelatumAlgorithm
from .running.job import Job


class CheckCoordinates(RelatumAlgorithm):
    identifier, title, section = "checkcoordinates", tr("Check coordinates"), "jobs"

    def declare(self) -> Iterator[Any]:
        yield common.specimens()
        yield from knowledge_parameters()
        yield common.number(
            "THRESHOLD", tr("Least suspicion to flag"), tr("Lower flags more rows."), CHECK_THRESHOLD, 0.001, 1
        )
        yield common.sink(
            "OUTPUT",
            tr("Checked records"),
            tr("Every input row and column, with the findings."),
            SourceType.VectorPoint,
        )
        yield common.sink(
            "LINES", tr("Recorded to proposed"), tr("A line for each flagged record."), SourceType.VectorLine, True
        )
        yield common.skipped_output()
        yield from review.review_parameters()

    def perform(self, job: Job) -> None:
        from ..core.jobs.check import check_coordinates

        part = job.progress.part
        table = job.whole_table(part(0, 0.08), needs_position=True)
        run = check_coordinates(table, sources(job, part(0.08, 0.12)), job.value("THRESHOLD"), part(0.12, 0.88))
        job.write("OUTPUT", *run.tables["records"], part(0.88, 0.97))
        job.write("LINES", *run.tables["lines"], part(0.97, 0.98))
        job.write_skipped()
        review.save_result(job, run, part(0.98, 1))
