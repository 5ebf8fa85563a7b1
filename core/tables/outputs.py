"""How an output table is declared, so that layers, files and docs all come from one declaration."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..batches import batched
from ..progress import SILENT, Progress

_ROWS_AT_ONCE = 2000
_COLUMN_LENGTH = 8_000


class Batch(NamedTuple):
    """Some rows of an output, by columns."""

    columns: list[Any]
    """Each is a list, an array or `Texts`. None, and NaN among numbers, is an empty cell."""
    shapes: Sequence[bytes | None]
    """Each row's geometry as WKB."""


class Column(NamedTuple):
    name: str
    type: type
    value: Callable[[Any], Any]
    help: str

    path: str = ""
    """The attribute of a row, if any, that `value` is to be given in its place."""
    is_users_text: bool = False
    """True for a text column of the user's own table."""

    def through(self, attribute: str) -> "Column":
        """The same column, for rows that hold this column's kind of row in an attribute."""
        return self._replace(path=f"{attribute}.{self.path}".rstrip("."))


@dataclass(frozen=True)
class Output:
    name: str
    columns: Sequence[Column]
    geometry_type: str = ""
    """A WKB type name, or "" for a plain table."""
    geometries: Callable[[Any], NDArray[Any]] | None = None
    """Shapely geometries in longitude and latitude, or None, for many rows at once."""
    rows_of: Callable[[Any], Any] = lambda results: results
    """Makes the rows from a job's results, where one result has several. It is given an iterator, or the columns."""

    by_columns: bool = False
    """The results are columns with `len` and `take(keys)`. Each `value`, and `geometries`, is then given many rows."""
    overflow: str = ""
    """The name of a last column whose cells are JSON lists, which a CSV file has past the end of its header."""

    def batches(self, results: Any, progress: Progress = SILENT, with_shapes: bool = True) -> Iterator[Batch]:
        """The output's cells, made as they are written."""
        output = self if with_shapes else replace(self, geometries=None)
        return output._from_columns(results, progress) if self.by_columns else output._from_rows(results, progress)

    def _from_columns(self, results: Any, progress: Progress) -> Iterator[Batch]:
        results = progress.wait_for(partial(self.rows_of, results))
        for start in progress.track(range(0, len(results), _COLUMN_LENGTH), every=1):
            rows = results.take(np.arange(start, min(start + _COLUMN_LENGTH, len(results))))
            parts = {path: attrgetter(path)(rows) if path else rows for path in self._paths()}
            with ThreadPoolExecutor(1) as thread:  # The shapes are made in libraries, outside Python's lock.
                shapes = thread.submit(self._shapes, rows)
                columns = [column.value(parts[column.path]) for column in self.columns]
            yield Batch(columns, shapes.result())

    def _from_rows(self, results: Sequence[Any], progress: Progress) -> Iterator[Batch]:
        for rows in batched(self.rows_of(progress.track(results)), _ROWS_AT_ONCE):
            progress.check()
            parts = {path: list(map(attrgetter(path), rows)) if path else rows for path in self._paths()}
            yield Batch([list(map(column.value, parts[column.path])) for column in self.columns], self._shapes(rows))

    def _paths(self) -> set[str]:
        return {column.path for column in self.columns}

    def _shapes(self, rows: Any) -> Sequence[bytes | None]:
        import shapely  # Here, so that the plugin loads without it.

        return shapely.to_wkb(self.geometries(rows)).tolist() if self.geometries else [None] * len(rows)


def cells_of(values: Any, column: Column) -> list[Any]:
    """A column of a batch as plain Python values."""
    if isinstance(values, list):
        return values
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        return [None if value != value else column.type(value) for value in values.tolist()]
    return list(values.tolist())


def rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
