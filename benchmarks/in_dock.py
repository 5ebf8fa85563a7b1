"""Runs in the full desktop, and times each action until the map is drawn.

RELATUM_RESULT names a result of findplaces.
"""

import json
import os
import random
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from qgis.core import QgsProject, QgsSettings
from qgis.PyQt.QtCore import QEventLoop, Qt, QTimer
from qgis.PyQt.QtWidgets import QDockWidget
from qgis.utils import iface

from relatum.algorithms.parameters.review import DECISIONS_SETTING, desktop


def until_drawn(act: Callable[[], object]) -> float:
    loop, start = QEventLoop(), time.perf_counter()
    iface.mapCanvas().mapCanvasRefreshed.connect(loop.quit)
    act()
    loop.exec()
    return 1000 * (time.perf_counter() - start)


def times(result: Path) -> dict[str, str]:
    QgsSettings().setValue(DECISIONS_SETTING, str(result.with_name(f"decisions-{os.getpid()}.gpkg")))
    iface.mainWindow().setGeometry(0, 0, 1366, 768)
    opening = until_drawn(partial(desktop.result_ready.emit, str(result)))
    panel = iface.mainWindow().findChild(QDockWidget, "RelatumReviewDock").widget()
    table, lines = panel.queue.table, panel.detail.model
    top = range(1, min(table.model().rowCount(), 2000))
    taken: dict[str, list[float]] = {
        "opening, with imports": [opening],
        "selecting": [],
        "unticking": [],
        "accepting": [],
    }
    for row in random.Random(1).sample(top, min(len(top), 40)):
        if row != table.currentIndex().row():
            taken["selecting"].append(until_drawn(partial(table.selectRow, row)))
        if len(lines.lines) > 1:
            taken["unticking"].append(until_drawn(partial(lines.setData, lines.index(0), Qt.CheckState.Unchecked)))
        taken["accepting"].append(until_drawn(panel.keys.actions["accept"].trigger))
    shown = {label: f"{median(own):,.0f} ms" if own else "" for label, own in taken.items()}
    return {"places": f"{table.model().rowCount():,}", **shown}


def main() -> None:
    try:
        print(json.dumps(times(Path(os.environ["RELATUM_RESULT"]))), flush=True)
    except Exception:  # The desktop would show it in a dialog, and wait.
        traceback.print_exc()
        os._exit(1)
    QgsProject.instance().clear()
    iface.actionExit().trigger()


QTimer.singleShot(500, main)
