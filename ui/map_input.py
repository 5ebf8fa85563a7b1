"""Takes clicks and drags on the map for the dock, and gives the keys back to the queue afterwards."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from qgis.core import QgsCsException, QgsPointXY
from qgis.PyQt.QtCore import QEvent, QObject, QPoint, Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QApplication, QWidget

from ..qgis_io.translation import tr
from .canvas import to_canvas
from .guard import Guard
from .map_tools import LINE, POINT, POLYGON, RADIUS, Sketch, SketchTool
from .wording import length

_HINTS = {
    POINT: tr("Click to put the point. Esc cancels."),
    RADIUS: tr("Click the edge, or type the radius."),
    LINE: tr("Click along the line, then right-click."),
    POLYGON: tr("Click round the area, then right-click."),
}
_REACH_PX = 12


class MapInput(QObject):
    grabbed = pyqtSignal(str, QPoint)
    """When the mouse goes down on the point or on the handle of its radius: with `POINT` or `RADIUS`, and the pixel."""
    hinted = pyqtSignal(str)

    def __init__(self, canvas: Any, guard: Guard, panel: QWidget) -> None:
        super().__init__(panel)
        self._canvas, self._guard, self._panel = canvas, guard, panel
        self.handles: dict[str, tuple[float, float]] = {}
        """Where the `POINT` and the handle of its `RADIUS` are."""
        self._tool: SketchTool | None = None
        self._previous_tool: Any = None
        self._took_focus = False
        canvas.viewport().installEventFilter(self)
        QApplication.instance().focusChanged.connect(self._note_focus)

    @property
    def is_sketching(self) -> bool:
        return self._tool is not None and self._canvas.mapTool() is self._tool

    def pick_point(self, use: Callable[[float, float], object]) -> None:
        self.sketch(POINT, lambda sketch: use(*sketch.positions[0]))

    def sketch(
        self,
        kind: str,
        use: Callable[[Sketch], object],
        centre: tuple[float, float] | None = None,
        grabbed: QPoint | None = None,
    ) -> None:
        self.drop_tool()
        self._previous_tool, self._tool = self._canvas.mapTool(), SketchTool(self._canvas, kind, centre, grabbed)
        self._tool.finished.connect(lambda sketch: self._guard(lambda: self._finish(sketch, use)))
        self._tool.stretched.connect(lambda km: self.hinted.emit(f"{length(km)}. {_HINTS[RADIUS]}"))
        self._canvas.setMapTool(self._tool)
        self._canvas.setFocus()
        self.hinted.emit(tr("Click the centre, then the edge.") if kind == RADIUS and not centre else _HINTS[kind])

    def _finish(self, sketch: Sketch | None, use: Callable[[Sketch], object]) -> None:
        self.drop_tool()
        self._panel.setFocus()
        if sketch:
            use(sketch)

    def drop_tool(self) -> None:
        tool, self._tool = self._tool, None
        if tool is not None:
            self.hinted.emit("")
            if self._canvas.mapTool() is tool:
                self._canvas.unsetMapTool(tool)
                if self._previous_tool:
                    self._canvas.setMapTool(self._previous_tool)
            tool.deleteLater()

    def _note_focus(self, old: Any, new: Any) -> None:
        self._took_focus = new is self._canvas and old is not None and self._panel.isAncestorOf(old)

    def eventFilter(self, watched: Any, event: Any) -> bool:
        """Acts only in place of panning: any other tool keeps the mouse and the keys."""
        if event.type() not in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
            return False
        tool = self._canvas.mapTool()
        if not self._panel.isVisible() or (tool is not None and not tool.inherits("QgsMapToolPan")):
            return False
        if event.type() == QEvent.Type.MouseButtonRelease:
            if self._took_focus:
                self._panel.setFocus()
        elif event.button() == Qt.MouseButton.LeftButton and (kind := self._handle_at(event.pos())):
            self.grabbed.emit(kind, event.pos())
            return True
        return False

    def _handle_at(self, pixel: QPoint) -> str:
        apart = {}
        for kind, (latitude, longitude) in self.handles.items():
            with suppress(QgsCsException):
                on_map = to_canvas(self._canvas).transform(QgsPointXY(longitude, latitude))
                apart[kind] = self._canvas.getCoordinateTransform().transform(on_map).distance(pixel.x(), pixel.y())
        return min((kind for kind in apart if apart[kind] <= _REACH_PX), key=apart.__getitem__, default="")
