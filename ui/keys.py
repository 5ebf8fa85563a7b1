"""Actions with keys that work while the focus is in the dock."""

from collections.abc import Callable
from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtGui import QKeySequence
from qgis.PyQt.QtWidgets import QAbstractSpinBox, QAction, QLineEdit, QWidget


class Keys(QObject):
    """QGIS binds single letters and Ctrl+Z itself, and Qt fires neither of two rival shortcuts.

    So the keys are caught first.
    """

    def __init__(self, panel: QWidget, guard: Callable[[Callable[[], object]], None]) -> None:
        super().__init__(panel)
        self.actions: dict[str, QAction] = {}
        self._by_key: dict[str, QAction] = {}
        self._guard = guard

    def add(self, name: str, text: str, icon: str, key: str, act: Callable[[], object]) -> QAction:
        action = self.actions[name] = self._by_key[key] = QAction(QgsApplication.getThemeIcon(icon), text, self)
        action.setObjectName(f"Relatum{name.title().replace(' ', '')}")
        action.setToolTip(f"{text} ({key})")
        action.triggered.connect(lambda: self._guard(act))
        return action

    def watch(self, panel: QWidget) -> None:
        for widget in (panel, *panel.findChildren(QWidget)):
            widget.installEventFilter(self)

    def listing(self) -> str:
        return "\n".join(f"{key}\t{action.text()}" for key, action in self._by_key.items() if action.isVisible())

    def eventFilter(self, watched: Any, event: Any) -> bool:
        if event.type() not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            return False
        focus = self.parent().focusWidget()
        if isinstance(focus, QLineEdit | QAbstractSpinBox) or watched.window() is not self.parent().window():
            return False
        modifiers = event.modifiers() & (
            Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.AltModifier
        )
        action = self._by_key.get(
            QKeySequence(int(getattr(modifiers, "value", modifiers)) | event.key()).toString()
        ) or self._by_key.get(event.text().strip() if event.text() in "?/" else "")
        if action is None or not action.isVisible():
            return False
        event.accept()
        # A key held down must not decide place after place.
        if event.type() == QEvent.Type.KeyPress and action.isEnabled() and not event.isAutoRepeat():
            action.trigger()
        return True
