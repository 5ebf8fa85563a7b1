"""What a reviewer can do to the current item."""

import re
from collections.abc import Callable
from typing import Any, Protocol

import shapely
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QInputDialog
from qgis.utils import OverrideCursor

from ..core.errors import RelatumError
from ..core.geodesy import wrap_degrees
from ..core.review.decisions import ACCEPTED, PENDING, REJECTED, SKIPPED
from ..core.review.place_review import PlaceSession
from ..core.review.record_review import RecordSession
from ..core.review.session import Session
from ..core.tables.coordinates import BadCoordinates, checked_position, parse_angle, parse_metres
from ..qgis_io.translation import tr
from .detail_view import DetailView
from .guard import Guard
from .keys import Keys
from .map_tools import LINE, POINT, POLYGON, SketchTool
from .queue_view import QueueView
from .relation_dialog import RelationDialog

PLACES_ONLY = ("rename", "merge", "split", "correct")
_HINTS = {
    POINT: tr("Drag or click to put the point. Esc cancels."),
    LINE: tr("Click along the line, then right-click. Esc cancels."),
    POLYGON: tr("Click round the area, then right-click. Esc cancels."),
}


class Panel(Protocol):
    """What the actions need of the widget that they belong to."""

    iface: Any
    guard: Guard
    keys: Keys
    queue: QueueView
    detail: DetailView

    @property
    def session(self) -> Session: ...

    def refresh(self, current: str) -> None:
        """Shows the queue as it now is, with this item as the current one."""

    def flash_offer(self) -> None: ...


