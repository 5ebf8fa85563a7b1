"""Finds the reference descriptions that are most like a given one, by TF-IDF."""

import re
from array import array
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from scipy.sparse import csr_matrix

from ...folding import fold
from ...geodesy import Array
from ...groups import Groups
from ...language.lexicon import english
from ...per_group import checksums, only, spread
from ...progress import Progress
from .descriptions import Descriptions

NEIGHBOURS = 20
_WORD = re.compile(r"\d+(?:[./]\d+)?|[^\W\d_]+")
_SPELT_OUT = english().meanings("abbreviations") | {"miles": "mi", "mile": "mi", "mount": "mountain"}
_MOST_COMMON = 1500
_ENOUGH_ROWS = 1500
_TERMS_AT_ONCE = 2_000_000
_HALF = np.uint64(32)


class Terms(NamedTuple):
    """The terms of some descriptions, as checksums. The terms themselves would be most of a large job's memory."""

    by_description: Groups
    checksums: Array


class Neighbours(NamedTuple):
    """For each description, the most similar reference rows, best first. Short lists end with -1 and 0."""

    rows: Array
    cosines: Array


def terms_of(descriptions: Descriptions, numbers: Array, counties: Array) -> Terms:
    """Each description's words, its pairs of words, and its names: alone, with their offsets, and in its county."""
    written = [_WORD.findall(fold(descriptions.texts[number])) for number in numbers.tolist()]
    word_of = Groups.of_sizes(list(map(len, written))).owner
    words = np.fromiter(map(_word_number, chain.from_iterable(written)), np.int64, len(word_of))

    by_description, rows = descriptions.by_description.take(numbers)
    readings, reading_of = descriptions.readings.take(rows), by_description.owner
    names, county = readings.key.codes, counties[reading_of]
    bearing, tenths_km = np.nan_to_num(readings.bearing, nan=-1), np.round(np.nan_to_num(readings.distance_km) * 10)
    packed = [
        _terms(1, word_of, words),
        _terms(2, word_of[1:], words[:-1], words[1:])[word_of[:-1] == word_of[1:]],
        _terms(3, reading_of, names),
        _terms(4, reading_of, names, readings.relation.codes, bearing * 100, tenths_km),
        _terms(5, reading_of, names, np.round(bearing / 45) % 8)[bearing >= 0],
        _terms(6, reading_of, names, county)[county >= 0],
    ]
    ordered = np.sort(np.concatenate(packed))
    owners, terms = _unpacked(ordered[_is_new(ordered)])
    return Terms(Groups(np.bincount(owners, minlength=len(numbers))), terms)


def _terms(kind: int, owners: Array, *parts: Array) -> Array:
    """Terms of one kind, each packed with the description that has it."""
    return _packed(owners, checksums(kind, *parts) >> _HALF)


@lru_cache(maxsize=100_000)
def _word_number(word: str) -> int:
    return crc32(_SPELT_OUT.get(word, word).encode())


