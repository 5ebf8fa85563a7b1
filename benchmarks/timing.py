"""Times calls and whole processes."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

# A process's peak memory starts from its parent's, so a small one stands between.
_WATCHER = """import os, subprocess, sys
_, status, usage = os.wait4((child := subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)).pid, 0)
print(usage.ru_maxrss / 2**20, usage.ru_utime + usage.ru_stime)
sys.exit(bool(status))"""


class Cost(NamedTuple):
    seconds: float
    peak_gb: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s, {self.peak_gb:.1f} GB"


class Failed(Exception):
    """The message is what the process wrote."""


def seconds(act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def output_of(*command: object, given: str = "") -> str:
    done = subprocess.run(list(map(str, command)), input=given, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failed(f"{command}\n{done.stderr}")
    return done.stdout


def measured(*command: object) -> Cost:
    start = time.perf_counter()
    peak_gb, cpu_seconds = map(float, output_of(sys.executable, "-I", "-c", _WATCHER, *command).split())
    return Cost(time.perf_counter() - start, peak_gb, cpu_seconds)


def processed(algorithm: str, parameters: Mapping[str, object]) -> Cost:
    return _processed(algorithm, *(f"{name}={value}" for name, value in parameters.items()))


@cache
def _processed(algorithm: str, *pairs: str) -> Cost:
    """A run that two tables need is made once."""
    cost = measured("qgis_process", "run", f"relatum:{algorithm}", "--", *pairs)
    print(f"{algorithm}: {cost}", file=sys.stderr, flush=True)
    return cost
