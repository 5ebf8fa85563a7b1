from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingOutputNumber, QgsProcessingParameterFolderDestination, QgsProcessingParameterString

from ..qgis_io.translation import tr
from .parameters import common
from .running.base import RelatumAlgorithm
from .running.job import Job


class TrainRecogniser(RelatumAlgorithm):
    identifier, title, section = "trainrecogniser", tr("Train a spaCy recogniser"), "tuning"

    def declare(self) -> Iterator[Any]:
        help_ = tr("A table with 'locality', and 'names': its place names as written, joined by |.")
        yield common.table("INPUT", tr("Marked descriptions"), help_)
        base = QgsProcessingParameterString("BASE_MODEL", tr("spaCy pipeline to start from"), "en_core_web_sm")
        yield common.described(base, tr("An installed pipeline's name, a folder, or blank:en to start from nothing."))
        yield common.number("EPOCHS", tr("Epochs"), tr("Passes over the descriptions."), 20, 1, 1000)
        yield common.number(
            "SEED", tr("Seed"), tr("Fixes the held-out descriptions and the training."), 0, 0, 2**31 - 1
        )
        folder = QgsProcessingParameterFolderDestination("OUTPUT", tr("Trained pipeline"))
        yield common.described(folder, tr("A new folder. Give it to the other algorithms as the spaCy pipeline."))
        yield common.skipped_output()
        self.addOutput(QgsProcessingOutputNumber("F1_BEFORE", tr("F1 before training")))
        self.addOutput(QgsProcessingOutputNumber("F1_AFTER", tr("F1 after training")))

    def perform(self, job: Job) -> None:
        from ..core.evaluate.train_recogniser import MARKED_ROLES, read_marked, train_recogniser

        marked, skipped = read_marked(job.inputs["INPUT"][0].table(MARKED_ROLES))
        job.report_skipped(skipped)
        if folder := job.destination("OUTPUT"):
            before, after = train_recogniser(
                marked, job.value("BASE_MODEL"), folder, job.value("EPOCHS"), job.value("SEED"), job.progress
            )
            job.results |= {"F1_BEFORE": before, "F1_AFTER": after}
            job.progress.inform(tr("F1 on the held-out fifth: {:.2f} before, {:.2f} after.").format(before, after))
        job.write_skipped()
