"""A queue as a layer in a file, with a point for each row where it now stands, coloured by what was decided.

It is only a view of the result and the decisions, and is put right whenever the dock has them open.
"""

from operator import is_
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsRendererCategory,
    QgsVectorLayer,
)

from ...core.errors import RelatumError
from ...core.progress import SILENT
from ...core.records.darwin_core import metres
from ...core.review.decisions import ACCEPTED, DISPUTED, FLAGGED, GIVEN_UP, LINKED, PENDING, PLACES, REJECTED, SKIPPED
from ...core.review.session import Session
from ...core.review.shown import Item
from ...core.review.workload import tasks_in
from ...core.tables.atomic_writes import written_whole
from ...core.tables.marks import RESTS_ON_WITHHELD
from ...core.tables.outputs import Column, Output
from ...core.tables.writer import Layer, write_geopackage
from ...qgis_io import styles
from ...qgis_io.translation import tr

_TABLE = "queue"
# The last two are the marks that keep a job from taking the layer for evidence.
_FIELDS = {"id": str, "name": str, "area": str, "records": int, "status": str, "coordinateUncertaintyInMeters": int,
           "decidedBy": str, "decidedAt": str, "verifiedBy": str, "assignedTo": str, "informationWithheld": str,
           "georeferenceSources": str}  # fmt: skip
_VERIFIED = "verified"
_MARKERS = {
    PENDING: (tr("To review"), "#e8a33d", 1.7),
    SKIPPED: (tr("Skipped"), "#8073ac", 1.7),
    ACCEPTED: (tr("Accepted"), "#5aae61", 2.4),
    _VERIFIED: (tr("Verified by a second person"), "#00582a", 2.4),
    REJECTED: (tr("Rejected or given up"), "#777777", 1.5),
    DISPUTED: (tr("Disputed"), styles.DISAGREEING, 2.4),
}
_CATEGORY = (
    f"if(status IN ('{ACCEPTED}', '{LINKED}'), if(length(verifiedBy) > 0, '{_VERIFIED}', '{ACCEPTED}'), "
    f"if(status = '{GIVEN_UP}', '{REJECTED}', status))"
)
# The queues share one map, so each has its own shape, and its own colour for what is still to review.
_SHAPES = {PLACES: "diamond", FLAGGED: "triangle"}
_WAITING = {PLACES: "#74a9cf", FLAGGED: "#e7298a"}


class _Row(NamedTuple):
    cells: list[Any]
    point: tuple[float, float] | None
    """Longitude and latitude."""

    def geometry(self) -> QgsGeometry:
        return QgsGeometry.fromPointXY(QgsPointXY(*self.point)) if self.point else QgsGeometry()


def new_layer(path: Path, title: str, kind: str) -> QgsVectorLayer:
    """On the file that is there, or else on an empty one."""
    if not path.exists():
        output = Output(_TABLE, [Column(name, type_, str, "") for name, type_ in _FIELDS.items()], "Point")
        with written_whole(path) as draft:
            write_geopackage(draft, [Layer(_TABLE, output, [])], SILENT)
    layer = QgsVectorLayer(f"{path}|layername={_TABLE}", title, "ogr")
    if not is_status_layer(layer):
        raise RelatumError(tr("{} is not a layer that Relatum made, so it was left as it is.").format(path.name))
    categories = [
        QgsRendererCategory(status, styles.marker(colour, size, _SHAPES.get(kind, "circle")), text)
        for status, (text, colour, size) in _MARKERS.items()
    ]
    if kind in _WAITING:
        categories[0].setSymbol(styles.marker(_WAITING[kind], 2.0, _SHAPES[kind]))
    layer.setRenderer(QgsCategorizedSymbolRenderer(_CATEGORY, categories))
    layer.setDisplayExpression('"name"')
    layer.setReadOnly(True)
    return layer


def is_status_layer(layer: Any) -> bool:
    return bool(layer.isValid() and layer.fields().names()[1 : len(_FIELDS) + 1] == list(_FIELDS))


