"""Placing by hand: the point, its radius, a footprint, and the reviewer's own words. Each applies to the selection."""

from functools import partial
from typing import Any

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QPoint

from ..core.errors import RelatumError
from ..core.geodesy import travel
from ..core.review import by_hand
from ..core.review.decisions import RECORDS
from ..core.review.record_review import RecordSession
from ..core.review.typed import read_length, read_position
from ..qgis_io.transforms import to_wgs84
from ..qgis_io.translation import tr
from .base_maps import names_of_maps
from .hand_form import NOTE
from .map_tools import LINE, POINT, POLYGON, RADIUS, Sketch
from .wording import exact_length
from .workbench import Workbench


class Placing:
    def __init__(self, panel: Workbench) -> None:
        self._panel = panel
        detail, add, guard = panel.detail, panel.keys.add, panel.guard
        self.tools = [
            add("move", tr("Put the point"), "mActionMoveFeaturePoint.svg", "D", partial(self._sketch, POINT)),
            add("radius", tr("Set the radius"), "mActionCircleCenterPoint.svg", "Z", self._ask_for_radius),
            add("line", tr("Draw a line"), "mActionCaptureLine.svg", "W", partial(self._sketch, LINE)),
            add("polygon", tr("Draw a polygon"), "mActionCapturePolygon.svg", "P", partial(self._sketch, POLYGON)),
            add("area", tr("Use the whole stated area"), "mActionZoomToArea.svg", "Shift+P", self._use_area, [RECORDS]),
        ]
        calculate = partial(detail.open_page, detail.guide)
        detail.form.calculate.setDefaultAction(
            add("calculate", tr("Calculate the radius"), "mActionCalculateField.svg", "K", calculate)
        )
        for name, text, key, field in (
            ("coordinates", tr("Type the coordinates"), "C", by_hand.POSITION),
            ("words", tr("Edit the sources, protocol and remarks"), "H", "sources"),
            ("note", tr("Add a note"), "N", NOTE),
        ):
            add(name, text, "", key, partial(detail.open_page, detail.form, detail.form.fields[field]))
        panel.map.grabbed.connect(lambda kind, pixel: guard(lambda: self._sketch(kind, pixel)))
        detail.form.finished.connect(lambda: guard(self._save_typed))
        panel.before_acting.append(self._save_typed)
        detail.form.left.connect(panel.setFocus)
        detail.guide.measure.clicked.connect(lambda: panel.map.sketch(RADIUS, self._measured))
        detail.guide.use.clicked.connect(lambda: guard(self._calculated))
        detail.pages.currentChanged.connect(lambda _: panel.map.drop_tool())

    def _position(self) -> tuple[float, float]:
        if POINT not in self._panel.map.handles:
            raise RelatumError(tr("Put the point on the map first (D)."))
        return self._panel.map.handles[POINT]

    def _sketch(self, kind: str, grabbed: QPoint | None = None) -> None:
        self._panel.map.sketch(kind, self._sketched, self._position() if kind == RADIUS else None, grabbed)

    def _sketched(self, sketch: Sketch) -> None:
        session, ids = self._panel.session, self._panel.queue.selected_ids()
        sources = names_of_maps(self._panel.iface.mapCanvas(), sketch.snapped_to)
        if sketch.kind == RADIUS:
            session.set_radius(ids, sketch.radius_km)
        elif sketch.kind == POINT:
            session.move(ids, *sketch.positions[0], sources=sources)
        else:
            session.draw(ids, sketch.shape, sources)
        self._placed(ids, is_moved=sketch.kind != RADIUS)

    def _use_area(self) -> None:
        if isinstance(session := self._panel.session, RecordSession):
            session.use_whole_area(ids := self._panel.queue.selected_ids())
            self._placed(ids, is_moved=True)

    def _save_typed(self) -> None:
        for typed in self._panel.detail.form.take_typed():
            self._typed(*typed)

    def _typed(self, ids: list[str], field: str, text: str) -> None:
        session = self._panel.session
        try:
            if field == by_hand.POSITION:
                session.move(ids, *read_position(text, to_wgs84(QgsProject.instance())))
            elif field == by_hand.RADIUS:
                session.set_radius(ids, read_length(text).km)
            elif field == NOTE:
                session.set_note(ids, text)
            else:
                session.set_words(ids, field, text)
        except RelatumError:
            self._panel.refresh()  # The field goes back to what is stored.
            raise
        self._placed(ids, is_moved=field == by_hand.POSITION)

    def _placed(self, ids: list[str], is_moved: bool) -> None:
        panel = self._panel
        panel.map.drop_tool()
        panel.refresh()
        panel.decided.emit(ids)
        if not is_moved or panel.queue.current_id() not in ids:
            return
        panel.detail.pages.setCurrentWidget(panel.detail.form)
        if len(ids) > 1 and (warning := panel.session.warning_for(ids)):
            panel.guard.warn(warning)
        if any(panel.session.decisions[id_].lacks_radius for id_ in ids):
            self._ask_for_radius()

    def _ask_for_radius(self) -> None:
        """It may be clicked on the map or typed, whichever comes first."""
        detail = self._panel.detail
        detail.pages.setCurrentWidget(detail.form)
        self._sketch(RADIUS)
        detail.open_page(detail.form, detail.form.fields[by_hand.RADIUS])

    def _measured(self, sketch: Sketch) -> None:
        guide = self._panel.detail.guide
        guide.extent.setText(exact_length(sketch.radius_km))
        guide.setFocus()

    def _calculated(self) -> None:
        panel, guide = self._panel, self._panel.detail.guide
        terms, ids = guide.terms(), panel.queue.selected_ids()
        if is_moved := guide.offsets.isEnabled() and guide.offsets.isChecked():
            offset: Any = terms.bearing, terms.distance and terms.distance.km
            latitude, longitude = map(float, travel(*self._position(), *offset))
            sources = panel.detail.shown.decision.sources if panel.detail.shown else ()
            panel.session.move(ids, latitude, longitude, terms.radius_km, sources, terms.account)
        else:
            panel.session.set_radius(ids, terms.radius_km, terms.account)
        panel.detail.pages.setCurrentWidget(panel.detail.form)
        panel.setFocus()
        self._placed(ids, is_moved)
