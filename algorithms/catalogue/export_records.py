from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingParameterFileDestination

from .. import parameters, review
from ..base import RelatumAlgorithm
from ..job import Job
from ..knowledge import column_parameters
from ..parameters import tr


class ExportRecords(RelatumAlgorithm):
    identifier, title, section = "exportrecords", tr("Export records for the collection"), "jobs"

    def declare(self) -> Iterator[Any]:
        yield parameters.table(
            "INPUT", tr("Records"), tr("Georeferenced or checked records, or the table that they came from.")
        )
        yield review.decisions_parameter()
        help_ = tr("Every row; those that Relatum or a reviewer georeferenced; or only those that a reviewer verified.")
        yield parameters.choice("ROWS", tr("Rows"), help_, ("all", "georeferenced", "verified"))
        help_ = tr(
            "A table of scientific names, each with a precision in degrees or a category from 1 to 4 if you wish."
        )
        yield parameters.optional_table("SENSITIVE", tr("Sensitive taxa"), help_)
        yield parameters.number(
            "PRECISION",
            tr("Precision for sensitive taxa (degrees)"),
            tr("Where the table gives none."),
            0.1,
            0.0001,
            10,
        )
        yield from (
            parameter for parameter in column_parameters() if parameter.name() not in ("USE_WITHHELD", "SENSITIVE")
        )
        file = QgsProcessingParameterFileDestination("OUTPUT", tr("Darwin Core CSV"), "CSV (*.csv)")
        yield parameters.described(file, tr("UTF-8, with your own columns and identifiers."))

    def perform(self, job: Job) -> None:
        from ...core.pipeline.export_records import export_records
        from ...core.pipeline.sensitive import LIST_ROLES, SensitiveTaxa

        sensitive = next(
            (SensitiveTaxa(one.table(LIST_ROLES), job.value("PRECISION")) for one in job.inputs["SENSITIVE"]), None
        )
        table, decisions = job.whole_table(job.progress.part(0, 0.4)), list(review.decision_log(job).in_force())
        if path := job.destination("OUTPUT"):
            export_records(table, decisions, sensitive, job.value("ROWS"), path, job.progress.part(0.4, 1))
