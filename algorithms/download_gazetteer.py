from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingParameterString

from ..qgis_io.network import fetch
from ..qgis_io.translation import tr
from .parameters import common
from .parameters.common import described
from .parameters.saved_gazetteers import gazetteer_draft, gazetteer_output, save_gazetteer
from .running.base import RelatumAlgorithm
from .running.job import Job


class DownloadGazetteer(RelatumAlgorithm):
    identifier, title, section = "downloadgazetteer", tr("Download a gazetteer"), "data"

    def declare(self) -> Iterator[Any]:
        help_ = tr("GeoNames covers every country, NZGB New Zealand, and GNIS the United States.")
        yield common.choice("SOURCE", tr("Source"), help_, ("GeoNames", "NZGB", "GNIS"))
        label = tr("Country code for GeoNames (MX), or state code for GNIS (CA)")
        yield described(
            QgsProcessingParameterString("REGION", label, optional=True), tr("Two letters. NZGB needs none.")
        )
        server = QgsProcessingParameterString("SERVER", tr("Mirror"), optional=True)
        yield described(server, tr("The address of a copy of the source's site. Empty uses the site itself."), True)
        yield gazetteer_output()
        yield common.skipped_output()

    def perform(self, job: Job) -> None:
        from ..core.geography.importing import SOURCES, downloaded

        source = SOURCES[job.value("SOURCE")]
        region = "" if source.name == "NZGB" else job.value("REGION").strip().upper()
        path = gazetteer_draft(job, f"{source.name} {region}".strip())
        with downloaded(source, region, job.value("SERVER"), fetch, job.progress.part(0, 0.95)) as imported:
            save_gazetteer(job, path, imported, job.progress.part(0.95, 1))
