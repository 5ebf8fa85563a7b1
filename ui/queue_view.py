"""The queue: a table with its filters and progress."""

from collections.abc import Collection
from html import escape
from operator import attrgetter

from qgis.PyQt.QtCore import QItemSelection, QItemSelectionModel, QSize, Qt, pyqtSignal
from qgis.PyQt.QtWidgets import (
    QAbstractItemView,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QProgressBar,
    QSizePolicy,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from ..core.review.decisions import PENDING, SETTLED
from ..core.review.session import Session
from ..core.review.shown import Item
from ..qgis_io.translation import tr
from .queue_filters import QueueFilters
from .queue_model import QueueModel, columns_of
from .wording import NOTICE_STYLE

_ROWS_AHEAD = 4
_SELECT_ROWS = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows


class QueueView(QWidget):
    current_changed = pyqtSignal(str)
    """With the item's ID, or "" for none."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._session: Session | None = None
        self._is_count_shown = False
        self._model = QueueModel(self)
        self.notice = QLabel(self, wordWrap=True, visible=False, textFormat=Qt.TextFormat.RichText, margin=2)
        self.notice.setStyleSheet(NOTICE_STYLE)
        self.notice.linkActivated.connect(self.notice.hide)
        self.filters = QueueFilters(self)
        self.table = self._table()
        self.progress = QProgressBar(self, textVisible=False)
        self.progress.setFixedSize(40, self.fontMetrics().height() - 4)
        self.count = QLabel(self)
        self.news = QLabel(self, textFormat=Qt.TextFormat.PlainText, styleSheet="font-style:italic")
        self.news.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

        foot, layout = QHBoxLayout(), QVBoxLayout(self)
        foot.setSpacing(6)
        foot.addWidget(self.progress)
        foot.addWidget(self.count)
        foot.addWidget(self.news, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.notice)
        layout.addWidget(self.filters)
        layout.addWidget(self.table)
        layout.addLayout(foot)
        self.filters.changed.connect(self._filter_again)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._filter_again)
        for box in (self.filters.search, *self.filters.fields.values()):
            box.returnPressed.connect(self.table.setFocus)

    def _table(self) -> QTableView:
        table = QTableView(self, tabKeyNavigation=False, showGrid=False, wordWrap=False, accessibleName=tr("Queue"))
        table.setModel(self._model)
        table.setIconSize(QSize(13, 13))
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.verticalHeader().hide()
        table.verticalHeader().setMinimumSectionSize(1)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 2)
        header = table.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(1)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        table.selectionModel().currentRowChanged.connect(lambda *_: self._moved())
        table.selectionModel().selectionChanged.connect(lambda *_: self._count_selected())
        return table

    def set_session(self, session: Session | None) -> None:
        """Shows its rows unfiltered, and tells nobody."""
        self._session = None
        self._model.show([], columns_of(session) if session else None)
        if session is None:
            return
        header = self.table.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        for at, column in enumerate(self._model.columns):
            header.resizeSection(at, self.fontMetrics().horizontalAdvance(column.widest) + 10)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.notice.setText(f'{escape(session.notice)} <a href="#">{tr("Close")}</a>')
        self.notice.setVisible(bool(session.notice))
        self.filters.reset_for(session)
        self._session = session
        self.show_rows("")

    def show_rows(self, current: str, selected: Collection[str] = ()) -> None:
        """Shows the items as they now are, and tells nobody.

        The `selected` stay whatever the filters say, so that a row never goes from under an edit.
        """
        if self._session is None:
            return
        items, scroll = self._session.items, self.table.verticalScrollBar().value()
        rows = self._filtered(self._session, set(selected))
        is_staying = current == self.current_id() and bool(selected)
        self.blockSignals(True)
        self._model.show(rows)
        self.table.verticalScrollBar().setValue(scroll)
        # Rows that change by themselves must not pull the list back from where it has been scrolled to.
        self.table.setAutoScroll(not is_staying)
        self._mark(current, set(selected))
        self.table.setAutoScroll(True)
        self.blockSignals(False)
        settled = len([item for item in items.values() if item.status in SETTLED])
        self.progress.setRange(0, max(len(items), 1))
        self.progress.setValue(settled)
        shown = tr(" · {:,} shown").format(len(rows)) if len(rows) < len(items) else ""
        self.count.setText(tr("{:,} of {:,} decided").format(settled, len(items)) + shown)

    def _filtered(self, session: Session, kept: set[str]) -> list[Item]:
        rows = sorted(session.items.values(), key=attrgetter("rank"))
        for test in self.filters.tests(session):
            rows = [item for item in rows if test(item) or item.id in kept]
        header = self.table.horizontalHeader()
        if 0 <= (at := header.sortIndicatorSection()) < len(self._model.columns):
            is_descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            rows.sort(key=self._model.columns[at].sort_key, reverse=is_descending)
        return rows

    def _mark(self, current: str, selected: set[str]) -> None:
        rows, index = self._model.rows, self._model.index
        if rows:
            self.table.setCurrentIndex(index(next((at for at, item in enumerate(rows) if item.id == current), 0), 0))
        if len(selected) > 1:
            selection = QItemSelection()
            for at in (at for at, item in enumerate(rows) if item.id in selected):
                selection.select(index(at, 0), index(at, 0))
            self.table.selectionModel().select(selection, _SELECT_ROWS)

    def _filter_again(self) -> None:
        before = self.current_id()
        self.show_rows(before)
        if self.current_id() != before:
            self.current_changed.emit(self.current_id())

    def select(self, ids: list[str]) -> None:
        """The first becomes the current item."""
        if ids:
            self.show_rows(ids[0], ids)
            self.current_changed.emit(self.current_id())

    def _moved(self) -> None:
        if not self.signalsBlocked():
            self.say("")
            self.current_changed.emit(self.current_id())

    def look_ahead(self) -> None:
        """Scrolls so that the rows which come next are in view too."""
        if (current := self.table.currentIndex()).isValid():
            self.table.scrollTo(self._model.index(min(current.row() + _ROWS_AHEAD, len(self._model.rows) - 1), 0))
            self.table.scrollTo(current)

    def _count_selected(self) -> None:
        if (count := sum(part.height() for part in self.table.selectionModel().selection())) > 1:
            self.say(tr("Edits apply to the {:,} selected rows.").format(count))
            self._is_count_shown = True
        elif self._is_count_shown:
            self.say("")

    def say(self, text: str) -> None:
        self._is_count_shown = False
        self.news.setText(text)
        self.news.setToolTip(text and f"<p>{escape(text)}</p>")

    def sort_by_next(self) -> None:
        """Steps through the columns, and back to the order of worth."""
        header, columns = self.table.horizontalHeader(), self._model.columns
        at = (header.sortIndicatorSection() + 2) % (len(columns) + 1) - 1
        is_number = at >= 0 and columns[at].number
        header.setSortIndicator(at, Qt.SortOrder.DescendingOrder if is_number else Qt.SortOrder.AscendingOrder)

    def current_id(self) -> str:
        index = self.table.currentIndex()
        return self._model.rows[index.row()].id if index.isValid() else ""

    def selected_ids(self) -> list[str]:
        """In the queue's order; the current item if nothing is selected."""
        rows = sorted(
            {row for part in self.table.selectionModel().selection() for row in range(part.top(), part.bottom() + 1)}
        )
        return [self._model.rows[row].id for row in rows] or list(filter(None, [self.current_id()]))

    def next_to_review(self, leaving: list[str]) -> str:
        start, left = self.table.currentIndex().row(), set(leaving)
        onward = self._model.rows[start:] + self._model.rows[:start]
        waiting = (item.id for item in onward if item.id not in left and _is_waiting(item))
        return next(waiting, self.current_id())


def _is_waiting(item: Item) -> bool:
    return item.status == PENDING or item.is_changed or item.has_clash
