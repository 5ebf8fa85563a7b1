"""The map tool for a point, a radius, a line or a polygon. It snaps as the project says, and reports once."""

from typing import Any, NamedTuple

import shapely
from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsCsException
from qgis.gui import QgsMapTool, QgsRubberBand, QgsSnapIndicator
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor

from ..core.geodesy import distance_km, wrap_degrees
from ..core.review.shown import circle
from ..core.tables.datums import WGS84
from ..qgis_io.styles import PLACE
from .canvas import from_canvas, geometry_of

POINT, RADIUS, LINE, POLYGON = "point", "radius", "line", "polygon"
_FEWEST = {POINT: 1, RADIUS: 2, LINE: 2, POLYGON: 3}
_DRAWN_AS = {POINT: Qgis.GeometryType.Point, LINE: Qgis.GeometryType.Line}
_LEAST_DRAG_PX = 3


class Sketch(NamedTuple):
    kind: str
    positions: list[tuple[float, float]]
    """Latitudes and longitudes. A radius has its centre, and a point on its edge."""
    snapped_to: list[Any]
    """Layers."""

    @property
    def radius_km(self) -> float:
        return float(distance_km(*self.positions[0], *self.positions[-1]))

    @property
    def shape(self) -> Any:
        points = [position[::-1] for position in self.positions]
        if self.kind == RADIUS:
            return circle(*self.positions[0], self.radius_km)
        if self.kind == POINT:
            return shapely.Point(points[0])
        return shapely.Polygon(points) if self.kind == POLYGON and len(points) > 2 else shapely.LineString(points)


class SketchTool(QgsMapTool):
    finished = pyqtSignal(object)
    """With the sketch, or None if it was abandoned."""
    stretched = pyqtSignal(float)
    """With the radius in km, as it follows the mouse."""

    def __init__(self, canvas: Any, kind: str, centre: tuple[float, float] | None = None, grabbed: Any = None) -> None:
        """`grabbed` is the pixel at which the mouse is already down, on the point or on the handle of its radius."""
        super().__init__(canvas)
        self._sketch, self._grabbed = Sketch(kind, [centre] if centre else [], []), grabbed
        self._band = QgsRubberBand(canvas, _DRAWN_AS.get(kind, Qgis.GeometryType.Polygon))
        self._band.setStrokeColor(QColor(PLACE))
        self._band.setFillColor(QColor(PLACE.replace("#", "#30")))
        self._band.setWidth(2)
        self._band.setIconSize(14)
        self._snap = QgsSnapIndicator(canvas)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def _position(self, event: Any, match: Any) -> list[tuple[float, float]]:
        """Empty for the mouse off the globe."""
        try:
            point = from_canvas(self.canvas()).transform(match.point() if match.isValid() else event.mapPoint())
        except QgsCsException:
            return []
        return [(point.y(), float(wrap_degrees(point.x())))] if abs(point.y()) <= 90 else []

    def canvasMoveEvent(self, event: Any) -> None:
        # Unlike a click, a move does not wait for the layers to be indexed.
        match = self.canvas().snappingUtils().snapToMap(event.mapPoint(), None, True)
        sketch = self._sketch._replace(positions=self._sketch.positions + self._position(event, match))
        self._snap.setMatch(match)
        if len(sketch.positions) >= min(_FEWEST[sketch.kind], 2):
            self._band.setToGeometry(geometry_of(sketch.shape), QgsCoordinateReferenceSystem(WGS84))
            if sketch.kind == RADIUS:
                self.stretched.emit(sketch.radius_km)

    def canvasReleaseEvent(self, event: Any) -> None:
        sketch = self._sketch
        if (
            self._grabbed is not None
            and (event.originalPixelPoint() - self._grabbed).manhattanLength() < _LEAST_DRAG_PX
        ):
            self.finished.emit(None)
        elif event.button() == Qt.MouseButton.RightButton:
            self._finish()
        elif event.button() == Qt.MouseButton.LeftButton:
            match = self.canvas().snappingUtils().snapToMap(event.mapPoint())
            sketch.positions.extend(self._position(event, match))
            sketch.snapped_to.extend([match.layer()] if match.layer() is not None else [])
            if sketch.kind in (POINT, RADIUS) and len(sketch.positions) == _FEWEST[sketch.kind]:
                self._finish()

    def keyPressEvent(self, event: Any) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finished.emit(None)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()
        elif event.key() == Qt.Key.Key_Backspace and self._sketch.kind != RADIUS and self._sketch.positions:
            self._sketch.positions.pop()
            event.ignore()

    def deactivate(self) -> None:
        self._snap.setVisible(False)
        if self._band.scene():
            self.canvas().scene().removeItem(self._band)
        super().deactivate()

    def _finish(self) -> None:
        self.finished.emit(self._sketch if len(self._sketch.positions) >= _FEWEST[self._sketch.kind] else None)
