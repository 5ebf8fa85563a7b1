"""How the main jobs grow with the number of records, and what a second worker gains."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from corpora import print_table
from timing import measured, processed
from workloads import MAIN_JOBS, MILLION, Workload

_COMMANDS = {"find-places": "places", "georeference": "georeferenced", "check": "checked"}
"""With the table that each writes."""


def tenfold(folder: Path) -> None:
    _compare_sizes("50,000", "500,000", folder)


def million(folder: Path) -> None:
    _compare_sizes("100,000", MILLION, folder)


def _compare_sizes(smaller: str, larger: str, folder: Path) -> None:
    loads = [Workload.shared(size, folder) for size in (smaller, larger)]

    def line(algorithm: str) -> list[object]:
        small, large = (processed(algorithm, load.parameters(algorithm)) for load in loads)
        return [algorithm, small, large, f"{large.seconds / small.seconds:.1f}x"]

    print_table(["qgis_process", *(load.label for load in loads), "time grows by"], map(line, MAIN_JOBS))


def two_workers(folder: Path) -> None:
    load = Workload.shared("500,000", folder)

    def line(job: str) -> list[object]:
        source = load.unplaced if job == "georeference" else load.specimens
        command = [sys.executable, "-m", "relatum.standalone", job, source, "--gazetteer", load.gazetteer]
        outputs = {count: load.folder / f"{job}-{count}.gpkg" for count in (1, 2)}
        one, two = (measured(*command, "--workers", count, "--output", path).seconds for count, path in outputs.items())
        rows, others = (_rows(path, _COMMANDS[job]) for path in outputs.values())
        differing = max(len(rows - others), len(others - rows)) / len(rows)
        return [job, f"{one:.0f} s", f"{two:.0f} s", f"{one / two:.2f}x", f"{differing:.2%}"]

    print_table([load.label, "one process", "two workers", "faster by", "rows that differ"], map(line, _COMMANDS))


def _rows(path: Path, table: str) -> set[int]:
    """A hash of each row, without its number, or its point, which is not rounded as its columns are."""
    with closing(sqlite3.connect(path)) as connection:
        return {hash(row[2:]) for row in connection.execute(f"SELECT * FROM {table}")}
