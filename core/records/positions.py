"""A row's position in WGS 84, from whichever columns and coordinate system it uses."""

import re
from collections.abc import Mapping
from typing import Any

from .coordinates import (
    NO_COORDINATES,
    BadCoordinates,
    checked_position,
    is_blank,
    parse_angle,
    parse_metres,
    parse_number,
)
from .datums import WGS84, crs_named, utm_crs
from .table import Row, Table, cell_text

UNKNOWN_GRID = "coordinates out of range (if they are projected, choose their CRS under the advanced parameters)"

_DECIMAL = r"-?\d+(?:\.\d+)?"
_PAIRS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf'\{{"lat": *(?P<y>{_DECIMAL}), *"lon": *(?P<x>{_DECIMAL})\}}',
        rf"point *\( *(?P<x>{_DECIMAL}) +(?P<y>{_DECIMAL}) *\)",
        r"(?P<y>[^NS]{1,30}[NS])[ ,;/]*(?P<x>[^EWO]{1,30}[EWO])",
        r"\(?(?P<y>\S{1,30}?)(?: *[;/] *|,? +)(?P<x>\S{1,30}?)\)?",
        r"(?P<y>-?\d+\.\d+),(?P<x>-?\d+\.\d+)",
    )
]
_PARTS = ("minutes", "seconds", "hemisphere")
# Less than this is a slip in degrees rather than a grid's metres.
_LEAST_GRID_METRES = 10_000


class PositionReader:
    def __init__(self, table: Table, columns: Mapping[str, int], prefer_columns: bool = False) -> None:
        self._table, self._columns = table, columns
        self._prefer_columns = prefer_columns
        self._has_degrees = columns.keys() >= {"latitude", "longitude"}
        self._has_grid = columns.keys() >= {"northing", "easting"}
        self._has_parts = any(role.endswith(_PARTS) for role in columns)
        self.has_source = table.has_geometry or self._has_degrees or self._has_grid or "pair" in columns
        # A label's own coordinates stand in for a column that the table lacks, never for a cell left empty.
        self._uses_pair = not (table.has_geometry or self._has_degrees or self._has_grid)
        source = columns.get("pair" if self._uses_pair else "latitude")
        is_verbatim = source is not None and "verbatim" in table.header[source].lower()
        self._datum_role = "verbatim datum" if is_verbatim and "verbatim datum" in columns else "datum"

    def read(self, row: Row) -> tuple[float, float]:
        """The geometry where there is one, since that is what the user sees on the map; otherwise the columns."""
        if row.position is not None and not self._prefer_columns:
            return checked_position(*row.position)
        y, x = self._written(row)
        if _is_metres(y) or _is_metres(x):
            return self._from_grid(row, _metres(y), _metres(x))
        position = checked_position(parse_angle(y, "NS"), parse_angle(x, "EWO"))
        crs = crs_named(self._text(row, self._datum_role)) or self._table.crs or WGS84
        if crs == WGS84 or self._table.transform is None:
            return position
        shifted = self._table.transform(crs, position[1], position[0], True)
        return checked_position(*shifted) if shifted else position

    def unknown_datum(self, row: Row) -> str:
        """The row's datum, if it has one that could not be allowed for."""
        datum = self._text(row, self._datum_role)
        return "" if row.position is not None or self._table.crs or crs_named(datum) else datum

    def has_decimal_comma(self, row: Row) -> bool:
        return "," in self._text(row, "latitude")

    def _text(self, row: Row, role: str) -> str:
        text = cell_text(row.cells[self._columns[role]]) if role in self._columns else ""
        return "" if is_blank(text) else text

    def _written(self, row: Row) -> tuple[Any, Any]:
        if self._uses_pair and (text := self._text(row, "pair")):
            if pair := next(filter(None, (pattern.fullmatch(text) for pattern in _PAIRS)), None):
                return pair["y"], pair["x"]
            raise BadCoordinates("unreadable coordinates")
        if self._has_degrees and (not self._has_grid or self._text(row, "latitude")):
            return self._angle(row, "latitude"), self._angle(row, "longitude")
        if self._has_grid:
            return row.cells[self._columns["northing"]], row.cells[self._columns["easting"]]
        raise BadCoordinates(NO_COORDINATES)

    def _angle(self, row: Row, axis: str) -> Any:
        """Joined with any minutes, seconds and hemisphere that have columns of their own."""
        cell = row.cells[self._columns[axis]]
        if not self._has_parts or parse_number(degrees := cell_text(cell)) is None:
            return cell
        minutes, seconds, hemisphere = (self._text(row, f"{axis} {part}") for part in _PARTS)
        if degrees.lstrip("-").isdecimal() and "decimal" not in self._table.header[self._columns[axis]].lower():
            degrees = f"{degrees}° {minutes or 0}' {seconds or 0}"
        return degrees if degrees.startswith("-") else f"{degrees} {hemisphere[:1]}"

    def _from_grid(self, row: Row, north: float, east: float) -> tuple[float, float]:
        datum = self._text(row, self._datum_role)
        header = self._table.header[self._columns["easting"]] if self._has_grid else ""
        if transform := self._table.transform:
            for crs in filter(None, (crs_named(datum), self._table.crs, crs_named(header))):
                if position := transform(crs, east, north, False):
                    return checked_position(*position)
            crs = utm_crs(self._text(row, "zone"), datum, north)
            if crs and (position := transform(crs, east, north, False)):
                return checked_position(*position)
        raise BadCoordinates(UNKNOWN_GRID)


def _is_metres(value: Any) -> bool:
    """ "41,125" is degrees with a decimal comma, and "41 30 00" has minutes and seconds."""
    if (number := parse_number(value)) is not None:
        return abs(number) >= _LEAST_GRID_METRES
    return parse_metres(value) is not None and abs(_metres(value)) >= 100 * _LEAST_GRID_METRES


def _metres(value: Any) -> float:
    """No grid reference is given to the millimetre, so of two readings the larger is meant."""
    readings = [reading for comma in (False, True) if (reading := parse_metres(value, comma)) is not None]
    if not readings:
        raise BadCoordinates("unreadable coordinates")
    return max(readings, key=abs)