class SimilarTexts:
    """An index from each term to the reference rows that have it."""

    def __init__(self, reference: Iterable[Terms], progress: Progress) -> None:
        """`reference` gives the terms of all the rows, a batch at a time."""
        by_row, terms = _joined(reference)
        self._unseen_weight = np.log(len(by_row) + 2) / 2
        squared_lengths = np.zeros(len(by_row))
        # Columns that grow in place, since a million records have thirty million terms.
        distinct, weights, ends, indexed_rows = array("I"), array("f"), array("i", [0]), array("i")
        for own, rows in _in_order(by_row, terms, progress):
            starts = np.flatnonzero(_is_new(own))
            counts = np.diff(starts, append=len(own))
            rarity = np.log((len(by_row) + 2) / (counts + 0.5))
            squared_lengths += np.bincount(rows, np.repeat(rarity**2, counts), len(by_row))
            # A very common term tells little, and looking it up would touch much of the reference.
            is_indexed = counts <= _MOST_COMMON
            _extend(distinct, own[starts])
            _extend(weights, rarity)
            _extend(ends, len(indexed_rows) + np.cumsum(counts * is_indexed))
            _extend(indexed_rows, rows[np.repeat(is_indexed, counts)])
        self._terms, self._weights, self._ends, self._rows = map(np.asarray, (distinct, weights, ends, indexed_rows))
        self._lengths = np.sqrt(squared_lengths).astype(np.float32)

    def search(self, terms: Terms, own_rows: Array) -> Neighbours:
        """The most similar reference rows for each description, leaving out its own row."""
        count = len(terms.by_description)
        found = Neighbours(np.full((count, NEIGHBOURS), -1), np.zeros((count, NEIGHBOURS), np.float32))
        if not len(self._terms):
            return found
        products = self._cosines(terms)
        by_description = Groups(np.diff(products.indptr))
        close = np.flatnonzero(products.data >= spread(by_description, _cut_offs(products)))
        owners, rows = products.indptr.searchsorted(close, side="right") - 1, products.indices[close]
        order = np.lexsort((rows, -products.data[close], owners))
        order = order[rows[order] != own_rows[owners[order]]]
        ranks = Groups(np.bincount(owners[order], minlength=count)).ranks()
        best, ranks = order[ranks < NEIGHBOURS], ranks[ranks < NEIGHBOURS]
        found.rows[owners[best], ranks], found.cosines[owners[best], ranks] = rows[best], products.data[close[best]]
        return found

    def _cosines(self, terms: Terms) -> csr_matrix:
        """Between each description and the reference rows that share one of its rarer terms."""
        by_description, ends = terms.by_description, self._ends
        order = terms.checksums.argsort()  # Finding them in order is several times faster.
        columns = np.empty(len(order), np.int32)
        columns[order] = self._terms[:-1].searchsorted(terms.checksums[order])
        is_seen = self._terms[columns] == terms.checksums
        weights = np.where(is_seen, self._weights[columns], self._unseen_weight)
        weights /= spread(by_description, np.sqrt(by_description.sum(weights**2)))

        # The rarest terms tell the most and cost the least, so they are taken until enough rows have been touched.
        touched = (ends[columns + 1] - ends[columns]) * is_seen
        order = _packed(by_description.owner, touched).argsort(kind="stable")
        before = np.r_[0, touched[order].cumsum()]
        is_used = (touched[order] > 0) & (
            before[:-1] - spread(by_description, before[by_description.starts]) < _ENOUGH_ROWS
        )
        used = order[is_used]

        # Two sparse matrices, from the descriptions to those terms and from the terms to the reference rows.
        by_term, with_terms = Groups(touched[used]), only(by_description, is_used)
        rows = self._rows[spread(by_term, ends[columns[used]] - by_term.starts) + np.arange(by_term.sizes.sum())]
        to_terms = _matrix(with_terms, np.arange(len(used)), weights[used] * self._weights[columns[used]], len(used))
        cosines = to_terms @ _matrix(by_term, rows, np.ones(len(rows), np.float32), len(self._lengths))
        cosines.data /= self._lengths.take(cosines.indices)
        return cosines


def _matrix(by_row: Groups, columns: Array, values: Array, width: int) -> csr_matrix:
    ends = np.r_[0, by_row.sizes.cumsum()].astype(np.int32)
    return csr_matrix((values.astype(np.float32), columns.astype(np.int32), ends), (len(by_row), width))


def _joined(batches: Iterable[Terms]) -> Terms:
    sizes, terms = array("i"), array("I")
    for batch in batches:
        _extend(sizes, batch.by_description.sizes)
        _extend(terms, batch.checksums)
    return Terms(Groups.of_sizes(sizes), np.asarray(terms))


def _in_order(by_row: Groups, terms: Array, progress: Progress) -> Iterator[tuple[Array, Array]]:
    """The terms in order, each beside a row that has it. They come a range of checksums at a time."""
    bounds = np.linspace(0, 2**32, len(terms) // _TERMS_AT_ONCE + 2).astype(np.int64).tolist()
    for low, high in progress.watch(pairwise(bounds), every=1):
        within = np.flatnonzero((terms >= low) & (terms <= high - 1))
        yield _unpacked(np.sort(_packed(terms[within], by_row.starts.searchsorted(within, side="right") - 1)))


def _extend(column: "array[Any]", values: Array) -> None:
    column.frombytes(values.astype(column.typecode).tobytes())


def _cut_offs(products: csr_matrix) -> Array:
    """For each description, the least cosine that a neighbour can have. One more is kept, for its own row."""
    cut_offs, place = np.zeros(products.shape[0], np.float32), -NEIGHBOURS - 1
    cosines = products.data.copy()
    for number, (start, end) in enumerate(pairwise(products.indptr.tolist())):
        if end - start > NEIGHBOURS:
            cosines[start:end].partition(place)
            cut_offs[number] = cosines[end + place]
    return cut_offs


def _packed(first: Array, second: Array) -> Array:
    """Two 32-bit columns as one, which sorts many times faster than the pair."""
    return first.astype(np.uint64) << _HALF | second.astype(np.uint64)


def _unpacked(packed: Array) -> tuple[Array, Array]:
    halves = packed.astype("<u8", copy=False).view("<u4")
    return halves[1::2], halves[::2]


def _is_new(ordered: Array) -> Array:
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return is_new
