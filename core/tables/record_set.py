"""Specimen records held as columns, so that a million of them are small and can be worked on together.

A record's key is its place in the columns. Text that records share is stored once, so whatever depends only on the
text can be worked out once for each distinct value.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import count, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.intp]
_RECORDS_AT_ONCE = 10_000


@dataclass(slots=True, eq=False)
class Specimen:
    """One record by itself, for a prompt, a review or a message. Jobs hold `Records`."""

    record_id: str
    description: str
    latitude: float
    longitude: float
    uncertainty_m: float | None = None
    country: str = ""
    state: str = ""
    county: str = ""
    collector: str = ""
    date: str = ""
    withheld: bool = False
    """It may be evidence by the user's choice, but goes to no outside service."""
    taxa: str = ""
    """The codes of its taxon, and of any that its position rests on."""
    has_id: bool = True
    """False where `record_id` is only its row, which changes when the table is sorted."""


@dataclass(frozen=True, eq=False)
class Texts:
    """A column of text: the distinct values, and for each row the code of its value."""

    codes: NDArray[np.int32]
    values: Sequence[str]
    """No value is here twice. After `take`, some may belong to no row."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        code_of: dict[str, int] = defaultdict(count().__next__)  # A new value gets the next code.
        codes = np.fromiter(map(code_of.__getitem__, texts), np.int32)
        return cls(codes, list(code_of))

    @classmethod
    def joined(cls, parts: Sequence["Texts"]) -> "Texts":
        """The rows of all the parts, one part after another."""
        code_of: dict[str, int] = defaultdict(count().__next__)
        recoded = [part.each(code_of.__getitem__, np.int32) for part in parts]
        return cls(np.concatenate(recoded), list(code_of))

    @classmethod
    def first_filled(cls, columns: Sequence["Texts"]) -> "Texts":
        """For each row, its text in the first of the columns that has any."""
        stacked, rows = cls.joined(columns), np.arange(len(columns[0]))
        is_filled = stacked.is_filled().reshape(len(columns), len(rows))
        return stacked.take(is_filled.argmax(axis=0) * len(rows) + rows)

    @classmethod
    def where(cls, is_so: NDArray[np.bool_], text: str) -> "Texts":
        """The text in those rows, and "" in the others."""
        return cls(is_so.astype(np.int32), ["", text])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.values[self.codes[row]]

    def take(self, rows: NDArray[Any]) -> "Texts":
        return Texts(self.codes[rows], self.values)

    def compact(self) -> "Texts":
        """The same column without the values that no row has."""
        used, codes = np.unique(self.codes, return_inverse=True)
        return Texts(codes.astype(np.int32), [self.values[code] for code in used.tolist()])

    def each(self, function: Callable[[str], Any], dtype: Any = object) -> NDArray[Any]:
        """The function's result for every row. It is called once for each distinct value."""
        return np.fromiter(map(function, self.values), dtype, len(self.values))[self.codes]

    def is_filled(self) -> NDArray[np.bool_]:
        return self.each(bool, bool)

    def is_in(self, *texts: str) -> NDArray[np.bool_]:
        return self.each(texts.__contains__, bool)

    def changed(self, function: Callable[[str], str]) -> "Texts":
        """The column with the function applied to its text."""
        results = Texts.of(map(function, self.values))
        return results.take(self.codes.astype(np.intp))

    def tolist(self) -> list[str]:
        return [self.values[code] for code in self.codes.tolist()]


def distinct_rows(columns: Sequence[Texts]) -> tuple[Iterator[tuple[str, ...]], Keys]:
    """Each distinct combination of the columns' text, and for each row the number of its own."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        _, firsts, codes = np.unique(codes * len(column.values) + column.codes, return_index=True, return_inverse=True)
    return zip(*(column.take(firsts).tolist() for column in columns), strict=True), codes


def combined(columns: Sequence[Texts], function: Callable[..., str]) -> Texts:
    """The text that the function makes of each row's cells. It is called once for each distinct combination."""
    rows, codes = distinct_rows(columns)
    return Texts.of(starmap(function, rows)).take(codes)


@dataclass(frozen=True, eq=False)
class Records:
    """The fields of `Specimen`, as columns. A number that is not known is NaN."""

    record_id: Texts
    description: Texts
    latitude: NDArray[np.float64]
    longitude: NDArray[np.float64]
    uncertainty_m: NDArray[np.float64]
    country: Texts
    state: Texts
    county: Texts
    collector: Texts
    date: Texts
    withheld: NDArray[np.bool_]
    taxa: Texts
    has_id: NDArray[np.bool_]

    @classmethod
    def of(cls, specimens: Sequence[Specimen]) -> "Records":
        columns: list[Any] = []
        for field in fields(Specimen):
            values = [getattr(specimen, field.name) for specimen in specimens]
            if field.type is str:
                columns.append(Texts.of(values))
            else:
                columns.append(np.array(values, bool if field.type is bool else float))
        return cls(*columns)

    @classmethod
    def joined(cls, parts: Sequence["Records"]) -> "Records":
        """The records of all the parts, one part after another."""
        columns: list[Any] = [
            Texts.joined(same) if isinstance(same[0], Texts) else np.concatenate(same)
            for same in zip(*(part._columns() for part in parts), strict=True)
        ]
        return cls(*columns)

    def __len__(self) -> int:
        return len(self.latitude)

    def __getitem__(self, key: int) -> Specimen:
        cells: list[Any] = [one[key] if isinstance(one, Texts) else one[key].item() for one in self._columns()]
        specimen = Specimen(*cells)
        if np.isnan(self.uncertainty_m[key]):
            specimen.uncertainty_m = None
        return specimen

    def __iter__(self) -> Iterator[Specimen]:
        for start in range(0, len(self), _RECORDS_AT_ONCE):
            some = self.take(np.arange(start, min(start + _RECORDS_AT_ONCE, len(self))))
            for specimen in map(Specimen, *(column.tolist() for column in some._columns())):
                if specimen.uncertainty_m is not None and math.isnan(specimen.uncertainty_m):
                    specimen.uncertainty_m = None
                yield specimen

    def take(self, keys: Keys | NDArray[np.bool_]) -> "Records":
        """Some of the records, which are numbered from 0 again."""
        columns: list[Any] = [one.take(keys) if isinstance(one, Texts) else one[keys] for one in self._columns()]
        return Records(*columns)

    def compact(self) -> "Records":
        """The same records, without the text of any that were not taken."""
        columns: list[Any] = [one.compact() if isinstance(one, Texts) else one for one in self._columns()]
        return Records(*columns)

    def _columns(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]
