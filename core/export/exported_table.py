"""The table that goes back to the collection: the user's own columns, with the estimates and decisions in them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..progress import SILENT
from ..records.darwin_core import (
    DATUM,
    LATITUDE,
    LONGITUDE,
    NOT_DONE,
    RADIUS,
    REMARKS,
    STATUS,
    footprints,
    georeference_terms,
)
from ..review.decisions import PENDING
from ..specimens.exclusions import is_set
from ..specimens.layout import Layout, Sheet, Term
from ..specimens.views import TEXT_VIEWS, changed_views
from ..specimens.whole import WholeTable
from ..tables.outputs import Output
from ..tables.position_columns import written_positions
from ..tables.steps import EXTRA_CELLS, GEOREFERENCE, IMPORT, own_columns
from .entered import ENTERED_NOTE
from .entering import ACCOUNT, ENTERED, TAXON_CODES, Entries
from .export_decisions import ExportDecisions
from .georeferenced_table import OUTCOME, RESTS_ON_WITHHELD, WITHOUT_POSITION
from .public_copy import GENERALISATIONS, PublicCopy
from .target_columns import TargetColumns, is_placeholder

_TERMS = [*ENTERED, GENERALISATIONS]
_POSITION = (LATITUDE, LONGITUDE, DATUM)


class ExportedTable:
    """Fills in the export, a batch of rows at a time."""

    def __init__(self, table: WholeTable, decisions: ExportDecisions, public: PublicCopy | None) -> None:
        self._table, self._decisions, self._public = table, decisions, public
        cells, self._points = table.cells, table.points
        names = own_columns(cells.header)
        targets = TargetColumns.of(table, names, _TERMS)

        # In an imported layer, a change to a view goes to the user's column, or to a new one if they have none.
        changed = changed_views(cells) if IMPORT.was_taken(cells.header) else {}
        self._changed = {view: rows for view, rows in changed.items() if rows.any()}
        self._views = {view: cells.named(view) for view in (*self._changed, LATITUDE, LONGITUDE)}
        edited = [view for view in TEXT_VIEWS if view in self._changed]
        roles = {"id": targets.roles.get("other id"), "locality": targets.roles.get("verbatim")} | targets.roles
        homes = {view: at for view in edited if (at := roles.get(TEXT_VIEWS[view])) is not None}
        self._is_moved = np.zeros(len(table), bool) | changed.get(LATITUDE, False) | changed.get(LONGITUDE, False)
        if self._is_moved.any():
            self._points[self._is_moved] = written_positions(cells, table.positions, SILENT, self._is_moved)[0]

        terms = [*_TERMS, *(Term(view, str, "") for view in edited)]
        self.layout = Layout(cells, names, terms, targets.found | homes)
        unmoved = replace(table.records, latitude=np.where(self._is_moved, np.nan, table.records.latitude))
        self._entries = Entries(targets, self.layout, unmoved)
        self._is_secret = cells.named(RESTS_ON_WITHHELD).each(is_set, bool)
        was_refused = cells.named(OUTCOME).is_in(*WITHOUT_POSITION)
        self._was_refused = was_refused & GEOREFERENCE.was_taken(cells.header)

    def is_edited(self) -> NDArray[np.bool_]:
        """The rows in which a view has been changed."""
        return np.any([self._is_moved, *self._changed.values()], axis=0)  # type: ignore[return-value, unused-ignore]

    @property
    def is_moved(self) -> NDArray[np.bool_]:
        """The rows whose coordinates have been changed in an imported layer."""
        return self._is_moved  # type: ignore[no-any-return, unused-ignore]

    def output(self) -> Output:
        """A public copy has none of Relatum's notes. Others have them where there are any."""
        notes = (ACCOUNT, TAXON_CODES, ENTERED_NOTE)
        unused = [term for term in notes if self.layout.is_added(term) and not self._decisions.results]
        output = self.layout.output("records", notes if self._public else unused, overflow=EXTRA_CELLS)
        return replace(output, geometry_type="", geometries=None)  # A point would not be generalised.

    def fill(self, sheet: Sheet) -> None:
        keys = sheet.keys
        sheet.positions, radii_m = self._points[keys], self._table.records.uncertainty_m[keys]
        self._entries.show_own_values(sheet)
        self._carry_changes(sheet)
        for row in np.flatnonzero(self._was_refused[keys]).tolist():
            # The reason stays in Relatum's own column. The user's remarks are as they were.
            self._entries.withdraw_remarks(sheet, row)
            if self._is_secret[keys[row]]:
                sheet.put(row, ACCOUNT, None)
        self._apply_decisions(sheet, radii_m)
        accounts, remarks = (sheet.cells_at(self.layout.column_of[term]) for term in (ACCOUNT, REMARKS))
        accounts[:] = [None if account == shown else account for account, shown in zip(accounts, remarks, strict=True)]
        if self._public:
            self._public.generalise(sheet, radii_m)

    def _carry_changes(self, sheet: Sheet) -> None:
        """Puts what has been changed in an imported layer's views into the user's columns."""
        for row in np.flatnonzero(self._is_moved[sheet.keys]).tolist():
            key, (latitude, longitude) = sheet.keys.item(row), sheet.positions[row].tolist()
            if self._table.is_estimated[key]:
                self._entries.note_earlier(sheet, row, (*_POSITION, RADIUS))
            if np.isnan(latitude):
                for term in (LATITUDE, LONGITUDE):
                    sheet.put(row, term, self._views[term][key])
            else:
                self._entries.enter_position(sheet, row, latitude, longitude, not self._table.is_estimated[key])
        for view, is_changed in self._changed.items():
            for row in np.flatnonzero(is_changed[sheet.keys]).tolist() if view not in _POSITION else ():
                sheet.put(row, view, self._views[view][sheet.keys[row]])

    def _apply_decisions(self, sheet: Sheet, radii_m: NDArray[np.float64]) -> None:
        settled, results, taken_back, _ = self._decisions
        rows = {key: row for row, key in enumerate(sheet.keys.tolist()) if key in results or key in taken_back}
        for key, row in rows.items():
            self._entries.withdraw(sheet, row, bool(self._table.is_estimated[key]))
            sheet.positions[row], radii_m[row] = np.nan, np.nan
            if key in taken_back and not sheet.text(row, STATUS) and is_placeholder(sheet.text(row, LATITUDE)):
                sheet.put(row, STATUS, NOT_DONE)
        keys = [key for key in rows if key in results]
        for key, footprint in zip(keys, footprints([results[key] for key in keys]), strict=True):
            row, terms = rows[key], georeference_terms(results[key], footprint, "", "")
            decision = () if settled[key].status == PENDING else (settled[key].id, settled[key].status)
            self._entries.enter(sheet, row, terms, results[key].marks, decision)
            sheet.positions[row] = terms.get(LATITUDE, np.nan), terms.get(LONGITUDE, np.nan)
            radii_m[row] = terms.get(RADIUS) or np.nan
