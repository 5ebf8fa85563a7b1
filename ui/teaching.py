"""The dock's pages that draw on the run's gazetteers and maps, and when each is filled in."""

from qgis.PyQt.QtCore import QEvent, QObject, Qt, QTimer
from qgis.PyQt.QtWidgets import QWidget

from ..core.review.decisions import RECORDS
from ..core.review.learning_session import LearningSession
from ..core.review.similar_groups import Similar, SimilarGroups
from ..qgis_io.translation import tr
from .engines import Engines
from .find_page import FindPage
from .label_box import LabelPage
from .live_engine import LiveEngine
from .reading_page import ReadingPage
from .similar_page import SimilarPage
from .workbench import Workbench

# Each row is drawn before it is compared with the others.
_BEFORE_COMPARING_MS = 100


class Teaching(QObject):
    def __init__(self, panel: Workbench) -> None:
        super().__init__(panel)
        self.panel, self.engines, guard = panel, Engines(panel), panel.guard
        self._similar: SimilarGroups | None = None
        self._current = ""
        self._to_compare = QTimer(self, singleShot=True, interval=_BEFORE_COMPARING_MS, timeout=self._compare)

        self.find, self.reading = FindPage(self.engines), ReadingPage(self.engines)
        self.similar, self.label = SimilarPage(self.engines), LabelPage(self.engines)
        panel.add_page(self.find, tr("Find"), "F")
        panel.add_page(self.reading, tr("Reading"), "E", [RECORDS])
        panel.add_page(self.similar, tr("Similar"), "Y", [RECORDS])
        panel.add_page(self.label, tr("One label"), "Q")
        for widget in (self.label, *self.label.findChildren(QWidget)):
            widget.removeEventFilter(panel.keys)
        self._page = panel.detail.pages.currentWidget()
        panel.detail.pages.currentChanged.connect(lambda _: guard(self._turned))
        panel.detail.label.name_clicked.connect(lambda name: guard(lambda: self._find_name(name)))
        panel.opened.connect(self._opened)
        panel.shown.connect(self._shown)
        panel.keys.escaped.connect(self._escaped)
        panel.queue.table.installEventFilter(self)
        self.engines.loaded.connect(lambda engine: guard(lambda: self._loaded(engine)))

    def _opened(self, session: object) -> None:
        self._similar = SimilarGroups(session) if isinstance(session, LearningSession) else None

    def _loaded(self, engine: LiveEngine) -> None:
        if self._page is self.find and (engine.failure or not engine.live):
            self.find.search()
        elif self._page is self.label:
            self.label.ask()

    def _turned(self) -> None:
        left, self._page = self._page, self.panel.detail.pages.currentWidget()
        # The row is put away meanwhile, so that nothing is decided about it by the label's answer.
        self.panel.detail.label.setVisible(self._page is not self.label)
        self.panel.detail.tools.setEnabled(self._page is not self.label)
        if left is self.label and self.panel.tab in self.panel.sessions:
            self.panel.refresh()  # The map goes back to the row.
        self._start_page()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn and event.reason() != Qt.FocusReason.ActiveWindowFocusReason:
            self._leave_label()
        return False

    def _leave_label(self) -> None:
        if self._page is self.label:
            self.panel.detail.pages.setCurrentWidget(self.panel.detail.answer)

    def _escaped(self) -> None:
        """Left open, the page would hide the answers of the rows that are accepted next."""
        if self._page in (self.find, self.reading, self.similar):
            self.engines.back_to_queue([])

    def _start_page(self) -> None:
        starts = {self.find: self.find.start, self.reading: self.reading.start, self.similar: self._compare}
        if start := (starts | {self.label: self.label.ask}).get(self._page):
            start()

    def _find_name(self, name: str) -> None:
        self.panel.detail.open_page(self.find)
        self.find.start(name)

    def _shown(self, id_: str) -> None:
        is_another, self._current = id_ != self._current, id_
        if is_another:
            self._offer([])
            if self._page in (self.find, self.reading):
                self.panel.guard(self._start_page)
        self._to_compare.start()

    def _compare(self) -> None:
        if self._similar and self._current:
            self._offer(self._similar.to(self._current))

    def _offer(self, similar: list[Similar]) -> None:
        pages = self.panel.detail.pages
        self.similar.offer(self._current, similar)
        pages.setTabText(pages.indexOf(self.similar), tr("Similar") + (f" ({len(similar)})" if similar else ""))
        if similar and not self.panel.queue.news.text():
            self.panel.say(tr("{} similar (Y)").format(len(similar)))
