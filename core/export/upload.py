"""The file that a collection system loads: each record's identifiers and its new georeference, and nothing else."""

import re
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa

from ..batches import batched
from ..errors import RelatumError
from ..progress import Progress
from ..records.darwin_core import DATUM, LATITUDE, LONGITUDE, RADIUS, REMARKS, SECONDED, STATUS, VERIFIED
from ..review.decisions import ACCEPTED, PENDING
from ..review.own_gazetteer import provenance
from ..specimens.layout import Filling, Sheet
from ..specimens.whole import WholeTable
from ..tables.cells import ARROW_TYPES
from ..tables.columns import describe_header, find_columns
from ..tables.coordinates import is_blank, parse_number
from ..tables.outputs import Column, Output
from ..tables.table import cell_text, written_text
from ..version import cited
from .cutting import cut, cut_evenly, plain, size
from .entered import ENTERED_NOTE, Entered
from .entering import ACCOUNT
from .export_decisions import ExportDecisions
from .exported_table import ExportedTable
from .upload_formats import COLLECTION_CODES, NUMBERS, PROTOCOL, SOURCES, UNIT, UploadFormat

_ROWS_AT_ONCE = 8_000
_ADDRESS = re.compile(r"(?:https?://|(?=doi:))([^\s()]+)")
_BETWEEN_SENTENCES = re.compile(r"(?<=\w{3}\.) (?=[A-Z])|(?<=[)']\.) (?=[A-Z])|(?<=\d\.) (?=[A-Z])")
_LEAST_SOURCE_BYTES = 14
_SPELT_OUT = {PROTOCOL: "Protocol", SOURCES: "Sources"}
_NOT_VERIFIED = "Machine estimate, not verified."


