"""Offers the waiting descriptions that are like the current one, to be decided with it."""

from html import escape
from typing import Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QHBoxLayout, QLabel, QListWidget, QListWidgetItem, QPushButton, QVBoxLayout, QWidget

from ..core.review.learning_session import LearningSession
from ..core.review.similar_groups import Similar
from ..qgis_io.translation import tr
from .engines import Engines


class SimilarPage(QWidget):
    def __init__(self, engines: Engines) -> None:
        super().__init__(engines.panel)
        self._engines, self._panel, guard = engines, engines.panel, engines.panel.guard
        self.rows = QListWidget(self, wordWrap=True, accessibleName=tr("Similar descriptions"), minimumHeight=1)
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.accept = QPushButton(tr("Accept all, at this position"), self, autoDefault=True)
        self.accept.setToolTip(tr("This row and the ticked ones get this row's georeference (Enter). Space ticks."))
        self.select = QPushButton(tr("Select them"), self, autoDefault=True)
        self.select.setToolTip(tr("To place, reject or give up on them together"))
        self._none = QLabel(tr("No waiting description of this county is like it."), self)
        self._id, self._offered = "", list[Similar]()

        layout, buttons = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(0, 2, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self._none)
        layout.addWidget(self.rows)
        layout.addLayout(buttons)
        buttons.addWidget(self.accept)
        buttons.addWidget(self.select)
        self.setFocusProxy(self.rows)
        self.accept.clicked.connect(lambda: guard(self._accept))
        self.select.clicked.connect(lambda: guard(self._select))

    def keyPressEvent(self, event: Any) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.accept.click()
        else:
            super().keyPressEvent(event)

    def offer(self, id_: str, offered: list[Similar]) -> None:
        """Only those that say the same are ticked. The ticks stay while the offer does."""
        if (id_, offered) != (self._id, self._offered):
            self._id, self._offered = id_, offered
            self.rows.clear()
            for one in offered:
                item = self._panel.session.items[one.id]
                row = QListWidgetItem(item.name[:500] + (f" (×{item.records})" if item.records > 1 else ""), self.rows)
                row.setToolTip(f"<p>{escape(item.area)}</p>")
                row.setCheckState(Qt.CheckState.Checked if one.says_the_same else Qt.CheckState.Unchecked)
            self.rows.setCurrentRow(0)
        self._none.setVisible(not offered)
        for button in (self.accept, self.select):
            button.setEnabled(bool(offered))

    def _ticked(self) -> list[str]:
        ticks = (self.rows.item(row).checkState() == Qt.CheckState.Checked for row in range(self.rows.count()))
        return [one.id for one, is_ticked in zip(self._offered, ticks, strict=True) if is_ticked]

    def _accept(self) -> None:
        panel, ids = self._panel, [self._id, *self._ticked()]
        if isinstance(session := panel.session, LearningSession):
            following = panel.queue.next_to_review(ids)
            session.accept_alike(ids[0], ids[1:])
            self._engines.back_to_queue(ids, following)

    def _select(self) -> None:
        ids = [self._id, *self._ticked()]
        self._engines.back_to_queue([])
        self._panel.queue.select(ids)
