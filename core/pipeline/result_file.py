"""The GeoPackage that a run leaves for the dock."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import RelatumError
from ..outputs import Output
from ..progress import Progress
from ..review import geopackage

FORMAT_VERSION = 1
_KIND = "result"
_INDEXED = {"placeID", "mentionKey", "latitude"}


def write_result(
    path: Path, facts: Mapping[str, str], tables: Sequence[tuple[Output, Sequence[Any]]], progress: Progress
) -> None:
    """The file appears whole or not at all."""
    partial = path.with_name(f"{path.name}.partial")
    partial.unlink(missing_ok=True)
    done, total = 0, sum(len(rows) for _, rows in tables)
    try:
        with geopackage.transaction(partial, writing=True) as connection:
            geopackage.initialise(connection, {"kind": _KIND, "format": str(FORMAT_VERSION), **facts})
            for output, rows in tables:
                names = [column.name for column in output.columns]
                geopackage.create_table(
                    connection,
                    output.name,
                    [(column.name, column.type) for column in output.columns],
                    output.geometry_type,
                )
                for batch in output.features(rows):
                    progress.report(done / total)
                    done += len(batch)
                    if output.geometry_type:
                        geopackage.insert(
                            connection,
                            output.name,
                            [*names, "geom"],
                            ([*cells, geopackage.blob(wkb)] for cells, wkb in batch),
                        )
                    else:
                        geopackage.insert(connection, output.name, names, (cells for cells, _ in batch))
                for name in sorted(_INDEXED.intersection(names)):
                    connection.execute(f'CREATE INDEX "{output.name}_{name}" ON "{output.name}" ("{name}")')
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise RelatumError(f"The result {path.name} is no longer there.")
    with geopackage.transaction(path) as connection:
        yield connection


def result_facts(path: Path) -> dict[str, str]:
    with reading(path) as connection:
        return geopackage.read_facts(connection, path, _KIND, FORMAT_VERSION)
