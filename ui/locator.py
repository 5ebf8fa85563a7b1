"""Finds places from QGIS's locator bar: the accepted ones, and those of the open result's gazetteers and maps."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from qgis.core import QgsCsException, QgsLocatorFilter, QgsLocatorResult

from ..algorithms.parameters.review import decisions_file
from ..core.errors import RelatumError
from ..qgis_io.translation import tr
from .canvas import flash, from_canvas, zoom_to

if TYPE_CHECKING:
    from ..core.geography.entries import Entry
    from .live_engine import LiveEngine

_LOOK_EVERY_S = 0.05
_VIEW_KM = 2.0


class PlacesFilter(QgsLocatorFilter):
    def __init__(self, iface: Any, engine: "Callable[[], LiveEngine | None]") -> None:
        """`engine` gives that of the dock's result, if there is one, and starts to load it."""
        super().__init__()
        self._iface, self._get_engine = iface, engine
        self.setUseWithoutPrefix(True)

    def clone(self) -> "PlacesFilter":
        return PlacesFilter(self._iface, self._get_engine)

    def name(self) -> str:
        return "relatum"

    def displayName(self) -> str:
        return tr("Relatum's places")

    def prefix(self) -> str:
        return "rel"

    def prepare(self, text: str, context: Any) -> list[str]:
        """This runs in the main thread, and the search in another."""
        self._file, self._engine, canvas = decisions_file(), self._get_engine(), self._iface.mapCanvas()
        try:
            middle = from_canvas(canvas).transform(canvas.center())
            self._near = (middle.y(), middle.x()) if abs(middle.y()) <= 90 and abs(middle.x()) <= 360 else None
        except QgsCsException:
            self._near = None
        return []

    def fetchResults(self, text: str, context: Any, feedback: Any) -> None:
        if len(text.strip()) < 2 or not (self._engine or self._file.exists()):
            return
        from ..core.review.name_search import NameSearch

        self._offer(NameSearch(self._reviewed()).find(text, self._near), 1.0)
        while self._engine and not self._engine.has_search.wait(_LOOK_EVERY_S):
            if feedback.isCanceled():
                return
        if self._engine and (search := self._engine.search):
            self._offer(search.find(text, self._near), 0.5)

    def _reviewed(self) -> "list[Entry]":
        from ..core.review.decisions import RECORDS
        from ..core.review.lessons import told_entries
        from ..core.review.log import load_decisions
        from ..core.review.own_gazetteer import entry_of, is_listed

        try:
            decisions = load_decisions(self._file)
        except RelatumError:
            return []  # The dock says what is wrong with the file; a search is no place to.
        told = told_entries(one for one in decisions if one.queue == RECORDS)
        return [*map(entry_of, filter(is_listed, decisions)), *told]

    def _offer(self, found: list[Any], best_score: float) -> None:
        from .wording import about_entry

        for rank, (entry, _) in enumerate(found):
            result = QgsLocatorResult(self, entry.name, [entry.latitude, entry.longitude, entry.radial_km or _VIEW_KM])
            result.description, result.score = about_entry(entry), best_score - rank / 100
            self.resultFetched.emit(result)

    def triggerResult(self, result: Any) -> None:
        latitude, longitude, radius_km = result.userData
        zoom_to(self._iface.mapCanvas(), latitude, longitude, 1.3 * radius_km)
        flash(self._iface.mapCanvas(), latitude, longitude)
