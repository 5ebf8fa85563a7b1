from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingOutputNumber, QgsProcessingParameterFileDestination

from .. import parameters
from ..base import RelatumAlgorithm
from ..job import Job
from ..parameters import tr
from .evaluate_places import known_places

_PUBLISHED = {
    "s_near_km": tr("Proximity decay (km)"),
    "sigma_theta": tr("Direction uncertainty (degrees)"),
    "sigma_d_km": tr("Distance uncertainty (km)"),
}


class FitModel(RelatumAlgorithm):
    identifier, title, section = "fitmodel", tr("Fit the model"), "tuning"

    def declare(self) -> Iterator[Any]:
        yield parameters.specimens()
        yield from parameters.gazetteers(optional=False)
        yield parameters.namesakes()
        yield from parameters.reading()
        model = QgsProcessingParameterFileDestination("MODEL", tr("Fitted model"), "JSON (*.json)")
        yield parameters.described(model, tr("Give it to the calibrated method as its fitted model."))
        yield parameters.skipped_output()
        for name, label in _PUBLISHED.items():
            self.addOutput(QgsProcessingOutputNumber(name.upper(), label))

    def perform(self, job: Job) -> None:
        from ...core.evaluate.fitting import fit_published, fit_relation_model
        from ...core.locate.relation_model import shipped_model

        pseudo = known_places(job, job.progress.part(0, 0.3))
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
