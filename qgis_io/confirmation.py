"""Puts a question to the user from an algorithm, which may be running in another thread."""

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QObject, Qt, QThread, pyqtSignal, pyqtSlot
from qgis.PyQt.QtWidgets import QApplication, QMessageBox


class _Asker(QObject):
    asked = pyqtSignal(str)
    agreed = False

    @pyqtSlot(str)
    def ask(self, question: str) -> None:
        buttons = QMessageBox.StandardButton
        box = QMessageBox(
            QMessageBox.Icon.Question, "Relatum", question, buttons.Yes | buttons.No, QApplication.activeWindow()
        )
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(buttons.No)
        self.agreed = box.exec() == buttons.Yes


def user_agrees(question: str) -> bool:
    asker, main = _Asker(), QgsApplication.instance().thread()
    if QThread.currentThread() == main:
        asker.ask(question)
    else:
        asker.moveToThread(main)
        asker.asked.connect(asker.ask, Qt.ConnectionType.BlockingQueuedConnection)
        asker.asked.emit(question)
    return asker.agreed
