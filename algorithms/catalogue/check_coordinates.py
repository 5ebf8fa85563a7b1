from collections.abc import Iterator
from typing import Any

from .. import parameters, review
from ..base import RelatumAlgorithm
from ..countries import WorldAreas
from ..job import Job
from ..knowledge import knowledge_parameters, survey_layer
from ..parameters import SourceType, tr
from ..transforms import to_wgs84


class CheckCoordinates(RelatumAlgorithm):
    identifier, title, section = "checkcoordinates", tr("Check coordinates"), "jobs"

    def declare(self) -> Iterator[Any]:
        yield parameters.specimens()
        yield from knowledge_parameters()
        yield parameters.number("THRESHOLD", tr("Least suspicion to flag"), tr("Lower flags more rows."), 0.5, 0.001, 1)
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
        from ...core.pipeline import check_records as checking
        from ...core.pipeline.record_groups import save_groups

        part = job.progress.part
        table = job.whole_table(part(0, 0.02), needs_position=True)
        gazetteer = job.gazetteer(
            part(0.02, 0.05), review.reviewed(job, job.collection).gazetteer_entries(WorldAreas())
        )
        rows = checking.check_table(
            table, gazetteer, to_wgs84(job.context), survey_layer(job), job.value("THRESHOLD"), part(0.05, 0.92)
        )
        job.write("OUTPUT", checking.checked_output(table), rows, part(0.92, 0.98))
        job.write("LINES", checking.SHIFTS, rows, part(0.98, 1))
        job.write_skipped()
        with review.result_file(job) as path:
            if path:
                save_groups(path, checking.flagged_groups(job.progress.watch(rows)), job.collection, part(1, 1))
