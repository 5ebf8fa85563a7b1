import math
import random

import numpy as np
from qgis.core import QgsProject

from relatum.core.progress import SILENT
from relatum.core.specimens.options import ReadOptions
from relatum.core.specimens.whole import read_whole
from relatum.core.tables.coordinates import BadCoordinates
from relatum.core.tables.table import Row, Table
from relatum.qgis_io.transforms import to_wgs84


def table_of(header, rows):
    return Table(
        "t", header, [Row(at + 2, row) for at, row in enumerate(rows)], transform=to_wgs84(QgsProject.instance())
    )


def test_columns_of_decimals_read_as_their_rows_do():
    rng = random.Random(1)
    odd = ["", " ", "NA", "0", "-0.0", "91", "200.5", "41,5", "1e1", "12.", "٤١", "41 30", "1.00000005", "2.67500005"]

    def cell(limit):
        return rng.choice(odd) if rng.random() < 0.2 else f"{rng.uniform(-limit, limit):.{rng.randrange(12)}f}"

    rows = [[cell(92), cell(185), rng.choice(["", "WGS84", "NAD27", "unknown"])] for _ in range(3000)]
    whole = read_whole(table_of(["lat", "lon", "datum"], rows), ReadOptions(), SILENT, needs_text=False)
    for row, point, reason in zip(rows, whole.points, whole.unplaced.tolist(), strict=True):
        try:
            expected = whole.positions.read_cells(row), ""
        except BadCoordinates as error:
            expected = (math.nan, math.nan), str(error)
        assert np.array_equal(point, expected[0], equal_nan=True), row
        assert reason == expected[1], row
