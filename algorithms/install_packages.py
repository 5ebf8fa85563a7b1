from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingOutputString, QgsProcessingParameterBoolean

from ..core.errors import RelatumError
from ..core.install.packages import OPTIONAL, faults, missing
from ..qgis_io.llm_server import proxy_for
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

        optional, folder = [module for module in OPTIONAL if job.value(module.upper())], package_folder()
        requirements = [package.requirement for package in missing(*optional).values()]
        installed = install(requirements, folder, job.progress, proxy_for("https://")) if requirements else []
        job.results["INSTALLED"] = " ".join(installed)
        if found := faults(folder, *optional):
            raise RelatumError("\n".join(found))
        job.progress.inform(tr("Installed in {}.").format(folder) if installed else tr("Nothing is missing."))
