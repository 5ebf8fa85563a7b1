"""Drives the real dock, on a real map canvas, with clicks and keys."""

from qgis.core import QgsCoordinateReferenceSystem, QgsPointXY, QgsProject, QgsSettings
from qgis.gui import QgsLayerTreeMapCanvasBridge, QgsMapCanvas, QgsMessageBar, QgsStatusBar
from qgis.PyQt.QtCore import QPoint, Qt, QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QHBoxLayout, QWidget

from relatum.algorithms.parameters.review import DECISIONS_SETTING
from relatum.core.review.log import load_decisions
from relatum.ui.canvas import to_canvas
from relatum.ui.review_panel import ReviewPanel


class Desk(QWidget):
    """A window with the three parts of the desktop that the dock uses. test_desktop.py runs the whole desktop."""

    def __init__(self, decisions):
        super().__init__()
        self.decisions = decisions
        QgsSettings().setValue(DECISIONS_SETTING, str(decisions))
        QgsSettings().setValue("relatum/reviewer", "A. Reviewer")
        self.canvas, self.bar, self.status = QgsMapCanvas(self), QgsMessageBar(self), QgsStatusBar(self)
        QgsProject.instance().setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
        self.canvas.setDestinationCrs(QgsProject.instance().crs())
        self.bridge = QgsLayerTreeMapCanvasBridge(QgsProject.instance().layerTreeRoot(), self.canvas, self)
        self.bridge.setAutoSetupOnFirstLayer(False)
        self.panel = ReviewPanel(self, self)
        layout = QHBoxLayout(self)
        layout.addWidget(self.canvas, 2)
        layout.addWidget(self.panel)
        self.resize(1200, 640)
        self.show()
        QApplication.setActiveWindow(self)

    def mapCanvas(self):
        return self.canvas

    def messageBar(self):
        return self.bar

    def statusBarIface(self):
        return self.status

    def finish(self):
        self.canvas.stopRendering()
        self.panel.close_result()
        self.canvas.waitWhileRendering()
        self.close()
        self.deleteLater()
        QgsSettings().remove("relatum")

    def press(self, keys, modifier=Qt.KeyboardModifier.NoModifier):
        for key in keys if isinstance(keys, str) else [keys]:
            QTest.keyClick(QApplication.focusWidget(), key, modifier)
            QApplication.processEvents()

    def undo(self):
        self.press("z", Qt.KeyboardModifier.ControlModifier)

    def redo(self):
        self.press("z", Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)

    def answer(self, key, fill):
        """Presses a key that opens a dialog, fills that in and accepts it."""

        def respond():
            dialog = QApplication.activeModalWidget()
            dialog.setTextValue(fill) if isinstance(fill, str) else fill(dialog)
            dialog.accept()

        QTimer.singleShot(0, respond)
        self.press(key)
        QApplication.setActiveWindow(self)

    def type(self, key, text):
        """Presses a key that opens a field, types over it, and presses Enter."""
        self.press(key + text)
        self.press(Qt.Key.Key_Return)

    def pick(self, name, modifier=Qt.KeyboardModifier.NoModifier):
        table = self.panel.queue.table
        index = table.model().index(self.names().index(name), 0)
        table.scrollTo(index)
        self._click(table, table.visualRect(index).center(), modifier)

    def click_line(self, text, on_tick=False):
        lines = self.panel.detail.answer.lines
        index = lines.model().index([line.text for line in lines.model().lines].index(text))
        lines.scrollTo(index)
        area = lines.visualRect(index)
        self._click(lines, QPoint(area.left() + 10, area.center().y()) if on_tick else area.center())

    def _pixel(self, position):
        on_map = to_canvas(self.canvas).transform(QgsPointXY(*position[::-1]))
        pixel = self.canvas.getCoordinateTransform().transform(on_map)
        return QPoint(round(pixel.x()), round(pixel.y()))

    def click_map(self, position, button=Qt.MouseButton.LeftButton):
        QTest.mouseClick(self.canvas.viewport(), button, pos=self._pixel(position))
        QApplication.processEvents()

    def drag(self, start, end):
        QTest.mousePress(self.canvas.viewport(), Qt.MouseButton.LeftButton, pos=self._pixel(start))
        QTest.mouseRelease(self.canvas.viewport(), Qt.MouseButton.LeftButton, pos=self._pixel(end))
        QApplication.processEvents()

    def click(self, widget):
        """Near its left edge, where a tick box has its box."""
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=QPoint(8, widget.height() // 2))
        QApplication.processEvents()

    def click_words(self, words):
        label = self.panel.detail.label
        cursor = label.document().find(words)
        cursor.setPosition(cursor.selectionStart() + 1)
        self._click(label, label.cursorRect(cursor).center())

    def choose(self, box, text):
        """Steps a list of choices to the one that starts so."""
        box.setFocus()
        self.press(Qt.Key.Key_Home)
        for _ in range(box.findText(text, Qt.MatchFlag.MatchStartsWith)):
            self.press(Qt.Key.Key_Down)

    @staticmethod
    def settle():
        QTest.qWait(20)

    @staticmethod
    def _click(view, point, modifier=Qt.KeyboardModifier.NoModifier):
        view.setFocus()
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, modifier, point)
        QApplication.processEvents()

    def names(self):
        return [item.name for item in self.panel.queue.table.model().rows]

    def current(self):
        return self.panel.session.items[self.panel.queue.current_id()]

    def stored(self):
        return {decision.name: decision for decision in load_decisions(self.decisions)}

    def drawn(self, role, *kinds):
        return [one for one in self.panel.layers.layer(role).getFeatures() if not kinds or one["kind"] in kinds]

    def star(self):
        (point,) = [feature.geometry().asPoint() for feature in self.drawn("points", "chosen")]
        return point.y(), point.x()

    def message(self):
        return self.bar.currentItem().text() if self.bar.currentItem() else ""