class Upload:
    """Makes the rows of one upload file from those of the full export."""

    def __init__(
        self, system: UploadFormat, table: WholeTable, exported: ExportedTable, decisions: ExportDecisions
    ) -> None:
        self._system, self._table, self._exported, self._decisions = system, table, exported, decisions
        names = {at: name for at, name in exported.layout.names.items() if at < len(table.cells.header)}
        header = [names.get(at, "") for at in range(len(table.cells.header))]
        roles, _ = table.reader_among(names)
        found = [*find_columns(header, system.identifiers).values(), roles.get("id"), roles.get("other id")]
        self._identifiers = list(dict.fromkeys(at for at in found if at is not None))
        if not self._identifiers:
            raise RelatumError(
                f"{table.name} has no identifier, such as catalogNumber, by which {system.name} could match its rows. "
                + describe_header(list(names.values()))
            )
        self._carried = [*self._identifiers, *find_columns(header, COLLECTION_CODES).values()]
        self._unidentified: list[str] = []
        self._blocked: list[str] = []
        self._shortened = 0

    def output(self) -> Output:
        names = [*(self._exported.layout.names[at] for at in self._carried), *self._system.terms]
        kinds = [*[str] * len(self._carried), *(NUMBERS.get(term, str) for term in self._system.terms)]
        columns = [
            Column(name, kind, lambda rows, at=at: rows.column(at).combine_chunks(), "")  # type: ignore[misc]
            for at, (name, kind) in enumerate(zip(names, kinds, strict=True))
        ]
        return Output("records", columns, by_columns=True)

    def rows(self, filling: Filling, progress: Progress) -> Any:
        """The file's cells, as an Arrow table. The log says what the system will not take as it stands."""
        schema = pa.schema([(column.name, ARROW_TYPES[column.type]) for column in self.output().columns])
        batches = []
        for some in progress.track(list(batched(range(len(filling)), _ROWS_AT_ONCE)), every=1):
            sheet = filling.take(np.array(some))
            rows = list(filter(None, (self._row(sheet, row) for row in range(len(sheet)))))
            batches.append(pa.record_batch([list(map(itemgetter(at), rows)) for at in range(len(schema))], schema))
        self._report(progress)
        return pa.Table.from_batches(batches, schema)

    def _row(self, sheet: Sheet, row: int) -> list[Any] | None:
        carried = [cell_text(sheet.cells_at(at)[row]) for at in self._carried]
        name = next((text for text in carried[: len(self._identifiers)] if not is_blank(text)), None)
        if name is None:
            self._unidentified.append(f"row {self._table.cells.numbers[sheet.keys[row]]}")
            return None
        if not self._system.overwrites and self._replaces_a_position(sheet, row):
            self._blocked.append(name)
        numbers = [parse_number(sheet.cell(row, term)) for term in NUMBERS]
        latitude, longitude, radius = [None] * 3 if np.isnan(sheet.positions[row, 0]) else numbers
        return [
            *carried,
            latitude,
            longitude,
            int(np.ceil(radius)) if radius else None,
            *self._texts(sheet, row, radius),
        ]

    def _replaces_a_position(self, sheet: Sheet, row: int) -> bool:
        """Whether the collection has another position, radius or datum for the row, even a zero."""
        note = Entered.read(sheet.text(row, ENTERED_NOTE)) or Entered()
        earlier = {term: written_text(note.earlier.get(term)).strip() for term in (LATITUDE, LONGITUDE, RADIUS, DATUM)}
        return any(text not in ("", "NA", sheet.text(row, term)) for term, text in earlier.items())

    def _texts(self, sheet: Sheet, row: int, radius: float | None) -> list[str]:
        """A protocol or sources that have to be cut are given whole at the end of the remarks."""
        limits = self._system.most_bytes
        whole = {term: plain(sheet.text(row, term)) for term in limits if term not in (UNIT, REMARKS)}
        whole |= {PROTOCOL: cited(whole[PROTOCOL]), UNIT: "m" if radius else ""}
        fitted = {term: cut(whole[term], most) for term, most in limits.items() if term != REMARKS}
        fitted[PROTOCOL] = _short_citation(whole[PROTOCOL], limits[PROTOCOL])
        fitted[SOURCES] = cut_evenly(whole[SOURCES].split(" | "), " | ", limits[SOURCES], _LEAST_SOURCE_BYTES)
        spelt_out = [f"{title}: {whole[term]}." for term, title in _SPELT_OUT.items() if fitted[term] != whole[term]]
        fitted[REMARKS] = self._remarks(sheet, row, spelt_out)
        return [fitted[term] for term in limits]

    def _remarks(self, sheet: Sheet, row: int, spelt_out: Sequence[str]) -> str:
        """First who vouches for the position, with the reviewer's note. Then the account, cut if need be."""
        remarks, account, most = sheet.text(row, REMARKS), sheet.text(row, ACCOUNT), self._system.most_bytes[REMARKS]
        standing = self._standing(sheet, row)
        rest = " ".join([remarks, "" if account in remarks else account, *spelt_out]).replace(standing, "", 1)
        if size(whole := plain(f"{standing} {rest}")) <= most:
            return whole
        self._shortened += 1
        start = cut(plain(standing), most * 2 // 3)
        return f"{start} {cut_evenly(_BETWEEN_SENTENCES.split(plain(rest)), ' ', most - size(start) - 1)}".strip()

    def _standing(self, sheet: Sheet, row: int) -> str:
        key = sheet.keys.item(row)
        if (decision := self._decisions.settled.get(key)) and decision.status == PENDING:
            return _NOT_VERIFIED
        if decision:
            return provenance(replace(decision, account=""))[REMARKS] if decision.status == ACCEPTED else ""
        if self._decisions.is_edited[key] or not self._table.is_estimated[key]:
            return "Edited by hand."
        return "Verified by a reviewer." if sheet.text(row, STATUS) in (VERIFIED, SECONDED) else _NOT_VERIFIED

    def _report(self, progress: Progress) -> None:
        system = self._system.name
        if self._shortened:
            progress.inform(f"The remarks of {self._shortened:,} rows were cut to fit. The full export has them whole.")
        if self._unidentified:
            progress.warn(f"{_counted(self._unidentified)} have no identifier for {system} to match, and are left out.")
        if self._blocked:
            progress.warn(
                f"{_counted(self._blocked)} replace a position, radius or datum. A skeletal upload fills only empty "
                f"fields, so delete their old georeferences in {system} first."
            )


def _short_citation(protocol: str, most_bytes: int) -> str:
    """The method's name gives way before the address at which it can be looked up."""
    if size(protocol) <= most_bytes:
        return protocol
    address = next((f", {found}" for found in _ADDRESS.findall(protocol) if size(found) < most_bytes * 3 / 4), "")
    return cut(protocol.partition(" (")[0], most_bytes - size(address)) + address


def _counted(rows: Sequence[str]) -> str:
    return f"{len(rows):,} rows ({', '.join(rows[:20])}{', …' if len(rows) > 20 else ''})"
