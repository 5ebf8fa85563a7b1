"""Specimen records held as columns, so that a million of them are small and can be worked on together.

A record's key is its place in the columns. Text that records share is stored once, so whatever depends only on the
text can be worked out once for each distinct value.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import count, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..folding import composed
from .elevations import Elevation, elevation_in_cell, elevation_in_description

Keys = NDArray[np.intp]
_RECORDS_AT_ONCE = 10_000
_FEW_ROWS = 1000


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
    municipality: str = ""
    island: str = ""
    higher_geography: str = ""
    """Its other areas, the widest first."""
    stated_elevation: str = ""
    """What its columns say of that, with the unit."""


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
        return cls(codes, tuple(code_of))  # The garbage collector goes through a list each time, but a tuple once.

    @classmethod
    def empty(cls, length: int) -> "Texts":
        """A column with no text. It takes no memory, however long it is."""
        return cls(np.broadcast_to(np.int32(0), length), [""])

    @classmethod
    def joined(cls, parts: Sequence["Texts"]) -> "Texts":
        """The rows of all the parts, one part after another."""
        filled = [part for part in parts if len(part)]
        if filled and all(part.values is filled[0].values for part in filled):
            return cls(np.concatenate([part.codes for part in filled]), filled[0].values)
        if not any(part.has_text for part in parts):
            return cls.empty(sum(map(len, parts)))
        code_of: dict[str, int] = defaultdict(count().__next__)
        recoded = [part.each(code_of.__getitem__, np.int32) for part in parts]
        return cls(np.concatenate(recoded), tuple(code_of))

    @classmethod
    def first_filled(cls, columns: Sequence["Texts"]) -> "Texts":
        """For each row, its text in the first of the columns that has any."""
        found = columns[0]
        for column in columns[1:]:
            if not found.has_text:
                found = column
            elif column.has_text and (rows := np.flatnonzero(~found.is_filled() & column.is_filled())).size:
                found = found.replaced(rows, column.take(rows).compact())
        return found

    @classmethod
    def where(cls, is_so: NDArray[np.bool_], text: str) -> "Texts":
        """The text in those rows, and "" in the others."""
        return cls(is_so.astype(np.int32), ["", text])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.values[self.codes[row]]

    @property
    def has_text(self) -> bool:
        """False for a column whose only value is "". It is quick, and does not look at the rows."""
        return len(self.values) > 1 or any(self.values)

    def take(self, rows: NDArray[Any]) -> "Texts":
        if isinstance(rows, np.ndarray) and rows.ndim == 1 and len(rows) > _FEW_ROWS and not self.has_text:
            return Texts.empty(int(rows.sum()) if rows.dtype == bool else len(rows))
        return Texts(self.codes[rows], self.values)

    def compact(self) -> "Texts":
        """The same column without the values that no row has."""
        if len(self) and not self.has_text:
            return self
        used, codes = np.unique(self.codes, return_inverse=True)
        return Texts(codes.astype(np.int32), tuple(map(self.values.__getitem__, used.tolist())))

    def each(self, function: Callable[[str], Any], dtype: Any = object) -> NDArray[Any]:
        """The function's result for every row. It is called once for each distinct value."""
        return np.fromiter(map(function, self.values), dtype, len(self.values))[self.codes]

    def is_filled(self) -> NDArray[np.bool_]:
        return self.codes != (self.values.index("") if "" in self.values else -1)

    def is_in(self, *texts: str) -> NDArray[np.bool_]:
        return self.each(texts.__contains__, bool)

    def changed(self, function: Callable[[str], str]) -> "Texts":
        """The column with the function applied to its text."""
        results = Texts.of(map(function, self.values))
        return results.take(self.codes.astype(np.intp))

    def replaced(self, rows: Keys, texts: "Texts") -> "Texts":
        """The column with other text in some of its rows."""
        both, source = Texts.joined([self, texts]), np.arange(len(self))
        source[rows] = np.arange(len(self), len(both))
        return both.take(source)

    def emptied(self, is_so: NDArray[np.bool_]) -> "Texts":
        """The column with "" in those rows."""
        rows = np.flatnonzero(is_so & self.is_filled())
        return self.replaced(rows, Texts.empty(len(rows))) if len(rows) else self

    def without(self, is_unwanted: Callable[[str], bool]) -> "Texts":
        """The column with "" for each text that is unwanted."""
        unwanted = set(filter(is_unwanted, self.values)) - {""}
        return self.changed(lambda text: "" if text in unwanted else text) if unwanted else self

    def composed(self) -> "Texts":
        """The column with its accents joined to their letters."""
        return self if all(composed(text) == text for text in self.values) else self.changed(composed)

    def tolist(self) -> list[str]:
        return [self.values[code] for code in self.codes.tolist()] if self.has_text else [""] * len(self)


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


class Elevations(NamedTuple):
    """The fields of `Elevation`, as columns; NaN for a record that gives none."""

    lowest_m: NDArray[np.float64]
    highest_m: NDArray[np.float64]
    precision_m: NDArray[np.float64]


def _elevations(column: Texts, read: Callable[[str], Elevation | None]) -> NDArray[np.float64]:
    texts = column.compact()
    found = np.full((len(texts.values), len(Elevation._fields)), np.nan)
    for code, elevation in enumerate(map(read, texts.values)):
        if elevation:
            found[code] = elevation
    return found[texts.codes]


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
    municipality: Texts
    island: Texts
    higher_geography: Texts
    stated_elevation: Texts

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

    @cached_property
    def elevation(self) -> "Elevations":
        """From each record's columns, or else from its description. It is read when first asked for."""
        found = _elevations(self.stated_elevation, elevation_in_cell)
        unstated = np.flatnonzero(np.isnan(found[:, 0]))
        found[unstated] = _elevations(self.description.take(unstated), elevation_in_description)
        return Elevations(*found.T)

    def _columns(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]
