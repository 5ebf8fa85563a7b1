"""The fields of a georeference that a reviewer can type in."""

from collections.abc import Callable
from html import escape

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QGridLayout, QLabel, QLineEdit, QToolButton, QWidget

from ..core.review.by_hand import POSITION, RADIUS, WORDS
from ..core.review.decisions import Decision
from ..qgis_io.translation import tr
from .keys import FOR_A_NUMBER
from .wording import WARNING_STYLE, exact_length

NOTE = "note"
# The title, and what an empty field says.
_FIELDS = {
    POSITION: (tr("Position"), tr("Latitude, longitude (C)")),
    RADIUS: (tr("Radius"), tr("Required (Z)")),
    "sources": (tr("Sources"), tr("The maps that you used, parted by |")),
    "protocol": (tr("Protocol"), ""),
    "account": (tr("Remarks"), tr("What you assumed")),
    NOTE: (tr("Note"), tr("Follows the remarks, whatever you decide (N)")),
}


class HandForm(QWidget):
    finished = pyqtSignal()
    """When a field has been left, and what was typed should be saved."""
    left = pyqtSignal()
    """When Enter has been pressed, before the text is saved."""

    def __init__(self, parent: QWidget, selected_ids: Callable[[], list[str]]) -> None:
        super().__init__(parent)
        self._selected_ids = selected_ids
        self._typing_for: dict[str, list[str]] = {}
        self.fields = {field: self._field(field, title) for field, (title, _) in _FIELDS.items()}
        self.fields[RADIUS].setProperty(FOR_A_NUMBER, True)
        self.calculate = QToolButton(self)
        self.warning = QLabel(self, styleSheet=WARNING_STYLE, textFormat=Qt.TextFormat.PlainText, minimumWidth=1)

        grid = QGridLayout(self)
        grid.setContentsMargins(2, 2, 0, 0)
        grid.setVerticalSpacing(1)
        places = [(0, 0, 1), (0, 2, 1), *((row, 0, 4) for row in range(1, 5))]
        for (row, column, width), (field, box) in zip(places, self.fields.items(), strict=True):
            grid.addWidget(QLabel(_FIELDS[field][0], self), row, column)
            grid.addWidget(box, row, column + 1, 1, width)
        grid.addWidget(self.calculate, 0, 4)
        grid.addWidget(self.warning, 5, 0, 1, 5)
        grid.setColumnStretch(1, 2)
        grid.setColumnStretch(3, 1)
        grid.setRowStretch(6, 1)
        self.setFocusProxy(self.fields["sources"])

    def _field(self, field: str, title: str) -> QLineEdit:
        box = QLineEdit(self, accessibleName=title)
        box.textEdited.connect(lambda: self._typing_for.setdefault(field, self._selected_ids()))
        box.returnPressed.connect(self.left)
        box.editingFinished.connect(self.finished)
        return box

    @property
    def is_typing(self) -> bool:
        return bool(self._typing_for)

    def take_typed(self) -> list[tuple[list[str], str, str]]:
        """Hands over each unsaved field: the IDs that were selected when the typing began, its name and its text."""
        typing_for, self._typing_for = self._typing_for, {}
        return [(ids, field, self.fields[field].text().strip()) for field, ids in typing_for.items()]

    def show_decision(self, decision: Decision, warning: str) -> None:
        """The machine's words are only a placeholder, so that none can be left in what the reviewer writes."""
        texts = {
            POSITION: "" if decision.latitude is None else f"{decision.latitude:.6f}, {decision.longitude:.6f}",
            RADIUS: exact_length(decision.radius_km),
            "sources": " | ".join(decision.sources),
            "protocol": decision.protocol,
            "account": decision.account,
            NOTE: decision.note,
        }
        for field, text in texts.items():
            is_machines = field in WORDS and not {field, POSITION} & set(decision.stated)
            box = self.fields[field]
            box.setPlaceholderText((is_machines and decision.latitude is not None and text) or _FIELDS[field][1])
            box.setToolTip(text and f"<p>{escape(text)}</p>")
            if field not in self._typing_for and box.text() != (shown := "" if is_machines else text):
                box.setText(shown)
                box.setCursorPosition(0)
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))
