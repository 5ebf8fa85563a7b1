"""Tables that go back to the user whole: every row and column that came in, with some cells and columns added."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..tables.cells import Cells
from ..tables.columns import find_columns
from ..tables.coordinates import parse_number
from ..tables.outputs import Column, Output
from ..tables.record_set import Keys
from ..tables.steps import EXTRA_CELLS, is_working_name
from ..tables.table import cell_text, written_text


class Term(NamedTuple):
    """A column that Relatum fills."""

    name: str
    type: type
    help: str


def find_terms(names: Sequence[str], terms: Sequence[Term]) -> dict[str, int]:
    """Where the table has a column for a term. A Darwin Core term may be spelt in the user's own way."""
    spelt_freely = find_columns(names, {term.name: (term.name,) for term in terms if not is_working_name(term.name)})
    # A name that a shapefile has cut short may stand for any of several terms.
    found = {term: at for term, at in spelt_freely.items() if len(names[at]) >= len(term)}
    return found | {term.name: names.index(term.name) for term in terms if term.name in names}


class Layout:
    """The columns of such a table: the user's, and after them one for each term that has none among those."""

    def __init__(
        self,
        cells: Cells,
        names: Mapping[int, str],
        terms: Sequence[Term],
        found: Mapping[str, int],
        first: bool = False,
    ) -> None:
        """`names` has the input's columns that stay, and `found` those that hold a term.

        `first` puts new ones in front.
        """
        self.cells = cells
        self.names = dict(names)
        self.types = {at: cells.types[at] for at in names}
        self.column_of = {term.name: found.get(term.name, len(cells.header) + new) for new, term in enumerate(terms)}
        for term in terms:
            at = self.column_of[term.name]
            self.names.setdefault(at, term.name)
            # A column of whole numbers must now hold fractions, or text.
            if self.types.setdefault(at, term.type) not in (str, term.type):
                self.types[at] = str if term.type is str else float
        self.order = sorted(self.names, key=lambda at: (self.names[at] == EXTRA_CELLS, (at in names) == first))

    def is_added(self, term: str) -> bool:
        return self.column_of[term] >= len(self.cells.header)

    def output(self, name: str, leaving_out: Collection[str] = (), overflow: str = "") -> Output:
        """The declaration of the table, for results that are `Filling`."""
        hidden = {self.column_of[term] for term in leaving_out}
        own_texts = {at for at, kind in self.types.items() if kind is str and at < len(self.cells.header)}
        columns = [
            Column(self.names[at], self.types[at], _column_at(at), "", is_users_text=at in own_texts)
            for at in self.order
            if at not in hidden
        ]
        return Output(name, columns, "Point", Sheet.points, by_columns=True, overflow=overflow)


class Sheet:
    """Some rows of the table, being filled in. Rows are numbered from 0, and columns named by their terms."""

    def __init__(self, layout: Layout, keys: Keys) -> None:
        self.layout, self.keys = layout, keys
        self.positions: NDArray[np.float64] = np.full((len(keys), 2), np.nan)
        """The latitude and longitude of each row's point."""
        self._opened: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self.keys)

    def text(self, row: int, term: str) -> str:
        return cell_text(self.cell(row, term))

    def cell(self, row: int, term: str) -> Any:
        return self.cells_at(self.layout.column_of[term])[row]

    def put(self, row: int, term: str, value: Any) -> None:
        at = self.layout.column_of[term]
        self.cells_at(at)[row] = _cast(value, self.layout.types[at])

    def put_many(self, rows: Sequence[int], term: str, values: Sequence[Any]) -> None:
        """The values are of the term's own type, or NaN."""
        at = self.layout.column_of[term]
        cells, kind, is_added = self.cells_at(at), self.layout.types[at], self.layout.is_added(term)
        for row, value in zip(rows, values, strict=True):
            cells[row] = value if is_added and value == value else _cast(value, kind)

    def put_column(self, term: str, values: Any) -> None:
        """Replaces all the cells of one of Relatum's own columns."""
        at = self.layout.column_of[term]
        kind = self.layout.types[at]
        self._opened[at] = values if self.layout.is_added(term) else [_cast(one, kind) for one in _listed(values)]

    def cells_at(self, at: int) -> list[Any]:
        """A column as a list that can be changed."""
        if at not in self._opened:
            source, kind = self.layout.cells, self.layout.types[at]
            cells = source.take(at, self.keys).to_pylist() if at in source.columns else [None] * len(self)
            is_retyped = at in source.columns and source.types[at] is not kind
            self._opened[at] = [_cast(cell, kind) for cell in cells] if is_retyped else cells
        return self._opened[at]  # type: ignore[no-any-return, unused-ignore]

    def values(self, at: int) -> Any:
        """A column for writing. One that nothing was put into never becomes Python objects."""
        source = self.layout.cells
        is_untouched = at not in self._opened and at in source.columns and source.types[at] is self.layout.types[at]
        return source.take(at, self.keys) if is_untouched else self.cells_at(at)

    def points(self) -> NDArray[Any]:
        points = shapely.points(self.positions[:, ::-1])
        points[np.isnan(self.positions[:, 0])] = None
        return points  # type: ignore[no-any-return, unused-ignore]


@dataclass(frozen=True)
class Filling:
    """The rows of such a table, which are filled in a batch at a time as they are written."""

    layout: Layout
    keys: Keys
    fill: Callable[[Sheet], None]

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Keys) -> Sheet:
        sheet = Sheet(self.layout, self.keys[rows])
        self.fill(sheet)
        return sheet


def _column_at(at: int) -> Callable[[Sheet], Any]:
    return lambda sheet: sheet.values(at)


def _listed(values: Any) -> list[Any]:
    return values if isinstance(values, list) else list(values.tolist())


def _cast(value: Any, kind: type) -> Any:
    if value is None or value == "":
        return None
    if kind is str:
        return value if type(value) is str else written_text(value) or None
    number = parse_number(value)
    return number if kind is float or number is None else bool(number) if kind is bool else math.ceil(number)
