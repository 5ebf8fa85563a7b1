"""Runs the boosted trees that LightGBM fitted, with numpy alone, since LightGBM's wheel does not load on a stock Mac.

Rows are not led down the trees one by one. Every question that the trees ask is put to a whole column at once. Then,
from the bottom up, each fork picks for every row one of the two leaves that its branches have picked. Leaves are
numbered in single bytes, of which the processor handles dozens in one step.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...errors import RelatumError
from ...geodesy import Array

_ROWS_AT_ONCE = 1024  # More would not stay in the processor's cache.
_MOST_LEAVES = 256
# The bits of LightGBM's "decision_type". It may also split on categories, or take zero for missing; these trees do not.
_MISSING_GOES_LEFT, _HAS_SEEN_MISSING = 2, 8


class Tree(NamedTuple):
    """A list for each field of the forks, and the leaves' values. A branch is a fork's number, or ~n for leaf n."""

    feature: list[int]
    threshold: list[float]
    missing_goes_left: list[bool]
    left: list[int]
    right: list[int]
    values: list[float]


def feature_count(text: str) -> int:
    """Of a model in LightGBM's text format."""
    return int(_fields(text.partition("\nTree=")[0])["max_feature_idx"][0]) + 1


def read_trees(text: str) -> list[Tree]:
    """From LightGBM's text format."""
    return [_tree(_fields(block)) for block in text.partition("end of trees")[0].split("\nTree=")[1:]]


def _fields(block: str) -> dict[str, list[str]]:
    return {name: cells.split() for name, _, cells in (line.partition("=") for line in block.splitlines())}


def _tree(block: dict[str, list[str]]) -> Tree:
    feature, kinds, left, right = (
        list(map(int, block[name])) for name in ("split_feature", "decision_type", "left_child", "right_child")
    )
    threshold, values = (list(map(float, block[name])) for name in ("threshold", "leaf_value"))
    is_plain = not any(kind & ~(_MISSING_GOES_LEFT | _HAS_SEEN_MISSING) for kind in kinds)
    if not is_plain or len(values) > _MOST_LEAVES or block.get("is_linear") == ["1"]:
        raise RelatumError(f"Relatum runs only trees that split on numbers, with up to {_MOST_LEAVES} plain leaves.")
    # A fork that never saw a missing value takes it for zero.
    goes_left = [
        bool(kind & _MISSING_GOES_LEFT) if kind & _HAS_SEEN_MISSING else limit >= 0
        for kind, limit in zip(kinds, threshold, strict=True)
    ]
    return Tree(feature, threshold, goes_left, left, right, values)


class _Fork(NamedTuple):
    height: int
    """The most forks between it and a leaf."""
    node: tuple[int, int]
    """Its tree's number, and its own."""
    question: tuple[bool, int, float]
    """Whether it asks "above?" and not "at most?"; then of which feature, and the threshold."""
    if_yes: tuple[int, int]
    if_no: tuple[int, int]


def _forks(number: int, tree: Tree) -> list[_Fork]:
    """Each question is put so that a missing value, which fails every comparison, goes its own way on a "no"."""
    forks: dict[int, _Fork] = {}
    for at in reversed(range(len(tree.feature))):  # A fork's branches come after it.
        branches, asks_above = (tree.left[at], tree.right[at]), tree.missing_goes_left[at]
        height = max((forks[branch].height + 1 for branch in branches if branch >= 0), default=0)
        if_yes, if_no = reversed(branches) if asks_above else branches
        question = asks_above, tree.feature[at], tree.threshold[at]
        forks[at] = _Fork(height, (number, at), question, (number, if_yes), (number, if_no))
    return list(forks.values())


class Forest:
    """Some trees, laid out to be run on many rows at once. Threads may share it."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        forks = sorted(fork for number, tree in enumerate(trees) for fork in _forks(number, tree))
        questions = {question: at for at, question in enumerate(sorted({fork.question for fork in forks}))}
        self._first_above = sum(not asks_above for asks_above, _, _ in questions)
        self._features = np.array([feature for _, feature, _ in questions], np.intp)
        thresholds = np.array([threshold for _, _, threshold in questions])[:, None]
        self._thresholds = {np.dtype(np.float64): thresholds, np.dtype(np.float32): _rounded_down(thresholds)}

        # The table of picks has a line for each leaf number, which never changes, and then one for each fork.
        self._leaves = max(len(tree.values) for tree in trees)
        line_of = {(number, ~leaf): leaf for number in range(len(trees)) for leaf in range(self._leaves)}
        line_of |= {fork.node: self._leaves + at for at, fork in enumerate(forks)}
        self._lines = self._leaves + len(forks)
        self._levels = [
            np.array([(questions[one.question], line_of[one.if_yes], line_of[one.if_no]) for one in level]).T.copy()
            for _, level in groupby(forks, lambda fork: fork.height)
        ]
        self._roots = np.array([line_of.get((number, 0), 0) for number in range(len(trees))])
        self._values = np.concatenate([tree.values for tree in trees])
        self._first_leaves = np.cumsum([0, *(len(tree.values) for tree in trees[:-1])])[:, None]

    def predict(self, rows: Array) -> Array:
        """The sum of the leaves that each row comes to. Rows are of 32-bit or 64-bit floats."""
        sums = np.empty(len(rows))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            leaves = self._leaves_reached(self._answers(rows[start : start + _ROWS_AT_ONCE]))
            # Python's sum adds tree after tree, as LightGBM does. numpy's takes another order for a single row.
            sums[start : start + _ROWS_AT_ONCE] = sum(self._values.take(leaves + self._first_leaves))
        return sums

    def _answers(self, rows: Array) -> Array:
        """A line of 1 for yes and 0 for no, for each question."""
        asked, thresholds = rows.T.take(self._features, axis=0), self._thresholds[rows.dtype]
        answers, split = np.empty(asked.shape, bool), self._first_above
        np.less_equal(asked[:split], thresholds[:split], out=answers[:split])
        np.greater(asked[split:], thresholds[split:], out=answers[split:])
        return answers.view(np.uint8)

    def _leaves_reached(self, answers: Array) -> Array:
        picks, done = np.empty((self._lines, answers.shape[1]), np.uint8), self._leaves
        picks[:done] = np.arange(done)[:, None]
        for questions, if_yes, if_no in self._levels:
            # no + answer * (yes - no), which is many times quicker than np.where. Bytes wrap round, and back again.
            otherwise, step = picks.take(if_no, axis=0), picks.take(if_yes, axis=0)
            step -= otherwise
            step *= answers.take(questions, axis=0)
            np.add(otherwise, step, out=picks[done : done + len(step)])
            done += len(step)
        return picks.take(self._roots, axis=0)


def _rounded_down(thresholds: Array) -> Array:
    """In 32 bits, such that every 32-bit number stays on its own side."""
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)
