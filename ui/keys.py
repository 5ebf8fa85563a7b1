"""Actions with keys that work while the focus is in the dock."""

from collections.abc import Callable, Collection
from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QEvent, QObject, Qt, pyqtSignal
from qgis.PyQt.QtGui import QKeySequence
from qgis.PyQt.QtWidgets import QAction, QWidget

FOR_A_NUMBER = "relatumNumber"
"""A property of a text box."""
_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.AltModifier
_KEY_EVENTS = (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)


class Keys(QObject):
    """QGIS binds single letters and Ctrl+Z itself, and Qt fires neither of two rival shortcuts.

    So the keys are caught first.
    """

    escaped = pyqtSignal()

    def __init__(self, panel: QWidget, guard: Callable[[Callable[[], object]], None]) -> None:
        super().__init__(panel)
        self.actions: dict[str, QAction] = {}
        self._bound: list[tuple[str, QAction, Collection[str]]] = []
        self._guard = guard

    def add(
        self, name: str, text: str, icon: str, key: str, act: Callable[[], object], queues: Collection[str] = ()
    ) -> QAction:
        """An action that belongs to some `queues` is hidden in the others, where its key may do something else."""
        action = self.actions[name] = QAction(QgsApplication.getThemeIcon(icon), text, self)
        action.setObjectName(f"Relatum{name.title().replace(' ', '')}")
        action.setToolTip(f"{text} ({key})" if key else text)
        action.triggered.connect(lambda: self._guard(act))
        self._bound.append((key, action, queues))
        return action

    def show_for(self, queue: str) -> None:
        for _, action, queues in self._bound:
            action.setVisible(not queues or queue in queues)

    def watch(self, part: QWidget) -> None:
        for widget in (part, *part.findChildren(QWidget)):
            if widget is part or widget.focusPolicy() != Qt.FocusPolicy.NoFocus:
                widget.installEventFilter(self)

    def listing(self) -> list[tuple[str, str]]:
        return [(key, action.text()) for key, action, _ in self._bound if key and action.text() and action.isVisible()]

    def eventFilter(self, watched: Any, event: Any) -> bool:
        if event.type() not in _KEY_EVENTS or watched.window() is not self.parent().window():
            return False
        if event.key() == Qt.Key.Key_Escape and event.type() == QEvent.Type.KeyPress:
            self.escaped.emit()
            return True
        focus = self.parent().focusWidget()
        is_passed_on = _starts_no_number(focus, event)
        if (_takes_text(focus) and not is_passed_on) or (action := self._action_for(event)) is None:
            return False
        event.accept()
        # A key held down must not decide place after place.
        if event.type() == QEvent.Type.KeyPress and action.isEnabled() and not event.isAutoRepeat():
            if is_passed_on:
                self.parent().setFocus()
            action.trigger()
        return True

    def _action_for(self, event: Any) -> QAction | None:
        modifiers = event.modifiers() & _MODIFIERS
        pressed = {QKeySequence(int(getattr(modifiers, "value", modifiers)) | event.key()).toString()}
        if not event.text().isalpha() and not modifiers & Qt.KeyboardModifier.ControlModifier:
            pressed.add(event.text())  # Keyboards differ in which digits and signs need Shift.
        return next((action for key, action, _ in self._bound if key and key in pressed and action.isVisible()), None)


def _starts_no_number(box: Any, event: Any) -> bool:
    """Whether a letter is pressed in an empty box for a number, where it can only be meant as an action."""
    is_letter = Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z and not event.matches(QKeySequence.StandardKey.Paste)
    return is_letter and box is not None and bool(box.property(FOR_A_NUMBER)) and not box.text()


def _takes_text(widget: Any) -> bool:
    if hasattr(widget, "isReadOnly"):
        return not widget.isReadOnly()
    return hasattr(widget, "isEditable") and widget.isEditable()
