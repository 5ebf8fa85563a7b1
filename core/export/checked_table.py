"""The table of checked records, and the lines from recorded to proposed positions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np

from ..batches import batched
from ..geodesy import Array, lines_between
from ..records.check.checking import Findings
from ..records.darwin_core import DARWIN_CORE, DATUM, LATITUDE, LONGITUDE, RADIUS
from ..records.results import GEOREFERENCED, Georeference
from ..specimens.layout import Filling, Layout, Sheet, Term, find_terms
from ..specimens.whole import WholeTable
from ..tables.marks import MARK_COLUMNS, Marks, marks_of
from ..tables.outputs import Column, Output, rounded
from ..tables.record_set import Records, Specimen
from ..tables.steps import CHECK, out_of_the_way
from .entering import Entries
from .georeferenced_table import PROPOSAL, propose
from .target_columns import TargetColumns

TERMS = [
    Term("issue", str, "One of the issues; empty unless the position looks wrong."),
    Term("remarks", str, "Lesser findings, or why the row was not checked."),
    Term("suspicion", float, "From 0 to 1, that the coordinates are wrong."),
    *PROPOSAL,
    Term("relatumChecked", str, "The day of the check."),
]
_POSITION = [term for term in DARWIN_CORE if term.name in (LATITUDE, LONGITUDE, DATUM, RADIUS)]
_SHIFTS_AT_ONCE = 2000


def checked_table(table: WholeTable, found: Findings) -> tuple[Output, Filling]:
    """The declaration of the table, and its rows."""
    names = dict(enumerate(out_of_the_way(table.cells.header, CHECK)))
    # A position that is only a layer's geometry would be lost in a file that has none.
    position = [] if table.positions.sources else _POSITION
    targets = TargetColumns.of(table, names, position)
    layout = Layout(table.cells, names, [*position, *TERMS], targets.found | find_terms(list(names.values()), TERMS))
    entries = Entries(targets, layout, table.records) if position else None
    points, today = table.points, date.today().isoformat()

    def fill(sheet: Sheet) -> None:
        sheet.positions, own = points[sheet.keys], found.take(sheet.keys)
        if entries:
            entries.show_own_values(sheet)
        # An earlier check's proposals give way, whether or not the row is flagged again.
        was_flagged = [bool(issue) for issue in sheet.cells_at(layout.column_of["issue"])]
        rows = np.flatnonzero(own.issue.is_filled() | was_flagged).tolist()
        _propose(sheet, rows, [own.proposal(row) if own.issue[row] else Georeference("", "") for row in rows])
        sheet.put_column("issue", [issue or None for issue in own.issue.tolist()])
        sheet.put_column("remarks", _remarks(table, sheet, own))
        sheet.put_column("suspicion", own.suspicion.round(3))
        sheet.put_column("relatumChecked", [today] * len(sheet))

    return layout.output("checked"), Filling(layout, np.arange(len(table)), fill)


def _remarks(table: WholeTable, sheet: Sheet, found: Findings) -> list[str | None]:
    remarks: list[str | None] = []
    reasons = (one.take(sheet.keys).tolist() for one in (table.unusable, table.unplaced))
    for unusable, unplaced, is_unchecked, lesser in zip(
        *reasons, np.isnan(found.suspicion).tolist(), found.remarks(), strict=True
    ):
        if is_unchecked:
            remarks.append(f"Not checked: {unusable or unplaced}.")
        else:
            remarks.append((f"{unplaced.capitalize()}. {lesser}".strip() if unplaced else lesser) or None)
    return remarks


def _propose(sheet: Sheet, rows: list[int], proposals: Sequence[Georeference]) -> None:
    circles = [
        (one.latitude, one.longitude, one.radius_km) if one.status == GEOREFERENCED else (None,) * 3
        for one in proposals
    ]
    accounts, is_withheld = [one.account for one in proposals], [one.is_withheld for one in proposals]
    propose(sheet, rows, np.array(circles, float).reshape(-1, 3).T, accounts, is_withheld)


class Shift(NamedTuple):
    record: Specimen
    issue: str
    apart_km: float | None
    proposed: tuple[float, float]
    marks: Marks


def shifts_table(records: Records, found: Findings) -> tuple[Output, list[int]]:
    """The declaration of the lines, and the keys of the flagged records that have both positions."""

    def shifts(keys: Iterator[int]) -> Iterator[Shift]:
        for some in batched(keys, _SHIFTS_AT_ONCE):
            for key, record in zip(some, records.take(np.array(some)), strict=True):
                apart_km = None if np.isnan(found.apart_km[key]) else found.apart_km.item(key)
                proposed = found.latitude.item(key), found.longitude.item(key)
                yield Shift(record, found.issue[key], apart_km, proposed, marks_of([record, found.expected[key].marks]))

    has_both = found.issue.is_filled() & ~np.isnan(found.latitude + records.latitude)
    return replace(SHIFTS, rows_of=shifts), np.flatnonzero(has_both).tolist()


def _lines(rows: Sequence[Shift]) -> Array:
    recorded = [(row.record.latitude, row.record.longitude) for row in rows]
    return lines_between(np.array(recorded), np.array([row.proposed for row in rows]))


SHIFTS = Output(
    "shifts",
    [
        Column("recordID", str, lambda row: row.record.record_id, "As in the mentions."),
        Column("locality", str, lambda row: row.record.description, "The description."),
        Column("issue", str, lambda row: row.issue, "One of the issues."),
        Column("apartKm", float, lambda row: rounded(row.apart_km, 1), "From the recorded to the expected position."),
        *(column.through("marks") for column in MARK_COLUMNS),
    ],
    "MultiLineString",
    _lines,
)
