"""What the dock shows while it has no result."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsSettings
from qgis.PyQt.QtCore import pyqtSlot
from qgis.PyQt.QtWidgets import QLabel, QPushButton, QVBoxLayout, QWidget

from ..algorithms.parameters.review import desktop
from ..core.errors import RelatumError
from ..core.resources import RESOURCES
from ..core.review.decisions import PLACES, RECORDS
from ..qgis_io.translation import tr
from .collection.kept import LAST_PROJECT_SETTING
from .dialogs import open_dialog
from .guard import Guard
from .steps import Step, Steps, algorithm_named

LAST_RESULT_SETTING = "relatum/lastResult"
# The text, the algorithm, and its main output.
_QUEUES = {
    PLACES: (
        tr(
            "First find the unlisted places in your specimens. They appear here, and you accept, correct or "
            "reject each."
        ),
        "findplaces",
        "PLACES",
    ),
    RECORDS: (
        tr("First georeference your specimens, or check their coordinates. The results appear here for you to verify."),
        "georeferencelocalities",
        "OUTPUT",
    ),
}


class Welcome(QWidget):
    def __init__(
        self, parent: QWidget, guard: Guard, open_result: Callable[[Path], None], choose_result: Callable[[], None]
    ) -> None:
        super().__init__(parent)
        self._guard, self._queue = guard, PLACES
        self._running: Steps | None = None
        self._text = QLabel(self)
        self._text.setWordWrap(True)
        layout = QVBoxLayout(self)
        layout.addWidget(self._text)
        self.begin = self._button(tr("Start or update a collection…"), desktop.start_wanted.emit)
        self.reopen = self._button("", lambda: desktop.project_wanted.emit(str(self._last_project())))
        self._start = self._button("", lambda: open_dialog(_QUEUES[self._queue][1]))
        self.resume = self._button(tr("Continue the last review"), lambda: open_result(self._last()))
        self._button(tr("Open a saved result…"), choose_result)
        self.sample = self._button(tr("Try the sample"), self._run_sample)
        layout.addStretch()
        QgsProject.instance().cleared.connect(self._offer_earlier_work)

    def show_for(self, queue: str) -> None:
        self._queue = queue
        self._text.setText(_QUEUES[queue][0])
        self._start.setText(f"{self._algorithm().displayName()}…")
        self._offer_earlier_work()

    @pyqtSlot()
    def _offer_earlier_work(self) -> None:
        project = self._last_project()
        self.reopen.setText(tr("Open the collection {}").format(project.stem.replace("&", "&&")))
        self.reopen.setVisible(project.is_file() and project != Path(QgsProject.instance().absoluteFilePath()))
        self.resume.setVisible(self._last().is_file() and self._last().parent != project.parent)

    def _button(self, text: str, act: Callable[[], object]) -> QPushButton:
        button = QPushButton(text, self)
        button.clicked.connect(lambda: act())
        self.layout().addWidget(button)
        return button

    def _algorithm(self) -> Any:
        return algorithm_named(_QUEUES[self._queue][1])

    def _last(self) -> Path:
        return Path(QgsSettings().value(f"{LAST_RESULT_SETTING}/{self._queue}", ""))

    @staticmethod
    def _last_project() -> Path:
        return Path(QgsSettings().value(LAST_PROJECT_SETTING, ""))

    def _run_sample(self) -> None:
        sample = RESOURCES / "sample"
        parameters = {
            "INPUT": str(sample / "specimens.csv"),
            "GAZETTEERS": [str(sample / "gazetteer.csv")],
            _QUEUES[self._queue][2]: "memory:",
        }
        steps = self._running = Steps([Step(tr("The sample"), self._algorithm(), parameters)])
        steps.ended.connect(self._finished)
        self.sample.setEnabled(False)
        steps.start()

    def _finished(self) -> None:
        self.sample.setEnabled(True)
        self._guard(self._require_success)

    def _require_success(self) -> None:
        if self._running and self._running.error:
            raise RelatumError(self._running.error)
