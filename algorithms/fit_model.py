from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingOutputNumber, QgsProcessingParameterFileDestination

from ..qgis_io.translation import tr
from .evaluate_places import known_places
from .parameters import common
from .running.base import RelatumAlgorithm
from .running.job import Job

_PUBLISHED = {
    "s_near_km": tr("Proximity decay (km)"),
    "sigma_theta": tr("Direction uncertainty (degrees)"),
    "sigma_d_km": tr("Distance uncertainty (km)"),
}


class FitModel(RelatumAlgorithm):
    identifier, title, section = "fitmodel", tr("Fit the model"), "tuning"

    def declare(self) -> Iterator[Any]:
        yield common.specimens()
        yield from common.gazetteers(optional=False)
        yield common.namesakes()
        yield from common.reading()
        model = QgsProcessingParameterFileDestination("MODEL", tr("Fitted model"), "JSON (*.json)")
        yield common.described(model, tr("Give it to the calibrated method as its fitted model."))
        yield common.skipped_output()
        for name, label in _PUBLISHED.items():
            self.addOutput(QgsProcessingOutputNumber(name.upper(), label))

    def perform(self, job: Job) -> None:
        from ..core.evaluate.fitting import fit_published, fit_relation_model
        from ..core.places.locate.relation_model import shipped_model

        pseudo = known_places(job, None, job.progress.part(0, 0.3))
        fitted_on = f"{len(pseudo):,} listed places of one collection, starting from the shipped model"
        model = fit_relation_model(pseudo, shipped_model(), fitted_on, job.progress.part(0.3, 1))
        if path := job.destination("MODEL"):
            model.save(path)
        for name, (value, sample) in fit_published(pseudo).items():
            job.results[name.upper()] = value
            if value is None:
                job.progress.warn(tr("{}: {} relations are too few to estimate it.").format(_PUBLISHED[name], sample))
            else:
                job.progress.inform(tr("{}: {:.3g}, from {} relations.").format(_PUBLISHED[name], value, sample))
        job.write_skipped()