class ItemActions:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._tool: SketchTool | None = None
        self._previous_tool: Any = None
        add = panel.keys.add
        self.groups = [
            [
                add("accept", tr("Accept"), "mIconSuccess.svg", "A", lambda: self._decide(ACCEPTED)),
                add("reject", tr("Reject"), "mIconDelete.svg", "X", lambda: self._decide(REJECTED)),
                add("skip", tr("Skip"), "mActionArrowRight.svg", "S", lambda: self._decide(SKIPPED)),
            ],
            [
                add("move", tr("Drag the point"), "mActionMoveFeaturePoint.svg", "D", lambda: self._sketch(POINT)),
                add("line", tr("Draw a line"), "mActionCaptureLine.svg", "W", lambda: self._sketch(LINE)),
                add("polygon", tr("Draw a polygon"), "mActionCapturePolygon.svg", "P", lambda: self._sketch(POLYGON)),
            ],
            [
                add("rename", tr("Rename"), "mActionToggleEditing.svg", "R", self._rename),
                add("merge", tr("Merge the selected places"), "mActionMergeFeatures.svg", "M", self._merge),
                add("split", tr("Split off the selected descriptions"), "mActionSplitFeatures.svg", "T", self._split),
                add("correct", tr("Correct the relation"), "mActionMeasureBearing.svg", "E", self._correct),
            ],
        ]
        add("take", tr("Link"), "mActionLink.svg", "L", self._take_offer)
        add("next offer", tr("Next offer"), "", "O", self._next_offer)
        add("coordinates", tr("Type the coordinates"), "", "C", self._type_position)
        add("note", tr("Add a note"), "", "N", panel.detail.note.setFocus)
        add("reopen", tr("Put back to review"), "", "U", lambda: self._decide(PENDING))
        add("give up", tr("Give up: it cannot be georeferenced"), "", "G", self._give_up)

    @property
    def is_sketching(self) -> bool:
        return self._tool is not None and self._panel.iface.mapCanvas().mapTool() is self._tool

    @property
    def _places(self) -> PlaceSession:
        return self._panel.session  # type: ignore[return-value]

    def _decide(self, status: str) -> None:
        panel = self._panel
        ids = panel.queue.selected_ids()
        following = panel.queue.current_id() if status == PENDING else panel.queue.next_to_review(ids)
        with OverrideCursor(Qt.CursorShape.WaitCursor):
            panel.session.decide(ids, status)
        panel.refresh(following)

    def _give_up(self) -> None:
        panel, session, ids = self._panel, self._panel.session, self._panel.queue.selected_ids()
        reason, is_ok = QInputDialog.getText(panel, tr("Give up"), tr("Why can it not be georeferenced?"))
        if is_ok and isinstance(session, RecordSession):
            following = panel.queue.next_to_review(ids)
            session.give_up(ids, reason.strip())
            panel.refresh(following)

    def _edit(self, change: Callable[[str], object]) -> None:
        id_ = self._panel.queue.current_id()
        change(id_)
        self._panel.refresh(id_)

    def _rename(self) -> None:
        old = self._places.items[self._panel.queue.current_id()].name
        name, is_ok = QInputDialog.getText(self._panel, tr("Rename"), tr("Name"), text=old)
        if is_ok:
            self._edit(lambda id_: self._places.rename(id_, name))

    def _merge(self) -> None:
        ids = sorted(self._panel.queue.selected_ids(), key=lambda id_: -self._places.items[id_].records)
        self._places.merge(ids)
        self._panel.refresh(ids[0])

    def _split(self) -> None:
        self._edit(lambda id_: self._places.split(id_, self._panel.detail.selected_keys()))

    def _correct(self) -> None:
        keys = self._panel.detail.selected_keys()
        if len(keys) != 1:
            raise RelatumError(tr("Select the one description to correct."))
        dialog = RelationDialog(self._panel, *self._places.relation_of(self._panel.queue.current_id(), keys[0]))
        if dialog.exec():
            self._edit(lambda id_: self._places.correct(id_, keys[0], *dialog.values()))
        dialog.deleteLater()

    def tick(self, key: str, is_used: bool) -> None:
        selected = self._panel.detail.selected_keys()
        self._edit(lambda id_: self._places.use(id_, selected if key in selected else [key], is_used))

    def _next_offer(self) -> None:
        offers = self._panel.detail.offers
        offers.setCurrentIndex((offers.currentIndex() + 1) % offers.count())
        self._panel.flash_offer()

    def _take_offer(self) -> None:
        panel, offer = self._panel, self._panel.detail.offer()
        session, id_ = panel.session, panel.queue.current_id()
        if offer is None:
            return
        if offer.kind == "version":
            self._edit(lambda id_: session.settle(id_, offer))
        elif isinstance(session, RecordSession):
            self._edit(lambda id_: session.choose(id_, offer))
        elif offer.kind == "candidate":
            self._edit(lambda id_: self._places.merge([id_, offer.id]))
        else:
            following = panel.queue.next_to_review([id_])
            self._places.link(id_, offer)
            panel.refresh(following)

    def _type_position(self) -> None:
        prompt = tr("Latitude, longitude and, if you know it, the uncertainty in metres")
        text, is_ok = QInputDialog.getText(self._panel, tr("Type the coordinates"), prompt)
        if not is_ok:
            return
        parts = re.split(r"\s*;\s*|,\s+|\s+" if re.search(r"[;\s]", text.strip()) else ",", text.strip())
        try:
            position = checked_position(parse_angle(parts[0], "NS"), parse_angle("".join(parts[1:2]), "EWO"))
            metres = parse_metres(parts[2]) if len(parts) > 2 else None
            if len(parts) > 3 or (len(parts) == 3 and (metres or 0) <= 0):
                raise BadCoordinates(tr("unreadable uncertainty"))
        except BadCoordinates as error:
            raise RelatumError(tr("Nothing was moved: {}. Write it as -43.803, 173.021, 200.").format(error)) from error
        self._edit(lambda id_: self._panel.session.move(id_, *position, metres and metres / 1000))

    def _sketch(self, kind: Any) -> None:
        self.drop_tool()
        canvas = self._panel.iface.mapCanvas()
        self._previous_tool, self._tool = canvas.mapTool(), SketchTool(canvas, kind)
        self._tool.finished.connect(lambda geometry: self._panel.guard(lambda: self._sketched(geometry)))
        canvas.setMapTool(self._tool)
        canvas.setFocus()
        self._panel.iface.statusBarIface().showMessage(_HINTS[kind], 8000)

    def _sketched(self, geometry: Any) -> None:
        self.drop_tool()
        self._panel.queue.table.setFocus()
        if geometry is None:
            return
        shape = shapely.from_wkb(bytes(geometry.asWkb()))
        if abs(shapely.get_coordinates(shape)[:, 1]).max() > 90:
            raise RelatumError(tr("That is off the globe."))
        if shape.geom_type == "Point":
            self._edit(lambda id_: self._panel.session.move(id_, shape.y, wrap_degrees(shape.x)))
        else:
            self._edit(lambda id_: self._panel.session.draw(id_, shape))

    def drop_tool(self) -> None:
        canvas, tool, self._tool = self._panel.iface.mapCanvas(), self._tool, None
        if tool is not None:
            if canvas.mapTool() is tool:
                canvas.unsetMapTool(tool)
                if self._previous_tool:
                    canvas.setMapTool(self._previous_tool)
            tool.deleteLater()
