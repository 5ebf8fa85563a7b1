"""Times both jobs in one process and on local Dask clusters, and checks that they write the same files."""

import filecmp
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from distributed import Client, LocalCluster

from corpora import DATA, print_table, rows
from timing import measured
from workloads import blanked, write_rows

_CORPUS = DATA / "california"
_PARTS = 8
_UNDIVIDED_TASKS = ("outline", "cut_into_runs", "join", "learn")


def _own_usage() -> tuple[float, float]:
    return time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def _run(job: str, folder: Path, workers: int) -> list[object]:
    command = [sys.executable, "-m", "relatum.standalone", job, str(folder / job), "--quiet"]
    command += [f"--gazetteer={_CORPUS / 'gazetteer.csv'}", f"--output={folder / f'{job}-{workers}.csv'}"]
    with ExitStack() as stack:
        if workers:
            local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
            cluster = stack.enter_context(LocalCluster(n_workers=workers, threads_per_worker=1, **local))
            client = stack.enter_context(Client(cluster))
            command.append(f"--scheduler={cluster.scheduler_address}")
        cost = measured(*command)
        used, undivided = [(cost.cpu_seconds, cost.peak_gb)], ""
        if workers:
            used += client.run(_own_usage).values()
            tasks = cluster.scheduler.task_prefixes
            undivided = f"{sum(tasks[name].all_durations['compute'] for name in _UNDIVIDED_TASKS if name in tasks):.1f}"
    cpu, peaks = zip(*used, strict=True)
    return [round(cost.seconds), round(sum(cpu)), undivided, f"{max(peaks):.2f}"]


def _lines(folder: Path) -> Iterator[list[object]]:
    counts = [2**power for power in range((os.cpu_count() or 1).bit_length()) if 2**power <= _PARTS]
    for job in ("find-places", "georeference"):
        (folder / job).mkdir()
        records = rows(_CORPUS / "specimens.csv")
        if job == "georeference":
            records = [blanked(row) if row["split"] == "test" else row for row in records]
        for part in range(_PARTS):
            write_rows(folder / job / f"{part}.csv", records[part::_PARTS])
        for workers in (0, *counts):
            figures = _run(job, folder, workers)
            is_same = filecmp.cmp(folder / f"{job}-0.csv", folder / f"{job}-{workers}.csv", shallow=False)
            yield [job, workers or "none", *figures, "yes" if is_same else "NO"]


def scaling(folder: Path) -> None:
    header = ["job", "workers", "by the clock", "CPU in all", "undivided steps", "largest process (GB)", "same"]
    print_table(header, _lines(folder))
