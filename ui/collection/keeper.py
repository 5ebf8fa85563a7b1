"""Keeps the dock's queues in the QGIS project, so that it reopens as it was."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from qgis.core import QgsCoordinateReferenceSystem, QgsProject, QgsSettings
from qgis.PyQt.QtCore import QObject, QTimer

from ...algorithms.parameters.review import decisions_file, desktop
from ...core.errors import RelatumError
from ...core.review.folder import CollectionFolder
from ...qgis_io.translation import tr
from ..guard import Guard
from .kept import LAST_PROJECT_SETTING, Kept
from .saving import leave_out_review_group, prepare_layer

if TYPE_CHECKING:
    from ...core.review.session import Session
    from .first_run import FirstRun
    from .layers import CollectionLayers

_FOLLOW_MS = 1000


class Keeper(QObject):
    def __init__(self, iface: Any, show_panel: Callable[[], Any]) -> None:
        """`show_panel` opens the dock and gives its contents, or None where packages are missing."""
        super().__init__()
        self._iface, self._show_panel, self._guard = iface, show_panel, Guard(iface)
        self._panel: Any = None
        self._layers: CollectionLayers | None = None
        self._known: WeakSet[Session] = WeakSet()
        self._kept, self._is_restoring = Kept(), False
        self._soon = QTimer(self, singleShot=True, interval=0, timeout=lambda: self._guard(self._restore))
        self._follow = QTimer(self, interval=_FOLLOW_MS, timeout=self._update_layers)
        project = QgsProject.instance()
        self._connections = [
            (project.aboutToBeCleared, self._forget),
            (project.writeProject, self._write),
            (project.writeMapLayer, prepare_layer),
            (project.readProject, self._read),
        ]
        for signal, slot in self._connections:
            signal.connect(slot)
        self._read()  # The plugin may have been turned on with the project open.

    @property
    def kept(self) -> Kept:
        return replace(self._kept, decisions_path=str(decisions_file())) if self._kept.results else self._kept

    def watch(self, panel: Any) -> None:
        from .layers import CollectionLayers

        self._panel, self._layers = panel, CollectionLayers()
        panel.opened.connect(self._opened)
        self._follow.start()

    def remove(self) -> None:
        self._follow.stop()
        for signal, slot in self._connections:
            signal.disconnect(slot)
        self._forget()

    def _update_layers(self) -> None:
        if self._layers:
            self._layers.update()

    def _forget(self) -> None:
        self._soon.stop()
        self._close_queues()
        self._kept, desktop.decisions = Kept(), None

    def _close_queues(self) -> None:
        if self._layers:
            self._layers.update()
            self._layers.forget()
            self._panel.close_result()

    def _write(self, document: Any) -> None:
        leave_out_review_group(document)
        if not self._kept.results:
            return
        self._update_layers()
        kept = self.kept
        if self._panel and self._panel.tab in self._panel.sessions and (row := self._panel.queue.current_id()):
            session = self._panel.session
            kept = replace(kept, queue=session.result.kind, row=row, status=session.items[row].status)
        kept.write(QgsProject.instance())

    def _read(self) -> None:
        kept = self._kept = Kept.read(QgsProject.instance())
        # Without a folder of its own, a project names the file in its author's profile, which a colleague lacks.
        desktop.decisions = kept.decisions if kept.folder or (kept.decisions and kept.decisions.exists()) else None
        if self._kept.results:
            self._soon.start()  # By then QGIS has finished with the project.

    def _restore(self) -> None:
        project, canvas, kept = QgsProject.instance(), self._iface.mapCanvas(), self._kept
        was_dirty, view = project.isDirty(), canvas.extent()
        if kept.folder:
            QgsSettings().setValue(LAST_PROJECT_SETTING, project.absoluteFilePath())
        if not self._open_queues(kept.queue):
            return
        session = self._panel.sessions.get(kept.queue)
        # A row that has been decided since the project was saved is no longer where the work stands.
        if session and kept.row in session.items and session.items[kept.row].status == kept.status:
            self._panel.queue.select([kept.row])
            canvas.setExtent(view)
            canvas.refresh()
        QTimer.singleShot(0, lambda: project.setDirty(was_dirty))
        if kept.folder and kept.decisions and not kept.decisions.exists():
            raise RelatumError(tr("The decisions file {} is missing, so no decision is shown.").format(kept.decisions))

    def _open_queues(self, in_front: str) -> bool:
        if (panel := self._show_panel()) is None:
            return False
        self._is_restoring = True
        try:
            for _, path in sorted(self._kept.results.items(), key=lambda pair: pair[0] == in_front):
                panel.open_result(Path(path))
        finally:
            self._is_restoring = False
        return True

    def _opened(self, session: "Session | None") -> None:
        """Is called whenever a queue comes to the front."""
        if session is None or session in self._known:
            return
        self._known.add(session)
        result = session.result
        folder = CollectionFolder(result.path.resolve().parent, result.collection.name)
        if not self._is_restoring and folder != self._kept.folder and folder.name and folder.decisions.is_file():
            # It is another collection's result, whose decisions are beside it.
            QTimer.singleShot(0, lambda: self._turn_to(folder, {result.kind: str(result.path.absolute())}))
            return
        if not self._is_restoring:
            self._kept.results[result.kind] = str(result.path.absolute())
            QgsProject.instance().setDirty(True)
        if layers := self._layers:
            self._guard(lambda: layers.follow(session))

    def _turn_to(self, folder: CollectionFolder, results: dict[str, str]) -> None:
        self._close_queues()
        kept = Kept.in_project(folder.project)
        self._kept = replace(kept, name=folder.name, path=str(folder.path), results=kept.results | results)
        desktop.decisions = kept.decisions or folder.decisions
        self._open_queues(next(iter(results)))

    def open_project(self, path: str) -> bool:
        """False if the user would rather keep the project that is open."""
        return bool(self._iface.newProject(True) and self._iface.addProject(path))

    def take(self, run: "FirstRun") -> None:
        """Puts a finished run in its collection's project, saves that, and opens the dock on it."""
        from .arrival import arrived

        project, folder = QgsProject.instance(), run.folder
        is_own = bool(project.fileName()) and (
            self._kept.folder == folder or Path(project.fileName()) == folder.project
        )
        if not is_own and folder.project.is_file():
            is_own = self.open_project(str(folder.project))
        elif not is_own:
            is_own = not project.fileName() or self._iface.newProject(True)
        self._soon.stop()
        self._close_queues()
        was_empty = not project.mapLayers()
        self._kept = arrived(run, self._kept)
        desktop.decisions = run.decisions
        self._open_queues(self._kept.queue)
        # QGIS is about to give an empty project its first layer's CRS, and to zoom out.
        if was_empty:
            QTimer.singleShot(0, self._set_up_map)
        if is_own:
            QTimer.singleShot(0, lambda: self._guard(lambda: self._save(project.fileName() or str(folder.project))))

    def _set_up_map(self) -> None:
        QgsProject.instance().setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))  # Circles look squashed in degrees.
        self._panel.layers.frame()

    def _save(self, path: str) -> None:
        project = QgsProject.instance()
        if not project.write(path):
            raise RelatumError(tr("The project could not be saved: {}").format(project.error()))
        QgsSettings().setValue(LAST_PROJECT_SETTING, path)
