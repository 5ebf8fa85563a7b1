"""The descriptions that cite a place, each with its tick."""

from html import escape
from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QAbstractListModel, QModelIndex, QRectF, QSize, Qt, pyqtSignal
from qgis.PyQt.QtGui import QAbstractTextDocumentLayout, QPalette, QTextDocument
from qgis.PyQt.QtWidgets import QAbstractItemView, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from ..core.review.shown import Line
from ..qgis_io.translation import tr
from .label_view import MARKS

_NO_PARENT = QModelIndex()
_LEAD_IN = 20


def highlighted(line: Line, is_whole: bool = False) -> str:
    """As HTML. Unless whole, it starts shortly before the highlights, so that they are in view."""
    spans = sorted(
        (span, MARKS[kind]) for kind, span in (("name", line.name_span), ("relation", line.relation_span)) if span
    )
    at = (
        0
        if is_whole or not spans or len(line.text) < 4 * _LEAD_IN
        else line.text.rfind(" ", 0, max(spans[0][0][0] - _LEAD_IN, 0)) + 1
    )
    parts = ["…" if at else ""]
    for (start, end), style in spans:
        parts += [
            escape(line.text[at:start]),
            f'<span style="{style}">{escape(line.text[max(start, at) : end])}</span>',
        ]
        at = max(at, end)
    return "".join([*parts, escape(line.text[at:])])


class _LinesModel(QAbstractListModel):
    ticked = pyqtSignal(str, bool)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.lines: list[Line] = []

    def show(self, lines: list[Line]) -> None:
        self.beginResetModel()
        self.lines = lines
        self.endResetModel()

    def rowCount(self, parent: QModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def flags(self, index: QModelIndex) -> Any:
        can_tick = index.isValid() and self.lines[index.row()].is_used is not None
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable if can_tick else super().flags(index)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        line = self.lines[index.row()]
        if role == Qt.ItemDataRole.CheckStateRole and line.is_used is not None:
            return Qt.CheckState.Checked if line.is_used else Qt.CheckState.Unchecked
        if role == Qt.ItemDataRole.DecorationRole and line.agrees is False and line.position:
            return QgsApplication.getThemeIcon("mIconWarning.svg")
        if role == Qt.ItemDataRole.ToolTipRole:
            return f"<p>{highlighted(line, is_whole=True)}</p><p>{escape(line.summary)}</p>"
        return f"{line.text} {line.summary}" if role == Qt.ItemDataRole.AccessibleTextRole else None

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        line = self.lines[index.row()]
        self.ticked.emit(line.key, not line.is_used)
        return True


class _LineDelegate(QStyledItemDelegate):
    """Rows have one height, so that a place with thousands of records opens at once."""

    def sizeHint(self, option: Any, index: QModelIndex) -> QSize:
        return QSize(1, 2 * option.fontMetrics.lineSpacing() + 5)

    def paint(self, painter: Any, option: Any, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        option = QStyleOptionViewItem(option)  # The view reuses its own for the next row.
        self.initStyleOption(option, index)
        line, spacing = index.model().lines[index.row()], option.fontMetrics.lineSpacing()
        area = option.widget.style().subElementRect(QStyle.SubElement.SE_ItemViewItemText, option, option.widget)
        is_selected = option.state & QStyle.StateFlag.State_Selected
        colour = option.palette.color(QPalette.ColorRole.HighlightedText if is_selected else QPalette.ColorRole.Text)
        document, context = QTextDocument(), QAbstractTextDocumentLayout.PaintContext()
        document.setDefaultFont(option.font)
        document.setDocumentMargin(1)
        document.setHtml(highlighted(line))
        document.setTextWidth(area.width())
        context.palette.setColor(QPalette.ColorRole.Text, colour)
        height = min(document.size().height(), area.height() - spacing - 3)
        painter.save()
        painter.translate(area.topLeft())
        colour.setAlphaF(0.75)
        painter.setPen(colour)
        summary = option.fontMetrics.elidedText(line.summary, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(QRectF(1, height, area.width(), spacing), summary)
        painter.setClipRect(QRectF(0, 0, area.width(), height))
        document.documentLayout().draw(painter, context)
        painter.restore()


class LinesView(QListView):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, uniformItemSizes=True, alternatingRowColors=True, accessibleName=tr("Descriptions"))
        self.setModel(_LinesModel(self))
        self.setItemDelegate(_LineDelegate(self))
        self.setIconSize(QSize(14, 14))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(1)

    def show_lines(self, lines: list[Line], keep_place: bool) -> None:
        row, scroll = self.currentIndex().row(), self.verticalScrollBar().value()
        self.model().show(lines)
        if keep_place and 0 <= row < len(lines):
            self.setCurrentIndex(self.model().index(row))
            self.verticalScrollBar().setValue(scroll)

    def selected_keys(self) -> list[str]:
        return [self.model().lines[index.row()].key for index in self.selectedIndexes()]
