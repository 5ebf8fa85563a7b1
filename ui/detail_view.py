"""The lower part of the dock: the actions, the item's label, and pages for working on it."""

from collections.abc import Callable, Collection
from typing import Any

from qgis.PyQt.QtCore import QSize, Qt
from qgis.PyQt.QtWidgets import QTabWidget, QToolBar, QVBoxLayout, QWidget

from ..core.review.by_hand import POSITION
from ..core.review.decisions import PLACES, Decision
from ..core.review.shown import Detail, Item
from ..qgis_io.translation import tr
from .answer_view import AnswerView, account_of
from .guide_form import GuideForm
from .hand_form import HandForm
from .label_view import LabelView, height_of_text

_LABELS_SHARE = 0.42


class DetailView(QWidget):
    def __init__(self, parent: QWidget, selected_ids: Callable[[], list[str]]) -> None:
        super().__init__(parent)
        self.tools = QToolBar(self, iconSize=QSize(16, 16))
        self.label = LabelView(self)
        self.pages = QTabWidget(self, documentMode=True, minimumHeight=1)
        self.pages.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.answer, self.form, self.guide = AnswerView(self), HandForm(self, selected_ids), GuideForm(self)
        self.shown: Detail | None = None
        self._queues_of: dict[QWidget, Collection[str]] = {}
        self.add_page(self.answer, tr("Answer"))
        self.add_page(self.form, tr("By hand"))
        self.add_page(self.guide, tr("Calculator"))
        self.pages.currentChanged.connect(self._start_guide)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(1)
        layout.addWidget(self.tools)
        layout.addWidget(self.label)
        layout.addWidget(self.pages, 1)

    def add_page(self, page: QWidget, title: str, queues: Collection[str] = ()) -> None:
        self.pages.addTab(page, title)
        self._queues_of[page] = queues

    def show_for(self, queue: str) -> None:
        for page, queues in self._queues_of.items():
            self.pages.setTabVisible(self.pages.indexOf(page), not queues or queue in queues)
        self.pages.setCurrentWidget(self.answer)

    def open_page(self, page: QWidget, box: Any = None) -> None:
        """Puts the focus in it, or in one of its boxes, ready to be typed over."""
        self.pages.setCurrentWidget(page)
        (box or page).setFocus(Qt.FocusReason.ShortcutFocusReason)

    def show_nothing(self) -> None:
        self.shown = None
        self.label.setPlainText(tr("Nothing in the queue matches the search and filters."))
        self.answer.show_nothing()
        self.form.show_decision(Decision("", "", ""), "")
        self.form.setEnabled(False)
        self._fit_label()

    def show_detail(self, item: Item, detail: Detail, is_same: bool) -> None:
        self.shown = detail
        if detail.decision.queue == PLACES:
            self.label.setHtml(account_of(item, detail))
        else:
            self.label.show_label(item, detail)
        self.answer.show_detail(item, detail, is_same)
        self.form.setEnabled(True)
        self.form.show_decision(detail.decision, detail.warning)
        if not is_same and self.pages.currentWidget() in (self.form, self.guide):
            self.pages.setCurrentWidget(self.answer)
        self._fit_label()

    def _start_guide(self) -> None:
        if self.pages.currentWidget() is self.guide and self.shown:
            self.guide.start_from(self.shown.reasoning, POSITION in self.shown.decision.stated)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit_label()

    def _fit_label(self) -> None:
        """It is as tall as its text, while that leaves room for the pages."""
        self.label.setFixedHeight(min(height_of_text(self.label, self.width()), int(_LABELS_SHARE * self.height())))
