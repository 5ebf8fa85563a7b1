"""The GeoPackage that a run leaves for the dock."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..drafts import written_whole
from ..errors import RelatumError
from ..outputs import Output
from ..progress import Progress
from ..review import geopackage

FORMAT_VERSION = 1
_KIND = "result"
_STEPS_BETWEEN_CHECKS = 100_000
_INDEXED = {"placeID", "mentionKey", "latitude"}


def write_result(
    path: Path, facts: Mapping[str, str], tables: Sequence[tuple[Output, Sequence[Any]]], progress: Progress
) -> None:
    with written_whole(path) as draft, geopackage.transaction(draft, writing=True) as connection:
        geopackage.initialise(connection, {"kind": _KIND, "format": str(FORMAT_VERSION), **facts})
        for table, part in progress.shares(tables):
            _write_table(connection, *table, part)


def _write_table(connection: sqlite3.Connection, output: Output, results: Sequence[Any], progress: Progress) -> None:
    names = [column.name for column in output.columns]
    geopackage.create_table(
        connection, output.name, [(one.name, one.type) for one in output.columns], output.geometry_type
    )
    for batch in output.features(results, progress):
        if output.geometry_type:
            rows = ([*cells, geopackage.blob(wkb)] for cells, wkb in batch)
            geopackage.insert(connection, output.name, [*names, "geom"], rows)
        else:
            geopackage.insert(connection, output.name, names, (cells for cells, _ in batch))
    connection.set_progress_handler(progress.is_cancelled, _STEPS_BETWEEN_CHECKS)
    try:
        for name in sorted(_INDEXED.intersection(names)):
            connection.execute(f'CREATE INDEX "{output.name}_{name}" ON "{output.name}" ("{name}")')
    finally:
        connection.set_progress_handler(None, 0)
        progress.check()


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise RelatumError(f"The result {path.name} is no longer there.")
    with geopackage.transaction(path) as connection:
        yield connection


def result_facts(path: Path) -> dict[str, str]:
    with reading(path) as connection:
        return geopackage.read_facts(connection, path, _KIND, FORMAT_VERSION)
