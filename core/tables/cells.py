"""A table's cells held by columns, exactly as they were read, so that they can go back to the user unchanged."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..batches import batched
from ..errors import RelatumError
from ..progress import Progress
from .record_set import Keys, Texts
from .steps import EXTRA_CELLS
from .table import TOO_MANY_CELLS, Block, NotRegular, Row, Table, TextRows, cell_text

ARROW_TYPES = {str: pa.string(), float: pa.float64(), int: pa.int64(), bool: pa.bool_()}
MAX_CELLS = 500_000_000
_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Cells:
    header: Sequence[str]
    types: Sequence[type]
    columns: dict[int, Any]
    """Arrow arrays, by their position in the header. An empty cell is null."""
    numbers: NDArray[np.int64]
    """Each row's line in the file, or its feature's ID."""
    faults: Texts
    """Why a row's cells cannot be trusted."""
    points: NDArray[np.float64]
    """The latitude and longitude of each row's geometry, or NaN."""

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        """The rows of tables that have the same columns. Only some may have had rows longer than the header."""
        widest = max(parts, key=lambda part: len(part.header))
        columns = {
            at: pa.chunked_array([chunk for part in parts for chunk in part._chunks(at, column.type)], column.type)
            for at, column in widest.columns.items()
        }
        numbers, points = np.concatenate([one.numbers for one in parts]), np.concatenate([one.points for one in parts])
        return cls(widest.header, widest.types, columns, numbers, Texts.joined([one.faults for one in parts]), points)

    def _chunks(self, at: int, kind: Any) -> list[Any]:
        return list(self.columns[at].chunks) if at in self.columns else [pa.nulls(len(self), kind)]

    def __len__(self) -> int:
        return len(self.numbers)

    def texts(self, at: int | None, reading: Callable[[Any], str] = cell_text) -> Texts:
        """What a column's cells say. A column that the table lacks is empty."""
        if at is None or not len(self):
            return Texts.empty(len(self))
        encoded = pc.dictionary_encode(self.columns[at], null_encoding="encode")
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
        distinct = encoded.chunks[-1].dictionary
        # Text comes out of Arrow three times as fast by way of numpy.
        cells = distinct.to_numpy(zero_copy_only=False).tolist() if self.types[at] is str else distinct.to_pylist()
        return Texts.of(map(reading, cells)).take(codes)

    def named(self, name: str) -> Texts:
        """The same, for one of Relatum's own columns."""
        return self.texts(self.header.index(name) if name in self.header else None)

    def take(self, at: int, keys: Keys) -> Any:
        """Some cells of a column. The keys are in order."""
        # Arrow would join all of the column's pieces before taking from them.
        stretch = self.columns[at].slice(keys[0], keys[-1] - keys[0] + 1).combine_chunks()
        return stretch if len(stretch) == len(keys) else stretch.take(keys - keys[0])


def gather(table: Table, progress: Progress, wanted: Collection[int] | None = None) -> Cells:
    """Reads the rows into columns: those at the `wanted` positions, or else all."""
    kept = sorted(range(len(table.header)) if wanted is None else wanted)
    if isinstance(table.rows, TextRows):
        with suppress(NotRegular):
            return _from_blocks(table, table.rows.in_blocks(), kept, progress)
    return _from_rows(table, kept, progress)


def _from_blocks(table: Table, blocks: Iterable[Block], kept: Sequence[int], progress: Progress) -> Cells:
    _require_size(table, table.size * len(kept))
    chunks: dict[int, list[Any]] = {at: [] for at in kept}
    numbers = [np.empty(0, np.int64)]
    for block in blocks:
        progress.report(block.numbers.max(initial=0) / (table.size + 1))
        numbers.append(block.numbers)
        for at in kept:
            chunks[at].append(_with_nulls(block.columns[at]))
    columns = {at: pa.chunked_array(own, pa.string()) for at, own in chunks.items()}
    count = sum(map(len, numbers))
    no_faults, no_points = Texts(np.zeros(count, np.int32), [""]), np.full((count, 2), np.nan)
    types = [str] * len(table.header)
    return _with_extra_cells(Cells(table.header, types, columns, np.concatenate(numbers), no_faults, no_points), {})


def _from_rows(table: Table, kept: Sequence[int], progress: Progress) -> Cells:
    width = len(table.header)
    types = list(table.types) or [str] * width
    chunks: dict[int, list[Any]] = {at: [] for at in kept}
    numbers, points = [np.empty(0, np.int64)], [np.empty((0, 2))]
    faults: list[str] = []
    extras: dict[int, str] = {}
    for rows in batched(progress.track(table.rows, table.size), max(_CELLS_AT_ONCE // max(width, 1), 1)):
        _require_size(table, max(table.size, len(faults)) * len(kept))
        by_column = list(zip(*(row.cells for row in rows), strict=False))
        for at in kept:
            chunks[at].append(_array(by_column[at], types[at]))
        extras |= {len(faults) + at: _extra_cells(row, width) for at, row in enumerate(rows) if len(row.cells) > width}
        numbers.append(np.array([row.number for row in rows]))
        faults += [row.fault for row in rows]
        points.append(np.array([row.position or (np.nan, np.nan) for row in rows]))
    columns = {at: pa.chunked_array(own, ARROW_TYPES[types[at]]) for at, own in chunks.items()}
    cells = Cells(table.header, types, columns, np.concatenate(numbers), Texts.of(faults), np.concatenate(points))
    return _with_extra_cells(cells, extras)


def _require_size(table: Table, cells: int) -> None:
    if cells > MAX_CELLS:
        raise RelatumError(f"{table.name} has more than {MAX_CELLS:,} cells. Split it, or leave out columns.")


def _array(values: Sequence[Any], kind: type) -> Any:
    if kind is not str:
        return pa.array(values, ARROW_TYPES[kind])
    return _with_nulls(pa.array(values, pa.string())) if any(values) else _empty(len(values))


def _with_nulls(texts: Any) -> Any:
    is_empty = pc.equal(texts, "")
    if is_empty.true_count == len(texts):
        return _empty(len(texts))
    return pc.if_else(is_empty, None, texts) if is_empty.true_count else texts


@lru_cache(maxsize=4)
def _empty(length: int) -> Any:
    """Most columns of a portal's download are empty, and can share their memory."""
    return pa.nulls(length, pa.string())


def _extra_cells(row: Row, width: int) -> str:
    return json.dumps(list(row.cells[width:]), ensure_ascii=False)


def _with_extra_cells(cells: Cells, extras: dict[int, str]) -> Cells:
    """Cells past the header's end get a column. A row that has any there, from an earlier step, is still faulty."""
    if EXTRA_CELLS in cells.header and cells.header.index(EXTRA_CELLS) in cells.columns:
        earlier = cells.named(EXTRA_CELLS).changed(lambda text: text and TOO_MANY_CELLS)
        cells = replace(cells, faults=Texts.first_filled([cells.faults, earlier]))
    if not extras:
        return cells
    column = pa.chunked_array([pa.array(map(extras.get, range(len(cells))), pa.string())])
    columns = cells.columns | {len(cells.header): column}
    return replace(cells, header=[*cells.header, EXTRA_CELLS], types=[*cells.types, str], columns=columns)
