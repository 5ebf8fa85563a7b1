"""What the dock shows while it has no result."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsSettings,
)
from qgis.PyQt.QtWidgets import QLabel, QPushButton, QVBoxLayout, QWidget

from ..core.errors import RelatumError
from ..core.resources import RESOURCES
from ..core.review.decisions import PLACES, RECORDS
from ..qgis_io.translation import tr
from .dialogs import open_dialog
from .guard import Guard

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
        self._running: tuple | None = None
        self._text = QLabel(self)
        self._text.setWordWrap(True)
        layout = QVBoxLayout(self)
        layout.addWidget(self._text)
        self._start = self._button("", lambda: open_dialog(_QUEUES[self._queue][1]))
        self.resume = self._button(tr("Continue the last review"), lambda: open_result(self._last()))
        self._button(tr("Open a saved result…"), choose_result)
        self.sample = self._button(tr("Try the sample"), self._run_sample)
        layout.addStretch()

    def show_for(self, queue: str) -> None:
        self._queue = queue
        self._text.setText(_QUEUES[queue][0])
        self._start.setText(f"{self._algorithm().displayName()}…")
        self.resume.setVisible(self._last().is_file())

    def _button(self, text: str, act: Callable[[], object]) -> QPushButton:
        button = QPushButton(text, self)
        button.clicked.connect(lambda: act())
        self.layout().addWidget(button)
        return button

    def _algorithm(self) -> Any:
        return QgsApplication.processingRegistry().algorithmById(f"relatum:{_QUEUES[self._queue][1]}")

    def _last(self) -> Path:
        return Path(QgsSettings().value(f"{LAST_RESULT_SETTING}/{self._queue}", ""))

    def _run_sample(self) -> None:
        sample = RESOURCES / "sample"
        parameters = {
            "INPUT": str(sample / "specimens.csv"),
            "GAZETTEERS": [str(sample / "gazetteer.csv")],
            _QUEUES[self._queue][2]: "memory:",
        }
        context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
        task = QgsProcessingAlgRunnerTask(self._algorithm(), parameters, context, feedback)
        self._running = task, context, feedback  # The task does not keep these alive.
        task.executed.connect(lambda is_ok, _: self._guard(lambda: self._finished(is_ok, feedback)))
        self.sample.setEnabled(False)
        QgsApplication.taskManager().addTask(task)

    def _finished(self, is_ok: bool, feedback: QgsProcessingFeedback) -> None:
        self.sample.setEnabled(True)
        if not is_ok and not feedback.isCanceled():
            raise RelatumError(feedback.textLog().strip().splitlines()[-1])
