"""The little of the GeoPackage standard that Relatum's own files need. SQLite is used directly for its transactions."""

import sqlite3
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import RelatumError

_APPLICATION_ID, _GEOPACKAGE_VERSION = 0x47504B47, 10300
_BLOB_HEADER = b"GP\x00\x01" + struct.pack("<i", 4326)
_SQL_TYPES = {str: "TEXT", float: "REAL", int: "INTEGER", bool: "BOOLEAN"}
# Long enough for a colleague's decision to be saved on a network drive.
_WAIT_FOR_LOCK_S = 2.0
_WGS84 = (
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],'
    'UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]'
)
_SYSTEM_TABLES = (
    """CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY,
    organization TEXT NOT NULL, organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description
    TEXT)""",
    """CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL,
    identifier TEXT UNIQUE, description TEXT DEFAULT '',
    last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE, srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id))""",
    """CREATE TABLE gpkg_geometry_columns (table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name),
    column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL,
    srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id), z TINYINT NOT NULL, m TINYINT NOT NULL,
    PRIMARY KEY (table_name, column_name))""",
    "CREATE TABLE relatum (key TEXT PRIMARY KEY, value TEXT)",
)


@contextmanager
def transaction(path: Path, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """All or nothing. No connection outlives it, so no lock is held between actions."""
    if writing and path.exists() and not path.stat().st_mode & 0o222:
        raise RelatumError(f"{path.name} is read-only, so nothing was saved.")
    try:
        uri = f"{path.resolve().as_uri()}?mode={'rwc' if writing else 'rw'}"
        connection = sqlite3.connect(uri, _WAIT_FOR_LOCK_S, isolation_level=None, uri=True)
        try:
            connection.row_factory = sqlite3.Row
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield connection
            connection.execute("COMMIT")
        finally:
            connection.close()
    except sqlite3.Error as error:
        raise RelatumError(_explain(path, str(error))) from error


def _explain(path: Path, error: str) -> str:
    if "locked" in error:
        return f"{path.name} is locked by another program. Close it there and try again; nothing was changed."
    if "readonly" in error:
        return f"{path.name} is read-only, so nothing was saved."
    if "unable to open" in error or "disk is full" in error or "I/O" in error:
        return f"{path.name} cannot be opened or written ({error})."
    return f"{path.name} is damaged, or is not a file that Relatum wrote ({error}). It was left as it is."


def is_blank(connection: sqlite3.Connection) -> bool:
    return not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]


def initialise(connection: sqlite3.Connection, facts: dict[str, str]) -> None:
    connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {_GEOPACKAGE_VERSION}")
    for statement in _SYSTEM_TABLES:
        connection.execute(statement)
    systems = [
        ("Undefined Cartesian", -1, "NONE", -1, "undefined"),
        ("Undefined geographic", 0, "NONE", 0, "undefined"),
    ]
    connection.executemany(
        "INSERT INTO gpkg_spatial_ref_sys VALUES (?, ?, ?, ?, ?, '')",
        [*systems, ("WGS 84", 4326, "EPSG", 4326, _WGS84)],
    )
    connection.executemany("INSERT INTO relatum VALUES (?, ?)", facts.items())


def read_facts(connection: sqlite3.Connection, path: Path, kind: str, version: int) -> dict[str, str]:
    """What the file says of itself, once it is known to be of this kind and of no later version."""
    facts = dict(map(tuple, connection.execute("SELECT key, value FROM relatum")))
    if facts.get("kind") != kind or not facts.get("format", "").isdigit():
        raise RelatumError(f"{path.name} is not a Relatum {kind} file. It was left as it is.")
    if int(facts["format"]) > version:
        raise RelatumError(
            f"{path.name} was written by a newer Relatum. Upgrade the plugin to use it; it was left as it is."
        )
    return facts


def create_table(
    connection: sqlite3.Connection, name: str, columns: Iterable[tuple[str, type]], geometry_type: str = ""
) -> None:
    """Names here and in `insert` are Relatum's own, never a user's."""
    geometry = [f"geom {geometry_type.upper()}"] if geometry_type else []
    definitions = [
        "fid INTEGER PRIMARY KEY AUTOINCREMENT",
        *geometry,
        *(f'"{column}" {_SQL_TYPES[kind]}' for column, kind in columns),
    ]
    connection.execute(f'CREATE TABLE "{name}" ({", ".join(definitions)})')
    contents = (name, "features" if geometry_type else "attributes", name, 4326 if geometry_type else None)
    connection.execute(
        "INSERT INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES (?, ?, ?, ?)", contents
    )
    if geometry_type:
        connection.execute(
            "INSERT INTO gpkg_geometry_columns VALUES (?, 'geom', ?, 4326, 0, 0)", (name, geometry_type.upper())
        )


def drop_table(connection: sqlite3.Connection, name: str) -> None:
    connection.execute(f'DROP TABLE "{name}"')
    connection.execute("DELETE FROM gpkg_geometry_columns WHERE table_name = ?", [name])
    connection.execute("DELETE FROM gpkg_contents WHERE table_name = ?", [name])


def insert(connection: sqlite3.Connection, name: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    listed = ", ".join(f'"{column}"' for column in columns)
    connection.executemany(f'INSERT INTO "{name}" ({listed}) VALUES ({", ".join("?" * len(columns))})', rows)  # nosec B608


def blob(wkb: bytes | None) -> bytes | None:
    return wkb and _BLOB_HEADER + wkb
