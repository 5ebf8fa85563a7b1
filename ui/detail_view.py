"""One item: its summary, its descriptions, what it may be the same as, and the reviewer's note."""

from html import escape
from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QAbstractListModel, QModelIndex, QRectF, QSize, Qt, pyqtSignal
from qgis.PyQt.QtGui import QAbstractTextDocumentLayout, QPalette, QTextDocument
from qgis.PyQt.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QListView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ..core.geodesy import distance_km
from ..core.review.decisions import DISPUTED, PENDING
from ..core.review.shown import Detail, Item, Line, Offer
from ..qgis_io.translation import tr
from .queue_view import STATUS_NAMES

_NO_PARENT = QModelIndex()
_LEAD_IN = 20
_MOST_VERSIONS = 4
_MARKS = {"name": "background:#ffe08a;color:#000", "relation": "background:#bfe0ff;color:#000"}


def highlighted(line: Line, is_whole: bool = False) -> str:
    """As HTML. Unless whole, it starts shortly before the highlights, so that they are in view."""
    spans = sorted(
        (span, _MARKS[kind]) for kind, span in (("name", line.name_span), ("relation", line.relation_span)) if span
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
        return QSize(1, (3 if index.model().lines[0].name_span else 2) * option.fontMetrics.lineSpacing() + 5)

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


class DetailView(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.summary = QLabel(self)
        self.summary.setWordWrap(True)
        self.summary.setTextFormat(Qt.TextFormat.RichText)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self.tools = QToolBar(self)
        self.tools.setIconSize(QSize(16, 16))
        self.model = _LinesModel(self)
        self.lines = QListView(self)
        self.lines.setModel(self.model)
        self.lines.setItemDelegate(_LineDelegate(self.lines))
        self.lines.setUniformItemSizes(True)
        self.lines.setIconSize(QSize(14, 14))
        self.lines.setAlternatingRowColors(True)
        self.lines.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.lines.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lines.setAccessibleName(tr("Descriptions"))
        self.offers = QComboBox(self)
        self.offers.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.offers.setAccessibleName(tr("Offers"))
        self.take = QToolButton(self)
        self.take.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.note = QLineEdit(self)
        self.note.setPlaceholderText(tr("Note (N)"))
        self._offers: list[Offer] = []

        offer_row, layout = QHBoxLayout(), QVBoxLayout(self)
        offer_row.addWidget(self.offers, 1)
        offer_row.addWidget(self.take)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for widget in (self.summary, self.tools, self.lines):
            layout.addWidget(widget, int(widget is self.lines))
        layout.addLayout(offer_row)
        layout.addWidget(self.note)

    def show_nothing(self) -> None:
        self.summary.setText(tr("Nothing in the queue matches the search and filters."))
        self.model.show([])
        self._offers = []
        self.offers.clear()
        self.note.clear()

    def show_detail(self, item: Item, detail: Detail, keep_place: bool) -> None:
        row, scroll = self.lines.currentIndex().row(), self.lines.verticalScrollBar().value()
        self.summary.setText(_summary(item, detail))
        self.model.show(detail.lines)
        if keep_place and 0 <= row < len(detail.lines):
            self.lines.setCurrentIndex(self.model.index(row))
            self.lines.verticalScrollBar().setValue(scroll)
        self.note.setText(detail.decision.note)
        self._offers = detail.offers
        self.offers.clear()
        self.offers.addItems([_offer_text(offer, detail) for offer in detail.offers] or [tr("Nothing else to offer")])
        self.offers.setEnabled(bool(detail.offers))

    def offer(self) -> Offer | None:
        return self._offers[self.offers.currentIndex()] if self._offers else None

    def selected_keys(self) -> list[str]:
        return [self.model.lines[index.row()].key for index in self.lines.selectedIndexes()]


def _summary(item: Item, detail: Detail) -> str:
    decision = detail.decision
    position = tr("No position")
    if decision.latitude is not None:
        position = f"{decision.latitude:.5f}, {decision.longitude:.5f}" + (
            f" ± {decision.radius_km:.3g} km" if decision.radius_km else ""
        )
    notes = [position + (tr(", chosen by hand") if decision.by_hand else "")]
    if decision.status not in (PENDING, DISPUTED):
        verdict = f"{STATUS_NAMES[decision.status]} {decision.linked_to}".strip()
        notes.append(tr("{} by {} on {}").format(verdict, decision.decided_by, decision.decided_at[:10]))
    lines = [f"<b>{escape(item.name[:300])}</b>", escape(" · ".join(notes))]
    if item.has_clash:
        lines.append(
            f"<b>{escape(tr('These decisions clash. Choose one below and press Keep (L), or decide afresh.'))}</b>"
        )
        lines += [escape(f"{offer.name}: {offer.about}") for offer in detail.offers[:_MOST_VERSIONS]]
    elif item.is_changed:
        lines.append(f"<b>{escape(tr('Its evidence has changed since then.'))}</b>")
    if detail.remarks:
        lines.append(escape(detail.remarks[:700]))
    return "<br>".join(lines)


def _offer_text(offer: Offer, detail: Detail) -> str:
    decision = detail.decision
    apart = ""
    ends: Any = decision.latitude, decision.longitude, offer.latitude, offer.longitude
    if None not in ends:
        apart = f" · {distance_km(*ends):.1f} km"
    return f"{offer.name}{apart} · {offer.about}"
