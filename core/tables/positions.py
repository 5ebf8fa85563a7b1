"""A row's position in WGS 84, from whichever columns and coordinate system it uses."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .columns import POSITION_ROLES, find_columns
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


class Source(NamedTuple):
    """Columns that hold a position."""

    y: int
    x: int
    """The same as `y`, where one cell holds both."""
    datums: tuple[int, ...]
    """The columns that may state its system. The first that is filled does."""
    is_grid: bool = False
    has_parts: bool = False
    """Whether the table's columns of minutes, seconds and hemispheres are this pair's."""
    is_only_for_metres: bool = False


class PositionReader:
    """A table may have several sources of a position. The first that a row fills gives its position."""

    def __init__(self, table: Table, columns: Mapping[str, int], prefer_columns: bool = False) -> None:
        self._header, self._columns = table.header, columns
        self.transform, self.crs = table.transform, table.crs
        self.prefers_columns = prefer_columns
        self.sources = _sources(table, columns)
        self.has_source = table.has_geometry or bool(self.sources)
        used = {columns[role] for role in POSITION_ROLES if role in columns}
        self.used = sorted(used.union(*((one.y, one.x, *one.datums) for one in self.sources)))
        """The positions of all the columns that may be read."""

    @property
    def decimal_source(self) -> Source | None:
        """The best source, if two plain numbers in it are degrees that need nothing from other columns."""
        if not self.sources or self.needs_shift(""):
            return None
        best = self.sources[0]
        return None if best.y == best.x or best.has_parts or best.is_only_for_metres else best

    def needs_shift(self, datum: str) -> bool:
        return (crs_named(datum) or self.crs or WGS84) != WGS84

    def read(self, row: Row) -> tuple[float, float]:
        """The geometry where there is one, since that is what the user sees on the map; otherwise the columns."""
        if row.position is not None and not self.prefers_columns:
            return checked_position(*row.position)
        return self.read_cells(row.cells)

    def read_cells(self, cells: Any) -> tuple[float, float]:
        """`cells` is anything that gives a cell for each position in `used`."""
        if (source := self.source_of(cells)) is None:
            raise BadCoordinates(NO_COORDINATES)
        y, x = self._written(cells, source)
        datum = self.datum_of(cells, source)
        if is_metres(y) or is_metres(x):
            return self._from_grid(cells, source, datum, _metres(y), _metres(x))
        position = checked_position(parse_angle(y, "NS"), parse_angle(x, "EWO"))
        crs = crs_named(datum) or self.crs or WGS84
        if crs == WGS84 or self.transform is None:
            return position
        shifted = self.transform(crs, position[1], position[0], True)
        return checked_position(*shifted) if shifted else position

    def source_of(self, cells: Any) -> Source | None:
        for source in self.sources:
            if _text(cells[source.y]) and (not source.is_only_for_metres or is_metres(cells[source.y])):
                return source
        return None

    def datum_of(self, cells: Any, source: Source) -> str:
        return next((text for at in source.datums if (text := _text(cells[at]))), "")

    def unknown_datum(self, cells: Any) -> str:
        """The row's datum, if it has one that could not be allowed for."""
        datum = self.datum_of(cells, source) if (source := self.source_of(cells)) else ""
        return "" if self.crs or crs_named(datum) else datum

    def _in_role(self, cells: Any, role: str) -> str:
        return _text(cells[self._columns[role]]) if role in self._columns else ""

    def _written(self, cells: Any, source: Source) -> tuple[Any, Any]:
        if source.y == source.x:
            if pair := next(filter(None, (pattern.fullmatch(_text(cells[source.y])) for pattern in _PAIRS)), None):
                return pair["y"], pair["x"]
            raise BadCoordinates("unreadable coordinates")
        if source.has_parts:
            return self._angle(cells, source.y, "latitude"), self._angle(cells, source.x, "longitude")
        return cells[source.y], cells[source.x]

    def _angle(self, cells: Any, at: int, axis: str) -> Any:
        """Joined with any minutes, seconds and hemisphere that have columns of their own."""
        if parse_number(degrees := cell_text(cells[at])) is None:
            return cells[at]
        minutes, seconds, hemisphere = (self._in_role(cells, f"{axis} {part}") for part in _PARTS)
        if degrees.lstrip("-").isdecimal() and "decimal" not in self._header[at].lower():
            degrees = f"{degrees}° {minutes or 0}' {seconds or 0}"
        return degrees if degrees.startswith("-") else f"{degrees} {hemisphere[:1]}"

    def _from_grid(self, cells: Any, source: Source, datum: str, north: float, east: float) -> tuple[float, float]:
        header = self._header[source.x] if source.is_grid else ""
        if transform := self.transform:
            for crs in filter(None, (crs_named(datum), self.crs, crs_named(header))):
                if position := transform(crs, east, north, False):
                    return checked_position(*position)
            crs = utm_crs(self._in_role(cells, "zone"), datum, north)
            if crs and (position := transform(crs, east, north, False)):
                return checked_position(*position)
        raise BadCoordinates(UNKNOWN_GRID)


def _sources(table: Table, columns: Mapping[str, int]) -> list[Source]:
    """The table's sources, best first: its degrees, any other pair such as those in parts, its grid, or one cell."""
    header = table.header
    rest = ["" if at in columns.values() else name for at, name in enumerate(header)]
    others = find_columns(rest, {role: POSITION_ROLES[role] for role in ("latitude", "longitude", "datum")})
    has_other_pair = others.keys() >= {"latitude", "longitude"} and not _is_verbatim(header[others["latitude"]])
    has_grid = columns.keys() >= {"northing", "easting"}
    has_parts = any(role.endswith(_PARTS) for role in columns)
    datum, other_datum, verbatim_datum = (
        () if at is None else (at,) for at in (columns.get("datum"), others.get("datum"), columns.get("verbatim datum"))
    )
    is_plane = has_other_pair and header[others["latitude"]].strip().lower() == "y"
    other_has_parts = has_parts and has_other_pair and not is_plane

    sources = []
    if columns.keys() >= {"latitude", "longitude"}:
        # A second datum column goes with the second source, where there is one.
        datums = datum if has_other_pair or has_grid else (*datum, *other_datum)
        datums = verbatim_datum or datums if _is_verbatim(header[columns["latitude"]]) else datums
        sources.append(
            Source(columns["latitude"], columns["longitude"], datums, False, has_parts and not other_has_parts)
        )
    if has_other_pair:
        y, x = others["latitude"], others["longitude"]
        sources.append(Source(y, x, (*other_datum, *datum), False, other_has_parts, is_only_for_metres=is_plane))
    if has_grid:
        sources.append(Source(columns["northing"], columns["easting"], (*other_datum, *datum), is_grid=True))
    # A label's own coordinates stand in for a column that the table lacks, never for a cell left empty.
    if "pair" in columns and not sources and not table.has_geometry:
        at = columns["pair"]
        sources.append(Source(at, at, verbatim_datum or datum if _is_verbatim(header[at]) else datum))
    return sources


def _is_verbatim(name: str) -> bool:
    return "verbatim" in name.lower()


def _text(cell: Any) -> str:
    text = cell_text(cell)
    return "" if is_blank(text) else text


def is_metres(value: Any) -> bool:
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
