"""Scores a result against a corpus's places.csv. Arguments: CORPUS PLACES.csv"""

import sys
from pathlib import Path

import numpy as np

from relatum.core.evaluate.scores import Errors
from relatum.core.folding import fold
from relatum.core.geodesy import distance_km

from corpora import by_name, print_table, rows, truths


def score(corpus: str, result: Path) -> tuple[float, Errors]:
    """The share of names found, and the errors. A name not found is a miss."""
    places = by_name((int(row["records"]), [row["name"], *row["variants"].split(" | ")], row) for row in rows(result))
    wanted = truths(corpus)
    errors = np.full((2, len(wanted)), [[np.inf], [np.nan]])
    for index, truth in enumerate(wanted):
        row = places.get(fold(truth.name))
        if row and row["decimalLatitude"]:
            km = distance_km(
                float(row["decimalLatitude"]), float(row["decimalLongitude"]), truth.latitude, truth.longitude
            )
            errors[:, index] = km, float(row["coordinateUncertaintyInMeters"]) / 1000
    return float(np.mean([fold(truth.name) in places for truth in wanted])), Errors(*errors)


if __name__ == "__main__":
    found, errors = score(sys.argv[1], Path(sys.argv[2]))
    figures = (
        f"{found:.1%}",
        f"{errors.median():.2f}",
        f"{errors.share_within(1):.0%}",
        f"{errors.mean():.2f}",
        f"{errors.coverage():.1%}",
    )
    print_table(
        ["places", "names found", "median km", "within 1 km", "mean km", "inside radius"], [[len(errors), *figures]]
    )
