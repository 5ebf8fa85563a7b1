"""Runs in the full desktop, and times each action until the map is drawn.

RELATUM_RESULT names a result.
"""

import json
import os
import random
import time
import traceback
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from qgis.core import QgsProject, QgsSettings
from qgis.PyQt.QtCore import QEventLoop, QPoint, Qt, QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QDockWidget
from qgis.utils import iface

from relatum.algorithms.parameters.review import DECISIONS_SETTING, desktop


def until_drawn(act: Callable[[], object]) -> float:
    QTest.qWait(100)  # As a person would, it lets the last action end.
    iface.mapCanvas().waitWhileRendering()
    loop, start = QEventLoop(), time.perf_counter()
    iface.mapCanvas().mapCanvasRefreshed.connect(loop.quit)
    act()
    loop.exec()
    return 1000 * (time.perf_counter() - start)


def put_point(panel: Any) -> None:
    """Drags the star a little way, or puts one where there is none."""
    viewport, left = iface.mapCanvas().viewport(), Qt.MouseButton.LeftButton
    if panel.map.handles:
        QTest.mousePress(viewport, left, pos=viewport.rect().center())
    else:
        panel.keys.actions["move"].trigger()
    QTest.mouseRelease(viewport, left, pos=viewport.rect().center() + QPoint(20, 20))


def times(result: Path) -> dict[str, str]:
    QgsSettings().setValue(DECISIONS_SETTING, str(result.with_name(f"decisions-{os.getpid()}.gpkg")))
    QgsSettings().setValue("relatum/reviewer", "benchmark")
    iface.mainWindow().setGeometry(0, 0, 1366, 768)
    taken = defaultdict(list)
    taken["opening, with imports"].append(until_drawn(partial(desktop.result_ready.emit, str(result))))
    panel = iface.mainWindow().findChild(QDockWidget, "RelatumReviewDock").widget()
    while panel.teaching.engines.is_busy:
        QTest.qWait(100)
    table, lines = panel.queue.table, panel.detail.answer.lines.model()
    top = range(1, min(table.model().rowCount(), 2000))
    for turn, row in enumerate(random.Random(1).sample(top, min(len(top), 60))):
        if row != table.currentIndex().row():
            taken["selecting"].append(until_drawn(partial(table.selectRow, row)))
        if turn % 2 or not panel.map.handles:
            taken["dragging"].append(until_drawn(partial(put_point, panel)))
            continue
        if len(lines.lines) > 1:
            taken["unticking"].append(until_drawn(partial(lines.setData, lines.index(0), Qt.CheckState.Unchecked)))
        taken["accepting"].append(until_drawn(panel.keys.actions["accept"].trigger))
    shown = {label: f"{median(own):,.0f} ms" for label, own in taken.items()}
    return {"rows": f"{table.model().rowCount():,}", **shown}


def main() -> None:
    try:
        print(json.dumps(times(Path(os.environ["RELATUM_RESULT"]))), flush=True)
    except Exception:  # The desktop would show it in a dialog, and wait.
        traceback.print_exc()
        os._exit(1)
    QgsProject.instance().clear()
    iface.actionExit().trigger()


QTimer.singleShot(500, main)
