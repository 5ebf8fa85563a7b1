"""A row's position in WGS 84, from whichever columns and coordinate system it uses."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .columns import POSITION_ROLES
from .coordinates import (
    NO_COORDINATES,
    UNREADABLE,
    ZERO_COORDINATES,
    BadCoordinates,
    checked_position,
    is_blank,
    metres_in_unit,
    parse_degrees,
    parse_number,
)
from .datums import WGS84, crs_named, grid_named, grid_unit_m
from .notations.angles import AXIS_OF, LATITUDE, LONGITUDE, meanings
from .notations.finding import position_in
from .notations.written import Context, Position, Written, grid_country
from .notations.zones import zone_in
from .position_cells import grid_metres, in_metres, is_metres, joined_angle, unpacked_angle
from .position_headings import datum_in, has_longitude_first, heading_of, unclear_parts
from .position_sources import PARTS, Source, sources_of
from .table import Row, Table, cell_text

UNKNOWN_GRID = "coordinates out of range (if they are projected, choose their CRS under the advanced parameters)"
LEFT_OPEN = "the coordinates leave their hemisphere, zone or map series open"

_DECIMAL = r"-?\d+(?:\.\d+)?"
_TWO_NUMBERS = re.compile(rf"\(?({_DECIMAL})(?: *[;/] *|,? +|(?<!^\d)(?=,-?\d+\.),)({_DECIMAL})\)?")
_X_THEN_Y = re.compile(
    rf"(?i)point *z? *\( *({_DECIMAL}) +({_DECIMAL})(?: +{_DECIMAL})? *\)"
    rf'|.*coordinates": *\[ *({_DECIMAL}), *({_DECIMAL}) *\].*'
)
_SHAPE = re.compile(r"(?i)polygon|linestring|multipoint")
_SOUTH_OR_WEST = re.compile(r"(?i)(?:(?:n|north)\W*)?(?:[wo]|(?:west|oeste|ouest).*)|s\W*[ewo]?|(?:south|s[uü][dlr]).*")
_LETTER = re.compile(r"[^\W\d]")
_SIDES = {"N": "north", "S": "south"}
_LONGEST_CELL = 500


class PositionReader:
    """A table may have several sources of a position. The first that a row fills gives its position."""

    def __init__(self, table: Table, columns: Mapping[str, int], prefer_columns: bool = False) -> None:
        self._header, self._columns = table.header, columns
        self.transform, self.crs = table.transform, table.crs
        self.prefers_columns = prefer_columns
        self.sources = sources_of(table.header, columns, table.has_geometry, prefer_columns)
        self.has_source = table.has_geometry or bool(self.sources)
        self._headings = {
            at: heading_of(table.header[at], axis)
            for source in self.sources
            for at, axis in ((source.y, LATITUDE), (source.x, LONGITUDE))
        }
        self._parts = {axis: [columns.get(f"{axis} {part}") for part in PARTS] for axis in (LATITUDE, LONGITUDE)}
        used = {columns[role] for role in POSITION_ROLES if role in columns}
        used = used.union(*((one.y, one.x, *one.datums) for one in self.sources))
        unused = ["" if at in used else name for at, name in enumerate(table.header)]
        self._unclear = unclear_parts(unused, self._headings.keys())
        if "country" in columns and any(source.y == source.x for source in self.sources):
            used.add(columns["country"])
        self.used = sorted(used.union(self._unclear))
        """The positions of all the columns that may be read."""

    @property
    def decimal_source(self) -> Source | None:
        """The best source, if two plain numbers in it are degrees that need nothing from other columns."""
        if not self.sources or self._unclear:
            return None
        best = self.sources[0]
        needs_more = best.y == best.x or best.has_parts or best.is_only_for_metres or best.is_grid
        return best if self.has_plain_headings(best) and not needs_more and not self.needs_shift("") else None

    def has_plain_headings(self, source: Source) -> bool:
        """Whether they leave signed degrees as they are: they name no south or west, no unit, and no other datum."""
        datum = crs_named(datum_in(self._header[source.y]))
        is_plain = self._headings[source.y].is_plain and self._headings[source.x].is_plain
        return is_plain and (not datum or (datum == WGS84 and not source.datums))

    def needs_shift(self, datum: str) -> bool:
        return (crs_named(datum) or self.crs or WGS84) != WGS84

    def read(self, row: Row) -> Position:
        """The geometry where there is one, since that is what the user sees on the map; otherwise the columns."""
        if row.position is not None and not self.prefers_columns:
            return checked_position(*row.position)
        return self.read_cells(row.cells)

    def read_cells(self, cells: Any) -> Position:
        """`cells` is anything that gives a cell for each position in `used`."""
        return self._read(cells)[0]

    def _read(self, cells: Any) -> tuple[Position, Source]:
        reason = NO_COORDINATES
        if source := self.source_of(cells):
            try:
                return self._from_source(cells, source), source
            except BadCoordinates as error:
                if (reason := str(error)) not in (NO_COORDINATES, ZERO_COORDINATES):
                    raise
        for label in self._labels(cells):
            with suppress(BadCoordinates):
                return self._from_source(cells, label), label
        raise BadCoordinates(reason)

    def source_of(self, cells: Any) -> Source | None:
        """The first that the row fills, labels aside."""
        for source in self.sources:
            is_filled = _text(cells[source.y]) and (not source.is_only_for_metres or is_metres(cells[source.y]))
            if is_filled and not source.is_label:
                return source
        return None

    def _labels(self, cells: Any) -> list[Source]:
        return [source for source in self.sources if source.is_label and _text(cells[source.y])]

    def datum_of(self, cells: Any, source: Source) -> str:
        """The row's own. A heading's comes first, since a column of datums may be about another pair."""
        stated = (_text(cells[at]) for at in source.datums)
        return ("" if source.is_grid else datum_in(self._header[source.y])) or next(filter(None, stated), "")

    def remark(self, cells: Any) -> str:
        """What was assumed in reading the row, or was left unread."""
        try:
            _, source = self._read(cells)
        except BadCoordinates as error:
            if str(error) not in (NO_COORDINATES, ZERO_COORDINATES):
                return ""
            if labels := self._labels(cells):
                return f"{self._header[labels[0].y]} gives no position by itself"
            halves = [at for role in (LATITUDE, LONGITUDE) if (at := self._columns.get(role)) is not None]
            filled = [at for at in halves if _text(cells[at])]
            return f"{self._header[filled[0]]} is only half a position" if len(filled) == 1 else ""
        datum = self.datum_of(cells, source)
        remarks = [f"position from {self._header[source.y]}"] if source != self.sources[0] and source.is_label else []
        if datum and not self.crs and not crs_named(datum):
            remarks.append(f"datum '{datum}' taken as WGS 84")
        return "; ".join(remarks)

    def label_text(self, cells: Any) -> str:
        """The label's own coordinates, as a description would give them. It is "" if the row has other coordinates."""
        with suppress(BadCoordinates):
            if (source := self.source_of(cells)) and self._from_source(cells, source):
                return ""
        texts = []
        for label in self._labels(cells):
            y, x, datum = _text(cells[label.y]), _text(cells[label.x]), self.datum_of(cells, label)
            if label.y == label.x and (numbers := self._two_numbers(y, label)):
                text = "lat {}, long {}".format(*numbers)
            else:
                text = y if label.y == label.x else f"lat {y}, long {x}"
            texts.append(text + (f" (datum {datum})" if crs_named(datum) not in ("", WGS84) else ""))
        return "; ".join(texts)

    def _in_role(self, cells: Any, role: str) -> str:
        return _text(cells[self._columns[role]]) if role in self._columns else ""

    def _from_source(self, cells: Any, source: Source) -> Position:
        datum = self.datum_of(cells, source)
        y, x = cells[source.y], cells[source.x]
        if source.y == source.x:
            if not (numbers := self._two_numbers(_text(y), source)):
                return self._from_text(cells, source, datum)
            y, x = numbers
            if is_metres(y) and is_metres(x):
                return self._from_text(cells, source, datum)
        elif source.is_grid:
            y, x = (in_metres(_text(cells[at]), self._header[at]) for at in (source.y, source.x))
        else:
            self._require_all_parts(cells, source)
            y, x = self._angle(cells, source, LATITUDE), self._angle(cells, source, LONGITUDE)
        if is_metres(y) or is_metres(x):
            return self._from_grid(cells, source, datum, grid_metres(y), grid_metres(x))
        position = checked_position(*parse_degrees(y, x))
        crs = crs_named(datum) or self.crs or WGS84
        if crs == WGS84 or self.transform is None:
            return position
        shifted = self.transform(crs, position[1], position[0], True)
        return checked_position(*shifted) if shifted else position

    def _two_numbers(self, text: str, source: Source) -> tuple[str, str] | None:
        """The latitude and longitude of a cell that has only those, as plain numbers."""
        if len(text) > _LONGEST_CELL:
            return None
        if match := _X_THEN_Y.fullmatch(text):
            return match[2] or match[4], match[1] or match[3]
        if match := _TWO_NUMBERS.fullmatch(text):
            return (match[2], match[1]) if has_longitude_first(self._header[source.y]) else (match[1], match[2])
        return None

    def square_radius_m(self, cells: Any) -> float:
        """From the middle to the corner of the grid square that gives the row's position, or NaN if none does."""
        with suppress(BadCoordinates):
            _, source = self._read(cells)
            if (
                source.y == source.x
                and (written := self._written(cells, source, self.datum_of(cells, source))).is_square
            ):
                return math.ceil(written.precision_km * 1000)
        return math.nan

    def _from_text(self, cells: Any, source: Source, datum: str) -> Position:
        return checked_position(*self._written(cells, source, datum).positions[0])

    def _written(self, cells: Any, source: Source, datum: str) -> Written:
        text, heading = _text(cells[source.y]), self._header[source.y]
        country = grid_country(self._in_role(cells, "country"))
        context = Context(self.transform, country, None, datum or self.crs, True, has_longitude_first(heading))
        written = position_in(text, context) if len(text) <= _LONGEST_CELL and not _SHAPE.search(text) else None
        if not written or not written.positions:
            raise BadCoordinates(UNREADABLE)
        if written.needs_support:
            raise BadCoordinates(LEFT_OPEN)
        return written

    def _require_all_parts(self, cells: Any, source: Source) -> None:
        """Refuses a position that a column which is not understood may complete."""
        has_minutes = [source.has_parts and minutes is not None for minutes, *_ in self._parts.values()]
        if not self._unclear and has_minutes[0] == has_minutes[1]:
            return
        numbers = [parse_number(cells[at]) for at in (source.y, source.x)]
        is_whole = all(number is not None and number.is_integer() for number in numbers)
        is_unsigned = all(number is not None and number > 0 for number in numbers)
        for at in self._unclear:
            text = _text(cells[at])
            is_minutes = is_whole and not all(has_minutes) and 0 < (parse_number(text.rstrip("'\"′″")) or 0) <= 60
            is_minus = "sign" in self._header[at].lower() and cell_text(cells[at]) in ("-", "-1")
            if is_minutes or (is_unsigned and (is_minus or _SOUTH_OR_WEST.fullmatch(text))):
                raise BadCoordinates(f"'{self._header[at]}' seems part of the position, and is not understood")
        if is_whole and has_minutes[0] != has_minutes[1]:
            raise BadCoordinates(
                f"no column was recognised as the {LONGITUDE if has_minutes[0] else LATITUDE}'s minutes"
            )

    def _angle(self, cells: Any, source: Source, axis: str) -> Any:
        """The cell, joined with what its heading says and with any parts that have columns of their own."""
        at = source.y if axis == LATITUDE else source.x
        heading, text = self._headings[at], _text(cells[at])
        if not text or (heading.is_plain and not source.has_parts):
            return cells[at]
        parts = self._parts[axis] if source.has_parts else (None, None, None)
        minutes, seconds, side = ["" if part is None else _text(cells[part]) for part in parts]
        if (heading.packing or heading.degrees_in_unit != 1) and (number := parse_number(text)) is not None:
            text = (
                unpacked_angle(number, heading.packing)
                if heading.packing
                else f"{number * heading.degrees_in_unit:.9f}"
            )
        elif is_metres(text):
            return text
        elif (minutes or seconds) and "decimal" not in self._header[at].lower():
            text = joined_angle(text, minutes, seconds)
        if not (side := side or heading.hemisphere) or text.startswith(("-", "−")):
            return text
        has_own_side = _LETTER.search(text) and any(word in AXIS_OF for word in meanings(text))
        return text if has_own_side else f"{text} {side}"

    def _from_grid(self, cells: Any, source: Source, datum: str, north: float, east: float) -> Position:
        heading = self._header[source.x]
        for crs in filter(None, (grid_named(datum), self.crs, grid_named(datum_in(heading)))):
            # Numbers that a heading's unit made into metres go back to the system's own unit.
            unit = grid_unit_m(crs) if source.is_grid and metres_in_unit(heading) != 1 else 1
            if self.transform and (position := self.transform(crs, east / unit, north / unit, False)):
                return checked_position(*position)
        return self._from_utm(cells, heading, datum, north, east)

    def _from_utm(self, cells: Any, heading: str, datum: str, north: float, east: float) -> Position:
        written = self._in_role(cells, "zone")
        side = " ".join(_SIDES.get(_text(cells[at])[:1].upper(), "") for at in self._unclear).strip()
        zone = next(filter(None, map(zone_in, (f"zone {written} {side}", written, datum, heading))), None)
        if not zone or not self.transform:
            raise BadCoordinates(UNKNOWN_GRID)
        if not (systems := zone.systems(north, datum if crs_named(datum) else datum_in(heading) or self.crs)):
            raise BadCoordinates("the datum has no such UTM zone")
        if len(systems) > 1 and (not zone.side or zone.may_be_south(north)):
            raise BadCoordinates("the UTM zone needs 'north' or 'south' after its number")
        if not (position := self.transform(systems[0], east, north, False)):
            raise BadCoordinates(UNKNOWN_GRID)
        if not zone.fits(position[0]):
            raise BadCoordinates("the northing is not in the UTM zone's band")
        return checked_position(*position)


def _text(cell: Any) -> str:
    text = cell_text(cell)
    return "" if is_blank(text) else text
