"""Stands in for the plugin where QGIS's Python or GDAL is too old for it, and says what to install.

This file and the two `__init__.py` above it must run on Python 3.9, and import nothing else of Relatum's.
"""

import sys
from typing import Any

from qgis.core import Qgis, QgsMessageLog

_OLDEST = {"Python": (3, 10), "GDAL": (3, 8)}
_REMEDIES = {
    "darwin": "Install QGIS 3.44 or later from qgis.org. The macOS installer of 3.40 has an old Python and GDAL.",
    "win32": "Install QGIS 3.44 or later from qgis.org.",
}
_REMEDY_ELSEWHERE = "Install QGIS from conda-forge, or on a newer system, such as Ubuntu 24.04."


def what_to_install() -> str:
    """Empty where both will do."""
    try:
        from osgeo import __version__ as gdal_version
    except ImportError:
        return "Relatum needs GDAL's Python bindings. Add them with QGIS's installer (python3-gdal)."
    versions = {"Python": sys.version_info[:2], "GDAL": tuple(map(int, gdal_version.split(".")[:2]))}
    needs = [
        "{} {}.{} or later (this QGIS has {}.{})".format(name, *oldest, *versions[name])
        for name, oldest in _OLDEST.items()
        if versions[name] < oldest
    ]
    return f"Relatum needs {' and '.join(needs)}. {_REMEDIES.get(sys.platform, _REMEDY_ELSEWHERE)}" if needs else ""


class AdviceOnly:
    """Has what QGIS asks of a plugin."""

    def __init__(self, iface: Any, advice: str) -> None:
        self._iface, self._advice = iface, advice

    def initProcessing(self) -> None:
        """qgis_process prints critical messages."""
        QgsMessageLog.logMessage(self._advice, "Relatum", Qgis.MessageLevel.Critical)

    def initGui(self) -> None:
        self._iface.messageBar().pushMessage(self._advice, Qgis.MessageLevel.Critical, 0)

    def unload(self) -> None:
        """Nothing was added."""
