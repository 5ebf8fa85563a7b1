"""Refits resources/ranker.json on the corpora's training rows. Optional argument: a corpus to leave out, and a file."""

import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import lightgbm
import numpy as np

from relatum.core.bulk import collection_paused
from relatum.core.gazetteer.index import Gazetteer
from relatum.core.geodesy import Array, cartesian
from relatum.core.georeference.features import Measures, measure
from relatum.core.georeference.knowledge import Knowledge, read_all
from relatum.core.georeference.queries import query_batches
from relatum.core.georeference.ranker import ERROR_FLOOR_KM, SHIPPED, Ranker, outlook
from relatum.core.progress import SILENT
from relatum.core.records.specimens import Specimen

from corpora import ALL, entries, split

SHARED = {"verbose": -1, "seed": 1, "deterministic": True, "force_col_wise": True, "feature_fraction": 0.6}
SCORER = {"objective": "l2", "learning_rate": 0.1, "num_leaves": 40, "min_data_in_leaf": 200}
SIZER = {"objective": "quantile", "alpha": 0.95, "learning_rate": 0.1, "num_leaves": 12, "min_data_in_leaf": 120}
SCORER_TREES, SIZER_TREES = 200, 150
WORST_KM = 150

Lesson = tuple[Measures, Array]


def settings(corpus: str, rows: list[Specimen]) -> Iterator[tuple[list[Specimen], list[Specimen], bool]]:
    """Reference rows, rows to place, and whether there is a gazetteer: as rich and as poor as users' data can be."""
    fifth = min(len(rows) // 5, 5000)
    for fold in range(2 if corpus == "california" else 5):
        yield rows[: fold * fifth] + rows[(fold + 1) * fifth :], rows[fold * fifth : (fold + 1) * fifth], True
    few, asked = len(rows) // 5, rows[-min(2 * fifth, 8000) :]
    without_counties = [[replace(row, county="") for row in part] for part in (rows[:few], asked)]
    yield without_counties[0], without_counties[1], True
    yield rows[: 2 * few][:5000], asked[:1000], False
    unlabelled = [replace(row, state="", county="") for row in rows[: 2 * few][:2400]]
    yield unlabelled[:150], unlabelled[-600:], True
    # A gazetteer is used alone only where it is a full one.
    if corpus not in ("california", "yosemite"):
        yield [], asked, True
        yield [], unlabelled, True


def lessons(corpus: str) -> Iterator[Lesson]:
    rows, gazetteer = split(corpus, "train"), Gazetteer(entries(corpus))
    random.Random(1).shuffle(rows)
    readings = read_all(rows, gazetteer)
    for reference, asked, has_gazetteer in settings(corpus, rows):
        knowledge = Knowledge(reference, gazetteer if has_gazetteer else Gazetteer(), readings)
        batches = query_batches(asked, knowledge, SILENT)
        queries = [one for batch in batches for one in batch if one.proposals and (one.clauses or one.survey)]
        measures = measure(queries, knowledge)
        truths = cartesian(*np.array([(query.record.latitude, query.record.longitude) for query in queries]).T)
        yield measures, np.linalg.norm(measures.points - np.repeat(truths, np.diff(measures.starts), axis=0), axis=1)


def fit(taught: list[Lesson]) -> Ranker:
    counts = np.concatenate([np.diff(measures.starts) for measures, _ in taught])
    values, points = (np.vstack([getattr(measures, part) for measures, _ in taught]) for part in ("values", "points"))
    measures = Measures(taught[0][0].names, values, np.r_[0, np.cumsum(counts)], points)
    log_errors = np.log(np.concatenate([errors for _, errors in taught]) + ERROR_FLOOR_KM)
    targets = -np.minimum(log_errors, np.log(WORST_KM))

    def scorer(rows: Array) -> lightgbm.Booster:
        return lightgbm.train(SHARED | SCORER, lightgbm.Dataset(values[rows], targets[rows]), SCORER_TREES)

    # The radius is learned from winners that the scorer had not seen.
    halves, scores = np.repeat(np.arange(len(counts)) % 2, counts), np.zeros(len(targets))
    for half in (0, 1):
        scores[halves == half] = scorer(halves != half).predict(values[halves == half])
    chosen, outlooks = outlook(measures, scores)
    is_kept_back = np.arange(len(chosen)) % 5 == 0
    data = lightgbm.Dataset(outlooks[~is_kept_back], log_errors[chosen][~is_kept_back])
    sizer = lightgbm.train(SHARED | SIZER, data, SIZER_TREES)
    widening = np.quantile(log_errors[chosen][is_kept_back] - sizer.predict(outlooks[is_kept_back]), 0.95)
    return Ranker(scorer(halves >= 0), sizer, round(float(widening), 4))


if __name__ == "__main__":
    left_out, target = (sys.argv[1], Path(sys.argv[2])) if len(sys.argv) > 2 else ("", SHIPPED)
    with collection_paused():
        fit([lesson for corpus in ALL if corpus != left_out for lesson in lessons(corpus)]).save(target)
