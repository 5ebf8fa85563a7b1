from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingOutputString, QgsProcessingParameterBoolean

from ..core.install.packages import OPTIONAL, missing
from ..qgis_io.profile import package_folder
from ..qgis_io.translation import tr
from .parameters.common import described
from .running.base import RelatumAlgorithm
from .running.job import Job


class InstallPackages(RelatumAlgorithm):
    identifier, title, section = "installpackages", tr("Install Python packages"), "data"

    def declare(self) -> Iterator[Any]:
        self.addOutput(QgsProcessingOutputString("INSTALLED", tr("Installed packages")))
        for module, package in OPTIONAL.items():
            label = tr("Also {}, for {}").format(module, package.purpose)
            yield described(
                QgsProcessingParameterBoolean(module.upper(), label, False), tr("The default methods do not need it.")
            )

    def perform(self, job: Job) -> None:
        from ..core.install.pip import install

        wanted = missing(*(module for module in OPTIONAL if job.value(module.upper())))
        requirements = [package.requirement for package in wanted.values()]
        job.results["INSTALLED"] = " ".join(install(requirements, package_folder(), job.progress) if wanted else [])
        job.progress.inform(tr("Installed in {}.").format(package_folder()) if wanted else tr("Nothing is missing."))
