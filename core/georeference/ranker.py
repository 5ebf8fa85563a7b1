"""The two fitted tree models: one scores each proposed position, and one sizes the radius about the best."""

import json
import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from lightgbm import Booster

from ..geodesy import Array
from ..resources import RESOURCES
from .features import Measures

SHIPPED = RESOURCES / "ranker.json"
ERROR_FLOOR_KM = 0.1
_SHARPNESS = 3.0
_OUTLOOK_KM = (1, 5, 25)


def outlook(measures: Measures, scores: Array, chosen: Array | None = None) -> tuple[Array, Array]:
    """Each query's best row, and that row's measures with how the other proposals stand to it."""
    owners = np.repeat(np.arange(len(measures.starts) - 1), np.diff(measures.starts))
    if chosen is None:
        chosen = np.array([start + scores[start:end].argmax() for start, end in pairwise(measures.starts)])
    apart = np.linalg.norm(measures.points - measures.points[chosen][owners], axis=1)
    behind = scores - scores[chosen][owners]
    weights = np.exp(_SHARPNESS * np.minimum(behind, 5))
    weights /= np.bincount(owners, weights)[owners]
    columns = [scores[chosen], np.bincount(owners, weights * np.log(apart + ERROR_FLOOR_KM))]
    for km in _OUTLOOK_KM:
        columns.append(np.bincount(owners, weights * (apart > km)))
        columns.append(np.maximum.reduceat(np.where(apart > km, behind, -10), measures.starts[:-1]))
    return chosen, np.column_stack([measures.values[chosen], *columns])


@dataclass(frozen=True)
class Ranker:
    scorer: Booster
    """Predicts minus the log of a proposal's error."""
    sizer: Booster
    """Predicts the log of the radius."""
    widening: float
    """Added to that log, so that the radii held 95% of the records kept back from fitting."""

    def scores(self, measures: Measures) -> Array:
        return np.asarray(self.scorer.predict(measures.values, num_threads=1))

    def radii_km(self, outlooks: Array) -> Array:
        return np.exp(np.asarray(self.sizer.predict(outlooks, num_threads=1)) + self.widening)

    def save(self, path: Path) -> None:
        models = {"scorer": _short(self.scorer), "sizer": _short(self.sizer)}
        path.write_text(json.dumps({**models, "widening": self.widening}, indent=1), encoding="utf-8")


def _short(model: Booster) -> str:
    """LightGBM's own text format, to five figures and without what only training needs."""
    text = re.sub(r"(?m)^(tree_sizes|split_gain|leaf_weight|leaf_count|internal_\w+)=.*\n", "", model.model_to_string())
    return re.sub(r"\d+\.\d{6,}(e[+-]\d+)?", lambda number: f"{float(number[0]):.5g}", text)


@cache
def load_ranker(path: Path = SHIPPED) -> Ranker:
    saved = json.loads(path.read_text(encoding="utf-8"))
    return Ranker(Booster(model_str=saved["scorer"]), Booster(model_str=saved["sizer"]), saved["widening"])
