"""Rows that come in groups, such as the mentions of each place, and sums over all the groups at once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .geodesy import Array


@dataclass(frozen=True, eq=False)
class Groups:
    """Divides rows into groups. The rows of a group lie together, and a group may have none."""

    sizes: Array

    @classmethod
    def of_sizes(cls, sizes: ArrayLike) -> "Groups":
        return cls(np.asarray(sizes, dtype=np.intp))

    @classmethod
    def joined(cls, parts: Sequence["Groups"]) -> "Groups":
        """The groups of all the parts, one part after another."""
        return cls(np.concatenate([np.zeros(0, np.intp), *(part.sizes for part in parts)]))

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Array:
        """The first row of each group."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def owner(self) -> Array:
        """The group of each row."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    def ranks(self) -> Array:
        """Each row's place in its group, from 0."""
        return np.arange(len(self.owner)) - self.starts[self.owner]

    def span(self, group: int) -> slice:
        start = self.starts.item(group)
        return slice(start, start + self.sizes.item(group))

    def take(self, groups: Array, at_most: int | None = None) -> "tuple[Groups, Array]":
        """Some of the groups, and the rows that they had here; with `at_most`, only the first rows of each."""
        sizes = self.sizes[groups]
        taken = Groups(sizes if at_most is None else np.minimum(sizes, at_most))
        return taken, np.repeat(self.starts[groups] - taken.starts, taken.sizes) + np.arange(taken.sizes.sum())

    def batches(self, rows_at_once: int) -> list[Array]:
        """The numbers of the groups, cut into runs that have about this many rows."""
        firsts = np.unique(self.starts // rows_at_once, return_index=True)[1]
        return [np.arange(first, end) for first, end in pairwise([*firsts.tolist(), len(self)])]

    def split(self, values: list) -> Iterator[list]:
        """The values of each group in turn."""
        return (values[start:end] for start, end in pairwise([0, *np.cumsum(self.sizes).tolist()]))

    def sum(self, values: Array) -> Array:
        return np.bincount(self.owner, values, len(self))

    def any(self, values: Array) -> Array:
        return self.sum(values) > 0

    def distinct(self, *columns: Array) -> "tuple[Groups, Array]":
        """The same groups without the rows that repeat an earlier one in these columns, and the rows that are left."""
        rows = np.sort(first_rows(numbered(self.owner, *columns)))
        return Groups(np.bincount(self.owner[rows], minlength=len(self))), rows


def gather(labels: Array, count: int = 0) -> tuple[Groups, Array]:
    """The groups that the labels 0, 1, 2... make, and the order of the rows that brings each group together."""
    return Groups(np.bincount(labels, minlength=count)), labels.argsort(kind="stable")


def numbered(*columns: Array) -> Array:
    """Labels rows from 0 in sorted order, with one label for the rows that are equal in every column."""
    columns = _packed(columns)
    order = np.lexsort(columns[::-1]) if len(columns) > 1 else columns[0].argsort()
    is_new = np.zeros(len(order), dtype=bool)
    for column in columns:
        ordered = column[order]
        is_new[1:] |= ordered[1:] != ordered[:-1]
    labels = np.empty(len(order), dtype=np.intp)
    labels[order] = np.cumsum(is_new)
    return labels


def _packed(columns: tuple[Array, ...]) -> tuple[Array, ...]:
    """Whole numbers as the digits of one number, where they fit: one column is much quicker to sort than several."""
    if not len(columns[0]) or any(column.dtype.kind != "i" for column in columns):
        return columns
    lows = [int(column.min()) for column in columns]
    spans = [int(column.max()) - low + 1 for column, low in zip(columns, lows, strict=True)]
    if math.prod(spans) >= 2**62:
        return columns
    return (np.ravel_multi_index([column - low for column, low in zip(columns, lows, strict=True)], spans),)


def first_rows(labels: Array) -> Array:
    """The first row that has each label; labels run from 0 with none missing."""
    firsts = np.full(labels.max(initial=-1) + 1, len(labels))
    np.minimum.at(firsts, labels, np.arange(len(labels)))
    return firsts


def least_rows(labels: Array, *ranks: Array) -> Array:
    """For each label that occurs, in order, the row whose ranks are least. Of equal rows, the first."""
    order = np.lexsort((*ranks[::-1], labels))
    return order[np.flatnonzero(np.diff(labels[order], prepend=-1))]


def medians(values: Array, labels: Array) -> Array:
    """The median for each label; labels run from 0 with none missing."""
    groups = Groups(np.bincount(labels))
    by_value = values.argsort()
    ordered = values[by_value[labels[by_value].argsort(kind="stable")]]
    return (ordered[groups.starts + (groups.sizes - 1) // 2] + ordered[groups.starts + groups.sizes // 2]) / 2


def objects(values: Sequence[Any]) -> Array:
    """A column of any Python values. numpy by itself would look inside those that are sequences."""
    return np.fromiter(values, object, len(values))


def repeated(value: Any, count: int) -> Array:
    """A column whose rows all share one Python value."""
    return objects([value]).repeat(count)
