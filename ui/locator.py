"""Finds accepted places from QGIS's locator bar."""

from typing import Any

from qgis.core import QgsLocatorFilter, QgsLocatorResult

from ..algorithms.parameters.review import decisions_file
from ..core.errors import RelatumError
from ..core.folding import fold
from ..qgis_io.translation import tr
from .canvas import flash, zoom_to


class ReviewedPlacesFilter(QgsLocatorFilter):
    def __init__(self, iface: Any) -> None:
        super().__init__()
        self._iface = iface
        self._file = decisions_file()
        self.setUseWithoutPrefix(True)

    def clone(self) -> "ReviewedPlacesFilter":
        return ReviewedPlacesFilter(self._iface)

    def name(self) -> str:
        return "relatum"

    def displayName(self) -> str:
        return tr("Reviewed places")

    def prefix(self) -> str:
        return "rel"

    def fetchResults(self, text: str, context: Any, feedback: Any) -> None:
        if len(text.strip()) < 2 or not self._file.exists():
            return
        from ..core.review.log import load_decisions
        from ..core.review.own_gazetteer import is_listed

        try:
            places = list(filter(is_listed, load_decisions(self._file)))
        except RelatumError:
            return  # The dock says what is wrong with the file; a search is no place to.
        for place in places:
            if any(fold(text.strip()) in fold(name) for name in (place.name, place.linked_to, *place.variants)):
                result = QgsLocatorResult(self, place.name, [place.latitude, place.longitude, place.radius_km or 1.0])
                result.description = f"{place.latitude:.4f}, {place.longitude:.4f}"
                self.resultFetched.emit(result)

    def triggerResult(self, result: Any) -> None:
        latitude, longitude, radius_km = result.userData
        zoom_to(self._iface.mapCanvas(), latitude, longitude, 1.3 * radius_km)
        flash(self._iface.mapCanvas(), latitude, longitude)
