"""The queue: a table with its search, filters and progress."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from qgis.core import QgsApplication
from qgis.gui import QgsFilterLineEdit
from qgis.PyQt.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QModelIndex, Qt, pyqtSignal
from qgis.PyQt.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QProgressBar,
    QSpinBox,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from ..core.folding import fold
from ..core.review.decisions import ACCEPTED, DISPUTED, GIVEN_UP, LINKED, PENDING, REJECTED, SETTLED, SKIPPED
from ..core.review.shown import Item
from ..qgis_io.translation import tr

STATUS_NAMES = {
    PENDING: tr("To review"),
    ACCEPTED: tr("Accepted"),
    REJECTED: tr("Rejected"),
    LINKED: tr("Linked"),
    SKIPPED: tr("Skipped"),
    GIVEN_UP: tr("Given up"),
    DISPUTED: tr("Clashes"),
}
_CHANGED = "changed"
_ICONS = {
    ACCEPTED: "mIconSuccess.svg",
    REJECTED: "mIconDelete.svg",
    LINKED: "mActionLink.svg",
    GIVEN_UP: "mIconDelete.svg",
    SKIPPED: "mActionArrowRight.svg",
}
_HEADERS = (tr("Name"), tr("Records"), tr("Conf."), tr("Status"))
_SORT_KEYS = (
    lambda item: item.name.casefold(),
    lambda item: item.records,
    lambda item: item.confidence or 0,
    lambda item: item.status,
)
_NO_PARENT = QModelIndex()


class _QueueModel(QAbstractTableModel):
    """Filters and sorts a plain list: a proxy model would call into Python for every comparison."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[Item] = []

    def show(self, rows: list[Item]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: QModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: QModelIndex = _NO_PARENT) -> int:
        return len(_HEADERS)

    def headerData(self, section: int, orientation: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return (
            _HEADERS[section]
            if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        item, column = self.rows[index.row()], index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            status = "" if item.status == PENDING else STATUS_NAMES[item.status]
            status = STATUS_NAMES[DISPUTED] if item.has_clash else status
            confidence = "" if item.confidence is None else f"{item.confidence:.0%}"
            return (item.name, item.records, confidence, status)[column]
        if role == Qt.ItemDataRole.DecorationRole and column == 3:
            icon = "mIconWarning.svg" if item.is_changed or item.has_clash else _ICONS.get(item.status)
            return icon and QgsApplication.getThemeIcon(icon)
        if role == Qt.ItemDataRole.TextAlignmentRole and column in (1, 2):
            return int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return None


class QueueView(QWidget):
    current_changed = pyqtSignal(str)
    """With the item's ID, or "" for none."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._items: Mapping[str, Item] = {}
        self._model = _QueueModel(self)
        self.search = QgsFilterLineEdit(self)
        self.search.setShowSearchIcon(True)
        self.search.setPlaceholderText(tr("Search"))
        self.search.setMinimumWidth(15 * self.fontMetrics().horizontalAdvance("0"))
        self.status = QComboBox(self)
        for value, text in {"": tr("All"), **STATUS_NAMES, _CHANGED: tr("Changed")}.items():
            self.status.addItem(text, value)
        self.records = _least(self, tr("Fewest records"), "≥ ", "", 1, 9999)
        self.confidence = _least(self, tr("Least confidence"), "≥ ", "%", 0, 100)
        self.table = self._table()
        self.progress = QProgressBar(self)
        self.progress.setMaximumHeight(self.fontMetrics().height() + 2)

        filters, layout = QHBoxLayout(), QVBoxLayout(self)
        for widget in (self.search, self.status, self.records, self.confidence):
            filters.addWidget(widget, int(widget is self.search))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(filters)
        layout.addWidget(self.table)
        layout.addWidget(self.progress)
        header = self.table.horizontalHeader()
        for signal in (
            self.search.textChanged,
            self.status.currentIndexChanged,
            self.records.valueChanged,
            self.confidence.valueChanged,
            header.sortIndicatorChanged,
        ):
            signal.connect(lambda *_: self.set_items(self._items, self.current_id(), announce=None))
        self.search.returnPressed.connect(self.table.setFocus)

    def _table(self) -> QTableView:
        table = QTableView(self)
        table.setModel(self._model)
        table.setAccessibleName(tr("Queue"))
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setTabKeyNavigation(False)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.verticalHeader().hide()
        table.verticalHeader().setMinimumSectionSize(1)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        header = table.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column, letters in ((1, 8), (2, 6), (3, 11)):
            header.resizeSection(column, letters * self.fontMetrics().horizontalAdvance("0"))
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        table.selectionModel().currentRowChanged.connect(lambda *_: self.current_changed.emit(self.current_id()))
        return table

    def set_items(self, items: Mapping[str, Item], current: str = "", announce: bool | None = True) -> None:
        """`announce` None tells of the current item only if it is now another."""
        before, scroll = self.current_id(), self.table.verticalScrollBar().value()
        self._items = items
        rows = self._shown()
        self.blockSignals(True)
        self._model.show(rows)
        self.table.verticalScrollBar().setValue(scroll)
        if rows:
            self.table.setCurrentIndex(
                self._model.index(next((at for at, item in enumerate(rows) if item.id == current), 0), 0)
            )
        self.blockSignals(False)
        settled = len([item for item in items.values() if item.status in SETTLED])
        self.progress.setRange(0, max(len(items), 1))
        self.progress.setValue(settled)
        self.progress.setFormat(tr("{:,} of {:,} decided · {:,} shown").format(settled, len(items), len(rows)))
        if announce or (announce is None and before != self.current_id()):
            self.current_changed.emit(self.current_id())

    def update_items(self, items: Mapping[str, Item], is_current_changed: bool) -> None:
        """Shows changes that came from elsewhere, and keeps the selection."""
        selected = set(self.selected_ids())
        self.set_items(items, self.current_id(), announce=is_current_changed or None)
        selection = QItemSelection()
        for row, item in enumerate(self._model.rows if len(selected) > 1 else ()):
            if item.id in selected:
                selection.select(self._model.index(row, 0), self._model.index(row, len(_HEADERS) - 1))
        self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)

    def _shown(self) -> list[Item]:
        text, status = fold(self.search.text().strip()), self.status.currentData()
        records, confidence = self.records.value(), self.confidence.value() / 100
        rows = sorted(self._items.values(), key=attrgetter("rank"))
        if records > 1 or confidence:
            rows = [item for item in rows if item.records >= records and (item.confidence or 0) >= confidence]
        if status:
            rows = [item for item in rows if _has_status(item, status)]
        if text:
            rows = [item for item in rows if text in fold(f"{item.name}\n{item.also_known_as}")]
        header = self.table.horizontalHeader()
        if 0 <= (column := header.sortIndicatorSection()) < len(_SORT_KEYS):
            rows.sort(key=_SORT_KEYS[column], reverse=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder)
        return rows

    def sort_by_next(self) -> None:
        """Steps through the columns, and back to the order of worth."""
        header = self.table.horizontalHeader()
        column = (header.sortIndicatorSection() + 2) % (len(_SORT_KEYS) + 1) - 1
        header.setSortIndicator(
            column, Qt.SortOrder.DescendingOrder if column in (1, 2) else Qt.SortOrder.AscendingOrder
        )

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


def _has_status(item: Item, status: str) -> bool:
    return {_CHANGED: item.is_changed, DISPUTED: item.has_clash}.get(status, item.status == status)


def _is_waiting(item: Item) -> bool:
    return item.status == PENDING or item.is_changed or item.has_clash


def _least(parent: QWidget, tip: str, prefix: str, suffix: str, low: int, high: int) -> QSpinBox:
    box = QSpinBox(parent)
    box.setRange(low, high)
    box.setPrefix(prefix)
    box.setSuffix(suffix)
    box.setToolTip(tip)
    box.setAccessibleName(tip)
    return box
