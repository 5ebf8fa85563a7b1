"""How an output table is declared, so that layers, files and docs all come from one declaration."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

import shapely

from .geodesy import Array

_ROWS_AT_ONCE = 2000


class Column(NamedTuple):
    name: str
    type: type
    value: Callable[[Any], Any]
    help: str

    def through(self, attribute: str) -> "Column":
        """The same column, for rows that hold this column's kind of row in an attribute."""
        inner, value = attrgetter(attribute), self.value
        return self._replace(value=lambda row: value(inner(row)))


@dataclass(frozen=True)
class Output:
    name: str
    columns: Sequence[Column]
    geometry_type: str = ""
    """A WKB type name, or "" for a plain table."""
    geometries: Callable[[Sequence[Any]], Array] | None = None
    """Shapely geometries in longitude and latitude, or None, for many rows at once."""

    def features(self, rows: Sequence[Any]) -> Iterator[list[tuple[list[Any], bytes | None]]]:
        """Batches of cells with their WKB."""
        getters = [column.value for column in self.columns]
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = rows[start : start + _ROWS_AT_ONCE]
            shapes = shapely.to_wkb(self.geometries(batch)) if self.geometries else [None] * len(batch)
            yield [([get(row) for get in getters], shape) for row, shape in zip(batch, shapes, strict=True)]


def rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
