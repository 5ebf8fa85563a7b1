"""Lets a reviewer say how a description is to be read. The record's own text stays as it is."""

from qgis.PyQt.QtWidgets import QHBoxLayout, QLabel, QLineEdit, QPushButton, QVBoxLayout, QWidget

from ..core.review.learning_session import LearningSession
from ..core.review.lessons import reading_of
from ..qgis_io.translation import tr
from .engines import Engines


class ReadingPage(QWidget):
    def __init__(self, engines: Engines) -> None:
        super().__init__(engines.panel)
        self._engines, self._panel, guard = engines, engines.panel, engines.panel.guard
        hint = tr("Mend a spelling, leave out what misleads, or say it plainly: 2 mi S of Trinidad. The record stays.")
        self.box = QLineEdit(self, objectName="RelatumReadingBox", accessibleName=tr("Read it as"))
        self.use = QPushButton(tr("Read it so"), self, toolTip=tr("Enter"), autoDefault=True)
        self.reset = QPushButton(tr("Take back the corrections"), self, autoDefault=True)
        self.reset.setToolTip(tr("The reading, and whatever was said of this row's names"))
        self._shown = ""

        layout, buttons = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(0, 2, 0, 0)
        layout.addWidget(self.box)
        layout.addLayout(buttons)
        layout.addWidget(QLabel(hint, self, wordWrap=True, minimumHeight=1))
        layout.addStretch()
        buttons.addWidget(self.use)
        buttons.addWidget(self.reset)
        self.setFocusProxy(self.box)
        self.box.returnPressed.connect(self.use.click)
        self.use.clicked.connect(lambda: guard(self._correct))
        self.reset.clicked.connect(lambda: guard(self._reset))

    def start(self) -> None:
        shown = self._panel.detail.shown
        self._shown = (reading_of(shown.decision) or (shown.reasoning.text if shown.reasoning else "")) if shown else ""
        self.box.setText(self._shown)
        self.reset.setEnabled(bool(shown and shown.decision.corrections))

    def _correct(self) -> None:
        session, id_ = self._panel.session, self._panel.queue.current_id()
        if isinstance(session, LearningSession) and id_:
            if self.box.text().split() != self._shown.split():
                session.correct_reading(id_, self.box.text())
            self._engines.corrected(id_)

    def _reset(self) -> None:
        session, id_ = self._panel.session, self._panel.queue.current_id()
        if isinstance(session, LearningSession) and id_:
            session.take_back_corrections(id_)
            self._engines.corrected(id_)
