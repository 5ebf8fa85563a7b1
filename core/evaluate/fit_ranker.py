"""Fits the ranked georeferencer's trees to records whose positions are known."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy.special import expit

from ..geodesy import Array, cartesian
from ..groups import Groups
from ..per_group import apart_km, best_rows, greatest, spread
from ..progress import SILENT
from ..records.learn.knowledge import Knowledge
from ..records.rank.cases import cases_for
from ..records.rank.features import FEATURES, measure
from ..records.rank.proposals import propose
from ..records.rank.questions import questions_about
from ..records.rank.trees import ERROR_FLOOR_KM, Trees, outlook
from ..records.results import MAX_RADIUS_KM
from ..tables.record_set import Records

# The share of answers that a radius is to hold. Some of the collections' own positions are wrong, so more is too wide.
HELD = 0.93

_SHARED = {"verbose": -1, "seed": 1, "deterministic": True, "force_col_wise": True, "max_bin": 63}
_SCORER = {"learning_rate": 0.15, "num_leaves": 40, "min_data_in_leaf": 100, "feature_fraction": 0.3}
_SIZER = {"learning_rate": 0.1, "num_leaves": 14, "min_data_in_leaf": 150, "feature_fraction": 0.3}
# Every proposal goes through the scorer, which is a sixth of the time that georeferencing takes.
_SCORER_TREES, _SIZER_TREES = 175, 120
_WORST_KM = 150
# A proposal counts for less, the farther it is behind its question's best. A miss that all of them share changes no
# choice.
_FOCUS, _LEAST_WEIGHT, _SHARED_MISS_FORGIVEN = 2.0, 0.1, 0.6
_ONE_KEPT_BACK_IN = 10
# The sizer aims at a lower share than is to be held, since the last few misses are the collections' own slips.
_MISSED, _SOFTNESS, _LEAST_CURVATURE, _FIRST_LOG_KM = 1 / 8, 0.4, 0.3, 2.5
# By these the sizer would tell which collection a question is from, and take another for as careful as that one.
_HIDDEN_FROM_THE_SIZER = (
    "county points", "area km", "neighbour km", "seventh neighbour km", "length", "proposals", "settlement size",
    "county name km", "outside county km", "at sea km", "days apart", "county km", "state km",
)  # fmt: skip


class Lesson(NamedTuple):
    """The proposals for some questions whose answers are known."""

    counts: Array
    """How many each question has."""
    features: Array
    points: Array
    errors_km: Array

    @classmethod
    def joined(cls, lessons: Sequence["Lesson"]) -> "Lesson":
        return cls(*map(np.concatenate, zip(*lessons, strict=True)))

    def take(self, questions: Array) -> "Lesson":
        by_question, rows = Groups(self.counts).take(questions)
        return Lesson(by_question.sizes, self.features[rows], self.points[rows], self.errors_km[rows])


def lessons_from(records: Records, knowledge: Knowledge) -> Iterator[Lesson]:
    """What the ranker would see of these records, none of which may be in the knowledge's reference."""
    knowledge.learn()
    for cases in cases_for(questions_about(records, None, knowledge, SILENT), knowledge, SILENT):
        proposals, asked = propose(cases, knowledge), cases.questions.records
        truths = cartesian(asked.latitude, asked.longitude)[proposals.question]
        counts, features = np.bincount(proposals.question), measure(cases, proposals, knowledge)
        points = proposals.point.astype(np.float32)
        yield Lesson(counts[counts > 0], features, points, apart_km(proposals.point, truths))


def fit_trees(lesson: Lesson, most_questions: int | None = None) -> Trees:
    """The scorer, which is slow to fit, may be held to fewer questions than the sizer."""
    taught = np.random.default_rng(1).permutation(np.flatnonzero(~_is_kept_back(lesson)))[:most_questions]
    return _with_sizer(_scorer(lesson.take(np.sort(taught))), lesson)


def _is_kept_back(lesson: Lesson) -> Array:
    """Some questions are kept from both models, to set the radii's width on."""
    return np.arange(len(lesson.counts)) % _ONE_KEPT_BACK_IN == 0


def _with_sizer(scorer: lightgbm.Booster, lesson: Lesson) -> Trees:
    by_question, is_kept_back = Groups(lesson.counts), _is_kept_back(lesson)
    scores = Trees(FEATURES, scorer, scorer, 0).scores(lesson.features, by_question, np.zeros(len(by_question), bool))
    chosen = best_rows(by_question, scores)
    outlooks = np.hstack([lesson.features[chosen], outlook(by_question, lesson.points, scores, chosen)])
    log_errors = np.log(lesson.errors_km[chosen] + ERROR_FLOOR_KM)
    outlooks[:, [FEATURES.index(name) for name in _HIDDEN_FROM_THE_SIZER]] = 0
    sizer = _sizer(outlooks[~is_kept_back], log_errors[~is_kept_back] - _FIRST_LOG_KM)

    log_radii = np.asarray(sizer.predict(outlooks[is_kept_back]))
    is_answered = log_radii + _FIRST_LOG_KM < np.log(MAX_RADIUS_KM)
    widening = np.quantile((log_errors[is_kept_back] - log_radii)[is_answered], HELD)
    return Trees(FEATURES, scorer, sizer, round(float(widening), 4))


def _sizer(outlooks: Array, targets: Array) -> lightgbm.Booster:
    """Quantile regression with a rounded corner, so that near misses teach too."""

    def slopes_and_weights(log_radii: Array, _: object) -> tuple[Array, Array]:
        missed = expit((targets - log_radii) / _SOFTNESS)
        return 1 - missed / _MISSED, missed * (1 - missed) / (_MISSED * _SOFTNESS) + _LEAST_CURVATURE

    settings = _SHARED | _SIZER | {"objective": slopes_and_weights}
    return lightgbm.train(settings, lightgbm.Dataset(outlooks, targets), _SIZER_TREES)


def _scorer(lesson: Lesson) -> lightgbm.Booster:
    """Least squares on the log of the error, with most weight on what tells a question's contenders apart."""
    by_question, targets = Groups(lesson.counts), -np.log(np.minimum(lesson.errors_km, _WORST_KM) + ERROR_FLOOR_KM)

    def slopes_and_weights(scores: Array, _: object) -> tuple[Array, Array]:
        weights = _LEAST_WEIGHT + np.exp(_FOCUS * (scores - spread(by_question, greatest(by_question, scores))))
        misses = scores - targets
        shared = spread(by_question, by_question.sum(weights * misses) / by_question.sum(weights))
        return weights * (misses - _SHARED_MISS_FORGIVEN * shared), weights

    settings = _SHARED | _SCORER | {"objective": slopes_and_weights}
    return lightgbm.train(settings, lightgbm.Dataset(lesson.features, targets), _SCORER_TREES)
