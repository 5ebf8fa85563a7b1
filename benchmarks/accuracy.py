"""The accuracy tables of docs/figures.md, which no gain in speed may cost."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timing import output_of

_SCRIPTS = ("places.py", "screening.py", "localities.py", "checks.py")


def tables(_: Path) -> None:
    """Nothing here is timed, so the scripts run side by side."""
    with ThreadPoolExecutor() as pool:
        for text in pool.map(lambda script: output_of(sys.executable, Path(__file__).with_name(script)), _SCRIPTS):
            print(text, flush=True)
