"""Any specimen table as a layer of points in WGS 84, with Darwin Core's names and every row and column kept."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..errors import RelatumError
from ..geodesy import Array, points_at
from ..outputs import Column, Output
from ..progress import Progress
from ..records.datums import WGS84
from ..records.specimens import ReadOptions, Specimen, SpecimenReader
from ..records.table import Row, SkippedRow, Table, cell_text


class Imported(NamedTuple):
    row: Row
    specimen: Specimen
    is_placed: bool
    remarks: str


def _if_placed(value: Callable[[Specimen], object]) -> Callable[[Imported], object]:
    return lambda record: value(record.specimen) if record.is_placed else None


def _points(records: Sequence[Imported]) -> Array:
    return points_at(
        (one.specimen.latitude, one.specimen.longitude) if one.is_placed else (None, None) for one in records
    )


IMPORTED = Output(
    "specimens",
    [
        Column("recordID", str, lambda r: r.specimen.record_id, "The `occurrenceID`, another identifier, or the row."),
        Column("locality", str, lambda r: r.specimen.description, "The locality, or else the verbatim locality."),
        Column("decimalLatitude", float, _if_placed(lambda s: s.latitude), "In WGS 84."),
        Column("decimalLongitude", float, _if_placed(lambda s: s.longitude), "In WGS 84."),
        Column("geodeticDatum", str, _if_placed(lambda s: WGS84), "`EPSG:4326` where there are coordinates."),
        Column("coordinateUncertaintyInMeters", float, lambda r: r.specimen.uncertainty_m, "As a number."),
        Column("country", str, lambda r: r.specimen.country, "From the record; its code, if it has no name."),
        Column("stateProvince", str, lambda r: r.specimen.state, "From the record."),
        Column("county", str, lambda r: r.specimen.county, "From the record."),
        Column("recordedBy", str, lambda r: r.specimen.collector, "From the record."),
        Column("eventDate", str, lambda r: r.specimen.date, "As written."),
        Column(
            "importRemarks", str, lambda r: r.remarks, "Why it has no point or is no evidence, or what was assumed."
        ),
    ],
    "Point",
    _points,
)
"""The input's own columns follow these. One whose name is taken gets the prefix `original_`."""

_COPIED_ROLES = {"locality": "locality", "country": "country", "stateprovince": "state", "county": "county",
                 "recordedby": "collector", "eventdate": "date"}  # fmt: skip
# GeoPackage keeps these names for itself.
_RESERVED = ("fid", "geom")


def import_specimens(
    table: Table, options: ReadOptions, progress: Progress
) -> tuple[Output, list[Imported], list[SkippedRow]]:
    """Every row is imported. The skipped ones are those that the other algorithms will not use as evidence."""
    reader = SpecimenReader(table, options, needs_text=False, needs_position=False)
    if not reader.positions.has_source:
        reader = SpecimenReader(table, options, needs_position=False)  # It must have one or the other.
    records = []
    for row in progress.track(table.rows, table.size):
        specimen, unusable, unplaced = reader.inspect(row)
        is_placed = not row.fault and not math.isnan(specimen.latitude)
        remarks = [unusable, unplaced, "" if specimen.description else "no locality text"]
        if reason := next(filter(None, remarks), ""):
            reader.skip(row, specimen, reason)
        if is_placed and (datum := reader.positions.unknown_datum(row)):
            remarks.append(f"datum '{datum}' taken as WGS 84")
        if row.fault:
            remarks.append(" | ".join(map(cell_text, row.cells[len(table.header) :])))
        records.append(Imported(row, specimen, is_placed, "; ".join(filter(None, remarks))))
    if not records:
        raise RelatumError(f"{table.name} is empty: it has no records.")
    output = Output(IMPORTED.name, [*IMPORTED.columns, *_own_columns(table, reader)], "Point", _points)
    return output, records, reader.skipped


def _own_columns(table: Table, reader: SpecimenReader) -> list[Column]:
    standard = {*_RESERVED, *(column.name.lower() for column in IMPORTED.columns)}
    taken, columns = set(standard), []
    for index, header in enumerate(table.header):
        name = re.sub(r"^(?:dwc|dcterms):", "", header) or f"column{index + 1}"
        if reader.columns.get(_COPIED_ROLES.get(name.lower(), "")) == index:
            continue
        stem = name = f"original_{name}" if name.lower() in standard else name
        repeat = 1
        while name.lower() in taken:
            name = f"{stem}_{(repeat := repeat + 1)}"
        taken.add(name.lower())
        kind = table.types[index] if table.types else str
        columns.append(Column(name, kind, _cell(index, kind), ""))
    return columns


def _cell(index: int, kind: type) -> Callable[[Imported], object]:
    if kind is str:
        return lambda record: cell_text(record.row.cells[index]) or None
    return lambda record: record.row.cells[index]
