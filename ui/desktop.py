"""Relatum's entries in the desktop. The dock's contents are built only when it is first shown."""

from pathlib import Path
from typing import Any

from qgis.core import QgsApplication
from qgis.gui import QgsDockWidget
from qgis.PyQt.QtCore import QObject, Qt
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction

from ..algorithms.parameters.review import desktop
from ..algorithms.running.base import ICON
from ..qgis_io.translation import tr
from .dialogs import open_dialog
from .install import offer_missing_packages
from .locator import PlacesFilter
from .options import OptionsFactory

_MENU = "&Relatum"
_JOBS = (
    "importspecimens",
    "downloadgazetteer",
    "downloadmaps",
    "findplaces",
    "georeferencelocalities",
    "checkcoordinates",
    "exportrecords",
    "exportgazetteer",
)


class Desktop(QObject):
    def __init__(self, iface: Any) -> None:
        super().__init__()
        self._iface = iface
        self.dock = QgsDockWidget(tr("Relatum review"), iface.mainWindow())
        self.dock.setObjectName("RelatumReviewDock")
        iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.dock.hide()
        self.dock.visibilityChanged.connect(self._fill)

        toggle = QAction(QIcon(ICON), tr("Review"), self)
        toggle.setCheckable(True)
        toggle.setObjectName("RelatumReviewAction")
        self.dock.setToggleVisibilityAction(toggle)
        iface.registerMainWindowAction(toggle, "Ctrl+Alt+R")
        iface.addToolBarIcon(toggle)
        self._actions = [toggle, *map(self._job_action, _JOBS)]
        for action in self._actions:
            iface.addPluginToVectorMenu(_MENU, action)

        self._filter = PlacesFilter(
            iface, lambda: self.dock.widget() and self.dock.widget().teaching.engines.engine(load=True)
        )
        iface.registerLocatorFilter(self._filter)
        self._options = OptionsFactory()
        iface.registerOptionsWidgetFactory(self._options)
        desktop.is_present = True
        # Queued, so that the dock opens after the algorithm has finished, and in the main thread.
        desktop.result_ready.connect(self.open_result, Qt.ConnectionType.QueuedConnection)

    def _job_action(self, name: str) -> QAction:
        algorithm = QgsApplication.processingRegistry().algorithmById(f"relatum:{name}")
        action = QAction(f"{algorithm.displayName()}…", self)
        action.triggered.connect(lambda: open_dialog(name))
        return action

    def _fill(self, is_visible: bool) -> None:
        if is_visible and self.dock.widget() is None:
            try:
                from .review_panel import ReviewPanel
            except ModuleNotFoundError:
                offer_missing_packages(self._iface)
                return
            self.dock.setWidget(ReviewPanel(self._iface, self.dock))
            self.dock.setFocusProxy(self.dock.widget())

    def open_result(self, path: str) -> None:
        self._fill(True)
        self.dock.setUserVisible(True)
        if self.dock.widget():
            self.dock.widget().open_result(Path(path))

    def remove(self) -> None:
        desktop.is_present = False
        desktop.result_ready.disconnect(self.open_result)
        self._iface.unregisterOptionsWidgetFactory(self._options)
        self._iface.deregisterLocatorFilter(self._filter)
        self._iface.unregisterMainWindowAction(self._actions[0])
        self._iface.removeToolBarIcon(self._actions[0])
        for action in self._actions:
            self._iface.removePluginVectorMenu(_MENU, action)
        if self.dock.widget():
            self.dock.widget().close_result()
        self._iface.removeDockWidget(self.dock)
        self.dock.setParent(None)
        self.dock.deleteLater()
