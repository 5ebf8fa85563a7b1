"""Relatum's own running of boosted trees gives what LightGBM gives."""

import json

import lightgbm
import numpy as np
import pytest

from relatum.core.errors import RelatumError
from relatum.core.records.rank.forest import Forest, feature_count, read_trees
from relatum.core.records.rank.trees import SHIPPED


def awkward_rows(text, count, kind):
    """Values on the trees' own thresholds and next to them, with some missing, zero and infinite."""
    random, choices = np.random.default_rng(1), [[np.nan, 0, np.inf, -np.inf] for _ in range(feature_count(text))]
    for tree in read_trees(text):
        for feature, limit in zip(tree.feature, tree.threshold, strict=True):
            if 1e-30 < abs(limit) < 1e30:
                choices[feature] += [limit, *np.nextafter(kind(limit), np.array([-np.inf, np.inf], kind))]
    rows = np.column_stack([random.choice(values, count) for values in choices])
    return np.where(random.random(rows.shape) < 0.1, np.nan, rows).astype(kind)


@pytest.mark.parametrize("model", ["scorer", "sizer"])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_the_shipped_trees_give_lightgbms_numbers_to_the_last_bit(model, kind):
    text = json.loads(SHIPPED.read_text(encoding="utf-8"))[model]
    rows, forest = awkward_rows(text, 2500, kind), Forest(read_trees(text))
    expected = lightgbm.Booster(model_str=text).predict(rows, num_threads=1)
    for count in (2500, 1, 0):
        assert forest.predict(rows[:count]).tolist() == expected[:count].tolist()


def fitted(rows, targets, **settings):
    settings = {"verbose": -1, "num_threads": 1, "min_data_in_leaf": 2} | settings
    return lightgbm.train(settings, lightgbm.Dataset(rows, targets), 4)


@pytest.mark.parametrize(("leaves", "spread"), [(2, 1), (256, 1), (31, 0)])
def test_trees_of_any_size_run_even_one_that_never_splits(leaves, spread):
    rows = np.random.default_rng(2).normal(size=(2000, 3))
    model = fitted(rows, 1 + spread * np.sin(5 * rows).sum(axis=1), num_leaves=leaves)
    rows[::7, 0] = np.nan
    assert Forest(read_trees(model.model_to_string())).predict(rows).tolist() == model.predict(rows).tolist()


@pytest.mark.parametrize("settings", [{"num_leaves": 300}, {"linear_tree": True}, {"zero_as_missing": True}])
def test_trees_of_another_kind_are_refused(settings):
    rows = np.random.default_rng(3).normal(size=(3000, 3))
    with pytest.raises(RelatumError, match="only trees that split on numbers"):
        read_trees(fitted(rows, np.sin(5 * rows).sum(axis=1), **settings).model_to_string())
