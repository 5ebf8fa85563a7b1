"""Registers the algorithms: every class with an identifier in the files beside this one."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .running.base import ICON


class RelatumProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "relatum"

    def name(self) -> str:
        return "Relatum"

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def loadAlgorithms(self) -> None:
        for found in iter_modules([str(Path(__file__).parent)], f"{__package__}."):
            for member in vars(import_module(found.name)).values():
                if hasattr(member, "identifier") and member.__module__ == found.name:
                    self.addAlgorithm(member())
