"""The job that shows any specimen table as points in WGS 84, under Darwin Core's names, with all its own columns."""

from dataclasses import replace

import numpy as np

from ..places.mention_tables import ELEVATION_COLUMNS
from ..progress import Progress
from ..specimens.layout import Filling, Layout, Sheet, Term
from ..specimens.options import SPECIMEN_ROLES, ReadOptions, reasons
from ..specimens.views import FINGERPRINT, fingerprints, number_views, text_views
from ..specimens.whole import NO_TEXT, WholeTable, read_whole
from ..tables.columns import find_columns
from ..tables.datums import WGS84, crs_named
from ..tables.elevations import elevation_in_cell
from ..tables.position_columns import has_plain_decimals
from ..tables.positions import PositionReader
from ..tables.record_set import Texts, combined
from ..tables.steps import IMPORT, out_of_the_way
from ..tables.table import SkippedRow, Table
from .sources import Written

VIEWS = [
    Term("recordID", str, "The `occurrenceID`, another identifier, or the row."),
    Term("locality", str, "The locality, or else the verbatim locality."),
    Term("decimalLatitude", float, "In WGS 84."),
    Term("decimalLongitude", float, "In WGS 84."),
    Term("geodeticDatum", str, "`EPSG:4326` where there are coordinates."),
    Term("coordinateUncertaintyInMeters", float, "As a number of metres."),
    Term("country", str, "From the record; its code, if it has no name."),
    Term("stateProvince", str, "From the record."),
    Term("county", str, "From the record."),
    Term("recordedBy", str, "From the record."),
    Term("eventDate", str, "As written."),
    *(Term(column.name, column.type, column.help) for column in ELEVATION_COLUMNS),
    Term("importRemarks", str, "Why it has no point or is no evidence, or what was assumed."),
    Term("hasRecordID", bool, "False where `recordID` is only the row."),
    Term(FINGERPRINT, str, "Lets the export tell which of these columns have been changed since."),
]
"""The input's own columns follow these. One whose name is taken gets the prefix `original_`."""


def import_specimens(table: Table, options: ReadOptions, progress: Progress) -> tuple[Written, list[SkippedRow]]:
    """Imports every row. The skipped ones are those that the other jobs will not use as evidence."""
    # It must have descriptions or positions.
    has_position = PositionReader(table, find_columns(table.header, SPECIMEN_ROLES, options.columns)).has_source
    whole = read_whole(table, options, progress, needs_text=not has_position)
    whole.require_rows()
    no_text = Texts.where(~whole.is_described, NO_TEXT)
    skipped = whole.skipped(Texts.first_filled([whole.unusable, whole.unplaced, no_text]))

    placed = np.count_nonzero(~np.isnan(whole.records.latitude))
    progress.inform(f"Imported all {len(whole):,} rows, {placed:,} of them with coordinates.")
    if skipped:
        progress.inform(f"These stay in the layer, but are no evidence for finding places: {reasons(skipped)}.")
    unread = whole.records.stated_elevation.changed(_unread_elevation)
    remarks = combined([whole.unusable, whole.unplaced, no_text, _position_remarks(whole), unread], _listed)
    return _imported_table(whole, remarks), skipped


def _position_remarks(table: WholeTable) -> Texts:
    """What was assumed or left unread in each row's columns of coordinates."""
    reader, cells = table.positions, table.cells
    # Most rows have a position in the best columns, on a datum that is known.
    is_usual = has_plain_decimals(cells, reader)
    for at in reader.sources[0].datums if reader.sources else ():
        is_usual &= cells.texts(at).each(lambda datum: not datum or bool(crs_named(datum)), bool)
    rows = np.flatnonzero(~is_usual & np.isnan(cells.points[:, 0]))
    remarks = np.full(len(table), "", object)
    if len(rows) and reader.used:
        columns = [cells.texts(at).take(rows) for at in reader.used]
        remarks[rows] = combined(columns, lambda *own: reader.remark(dict(zip(reader.used, own, strict=True)))).tolist()
    return Texts.of(remarks)


def _unread_elevation(text: str) -> str:
    return f"elevation '{text}' not understood" if text and not elevation_in_cell(text) else ""


def _listed(*remarks: str) -> str:
    return "; ".join(dict.fromkeys(filter(None, remarks)))


def _imported_table(table: WholeTable, remarks: Texts) -> Written:
    header, points = table.cells.header, table.points
    # A layer that was imported before keeps its views, and so any changes that were made in them.
    terms = [] if IMPORT.was_taken(header) else VIEWS
    layout = Layout(table.cells, dict(enumerate(out_of_the_way(header, IMPORT))), terms, {}, first=True)

    # A municipality that stands in for a description is not shown as one, or it would become evidence.
    records = table.records
    stands_in = ~table.is_described & (records.municipality.is_filled() | records.island.is_filled())
    shown = replace(records, description=records.description.emptied(stands_in))

    def fill(sheet: Sheet) -> None:
        sheet.positions = points[sheet.keys]
        if not terms:
            return
        records = shown.take(sheet.keys)
        is_placed = ~np.isnan(records.latitude)
        for name, column in (*text_views(records).items(), *number_views(records).items()):
            sheet.put_column(name, column)
        for column in ELEVATION_COLUMNS:
            sheet.put_column(column.name, column.value(records.elevation))
        sheet.put_column("geodeticDatum", [WGS84 if placed else None for placed in is_placed.tolist()])
        sheet.put_column("importRemarks", remarks.take(sheet.keys))
        sheet.put_column("hasRecordID", records.has_id)
        sheet.put_column(FINGERPRINT, fingerprints(records))

    return Written(layout.output("specimens"), Filling(layout, np.arange(len(table)), fill))
