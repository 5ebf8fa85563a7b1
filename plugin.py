"""Registers Relatum with QGIS."""

from typing import Any

from qgis.core import QgsApplication

from .algorithms.provider import RelatumProvider


class RelatumPlugin:
    def __init__(self, iface: Any) -> None:
        """`iface` is None under qgis_process."""
        self._iface = iface
        self._provider: RelatumProvider | None = None
        self._desktop: Any = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = RelatumProvider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        from .ui.desktop import Desktop
        from .ui.install import offer_missing_packages

        self.initProcessing()
        offer_missing_packages(self._iface)
        self._desktop = Desktop(self._iface)

    def unload(self) -> None:
        if self._desktop is not None:
            self._desktop.remove()
            self._desktop = None
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
