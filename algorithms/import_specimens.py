from collections.abc import Iterator
from typing import Any

from ..qgis_io.translation import tr
from .parameters import common
from .parameters.common import SourceType
from .running.base import RelatumAlgorithm
from .running.job import Job


class ImportSpecimens(RelatumAlgorithm):
    identifier, title, section = "importspecimens", tr("Import specimens"), "data"

    def declare(self) -> Iterator[Any]:
        yield common.input_file(
            tr("Specimen file"),
            tr("A GBIF download or Darwin Core Archive, still zipped; a CSV or text file; or a workbook."),
            "*.zip *.csv *.tsv *.txt *.tab *.xlsx *.xlsm *.xls *.ods",
        )
        yield from common.columns(parent=None)
        help_ = tr("Every row and column, with a point where the row has coordinates.")
        yield common.sink("OUTPUT", tr("Specimens"), help_, SourceType.VectorPoint)
        yield common.skipped_output()

    def perform(self, job: Job) -> None:
        from ..core.jobs.import_specimens import import_specimens
        from ..core.specimens.options import SPECIMEN_ROLES

        table = job.table(job.inputs["FILE"][0], SPECIMEN_ROLES, job.options.columns.values())
        imported, job.reader.skipped = import_specimens(table, job.options, job.progress.part(0, 0.5))
        job.write("OUTPUT", *imported, job.progress.part(0.5, 1))
        job.write_skipped()
