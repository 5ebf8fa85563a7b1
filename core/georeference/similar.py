"""Finds the reference descriptions that are most like a given one, by TF-IDF."""

import re
from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.sparse import csr_matrix

from ..geodesy import Array
from ..groups import Groups
from ..names.folding import fold
from ..names.lexicon import lexicon
from ..progress import Progress
from .descriptions import Descriptions
from .per_group import checksums, only, spread

NEIGHBOURS = 20
_WORD = re.compile(r"\d+(?:[./]\d+)?|[^\W\d_]+")
_SPELT_OUT = lexicon().meanings("abbreviations") | {"miles": "mi", "mile": "mi", "mount": "mountain"}
_MOST_COMMON = 1500
_ENOUGH_ROWS = 1000
_POSTINGS_AT_ONCE = 1_000_000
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
        postings, count = _postings(reference)
        progress.wait_for(postings.sort)
        terms, rows = _unpacked(postings)
        starts = np.flatnonzero(_is_new(terms))
        by_term = Groups(np.diff(starts, append=len(terms)).astype(np.int32))
        self._terms = terms[starts]
        self._weights = np.log(np.float32(count + 2) / (by_term.sizes + np.float32(0.5)), dtype=np.float32)
        self._unseen_weight = np.log(count + 2) / 2
        # A very common term tells little, and looking it up would touch much of the reference.
        is_indexed = by_term.sizes <= _MOST_COMMON
        ends = np.zeros(len(starts) + 1, np.int32)
        np.cumsum(by_term.sizes * is_indexed, out=ends[1:])

        # A part at a time, because a million records have forty million postings.
        squared_lengths, indexed_rows = np.zeros(count), np.empty(ends[-1], np.int32)
        cuts = [*np.unique(starts.searchsorted(np.arange(0, len(rows), _POSTINGS_AT_ONCE))).tolist(), len(starts)]
        parts = [slice(first, end) for first, end in pairwise(cuts) if end > first]
        for part in progress.watch(parts, every=1):
            sizes = by_term.sizes[part]
            own = rows[starts[part.start] :][: sizes.sum()]
            squared_lengths += np.bincount(own, np.repeat(self._weights[part] ** 2, sizes), count)
            indexed_rows[ends[part.start] : ends[part.stop]] = own[np.repeat(is_indexed[part], sizes)]
        del postings, terms, rows, starts
        values, lengths = np.repeat(self._weights, np.diff(ends)), np.sqrt(squared_lengths).astype(np.float32)
        for part in progress.watch(parts, every=1):
            span = slice(ends[part.start], ends[part.stop])
            values[span] /= lengths[indexed_rows[span]]
        self._index = csr_matrix((values, indexed_rows, ends), (len(self._terms), count))

    def search(self, terms: Terms, own_rows: Array) -> Neighbours:
        """The most similar reference rows for each description, leaving out its own row."""
        count = len(terms.by_description)
        found = Neighbours(np.full((count, NEIGHBOURS), -1), np.zeros((count, NEIGHBOURS), np.float32))
        if not len(self._terms):
            return found
        products = self._vectors(terms) @ self._index
        by_description = Groups(np.diff(products.indptr))
        close = np.flatnonzero(products.data >= spread(by_description, _cut_offs(products)))
        owners, rows = products.indptr.searchsorted(close, side="right") - 1, products.indices[close]
        order = np.lexsort((rows, -products.data[close], owners))
        order = order[rows[order] != own_rows[owners[order]]]
        ranks = Groups(np.bincount(owners[order], minlength=count)).ranks()
        best, ranks = order[ranks < NEIGHBOURS], ranks[ranks < NEIGHBOURS]
        found.rows[owners[best], ranks], found.cosines[owners[best], ranks] = rows[best], products.data[close[best]]
        return found

    def _vectors(self, terms: Terms) -> csr_matrix:
        """A row of unit length for each description, less the terms that are not looked up."""
        by_description, ends = terms.by_description, self._index.indptr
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
        used, row_ends = order[is_used], np.r_[0, only(by_description, is_used).sizes.cumsum()].astype(np.int32)
        shape = len(by_description), len(self._terms)
        return csr_matrix((weights[used].astype(np.float32), columns[used], row_ends), shape)


def _postings(reference: Iterable[Terms]) -> tuple[Array, int]:
    """Each term with a row that has it, and the number of rows."""
    postings, count = array("Q"), 0
    for by_description, terms in reference:
        postings.frombytes(_packed(terms, by_description.owner + count).tobytes())
        count += len(by_description)
    return np.frombuffer(postings, np.uint64), count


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
