"""How an output table is declared, so that layers, files and docs all come from one declaration."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

import shapely

from .bulk import batched
from .geodesy import Array
from .progress import SILENT, Progress

Feature = tuple[list[Any], bytes | None]
"""A row's cells, and its geometry as WKB."""
_ROWS_AT_ONCE = 2000


class Column(NamedTuple):
    name: str
    type: type
    value: Callable[[Any], Any]
    help: str

    path: str = ""
    """The attribute of a row, if any, that `value` is to be given in its place."""

    def through(self, attribute: str) -> "Column":
        """The same column, for rows that hold this column's kind of row in an attribute."""
        return self._replace(path=f"{attribute}.{self.path}".rstrip("."))


@dataclass(frozen=True)
class Output:
    name: str
    columns: Sequence[Column]
    geometry_type: str = ""
    """A WKB type name, or "" for a plain table."""
    geometries: Callable[[Sequence[Any]], Array] | None = None
    """Shapely geometries in longitude and latitude, or None, for many rows at once."""
    rows_of: Callable[[Iterator[Any]], Iterator[Any]] = iter
    """Makes the rows from a job's results as they are written: all at once, they would double its memory."""

    def features(self, results: Sequence[Any], progress: Progress = SILENT) -> Iterator[list[Feature]]:
        """In batches."""
        rows = self.rows_of(progress.track(results))
        for batch in batched(rows, _ROWS_AT_ONCE):
            progress.check()
            paths = {column.path for column in self.columns}
            parts = {path: list(map(attrgetter(path), batch)) if path else batch for path in paths}
            cells = zip(*(map(column.value, parts[column.path]) for column in self.columns), strict=True)
            shapes = shapely.to_wkb(self.geometries(batch)) if self.geometries else [None] * len(batch)
            yield list(zip(map(list, cells), shapes, strict=True))


def rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
