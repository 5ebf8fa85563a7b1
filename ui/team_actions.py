"""The dock's actions for working with others: assigning rows, and verifying a colleague's decisions."""

from qgis.PyQt.QtWidgets import QInputDialog

from ..qgis_io.translation import tr
from .workbench import Workbench


class TeamActions:
    def __init__(self, panel: Workbench) -> None:
        self._panel = panel
        actions = [
            panel.keys.add("verify", tr("Verify as the second person"), "mIconSuccess.svg", "Shift+A", self._verify),
            panel.keys.add("assign", tr("Assign to a reviewer…"), "user.svg", "Ctrl+Shift+A", self._assign),
        ]
        panel.menu.addActions(actions)

    def _verify(self) -> None:
        session, queue = self._panel.session, self._panel.queue
        ids = queue.selected_ids()
        session.verify(ids)
        rows = queue.table.model().rows
        start = queue.table.currentIndex().row()
        onward = (item.id for item in rows[start:] + rows[:start] if session.awaits_verification(item.id))
        self._panel.refresh(next(onward, queue.current_id()))
        self._panel.say(tr("Verified: {:,}.").format(len(ids)))
        self._panel.decided.emit(ids)

    def _assign(self) -> None:
        session, ids = self._panel.session, self._panel.queue.selected_ids()
        known = {
            session.edits.who,
            *session.assignees.values(),
            *(one.decided_by for one in session.decisions.values()),
        }
        nobody = tr("(nobody)")
        names = [*sorted(filter(None, known), key=str.casefold), nobody]
        question = tr("Who is to work on the {:,} selected rows?").format(len(ids))
        name, is_ok = QInputDialog.getItem(self._panel, tr("Assign"), question, names, 0, True)
        if is_ok:
            session.assign(ids, "" if name == nobody else name)
            self._panel.refresh()
            self._panel.say(tr("Assigned to {}: {:,}.").format(name.strip() or nobody, len(ids)))
