"""The two fitted tree models: one scores each proposed position, and one sizes the radius about the best."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...batches import batched
from ...errors import RelatumError
from ...geodesy import Array
from ...groups import Groups
from ...per_group import apart_km, greatest, only, spread
from ...resources import RESOURCES
from .features import FEATURES
from .forest import Forest, feature_count, read_trees
from .origin_features import CATEGORIES

if TYPE_CHECKING:
    from lightgbm import Booster

SHIPPED = RESOURCES / "ranker.json"
ERROR_FLOOR_KM = 0.1
_TREES_IN_A_STAGE = 25
# After each stage, and the last for all that follow. About one winner in a thousand is ever so far behind.
_TOO_FAR_BEHIND = (1.25, 0.9, 0.7, 0.5, 0.4, 0.3)
_LEEWAY_FOR_ALTERNATIVES = 1.0
_SHARPNESS = 3.0
_OUTLOOK_KM = (1, 5, 25)
_RULED_OUT = -20
_NO_RIVAL = -10
OUTLOOK = (
    "score",
    "expected km",
    *(f"{measure} beyond {km} km" for km in _OUTLOOK_KM for measure in ("weight", "best rival")),
)
"""What the sizer is told besides the features: how the other proposals stand to the chosen one."""


def outlook(by_question: Groups, points: Array, scores: Array, chosen: Array) -> Array:
    """A row of `OUTLOOK` for each chosen proposal. An alternative is judged as if those above it were ruled out."""
    by_chosen, rivals = by_question.take(by_question.owner[chosen])
    km = apart_km(points.take(rivals, axis=0), spread(by_chosen, points[chosen]))
    own = spread(by_chosen, scores[chosen])
    lead = np.where(scores[rivals] > own, _RULED_OUT, scores[rivals]) - own
    weights = np.exp(_SHARPNESS * lead)
    weights /= spread(by_chosen, by_chosen.sum(weights))
    columns = {"score": scores[chosen], "expected km": by_chosen.sum(weights * np.log(km + ERROR_FLOOR_KM))}
    for reach in _OUTLOOK_KM:
        columns[f"weight beyond {reach} km"] = by_chosen.sum(weights * (km > reach))
        columns[f"best rival beyond {reach} km"] = greatest(by_chosen, np.where(km > reach, lead, _NO_RIVAL))
    return np.column_stack([columns[name] for name in OUTLOOK])


@dataclass(frozen=True)
class Trees:
    """Each model is LightGBM's own while it is being fitted, and its text once it has been saved."""

    features: Sequence[str]
    """The names of the scorer's columns. The sizer has these, and then `OUTLOOK`."""
    scorer: "Booster | str"
    """Predicts minus the log of a proposal's error."""
    sizer: "Booster | str"
    """Predicts the log of the radius."""
    widening: float
    """Added to that log, so that the radii held their share of the records kept back from fitting."""

    @cached_property
    def _stages(self) -> list[Forest]:
        return [Forest(trees) for trees in batched(read_trees(_text(self.scorer)), _TREES_IN_A_STAGE)]

    @cached_property
    def _sizing(self) -> Forest:
        return Forest(read_trees(_text(self.sizer)))

    def scores(self, features: Array, by_question: Groups, wants_all: Array) -> Array:
        """A proposal that falls far behind is scored no further, and stays as far behind its question's best.

        Where a question wants alternatives too, they must fall farther.
        """
        scores, behind, running = np.zeros(len(features)), np.zeros(len(features)), np.arange(len(features))
        best, leeway = np.zeros(len(by_question)), spread(by_question, wants_all * _LEEWAY_FOR_ALTERNATIVES)
        for stage, forest in enumerate(self._stages):
            scores[running] += forest.predict(features)
            still = only(by_question, running)
            best = greatest(still, scores[running])
            behind[running] = spread(still, best) - scores[running]
            goes_on = (behind - leeway)[running] < _TOO_FAR_BEHIND[min(stage, len(_TOO_FAR_BEHIND) - 1)]
            if not goes_on.all():
                running, features = running[goes_on], features[goes_on]
        return spread(by_question, best) - behind

    def radii_km(self, features: Array, outlooks: Array) -> Array:
        return np.exp(self._sizing.predict(np.hstack([features, outlooks])) + self.widening)

    def save(self, path: Path) -> None:
        names = {"features": list(self.features), "outlook": OUTLOOK, "categories": CATEGORIES}
        models = {"scorer": _short(self.scorer), "sizer": _short(self.sizer), "widening": self.widening}
        path.write_text(json.dumps(names | models, indent=1), encoding="utf-8")


def _text(model: "Booster | str") -> str:
    return model if isinstance(model, str) else model.model_to_string()


def _short(model: "Booster | str") -> str:
    """LightGBM's own text format, to five figures and without what only training needs."""
    text = re.sub(r"(?m)^(tree_sizes|split_gain|leaf_weight|leaf_count|internal_\w+)=.*\n", "", _text(model))
    return re.sub(r"\d+\.\d{6,}(e[+-]\d+)?", lambda number: f"{float(number[0]):.5g}", text)


@cache
def load_trees(path: Path = SHIPPED) -> Trees:
    """Refuses a file that was fitted to other features than these: its scores would be nonsense, and look like none."""
    saved = json.loads(path.read_text(encoding="utf-8"))
    scorer, sizer = saved["scorer"], saved["sizer"]
    features = saved.get("features", [])
    faults = [f"'{name}' is not measured" for name in features if name not in FEATURES]
    if saved.get("outlook") != list(OUTLOOK):
        faults.append("its radius is sized from other measures")
    for feature, words in saved.get("categories", {}).items():
        if CATEGORIES.get(feature, [])[: len(words)] != words:
            faults.append(f"the values of '{feature}' are numbered differently")
    if (feature_count(scorer), feature_count(sizer)) != (len(features), len(features) + len(OUTLOOK)):
        faults.append("it does not name all its features")
    if faults:
        raise RelatumError(f"{path.name} does not suit this version of Relatum: {'; '.join(faults)}. Fit it again.")
    return Trees(features, scorer, sizer, saved["widening"])
