"""How long a person waits: for QGIS to start, for the dock, and after pressing Cancel."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from corpora import ROOT, print_table
from timing import output_of
from workloads import Workload

_HERE = Path(__file__).parent
_CANCELLED_AFTER = (0.2, 0.5, 0.85)
"""Shares of the job's time."""


def _in_qgis(*arguments: object) -> float:
    return float(output_of(sys.executable, _HERE / "in_qgis.py", *arguments))


def loading(_: Path) -> None:
    print_table(["loading the plugin"], [[f"{1000 * sorted(_in_qgis('load') for _ in range(7))[3]:.0f} ms"]])


def dock(workloads: Sequence[Workload]) -> None:
    print_dock({load.label: timed_in_dock(load.result) for load in workloads})


def timed_in_dock(result: Path) -> dict[str, str]:
    os.environ["RELATUM_RESULT"] = str(result)
    desktop = ROOT / "tools" / "on_virtual_screen", ROOT / "dev", "qgis", "--nologo", "--code"
    lines = output_of(*desktop, _HERE / "in_dock.py").splitlines()
    return json.loads(next(line for line in lines if line.startswith("{")))  # QGIS may print too.


def print_dock(columns: dict[str, dict[str, str]]) -> None:
    labels = dict.fromkeys(label for column in columns.values() for label in column)
    print_table(
        ["the dock", *columns], ([label, *(one.get(label, "") for one in columns.values())] for label in labels)
    )


def cancelling(workloads: Sequence[Workload]) -> None:
    def waits(load: Workload) -> tuple[str, str]:
        job = "findplaces", json.dumps(load.finding | {"RESULT": load.folder / "result.gpkg"}, default=str)
        total, longest = map(float, output_of(sys.executable, _HERE / "in_qgis.py", "watch", *job).split())
        stopping = max(_in_qgis("cancel", *job, share * total) for share in _CANCELLED_AFTER)
        return f"{longest:.1f} s", f"{stopping:.1f} s"

    labels = "longest stretch in which Cancel is not heeded", "from Cancel to stopped, worst of three moments"
    print_table(["findplaces", *(load.label for load in workloads)], zip(labels, *map(waits, workloads), strict=True))
