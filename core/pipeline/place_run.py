"""Reads a saved run of places back, a place at a time, so that a large one opens at once."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..progress import SILENT
from ..records.specimens import ReadOptions
from ..records.table import Row, Table
from ..review.decisions import PENDING
from ..review.session import Item
from ..text.mentions import Mention
from .read_mentions import read_mentions
from .result_file import reading

_LISTED = "SELECT value FROM json_each(?)"


class PlaceRun:
    def __init__(self, path: Path) -> None:
        self._path = path
        query = """SELECT placeID, name, records, confidence, decimalLatitude, decimalLongitude, fid, ?, false, variants
            FROM places"""
        with reading(path) as connection:
            connection.row_factory = None
            self.items = {row[0]: Item(*row) for row in connection.execute(query, [PENDING])}
        self.place_of: dict[str, str] = {}
        """By the key of a mention. This and the next two hold only the places that have been looked up."""
        self.keys_of: dict[str, list[str]] = {}
        self.said: dict[str, tuple[str, str, float, float]] = {}
        """Each mention's record ID, description, latitude and longitude."""
        self._loaded: tuple[list[str], list[Mention]] = ([], [])

    def look_up_places(self, ids: Iterable[str]) -> None:
        self._look_up(_LISTED, [id_ for id_ in ids if id_ not in self.keys_of])

    def look_up_mentions(self, keys: Iterable[str]) -> None:
        places = f"SELECT placeID FROM mentions WHERE mentionKey IN ({_LISTED})"  # nosec B608
        self._look_up(places, [key for key in keys if key not in self.place_of])

    def _look_up(self, places_query: str, values: Sequence[str]) -> None:
        if not values:
            return
        columns = "placeID, mentionKey, recordID, locality, decimalLatitude, decimalLongitude"
        found = defaultdict(list)
        with reading(self._path) as connection:
            query = f"SELECT {columns} FROM mentions WHERE placeID IN ({places_query}) ORDER BY fid"  # nosec B608
            for place_id, key, *said in connection.execute(query, [json.dumps(values)]):
                self.place_of[key], self.said[key] = place_id, tuple(said)
                found[place_id].append(key)
        self.keys_of |= found

    def mentions(self, keys: list[str]) -> list[Mention]:
        if keys != self._loaded[0]:
            with reading(self._path) as connection:
                query = f"SELECT * FROM mentions WHERE mentionKey IN ({_LISTED})"  # nosec B608
                cursor = connection.execute(query, [json.dumps(keys)])
                by_key = {row["mentionKey"]: tuple(row) for row in cursor}
                header = [column[0] for column in cursor.description]
            table = Table(self._path.name, header, [Row(at, by_key[key]) for at, key in enumerate(keys)])
            self._loaded = keys, read_mentions(table, ReadOptions(use_withheld=True), SILENT).mentions
        return self._loaded[1]

    def estimates(self, ids: Iterable[str]) -> dict[str, dict[str, Any]]:
        """As the fields of a decision."""
        query = f"""SELECT placeID, decimalLatitude AS latitude, decimalLongitude AS longitude, remarks AS account,
            coordinateUncertaintyInMeters / 1000.0 AS radius_km, coalesce(georeferenceProtocol, '') AS protocol
            FROM places WHERE placeID IN ({_LISTED})"""  # nosec B608
        with reading(self._path) as connection:
            rows = [dict(row) for row in connection.execute(query, [json.dumps(list(ids))])]
        return {row.pop("placeID"): row for row in rows}
