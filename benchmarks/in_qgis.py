"""Prints times from inside a fresh QGIS. Arguments: load; watch ALGORITHM JSON; or cancel ALGORITHM JSON SECONDS."""

import json
import sys
from threading import Timer
from time import perf_counter
from typing import Any

from qgis.core import QgsApplication, QgsProcessingContext, QgsProcessingFeedback


class Watching(QgsProcessingFeedback):
    def __init__(self) -> None:
        super().__init__()
        self.asked, self.longest = perf_counter(), 0.0

    def isCanceled(self) -> bool:
        self.longest, self.asked = max(self.longest, perf_counter() - self.asked), perf_counter()
        return super().isCanceled()


def load() -> Any:
    """All that the desktop imports and registers."""
    import relatum.ui.desktop

    plugin = relatum.classFactory(None)
    plugin.initProcessing()
    return plugin


def main(what: str, name: str = "", parameters: str = "", delay: str = "") -> list[float]:
    import processing  # noqa: F401 - QGIS loads it with or without Relatum.

    start = perf_counter()
    plugin = load()  # noqa: F841 - It owns the provider.
    if what == "load":
        return [perf_counter() - start]
    algorithm = QgsApplication.processingRegistry().algorithmById(f"relatum:{name}")
    feedback, start = Watching(), perf_counter()
    if what == "cancel":
        Timer(float(delay), feedback.cancel).start()
    if not algorithm.run(json.loads(parameters), QgsProcessingContext(), feedback)[1]:
        raise RuntimeError(feedback.textLog())
    feedback.isCanceled()
    return [max(perf_counter() - start - float(delay), 0)] if delay else [perf_counter() - start, feedback.longest]


if __name__ == "__main__":
    application = QgsApplication([], False)
    application.initQgis()
    print(*main(*sys.argv[1:]), flush=True)
    application.exitQgis()
