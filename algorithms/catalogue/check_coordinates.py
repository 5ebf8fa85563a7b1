from collections.abc import Iterator
from typing import Any

from ...core.settings import CHECK_THRESHOLD
from .. import parameters, review
from ..base import RelatumAlgorithm
from ..job import Job
from ..knowledge import knowledge_parameters, sources
from ..parameters import SourceType, tr


class CheckCoordinates(RelatumAlgorithm):
    identifier, title, section = "checkcoordinates", tr("Check coordinates"), "jobs"

    def declare(self) -> Iterator[Any]:
        yield parameters.specimens()
        yield from knowledge_parameters()
        yield parameters.number(
            "THRESHOLD", tr("Least suspicion to flag"), tr("Lower flags more rows."), CHECK_THRESHOLD, 0.001, 1
        )
        yield parameters.sink(
            "OUTPUT",
            tr("Checked records"),
            tr("Every input row and column, with the findings."),
            SourceType.VectorPoint,
        )
        yield parameters.sink(
            "LINES", tr("Recorded to proposed"), tr("A line for each flagged record."), SourceType.VectorLine, True
        )
        yield parameters.skipped_output()
        yield from review.review_parameters()

    def perform(self, job: Job) -> None:
        from ...core.jobs.check import check_coordinates

        part = job.progress.part
        table = job.whole_table(part(0, 0.08), needs_position=True)
        run = check_coordinates(table, sources(job, part(0.08, 0.12)), job.value("THRESHOLD"), part(0.12, 0.88))
        job.write("OUTPUT", *run.tables["records"], part(0.88, 0.97))
        job.write("LINES", *run.tables["lines"], part(0.97, 0.98))
        job.write_skipped()
        review.save_result(job, run, part(0.98, 1))
