"""Times both jobs in one process and on local Dask clusters, and checks that they write the same files.

./dev run python benchmarks/cluster.py [WORKERS...]
"""

import csv
import filecmp
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client, LocalCluster

from corpora import DATA, print_table

CORPUS = DATA / "california"
PARTS = 8
CASES = [("find-places", 1), ("georeference", 4)]
"""Each job, and one in how many records it gets."""
UNDIVIDED_TASKS = ("outline", "cut_into_runs", "join", "learn")
HEADER = ["job", "records", "workers", "seconds", "CPU", "busiest process", "undivided", "peak MB", "same"]


def write_parts(folder: Path, step: int, is_blanked: bool) -> int:
    """A row at a time, because a child's peak memory starts from its parent's. Returns how many."""
    folder.mkdir()
    with ExitStack() as files:
        reader = csv.DictReader(files.enter_context((CORPUS / "specimens.csv").open(encoding="utf-8", newline="")))
        parts = [(folder / f"{number}.csv").open("w", encoding="utf-8", newline="") for number in range(PARTS)]
        writers = [csv.DictWriter(files.enter_context(part), reader.fieldnames or ()) for part in parts]
        for writer in writers:
            writer.writeheader()
        for count, record in enumerate(islice(reader, 0, None, step), start=1):
            if is_blanked and count % 3 == 0:
                record["decimalLatitude"] = record["decimalLongitude"] = ""
            writers[count % PARTS].writerow(record)
    return count


def own_usage() -> tuple[float, int]:
    return time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def run(job: str, folder: Path, workers: int) -> list[object]:
    """Seconds by the clock, of CPU in all, of CPU in one process, and in undivided tasks; then the highest peak."""
    command = [sys.executable, "-m", "relatum.standalone", job, str(folder / "parts"), "--quiet"]
    command += [f"--gazetteer={CORPUS / 'gazetteer.csv'}", f"--output={folder / f'{workers}.csv'}"]
    with ExitStack() as stack:
        if workers:
            local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
            cluster = stack.enter_context(LocalCluster(n_workers=workers, threads_per_worker=1, **local))
            client = stack.enter_context(Client(cluster))
            command.append(f"--scheduler={cluster.scheduler_address}")
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"This failed: {' '.join(command)}")
        used, undivided = [(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)], ""
        if workers:
            used += client.run(own_usage).values()
            tasks = cluster.scheduler.task_prefixes
            undivided = f"{sum(tasks[name].all_durations['compute'] for name in UNDIVIDED_TASKS if name in tasks):.1f}"
    cpu, peaks = zip(*used, strict=True)
    return [round(seconds), round(sum(cpu)), round(max(cpu)), undivided, max(peaks) // 1024]


def lines(worker_counts: list[int]) -> Iterator[list[object]]:
    for job, step in CASES:
        with TemporaryDirectory() as name:
            folder = Path(name)
            count = write_parts(folder / "parts", step, job == "georeference")
            for workers in (0, *worker_counts):
                figures = run(job, folder, workers)
                is_same = filecmp.cmp(folder / "0.csv", folder / f"{workers}.csv", shallow=False)
                yield [job, f"{count:,}", workers or "none", *figures, "yes" if is_same else "NO"]


if __name__ == "__main__":
    print_table(HEADER, lines([int(count) for count in sys.argv[1:]] or [1, 2]))
