"""Tables that go back to the user whole: every row and every column that came in, and some more."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..errors import RelatumError
from ..geodesy import Array, points_at
from ..outputs import Column, Output
from ..progress import Progress
from ..records.columns import find_columns
from ..records.coordinates import parse_number
from ..records.exclusions import ESTIMATED
from ..records.specimens import ReadOptions, Specimen, SpecimenReader, skipped_record
from ..records.table import Row, SkippedRow, Table, cell_text

_SHARED_CELLS = 20_000
_ROLE_OF = {
    "decimalLatitude": "latitude",
    "decimalLongitude": "longitude",
    "coordinateUncertaintyInMeters": "uncertainty",
}


class Record(NamedTuple):
    cells: Sequence[Any]
    specimen: Specimen
    unusable: str
    unplaced: str
    number: int

    @property
    def is_evidence(self) -> bool:
        return not self.unusable and not self.unplaced


class Term(NamedTuple):
    name: str
    type: type
    help: str


@dataclass
class WholeTable:
    name: str
    header: list[str]
    types: list[type]
    roles: dict[str, int]
    records: list[Record]

    @property
    def evidence(self) -> list[Specimen]:
        return [record.specimen for record in self.records if record.is_evidence]

    def placed_and_others(self) -> tuple[list[Specimen], list[Specimen]]:
        """The records that have coordinates of their own, and the rest."""
        own = [not one.unplaced and one.unusable != ESTIMATED for one in self.records]
        pairs = list(zip(own, (one.specimen for one in self.records), strict=True))
        return [one for is_own, one in pairs if is_own], [one for is_own, one in pairs if not is_own]

    def skipped(self) -> list[SkippedRow]:
        """The rows that are not evidence."""
        return [
            skipped_record(self.name, number, specimen, unusable or unplaced)
            for _, specimen, unusable, unplaced, number in self.records
            if unusable or unplaced
        ]


def read_whole(table: Table, options: ReadOptions, progress: Progress, needs_position: bool = False) -> WholeTable:
    whole = read_part(table, options, progress, needs_position)
    if not whole.records:
        raise RelatumError(f"{table.name} is empty: it has no records.")
    return whole


def read_part(table: Table, options: ReadOptions, progress: Progress, needs_position: bool = False) -> WholeTable:
    """One of several files that make up a table, so it may be empty."""
    reader = SpecimenReader(table, options, needs_position=needs_position)
    width = len(table.header)
    records = []
    shared = lru_cache(_SHARED_CELLS)(lambda text: text)  # Most columns have few values, which then take no memory.
    for row in progress.track(table.rows, table.size):
        cells = [shared(cell) if type(cell) is str else cell for cell in row.cells]
        inspection = reader.inspect(Row(row.number, cells, *row[2:]))
        if any(map(cell_text, cells[width:])):  # Cells past the header's end join the last one, so that none is lost.
            cells = [*cells[: width - 1], ", ".join(map(cell_text, cells[width - 1 :]))]
        records.append(Record(tuple(cells[:width]), *inspection, row.number))
    return WholeTable(table.name, _distinct(table.header), list(table.types) or [str] * width, reader.columns, records)


def _distinct(header: Sequence[str]) -> list[str]:
    names: dict[str, str] = {}
    for position, name in enumerate(header, start=1):
        if not name or name.lower() in names:
            name = f"{name or 'column'}_{position}"
        names[name.lower()] = name
    return list(names.values())


class FilledRow(NamedTuple):
    cells: list[Any]
    position: tuple[float, float]


class Layout:
    """Finds each term among the table's columns, or adds a column for it."""

    def __init__(self, table: WholeTable, terms: Sequence[Term]) -> None:
        self.names, self._types = list(table.header), list(table.types)
        self._original_types, self._has_degrees = list(table.types), "latitude" in table.roles
        found = find_columns(table.header, {term.name: (term.name,) for term in terms})
        found = {name: at for name, at in found.items() if len(table.header[at]) >= len(name)}
        found |= {name: table.roles[role] for name, role in _ROLE_OF.items() if role in table.roles}
        self.column_of: dict[str, int] = {}
        for term in terms:
            at = self.column_of[term.name] = found.get(term.name, len(self.names))
            if at == len(self.names):
                self.names.append(term.name)
                self._types.append(term.type)
            elif self._types[at] not in (str, term.type):
                self._types[at] = str if term.type is str else float

    def output(self, name: str, fill: Callable[[Iterator[Any]], Iterator[FilledRow]]) -> Output:
        columns = [
            Column(name, kind, itemgetter(at), "").through("cells")
            for at, (name, kind) in enumerate(zip(self.names, self._types, strict=True))
        ]
        return Output(name, columns, "Point", _points, fill)

    def text(self, record: Record, term: str) -> str:
        at = self.column_of[term]
        return cell_text(record.cells[at]) if at < len(record.cells) else ""

    def own_coordinates(self, record: Record) -> dict[str, Any]:
        """For a table that has them only as geometry, or in another form."""
        if self._has_degrees or record.unplaced:
            return {}
        return {"decimalLatitude": record.specimen.latitude, "decimalLongitude": record.specimen.longitude}

    def fill(self, record: Record, values: dict[str, Any], position: tuple[float, float] | None = None) -> FilledRow:
        cells = [*record.cells, *[None] * (len(self.names) - len(record.cells))]
        for term, at in self.column_of.items():
            if term in values or (at < len(record.cells) and self._types[at] != self._original_types[at]):
                cells[at] = _cast(values.get(term, cells[at]), self._types[at])
        return FilledRow(cells, position or (record.specimen.latitude, record.specimen.longitude))


def _cast(value: Any, kind: type) -> Any:
    if value is None or value == "":
        return None
    if kind is str:
        return np.format_float_positional(value, trim="-") if isinstance(value, float) else str(value)
    number = parse_number(value)
    return number if kind is float or number is None else math.ceil(number)


def _points(rows: Sequence[FilledRow]) -> Array:
    return points_at(row.position for row in rows)
