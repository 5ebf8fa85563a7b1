from collections.abc import Iterator
from typing import Any

from .. import parameters
from ..base import RelatumAlgorithm
from ..job import Job
from ..parameters import SourceType, tr


class ImportSpecimens(RelatumAlgorithm):
    identifier, title, section = "importspecimens", tr("Import specimens"), "data"

    def declare(self) -> Iterator[Any]:
        yield parameters.input_file(
            tr("Specimen file"),
            tr("A GBIF download or Darwin Core Archive, still zipped; a CSV or text file; or a workbook."),
            "*.zip *.csv *.tsv *.txt *.tab *.xlsx *.xlsm *.xls *.ods",
        )
        yield from parameters.columns(parent=None)
        help_ = tr("Every row and column, with a point where the row has coordinates.")
        yield parameters.sink("OUTPUT", tr("Specimens"), help_, SourceType.VectorPoint)
        yield parameters.skipped_output()

    def perform(self, job: Job) -> None:
        from ...core.pipeline.import_specimens import import_specimens
        from ...core.records.specimens import SPECIMEN_ROLES, reasons

        options = job.read_options()
        table = job.table(job.inputs["FILE"][0], SPECIMEN_ROLES, options.columns.values())
        output, records, job.skipped = import_specimens(table, options, job.progress.part(0, 0.4))
        job.write("OUTPUT", output, records, job.progress.part(0.4, 1))
        placed = sum(record.is_placed for record in records)
        job.progress.inform(tr("Imported all {:,} rows, {:,} of them with coordinates.").format(len(records), placed))
        if job.skipped:
            message = tr("These stay in the layer, but are no evidence for finding places: {}.")
            job.progress.inform(message.format(reasons(job.skipped)))
        job.write_skipped()
