"""The dock's contents: opens results, and keeps the queue, the detail and the map in step."""

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsApplication, QgsSettings
from qgis.PyQt.QtCore import QSize, Qt, QTimer
from qgis.PyQt.QtWidgets import (
    QApplication,
    QFileDialog,
    QInputDialog,
    QMenu,
    QMessageBox,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ..algorithms.parameters.review import DECISIONS_SETTING, GEOPACKAGE_FILTER, decisions_file
from ..core.errors import RelatumError
from ..core.review.decisions import PLACES, RECORDS
from ..core.review.files.result_file import SavedResult
from ..core.review.log import DecisionLog, load_decisions
from ..core.review.place_review import PlaceSession
from ..core.review.record_review import RecordSession
from ..core.review.session import Session
from ..qgis_io.profile import profile_path
from ..qgis_io.translation import tr
from .canvas import flash, is_in_view
from .detail_view import DetailView
from .guard import Guard
from .item_actions import PLACES_ONLY, ItemActions
from .keys import Keys
from .map_layers import ReviewLayers, add_basemap
from .queue_view import QueueView
from .welcome import LAST_RESULT_SETTING, Welcome

_QUEUES = (PLACES, RECORDS)
_SESSIONS: dict[str, Callable[[SavedResult, Path, str], Session]] = {PLACES: PlaceSession, RECORDS: RecordSession}
_REVIEWER_SETTING = "relatum/reviewer"
_OFFER_VERBS = {"gazetteer": tr("Link"), "candidate": tr("Merge"), "alternative": tr("Use"), "version": tr("Keep")}
_LOOK_FOR_COLLEAGUES_MS = 2000


class ReviewPanel(QWidget):
    def __init__(self, iface: Any, parent: QWidget) -> None:
        super().__init__(parent)
        self.iface, self.guard = iface, Guard(iface)
        self.layers = ReviewLayers(iface.mapCanvas())
        self._sessions: dict[str, Session] = {}
        self._shown_id = ""
        self.keys = Keys(self, self.guard)
        self.queue, self.detail = QueueView(self), DetailView(self)
        self.welcome = Welcome(self, self.guard, self.open_result, self.choose_result)
        self.tabs, self._pages = QTabBar(self), QStackedWidget(self)
        self._item_actions = ItemActions(self)
        self._of_items = list(self.keys.actions.values())
        self._lay_out()
        self._connect()
        self.keys.watch(self)
        self._switch_queue()

    @property
    def session(self) -> Session:
        return self._sessions[_QUEUES[self.tabs.currentIndex()]]

    def _lay_out(self) -> None:
        add = self.keys.add
        for title in (tr("Places"), tr("Records")):
            self.tabs.addTab(title)
        self.tabs.setDrawBase(False)
        top = QToolBar(self)
        top.setIconSize(QSize(16, 16))
        top.addWidget(self.tabs)
        top.addAction(add("open", tr("Open a result"), "mActionFileOpen.svg", "Ctrl+O", self.choose_result))
        top.addAction(add("undo", tr("Undo"), "mActionUndo.svg", "Ctrl+Z", lambda: self._after(self.session.undo)))
        top.addAction(
            add("redo", tr("Redo"), "mActionRedo.svg", "Ctrl+Shift+Z", lambda: self._after(self.session.redo))
        )
        top.addAction(add("basemap", tr("Add the OpenStreetMap basemap"), "mActionAddXyzLayer.svg", "B", add_basemap))
        add("search", tr("Search"), "", "/", self.queue.search.setFocus)
        add("sort", tr("Sort by the next column"), "", "V", self.queue.sort_by_next)
        more, menu = QToolButton(self), QMenu(self)
        menu.addActions([self.keys.actions[name] for name in ("coordinates", "reopen", "give up")])
        menu.addSeparator()
        menu.addAction(add("reviewer", tr("Reviewer's name…"), "", "Ctrl+Shift+N", self._choose_reviewer))
        menu.addAction(add("file", tr("Decisions file…"), "", "Ctrl+Shift+D", self._choose_decisions))
        menu.addAction(add("merge file", tr("Merge another copy of it…"), "", "Ctrl+Shift+M", self._choose_copy))
        menu.addAction(
            add("keys", tr("Keys…"), "", "?", lambda: QMessageBox.information(self, tr("Keys"), self.keys.listing()))
        )
        more.setIcon(QgsApplication.getThemeIcon("mActionOptions.svg"))
        more.setToolTip(tr("More"))
        more.setMenu(menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        top.addWidget(more)

        for group in self._item_actions.groups:
            self.detail.tools.addActions(group)
        for action in self._item_actions.groups[0][:2]:
            self.detail.tools.widgetForAction(action).setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.detail.take.setDefaultAction(self.keys.actions["take"])
        splitter = QSplitter(Qt.Orientation.Vertical, self)
        splitter.addWidget(self.queue)
        splitter.addWidget(self.detail)
        splitter.setSizes([2000, 3400])
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(splitter)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 0, 2, 2)
        layout.setSpacing(2)
        layout.addWidget(top)
        layout.addWidget(self._pages)
        self.setFocusProxy(self.queue.table)

    def _connect(self) -> None:
        self.tabs.currentChanged.connect(lambda _: self.guard(self._switch_queue))
        self.queue.current_changed.connect(lambda id_: self.guard(lambda: self._show(id_)))
        # Queued, because the list is rebuilt and must first finish with the click.
        self.detail.model.ticked.connect(self._tick, Qt.ConnectionType.QueuedConnection)
        self.detail.lines.clicked.connect(self._flash_line)
        self.detail.lines.activated.connect(self._flash_line)
        self.detail.offers.activated.connect(lambda _: self.flash_offer())
        self.detail.offers.currentIndexChanged.connect(lambda _: self._enable())
        self.detail.note.editingFinished.connect(lambda: self.guard(self._save_note))
        self.detail.note.returnPressed.connect(self.queue.table.setFocus)
        watch = QTimer(self)
        watch.timeout.connect(self._catch_up)
        watch.start(_LOOK_FOR_COLLEAGUES_MS)

    def choose_result(self) -> None:
        path, _ = QFileDialog.getOpenFileName(
            self, tr("Open a result"), str(profile_path("results")), GEOPACKAGE_FILTER
        )
        if path:
            self.open_result(Path(path))

    def open_result(self, path: Path) -> None:
        self.guard(lambda: self._open(path))

    def _open(self, path: Path) -> None:
        self._save_note()
        result = SavedResult(path)
        queue = result.facts["queue"]
        self._sessions[queue] = _SESSIONS[queue](result, decisions_file(), _reviewer())
        QgsSettings().setValue(f"{LAST_RESULT_SETTING}/{queue}", str(path))
        self.tabs.blockSignals(True)
        self.tabs.setCurrentIndex(_QUEUES.index(queue))
        self.tabs.blockSignals(False)
        self._switch_queue()
        self.queue.table.setFocus()

    def close_result(self) -> None:
        self.guard(self._save_note)
        self._item_actions.drop_tool()
        self._sessions.clear()
        self.layers.clear()

    def _switch_queue(self) -> None:
        queue = _QUEUES[self.tabs.currentIndex()]
        self._shown_id = ""
        self._pages.setCurrentIndex(int(queue in self._sessions))
        for name in PLACES_ONLY:
            self.keys.actions[name].setVisible(queue == PLACES)
        self.keys.actions["give up"].setVisible(queue == RECORDS)
        if queue in self._sessions:
            self.queue.search.clear()
            self.queue.set_items(self.session.items, announce=False)
            self.refresh(self.queue.next_to_review([]))
        else:
            self.welcome.show_for(queue)
            self._enable()

    def refresh(self, current: str) -> None:
        self.queue.set_items(self.session.items, current)

    def _show(self, id_: str) -> None:
        self._save_note()
        is_same, self._shown_id = id_ == self._shown_id, id_
        if not is_same:
            self._item_actions.drop_tool()
        try:
            if id_:
                detail = self.session.detail(id_)
                self.detail.show_detail(self.session.items[id_], detail, keep_place=is_same)
                self.layers.show(detail, zoom=not is_same or not self._is_in_view(detail))
            else:
                self.detail.show_nothing()
        finally:
            self._enable()

    def _is_in_view(self, detail: Any) -> bool:
        decision = detail.decision
        return decision.latitude is None or is_in_view(self.iface.mapCanvas(), decision.latitude, decision.longitude)

    def _enable(self) -> None:
        session = self._sessions.get(_QUEUES[self.tabs.currentIndex()])
        actions, offer = self.keys.actions, self.detail.offer()
        for action in self._of_items:
            action.setEnabled(bool(session and self._shown_id))
        actions["undo"].setEnabled(bool(session and session.edits.done))
        actions["redo"].setEnabled(bool(session and session.edits.undone))
        actions["take"].setEnabled(bool(session and offer))
        actions["take"].setText(
            _OFFER_VERBS[offer.kind if offer else "alternative" if self.tabs.currentIndex() else "gazetteer"]
        )

    def _after(self, step: Callable[[], list[str]]) -> None:
        try:
            if ids := step():
                self.refresh(next((id_ for id_ in ids if id_ in self.session.items), self._shown_id))
        finally:
            self._enable()

    def _catch_up(self) -> None:
        """Shows colleagues' decisions. It waits while an edit is under way, since that builds on what was shown."""
        is_editing = self.detail.note.isModified() or self._item_actions.is_sketching
        if is_editing or QApplication.activeModalWidget() or not self.isVisible():
            return
        for queue, session in self._sessions.items():
            try:
                changed = session.catch_up()
            except (RelatumError, OSError):
                continue  # A colleague may be saving. If it is worse than that, the next decision says so.
            if changed and queue == _QUEUES[self.tabs.currentIndex()]:
                self.queue.update_items(session.items, is_current_changed=self._shown_id in changed)

    def _tick(self, key: str, is_used: bool) -> None:
        self.guard(lambda: self._item_actions.tick(key, is_used))

    def _save_note(self) -> None:
        note = self.detail.note
        if note.isModified() and self._shown_id:
            note.setModified(False)
            self.session.set_note(self._shown_id, note.text().strip())
            self._enable()

    def _flash_line(self, index: Any) -> None:
        if position := self.detail.model.lines[index.row()].position:
            flash(self.iface.mapCanvas(), *position)

    def flash_offer(self) -> None:
        if (offer := self.detail.offer()) and offer.latitude is not None and offer.longitude is not None:
            flash(self.iface.mapCanvas(), offer.latitude, offer.longitude)

    def _choose_reviewer(self) -> None:
        name, is_ok = QInputDialog.getText(
            self, tr("Reviewer"), tr("The name that goes on your decisions"), text=_reviewer()
        )
        if is_ok and name.strip():
            QgsSettings().setValue(_REVIEWER_SETTING, name.strip())
            for session in self._sessions.values():
                session.edits.who = name.strip()

    def _choose_decisions(self) -> None:
        keep = QFileDialog.Option.DontConfirmOverwrite
        path, _ = QFileDialog.getSaveFileName(
            self, tr("Open or start a decisions file"), str(decisions_file()), GEOPACKAGE_FILTER, options=keep
        )
        if path:
            load_decisions(Path(path).with_suffix(".gpkg"))
            QgsSettings().setValue(DECISIONS_SETTING, str(Path(path).with_suffix(".gpkg")))
            QgsApplication.processingRegistry().providerById("relatum").refreshAlgorithms()
            for session in list(self._sessions.values()):
                self._open(session.result.path)

    def _choose_copy(self) -> None:
        title, folder = tr("Merge another copy of the decisions file"), str(decisions_file().parent)
        if path := QFileDialog.getOpenFileName(self, title, folder, GEOPACKAGE_FILTER)[0]:
            self.merge_copy(Path(path))

    def merge_copy(self, path: Path) -> None:
        log = DecisionLog(decisions_file())
        changed = log.merge(DecisionLog(path))
        self._catch_up()
        message = tr("{} added to {:,} places and groups. Decisions clash on {:,}: choose Clashes in the filter.")
        text = escape(message.format(path.name, len(changed), log.count_clashes()))
        self.iface.messageBar().pushMessage("Relatum", text, Qgis.MessageLevel.Info, 12)


def _reviewer() -> str:
    return QgsSettings().value(_REVIEWER_SETTING, "") or QgsApplication.userFullName() or QgsApplication.userLoginName()
