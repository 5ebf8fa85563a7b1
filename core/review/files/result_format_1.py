"""Brings a copy of a result file of format 1 up to format 2."""

import json
import sqlite3
from pathlib import Path

from ...tables.marks import UNNAMED_CODE
from ...tables.record_set import Specimen
from ..collection import Collection
from ..decisions import PLACES
from ..keys import record_key, short_hash
from .format_1 import taxa_behind


def upgrade(connection: sqlite3.Connection, facts: dict[str, str]) -> dict[str, str]:
    """Changes the tables, and returns the facts that format 2 has."""
    if facts["queue"] == PLACES:
        _upgrade_mentions(connection)
        facts = facts | _model_facts(json.loads(facts["settings"]))
        query = "SELECT placeID, decimalLatitude, decimalLongitude FROM places"
    else:
        _upgrade_groups(connection)
        query = "SELECT groupID || members, decimalLatitude, decimalLongitude FROM groups"
    # Its table of records is gone, so it stands for a collection of its own. Decisions still find their records.
    rows = connection.execute(query).fetchall()
    positions = [(latitude, longitude) for _, latitude, longitude in rows if latitude is not None]
    return facts | {"collection": Collection.of("", (short_hash(row[0]) for row in rows), positions).to_json()}


def _upgrade_mentions(connection: sqlite3.Connection) -> None:
    def key(record_id: str, has_id: bool, text: str, latitude: float, longitude: float, name: str, span: str) -> str:
        return record_key(Specimen(record_id, text or "", latitude, longitude, has_id=has_id), "" if span else name)

    connection.create_function("record_key", 7, key)
    for column in ("hasRecordID BOOLEAN", "taxonCodes TEXT", "recordKey TEXT"):
        connection.execute(f"ALTER TABLE mentions ADD COLUMN {column}")
    # Format 1 gave a record without an identifier the ID "row 12".
    connection.execute("UPDATE mentions SET hasRecordID = recordID NOT GLOB 'row *', taxonCodes = ?", [UNNAMED_CODE])
    connection.execute(
        """UPDATE mentions SET recordKey =
        record_key(recordID, hasRecordID, locality, decimalLatitude, decimalLongitude, name, nameSpan)"""
    )
    connection.execute("CREATE INDEX mentions_recordKey ON mentions (recordKey)")


def _model_facts(settings: dict[str, object]) -> dict[str, str]:
    """Format 1 kept only the path of a fitted model. Without the model, the run's own estimates stand."""
    model = settings.pop("model", "")
    facts = {"settings": json.dumps(settings), "model": ""}
    if not model:
        return facts
    path = Path(str(model))
    return facts | ({"model": path.read_text(encoding="utf-8")} if path.is_file() else {"repeatable": ""})


def _upgrade_groups(connection: sqlite3.Connection) -> None:
    def marked(alternatives: str) -> str:
        return json.dumps([[*one, [False, taxa_behind(one[-1])]] for one in json.loads(alternatives)])

    connection.create_function("marked", 1, marked)
    connection.create_function("taxa_behind", 1, lambda sources: taxa_behind(json.loads(sources)))
    for column in (
        "statesArea BOOLEAN",
        "withheld BOOLEAN",
        "hasWithheldRecord BOOLEAN",
        "taxa TEXT",
        *(f"{level} TEXT DEFAULT ''" for level in ("country", "state", "county")),
    ):
        connection.execute(f"ALTER TABLE groups ADD COLUMN {column}")
    connection.execute(
        """UPDATE groups SET statesArea = area != '', withheld = 0, hasWithheldRecord = 0, taxa = taxa_behind(sources),
        alternatives = marked(alternatives)"""
    )
