"""Finds the reference descriptions that are most like a given one, by TF-IDF."""

import re
from array import array
from collections.abc import Iterable, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np
from scipy.sparse import csr_matrix, vstack

from ..geodesy import Array
from ..names.folding import fold
from ..names.lexicon import lexicon
from ..progress import Progress
from ..text.mentions import Reading

_TERM = re.compile(r"\d+(?:[./]\d+)?|[^\W\d_]+")
_SPELT_OUT = lexicon().meanings("abbreviations") | {"miles": "mi", "mile": "mi", "mount": "mountain"}
_MOST_COMMON = 1500
_DOCUMENTS_AT_ONCE = 10_000


def terms(description: str, readings: Sequence[Reading], county: int) -> list[int]:
    """As checksums, in order. The terms themselves would be most of a large job's memory."""
    words = [_SPELT_OUT.get(word, word) for word in _TERM.findall(fold(description))]
    found = {*words, *map(" ".join, pairwise(words))}
    for reading in readings:
        found.add(f"={reading.key}")
        found.add(f"={reading.key}:{reading.relation}:{reading.bearing}:{round(reading.distance_km or 0, 1)}")
        if reading.bearing is not None:
            found.add(f"={reading.key}:{round(reading.bearing / 45) % 8}")
        if county >= 0:
            found.add(f"={reading.key}@{county}")
    return sorted(set(map(crc32, map(str.encode, found))))


class SimilarTexts:
    def __init__(self, documents: Iterable[list[int]], progress: Progress) -> None:
        checksums, ends = _joined(documents)
        self._terms, counts = progress.wait_for(lambda: np.unique(checksums, return_counts=True))
        self._weights = np.log((len(ends) + 1) / (counts + 0.5)).astype(np.float32)
        # A very common term tells little, and looking it up would touch much of the reference.
        self._is_indexed = counts <= _MOST_COMMON
        self._unseen_weight = np.log(len(ends) + 1) / 2
        parts = []
        for start in range(0, max(len(ends) - 1, 1), _DOCUMENTS_AT_ONCE):
            progress.check()
            own = ends[start : start + _DOCUMENTS_AT_ONCE + 1]
            parts.append(self._matrix(checksums[own[0] : own[-1]], own - own[0]))
        self._index = progress.wait_for(lambda: vstack(parts, format="csr").T.tocsr())

    def search(self, documents: Iterable[list[int]], count: int, excluded: Sequence[int]) -> list[tuple[Array, Array]]:
        """For each document, the indices and cosines of the most similar, best first, leaving out its `excluded`."""
        products = self._matrix(*_joined(documents)) @ self._index
        found = []
        for (start, end), own in zip(pairwise(products.indptr.tolist()), excluded, strict=True):
            indices, cosines = products.indices[start:end], products.data[start:end]
            if len(cosines) > count:
                is_close = cosines >= np.partition(cosines, -count - 1)[-count - 1]
                indices, cosines = indices[is_close], cosines[is_close]
            best = np.lexsort((indices, -cosines))
            best = best[indices[best] != own][:count]
            found.append((indices[best], cosines[best]))
        return found

    def _matrix(self, checksums: Array, ends: Array) -> csr_matrix:
        """A row of unit length for each document, less the terms that are not indexed."""
        count = len(ends) - 1
        if not len(self._terms):
            return csr_matrix((count, 1), dtype=np.float32)
        rows = np.repeat(np.arange(count, dtype=np.int32), np.diff(ends))
        order = checksums.argsort()  # Looking them up in order is several times faster.
        columns = np.empty(len(order), dtype=np.int32)
        columns[order] = np.searchsorted(self._terms[:-1], checksums[order])
        is_seen = self._terms[columns] == checksums
        weights = np.where(is_seen, self._weights[columns], self._unseen_weight)
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        kept = is_seen & self._is_indexed[columns]
        return csr_matrix((weights[kept], (rows[kept], columns[kept])), (count, len(self._terms)), np.float32)


def _joined(documents: Iterable[list[int]]) -> tuple[Array, Array]:
    """All the checksums, and where each document starts and the last ends."""
    checksums, ends = array("I"), [0]
    for document in documents:
        checksums.extend(document)
        ends.append(len(checksums))
    return np.asarray(checksums), np.array(ends)
