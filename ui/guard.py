"""The one place where the dock's failures become messages."""

from collections.abc import Callable
from html import escape
from typing import Any

from qgis.core import Qgis

from ..core.errors import RelatumError

_SHOWN_FOR_S = 12


class Guard:
    """Call it with something to do. If that fails in a way that the user can act on, the message bar says why."""

    def __init__(self, iface: Any) -> None:
        self._iface = iface

    def __call__(self, act: Callable[[], object]) -> None:
        try:
            act()
        except (RelatumError, OSError) as error:
            self.warn(str(error))

    def warn(self, text: str) -> None:
        self._iface.messageBar().pushMessage("Relatum", escape(text), Qgis.MessageLevel.Warning, _SHOWN_FOR_S)
