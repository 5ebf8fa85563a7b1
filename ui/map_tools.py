"""Map tools for dragging a point and drawing a line or polygon. Each reports once, in longitude and latitude."""

from typing import Any

from qgis.core import Qgis, QgsCsException, QgsGeometry
from qgis.gui import QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor

from ..qgis_io.styles import PLACE
from .canvas import from_canvas

POINT, LINE, POLYGON = Qgis.GeometryType.Point, Qgis.GeometryType.Line, Qgis.GeometryType.Polygon


class SketchTool(QgsMapTool):
    finished = pyqtSignal(object)
    """With the geometry, or None if it was abandoned."""

    def __init__(self, canvas: Any, kind: Any) -> None:
        super().__init__(canvas)
        self._kind = kind
        self._points: list[Any] = []
        self._band = QgsRubberBand(canvas, kind)
        self._band.setStrokeColor(QColor(PLACE))
        self._band.setFillColor(QColor(PLACE.replace("#", "#50")))
        self._band.setWidth(2)
        self._band.setIconSize(14)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def canvasMoveEvent(self, event: Any) -> None:
        self._band.reset(self._kind)
        for point in (*self._points, event.mapPoint()):
            self._band.addPoint(point)

    def canvasReleaseEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._points.append(event.mapPoint())
        if self._kind == POINT or event.button() == Qt.MouseButton.RightButton:
            self._finish()

    def keyPressEvent(self, event: Any) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finished.emit(None)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()
        elif event.key() == Qt.Key.Key_Backspace and self._points:
            self._points.pop()
            event.ignore()

    def deactivate(self) -> None:
        if self._band.scene():
            self.canvas().scene().removeItem(self._band)
        super().deactivate()

    def _finish(self) -> None:
        if len(self._points) < {POINT: 1, LINE: 2, POLYGON: 3}[self._kind]:
            self.finished.emit(None)
            return
        try:
            points = [from_canvas(self.canvas()).transform(point) for point in self._points]
        except QgsCsException:
            self.finished.emit(None)
            return
        if self._kind == POINT:
            self.finished.emit(QgsGeometry.fromPointXY(points[0]))
        else:
            self.finished.emit(
                QgsGeometry.fromPolylineXY(points) if self._kind == LINE else QgsGeometry.fromPolygonXY([points])
            )
