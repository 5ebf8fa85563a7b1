"""The decisions file: a GeoPackage with the decisions in force, their history, and the accepted places as a layer."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import shapely

from ..errors import RelatumError
from . import geopackage
from .decisions import Decision
from .own_gazetteer import GAZETTEER_COLUMNS, gazetteer_row, is_listed

FORMAT_VERSION = 1
_KIND = "decisions"
_COLUMNS = [(name, str) for name in ("queue", "id", "name", "status", "decidedBy", "decidedAt", "state")]

Changes = Mapping[tuple[str, str], Decision | None]
"""By queue and ID. None takes a decision away."""


def load_decisions(path: Path) -> list[Decision]:
    """A file that does not exist yet has none."""
    if not path.exists():
        return []
    with geopackage.transaction(path) as connection:
        if geopackage.is_blank(connection):
            return []
        geopackage.read_facts(connection, path, _KIND, FORMAT_VERSION)
        if (verdict := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(verdict)
        try:
            return [
                Decision(**json.loads(state))
                for (state,) in connection.execute("SELECT state FROM decisions ORDER BY fid")
            ]
        except (ValueError, TypeError) as error:
            raise RelatumError(f"{path.name} is damaged: a decision cannot be read. It was left as it is.") from error


def save_decisions(path: Path, changes: Changes, who: str, when: str) -> None:
    """Returns once the changes are on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with geopackage.transaction(path, writing=True) as connection:
        if geopackage.is_blank(connection):
            _create(connection)
        geopackage.read_facts(connection, path, _KIND, FORMAT_VERSION)
        names = [name for name, _ in _COLUMNS]
        for (queue, id_), decision in changes.items():
            connection.execute("DELETE FROM decisions WHERE queue = ? AND id = ?", (queue, id_))
            connection.execute("DELETE FROM gazetteer WHERE placeID = ?", (id_,))
            if decision is None:
                geopackage.insert(connection, "history", names, [(queue, id_, None, "withdrawn", who, when, None)])
                continue
            about, state = (
                (queue, id_, decision.name, decision.status),
                json.dumps(asdict(decision), ensure_ascii=False),
            )
            geopackage.insert(
                connection, "decisions", names, [(*about, decision.decided_by, decision.decided_at, state)]
            )
            geopackage.insert(connection, "history", names, [(*about, who, when, state)])
            if is_listed(decision):
                point = geopackage.blob(shapely.Point(decision.longitude, decision.latitude).wkb)
                columns = ["geom", *(column.name for column in GAZETTEER_COLUMNS)]
                geopackage.insert(connection, "gazetteer", columns, [(point, *gazetteer_row(decision))])


def _create(connection: sqlite3.Connection) -> None:
    geopackage.initialise(connection, {"kind": _KIND, "format": str(FORMAT_VERSION)})
    geopackage.create_table(
        connection, "gazetteer", [(column.name, column.type) for column in GAZETTEER_COLUMNS], "Point"
    )
    geopackage.create_table(connection, "decisions", _COLUMNS)
    geopackage.create_table(connection, "history", _COLUMNS)
    connection.execute("CREATE UNIQUE INDEX decisions_by_id ON decisions (queue, id)")
    connection.execute("CREATE INDEX gazetteer_by_id ON gazetteer (placeID)")
