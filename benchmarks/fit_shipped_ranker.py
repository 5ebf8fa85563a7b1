"""Refits resources/ranker.json on the corpora's training rows. Optional argument: a corpus to leave out, and a file."""

import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np

from relatum.core.geodesy import Array, cartesian
from relatum.core.geography.index import Gazetteer
from relatum.core.groups import Groups
from relatum.core.per_group import apart_km, best_rows, spread
from relatum.core.progress import SILENT
from relatum.core.records.learn.descriptions import read_all
from relatum.core.records.learn.knowledge import Knowledge
from relatum.core.records.rank.cases import cases_for
from relatum.core.records.rank.features import FEATURES, measure
from relatum.core.records.rank.proposals import propose
from relatum.core.records.rank.questions import questions_about
from relatum.core.records.rank.trees import ERROR_FLOOR_KM, SHIPPED, Trees, outlook
from relatum.core.tables.record_set import Records, Specimen, Texts

from corpora import ALL, entries, split

SHARED = {"verbose": -1, "seed": 1, "deterministic": True, "force_col_wise": True, "feature_fraction": 0.6}
SCORER = {"objective": "l2", "learning_rate": 0.1, "num_leaves": 40, "min_data_in_leaf": 200}
SIZER = {"objective": "quantile", "alpha": 0.95, "learning_rate": 0.1, "num_leaves": 12, "min_data_in_leaf": 120}
# Every proposal goes through every tree of the scorer, which is a third of the time that georeferencing takes.
SCORER_TREES, SIZER_TREES = 200, 150
WORST_KM = 150


class Lesson(NamedTuple):
    """The proposals for some questions whose answers are known."""

    counts: Array
    """How many each question has."""
    features: Array
    points: Array
    errors_km: Array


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
    descriptions = read_all([Texts.of(row.description for row in rows)], gazetteer)
    for reference, asked, has_gazetteer in settings(corpus, rows):
        knowledge = Knowledge(Records.of(reference), gazetteer if has_gazetteer else Gazetteer(), descriptions)
        knowledge.learn()
        for cases in cases_for(questions_about(Records.of(asked), None, knowledge, SILENT), knowledge, SILENT):
            proposals, records = propose(cases, knowledge), cases.questions.records
            truths = cartesian(records.latitude, records.longitude)[proposals.question]
            counts, features = np.bincount(proposals.question), measure(cases, proposals, knowledge)
            yield Lesson(counts[counts > 0], features, proposals.point, apart_km(proposals.point, truths))


def fit(taught: list[Lesson]) -> Trees:
    counts, features, points, errors_km = map(np.concatenate, zip(*taught, strict=True))
    by_question, log_errors = Groups(counts), np.log(errors_km + ERROR_FLOOR_KM)
    targets = -np.minimum(log_errors, np.log(WORST_KM))

    def scorer(rows: Array) -> lightgbm.Booster:
        return lightgbm.train(SHARED | SCORER, lightgbm.Dataset(features[rows], targets[rows]), SCORER_TREES)

    # The radius is learned from winners that the scorer had not seen.
    halves, scores = spread(by_question, np.arange(len(counts)) % 2), np.zeros(len(targets))
    for half in (0, 1):
        scores[halves == half] = scorer(halves != half).predict(features[halves == half])
    chosen = best_rows(by_question, scores)
    outlooks = np.hstack([features[chosen], outlook(by_question, points, scores, chosen)])
    is_kept_back = np.arange(len(chosen)) % 5 == 0
    data = lightgbm.Dataset(outlooks[~is_kept_back], log_errors[chosen][~is_kept_back])
    sizer = lightgbm.train(SHARED | SIZER, data, SIZER_TREES)
    widening = np.quantile(log_errors[chosen][is_kept_back] - sizer.predict(outlooks[is_kept_back]), 0.95)
    return Trees(FEATURES, scorer(halves >= 0), sizer, round(float(widening), 4))


if __name__ == "__main__":
    left_out, target = (sys.argv[1], Path(sys.argv[2])) if len(sys.argv) > 2 else ("", SHIPPED)
    fit([lesson for corpus in ALL if corpus != left_out for lesson in lessons(corpus)]).save(target)
