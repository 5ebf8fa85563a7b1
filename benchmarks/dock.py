"""Times the dock in the full desktop, until the map is drawn. RELATUM_RESULT names a result file of findplaces.

./dev run tools/on_virtual_screen ./dev qgis --code benchmarks/dock.py
"""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial

from qgis.core import QgsSettings
from qgis.PyQt.QtCore import QEventLoop, Qt, QTimer
from qgis.PyQt.QtWidgets import QDockWidget
from qgis.utils import iface

from relatum.algorithms.review import DECISIONS_SETTING, desktop


def until_drawn(act: Callable[[], object]) -> float:
    loop, start = QEventLoop(), time.perf_counter()
    iface.mapCanvas().mapCanvasRefreshed.connect(loop.quit)
    act()
    loop.exec()
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    chosen = QgsSettings().value(DECISIONS_SETTING, "")
    QgsSettings().setValue(DECISIONS_SETTING, f"{tempfile.mkdtemp()}/decisions.gpkg")
    iface.mainWindow().setGeometry(0, 0, 1366, 768)
    print(
        f"opening, with imports: {until_drawn(partial(desktop.result_ready.emit, os.environ['RELATUM_RESULT'])):.0f} ms"
    )
    QgsSettings().setValue(DECISIONS_SETTING, chosen)
    panel = iface.mainWindow().findChild(QDockWidget, "RelatumReviewDock").widget()
    table, lines = panel.queue.table, panel.detail.model
    for label, end in (("the top 2,000", 2000), ("the top 50", 50)):
        selecting, unticking = [], []
        for row in random.Random(1).sample(range(1, end), 40):
            selecting.append(until_drawn(partial(table.selectRow, row)))
            if len(lines.lines) > 1:
                unticking.append(until_drawn(partial(lines.setData, lines.index(0), Qt.CheckState.Unchecked)))
        print(
            f"{label} of {table.model().rowCount():,} places: median {statistics.median(selecting):.0f} ms to select",
            end=", ",
        )
        print(f"{statistics.median(unticking):.0f} ms to untick", flush=True)
    QgsSettings().sync()
    os._exit(0)


QTimer.singleShot(500, main)
