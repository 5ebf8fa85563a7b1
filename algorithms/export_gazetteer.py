from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..qgis_io.translation import tr
from .parameters import common, review
from .parameters.common import SourceType
from .running.base import RelatumAlgorithm
from .running.job import Job


class ExportGazetteer(RelatumAlgorithm):
    identifier, title, section = "exportgazetteer", tr("Export the reviewed gazetteer"), "jobs"

    def declare(self) -> Iterator[Any]:
        yield review.decisions_parameter(optional=False)
        help_ = tr("They could give away a protected site.")
        yield common.switch("USE_WITHHELD", tr("Include places located from withheld records"), help_, False)
        yield common.sensitive()
        help_ = tr("A .gpkg or .geojson file gives points. A .csv file gives Darwin Core location terms.")
        yield common.sink("OUTPUT", tr("Gazetteer"), help_, SourceType.VectorPoint)

    def perform(self, job: Job) -> None:
        from ..core.review.own_gazetteer import DARWIN_CORE_GAZETTEER, GAZETTEER, is_listed

        options = job.options
        listed = filter(is_listed, review.decision_log(job).in_force())
        places = sorted(listed, key=lambda decision: (decision.name.casefold(), decision.id))
        places = [replace(one, rests_on_withheld=options.is_protected(one)) for one in places]
        if not options.use_withheld and (hidden := sum(one.withheld for one in places)):
            message = tr("Left out {} places that were located from withheld or sensitive records.")
            job.progress.warn(message.format(hidden))
            places = [one for one in places if not one.withheld]
        if not places:
            job.progress.warn(tr("No place has been accepted or linked yet."))
        path = job.destinations["OUTPUT"].path
        is_csv = path is not None and path.suffix.lower() == ".csv"
        job.write("OUTPUT", DARWIN_CORE_GAZETTEER if is_csv else GAZETTEER, places, job.progress)