class StatusLayer:
    """Keeps one layer in step with one session, writing only the rows that differ."""

    def __init__(self, session: Session, layer: Any) -> None:
        self.session, self.layer_id = session, layer.id()
        self._withheld = {task.id for task in tasks_in(session.result) if task.withheld}
        self._items: dict[str, Item] | None = None
        self._assignees: dict[str, str] = {}
        self._written: dict[str, tuple[int, _Row]] | None = None

    def _is_up_to_date(self) -> bool:
        """A session makes an item anew whenever anything about it changes."""
        items, shown = self.session.items, self._items
        is_same = shown is not None and len(shown) == len(items) and all(map(is_, items.values(), shown.values()))
        return is_same and self.session.assignees == self._assignees

    def update(self, shown: Any) -> None:
        if self._is_up_to_date():
            return
        # The user may have filtered the layer, which would hide rows from us too.
        layer = QgsVectorLayer(shown.source().partition("|subset=")[0]) if shown.subsetString() else shown
        items, assignees, before = self.session.items, self.session.assignees, self._items or {}
        if (written := self._written) is None:
            written, before = _read(layer), {}
        rows = {
            id_: self._row(item)
            for id_, item in items.items()
            if before.get(id_) is not item or assignees.get(id_) != self._assignees.get(id_)
        }
        self._items, self._assignees = dict(items), dict(assignees)
        # If it fails, as when a colleague is writing it too, the next change starts afresh.
        self._written = written if _write(layer, rows, written.keys() - items.keys(), written) else None
        if layer is not shown:
            shown.reload()
        shown.updateExtents()
        shown.triggerRepaint()

    def _row(self, item: Item) -> _Row:
        decision = self.session.decisions.get(item.id)
        signed = decision if item.status != PENDING else None
        is_withheld = item.id in self._withheld or bool(decision and decision.withheld)
        cells = [
            *(item.id, item.name, item.area, item.records, item.status, metres(item.radius_km)),
            *((signed.decided_by, signed.decided_at[:10], signed.verifier) if signed else [None] * 3),
            *(self.session.assignees.get(item.id), RESTS_ON_WITHHELD * is_withheld, "Relatum"),
        ]
        point = None if item.latitude is None or item.longitude is None else (item.longitude, item.latitude)
        return _Row([cell or None for cell in cells], point)


def _read(layer: Any) -> dict[str, tuple[int, _Row]]:
    """Each row with its feature's number. Of two features for one row, as two colleagues may add, one is dropped."""
    rows: dict[str, tuple[int, _Row]] = {}
    for feature in layer.dataProvider().getFeatures():
        cells = [cell or None for cell in feature.attributes()[1 : len(_FIELDS) + 1]]
        point = feature.geometry().asPoint() if feature.hasGeometry() else None
        key = str(feature.id() if cells[0] in rows else cells[0])
        rows[key] = feature.id(), _Row(cells, None if point is None else (point.x(), point.y()))
    return rows


def _write(layer: Any, rows: dict[str, _Row], gone: set[str], written: dict[str, tuple[int, _Row]]) -> bool:
    """Changes the file, and `written` with it. False if the file would not take it."""
    provider = layer.dataProvider()
    is_ok = not gone or provider.deleteFeatures([written.pop(id_)[0] for id_ in gone])
    if changed := {id_: row for id_, row in rows.items() if id_ in written and written[id_][1] != row}:
        written |= {id_: (written[id_][0], row) for id_, row in changed.items()}
        cells = {written[id_][0]: dict(enumerate(row.cells, start=1)) for id_, row in changed.items()}
        is_ok &= provider.changeFeatures(cells, {written[id_][0]: row.geometry() for id_, row in changed.items()})
    if new := {id_: row for id_, row in rows.items() if id_ not in written}:
        features = [QgsFeature(provider.fields()) for _ in new]
        for feature, row in zip(features, new.values(), strict=True):
            feature.setAttributes([None, *row.cells])
            feature.setGeometry(row.geometry())
        is_added, features = provider.addFeatures(features)
        written |= {id_: (feature.id(), row) for (id_, row), feature in zip(new.items(), features, strict=True)}
        is_ok &= is_added
    return bool(is_ok)
