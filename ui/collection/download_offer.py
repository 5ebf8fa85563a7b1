"""A tick for a download. Ticking it asks the source for the size, and nothing is asked before that."""

from collections.abc import Callable
from typing import Any

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QCheckBox, QLabel, QVBoxLayout, QWidget

from ...qgis_io.translation import tr
from ..steps import Step, Steps
from .first_look import DownloadSize


def plain_label(parent: QWidget) -> QLabel:
    """For words that may be a user's."""
    return QLabel(parent, textFormat=Qt.TextFormat.PlainText, wordWrap=True)


class DownloadOffer(QWidget):
    changed = pyqtSignal()

    def __init__(self, parent: QWidget, question: Callable[[], dict[str, Any]]) -> None:
        """`question` gives the parameters of `DownloadSize`."""
        super().__init__(parent)
        self._question, self._idle_note = question, ""
        self._asking: Steps | None = None
        self._offered = "", False, False
        self.megabytes = 0.0
        self.tick, self.note = QCheckBox(self), plain_label(self)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.tick)
        layout.addWidget(self.note)
        self.note.setIndent(22)
        self.tick.toggled.connect(self._ask)

    @property
    def is_asking(self) -> bool:
        return self._asking is not None

    @property
    def is_at_hand(self) -> bool:
        """Whether the jobs will have it."""
        return bool(self.tick.isChecked() or self._offered[2])

    def offer(self, text: str, is_possible: bool, is_saved: bool = False) -> None:
        """A new offer is unticked, since what was agreed to was something else."""
        if self._offered == (text, is_possible, is_saved):
            return
        self._offered = text, is_possible, is_saved
        self._idle_note = tr("Tick it to ask for its size. It is fetched when you press Start.") * is_possible
        if is_saved:
            self._idle_note = tr("Already on this computer, and used. Tick it to fetch it again.")
        self.tick.setChecked(False)
        self.tick.setText(text.replace("&", "&&"))
        self.tick.setEnabled(is_possible)
        self.note.setText(self._idle_note)

    def _ask(self, is_ticked: bool) -> None:
        if self._asking:
            self._asking.cancel()
        self._asking = None
        self.note.setText(tr("Asking for the size…") if is_ticked else self._idle_note)
        if is_ticked:
            steps = self._asking = Steps([Step(DownloadSize.title, DownloadSize(), self._question(), self._state)])
            steps.ended.connect(self._answered)
            steps.start()
        self.changed.emit()

    def _state(self, results: dict[str, Any]) -> None:
        self.megabytes = results["MEGABYTES"]
        text = tr("About {} MB to download.") if results["IS_WHOLE"] else tr("More than {} MB to download.")
        self.note.setText(
            text.format(f"{self.megabytes:,.0f}" if self.megabytes >= 10 else f"{max(self.megabytes, 0.1):.1f}")
        )

    def _answered(self) -> None:
        if (steps := self._asking) is None or self.sender() is not steps:
            return
        self._asking = None
        if not steps.is_complete:
            self.tick.setChecked(False)
            self.note.setText(steps.error or self._idle_note)
        self.changed.emit()
