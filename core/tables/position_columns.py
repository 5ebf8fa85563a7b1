"""The positions of all a table's rows. Plain decimals are read as columns, and only the rest row by row."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..progress import Progress
from .cells import Cells
from .coordinates import NO_COORDINATES, BadCoordinates, checked_position, metres_in_unit, parse_metres
from .positions import PositionReader
from .record_set import Keys, Texts, distinct_rows
from .table import cell_text

Positions = tuple[NDArray[np.float64], Texts]
"""The latitude and longitude of each row, and why any has none."""

_PLAIN_DECIMAL = r"^-?[0-9]{1,3}(\.[0-9]+)?$"
# A square's letters or its sheet, and then figures.
_MAY_BE_SQUARE = r"(?i)(?:[a-z] ?[0-9]{0,3}[ /:,.()-]{0,3}|/)[0-9]{2}"


def row_positions(cells: Cells, reader: PositionReader, progress: Progress) -> Positions:
    """A row's geometry where it has one, since that is what the user sees on the map; otherwise its cells."""
    has_point = ~np.isnan(cells.points[:, 0]) & (not reader.prefers_columns)
    points, reasons = np.full((len(cells), 2), np.nan), np.full(len(cells), "", object)
    if not has_point.all():
        points[~has_point], unread = written_positions(cells, reader, progress, ~has_point)
        reasons[~has_point] = unread.each(str)
    is_usual = has_point & _is_usual(cells.points)
    points[is_usual] = _rounded(cells.points[is_usual])
    for row in progress.watch(np.flatnonzero(has_point & ~is_usual).tolist()):
        try:
            points[row] = checked_position(*cells.points[row].tolist())
        except BadCoordinates as error:
            reasons[row] = str(error)
    points[cells.faults.is_filled()] = np.nan  # The cells may have slid into other columns.
    return points, Texts.first_filled([Texts.of(reasons), cells.faults])


def written_positions(cells: Cells, reader: PositionReader, progress: Progress, rows: Any = slice(None)) -> Positions:
    """What the rows' cells give, whatever their geometry."""
    keys = np.arange(len(cells))[rows]
    points = _plain_decimals(cells, reader)[keys]
    is_read = _is_usual(points)
    points[is_read], points[~is_read] = _rounded(points[is_read]), np.nan
    is_empty = np.ones(len(cells), bool)
    for source in reader.sources:
        is_empty &= cells.columns[source.y].is_null().to_numpy()
    reasons = Texts.where(is_empty[keys], NO_COORDINATES)
    if not len(rest := np.flatnonzero(~is_read & ~is_empty[keys])):
        return points, reasons
    points[rest], others = _row_by_row(cells, reader, progress, keys[rest])
    in_joined = np.arange(len(keys))
    in_joined[rest] = len(keys) + np.arange(len(rest))
    return points, Texts.joined([reasons, others]).take(in_joined)


def has_plain_decimals(cells: Cells, reader: PositionReader) -> NDArray[np.bool_]:
    """The rows whose best columns give WGS 84 degrees as they stand."""
    return _is_usual(_plain_decimals(cells, reader))


def radii_m(cells: Cells, roles: Mapping[str, int], role: str) -> NDArray[np.float64]:
    """The column with that role, in metres. "1,500" is one and a half in a row whose latitude has a decimal comma."""
    if role not in roles:
        return np.full(len(cells), np.nan)
    written = cells.texts(roles[role])
    has_comma = cells.texts(roles.get("latitude"), lambda cell: "," if "," in cell_text(cell) else "").is_filled()
    with_point, with_comma = (
        np.array([parse_metres(text, comma) for text in written.values], float)[written.codes]
        for comma in (False, True)
    )
    return np.where(has_comma, with_comma, with_point) * metres_in_unit(cells.header[roles[role]])


def square_radii_m(cells: Cells, reader: PositionReader, rows: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The radius of each of these rows whose position is a reference to a grid square. Elsewhere NaN."""
    radii, may_be = np.full(len(cells), np.nan), np.zeros(len(cells), bool)
    for source in reader.sources:
        if source.y == source.x and pa.types.is_string((column := cells.columns[source.y]).type):
            is_like = pc.and_not(pc.match_substring_regex(column, _MAY_BE_SQUARE), pc.match_substring(column, "°"))
            may_be |= is_like.fill_null(False).to_numpy()
    if may_be.any() and len(keys := np.flatnonzero(may_be & rows & ~has_plain_decimals(cells, reader))):
        distinct, codes = _distinct_cells(cells, reader, keys)
        radii[keys] = np.array([reader.square_radius_m(dict(zip(reader.used, own, strict=True))) for own in distinct])[
            codes
        ]
    return radii


def _plain_decimals(cells: Cells, reader: PositionReader) -> NDArray[np.float64]:
    """The numbers in the best pair of columns, where they are WGS 84 degrees as they stand. Elsewhere NaN."""
    if not (source := reader.decimal_source) or not len(cells):
        return np.full((len(cells), 2), np.nan)
    points = np.column_stack([_numbers(cells.columns[at]) for at in (source.y, source.x)])
    for at in source.datums:
        points[cells.texts(at).each(reader.needs_shift, bool)] = np.nan
    return points


def _numbers(column: Any) -> NDArray[np.float64]:
    if pa.types.is_boolean(column.type):
        return np.full(len(column), np.nan)
    if pa.types.is_string(column.type):
        column = pc.if_else(pc.match_substring_regex(column, _PLAIN_DECIMAL), column, None)
    return np.asarray(column.cast(pa.float64(), safe=False).to_numpy())


def _is_usual(points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Those that `checked_position` would only round."""
    return np.asarray((np.abs(points[:, 0]) <= 90) & (np.abs(points[:, 1]) <= 180) & (points != 0).all(axis=1))


def _rounded(degrees: NDArray[np.float64]) -> NDArray[np.float64]:
    """Exactly as `round` does it. Only near a half can numpy's answer differ."""
    rounded = degrees.round(7)
    is_near_half = np.abs(degrees * 1e7 % 1 - 0.5) < 1e-5
    rounded[is_near_half] = [round(value, 7) for value in degrees[is_near_half].tolist()]
    return rounded


def _distinct_cells(cells: Cells, reader: PositionReader, keys: Keys) -> tuple[Iterable[Sequence[str]], Keys]:
    """Each different set of these rows' cells of coordinates, and which of them each row has."""
    return distinct_rows([Texts.of(map(cell_text, cells.columns[at].take(keys).to_pylist())) for at in reader.used])


def _row_by_row(cells: Cells, reader: PositionReader, progress: Progress, keys: Keys) -> Positions:
    distinct, codes = _distinct_cells(cells, reader, keys)
    found: list[float] = []
    reasons = []
    for texts in progress.track(distinct, int(codes.max(initial=0))):
        try:
            position, reason = reader.read_cells(dict(zip(reader.used, texts, strict=True))), ""
        except BadCoordinates as error:
            position, reason = (math.nan, math.nan), str(error)
        found += position
        reasons.append(reason)
    return np.array(found, np.float64).reshape(-1, 2)[codes], Texts.of(reasons).take(codes)
