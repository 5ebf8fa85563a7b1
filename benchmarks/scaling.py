"""How the main jobs grow with the number of records, and what a second worker gains."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from corpora import print_table
from timing import Cost, measured, processed
from workloads import MAIN_JOBS, MILLION, Workload

_COMMANDS = {"find-places": "places", "georeference": "georeferenced", "check": "checked"}
"""With the table that each writes."""


def tenfold_and_workers(folder: Path) -> None:
    """Through the command, so that one long run serves both comparisons."""
    small, large = (Workload.shared(size, folder) for size in ("50,000", "500,000"))

    def line(job: str) -> list[object]:
        tenth, one, two = (_commanded(job, load, workers) for load, workers in ((small, 1), (large, 1), (large, 2)))
        rows, others = (_rows(_output(job, large, workers), _COMMANDS[job]) for workers in (1, 2))
        differing = max(len(rows - others), len(others - rows)) / len(rows)
        growth, gain = one.seconds / tenth.seconds, one.seconds / two.seconds
        return [job, tenth, one, f"{growth:.1f}x", f"{two.seconds:.0f} s", f"{gain:.2f}x", f"{differing:.2%}"]

    header = ["command", small.label, large.label, "time grows by", "two workers", "faster by", "rows that differ"]
    print_table(header, map(line, _COMMANDS))


def million(folder: Path) -> None:
    load = Workload.shared(MILLION, folder)
    print_table(["qgis_process", load.label], ([job, processed(job, load.parameters(job))] for job in MAIN_JOBS))


def _commanded(job: str, load: Workload, workers: int) -> Cost:
    source = load.unplaced if job == "georeference" else load.specimens
    options = ["--gazetteer", load.gazetteer, "--workers", workers, "--output", _output(job, load, workers)]
    return measured(sys.executable, "-m", "relatum.standalone", job, source, *options)


def _output(job: str, load: Workload, workers: int) -> Path:
    return load.folder / f"{job}-{workers}.gpkg"


def _rows(path: Path, table: str) -> set[int]:
    """A hash of each row, without its number, or its point, which is not rounded as its columns are."""
    with closing(sqlite3.connect(path)) as connection:
        return {hash(row[2:]) for row in connection.execute(f"SELECT * FROM {table}")}
