"""Finds the reference descriptions that are most like a given one, by TF-IDF."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_matrix, diags

from ..geodesy import Array
from ..names.folding import fold
from ..names.lexicon import lexicon
from ..text.mentions import Reading

_TERM = re.compile(r"\d+(?:[./]\d+)?|[^\W\d_]+")
_SPELT_OUT = lexicon().meanings("abbreviations") | {"miles": "mi", "mile": "mi", "mount": "mountain"}
_MOST_COMMON = 1500


def terms(description: str, readings: Sequence[Reading], county: int) -> set[str]:
    words = [_SPELT_OUT.get(word, word) for word in _TERM.findall(fold(description))]
    found = {*words, *(f"{one} {other}" for one, other in pairwise(words))}
    for reading in readings:
        found.add(f"={reading.key}")
        found.add(f"={reading.key}:{reading.relation}:{reading.bearing}:{round(reading.distance_km or 0, 1)}")
        if reading.bearing is not None:
            found.add(f"={reading.key}:{round(reading.bearing / 45) % 8}")
        if county >= 0:
            found.add(f"={reading.key}@{county}")
    return found


class SimilarTexts:
    def __init__(self, documents: Sequence[set[str]]) -> None:
        self._columns: dict[str, int] = {}
        # Sorted, so that sums, and so ties, come out the same in every process.
        rows = [[self._columns.setdefault(term, len(self._columns)) for term in sorted(one)] for one in documents]
        presence = self._matrix(rows)
        counts = np.asarray(presence.sum(axis=0)).ravel()
        self._weights = np.log((len(documents) + 2) / (counts + 0.5))
        self._unseen_weight = np.log(len(documents) + 2) / 2
        # A very common term tells little, and looking it up would touch much of the reference.
        self._index = (self._scaled(presence, 0) @ diags((counts <= _MOST_COMMON) * 1.0)).T.tocsr()
        self._index.eliminate_zeros()

    def search(self, documents: Sequence[set[str]], count: int, excluded: Sequence[int]) -> list[tuple[Array, Array]]:
        """For each document, the indices and cosines of the most similar, best first, leaving out its `excluded`."""
        rows = [sorted(self._columns[term] for term in one if term in self._columns) for one in documents]
        unseen = np.array([len(one) - len(row) for one, row in zip(documents, rows, strict=True)])
        products = self._scaled(self._matrix(rows), unseen) @ self._index
        found = []
        for (start, end), own in zip(pairwise(products.indptr), excluded, strict=True):
            indices, cosines = products.indices[start:end], products.data[start:end]
            best = np.argpartition(-cosines, count)[: count + 1] if len(cosines) > count else np.arange(len(cosines))
            best = best[np.lexsort((indices[best], -cosines[best]))]
            best = best[indices[best] != own][:count]
            found.append((indices[best], cosines[best]))
        return found

    def _matrix(self, rows: Sequence[Sequence[int]]) -> csr_matrix:
        ends = np.cumsum([0, *map(len, rows)])
        columns = np.fromiter((column for row in rows for column in row), dtype=np.int32, count=ends[-1])
        return csr_matrix((np.ones(len(columns)), columns, ends), shape=(len(rows), max(len(self._columns), 1)))

    def _scaled(self, presence: csr_matrix, unseen: Array | int) -> csr_matrix:
        lengths = np.sqrt(presence @ self._weights**2 + unseen * self._unseen_weight**2)
        return diags(1 / np.maximum(lengths, 1e-9)) @ presence @ diags(self._weights)
