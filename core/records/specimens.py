"""Turns a table into specimen records, and accounts for every row that it cannot use."""

import html
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from ..errors import RelatumError
from ..progress import SILENT, Progress
from .columns import ADMIN_ROLES, POSITION_ROLES, Roles, describe_header, find_columns
from .coordinates import BadCoordinates, is_blank, parse_metres
from .exclusions import EXCLUSION_ROLES, WITHHELD, exclusion, is_negative, is_withheld
from .marks import Marked
from .positions import PositionReader
from .record_set import Specimen
from .sensitive import SensitiveTaxa
from .table import Row, SkippedRow, Table, cell_text
from .taxa import UNNAMED_CODE, codes_of, taxon_cells, taxon_columns

MAX_DESCRIPTION_CHARACTERS = 5_000

SPECIMEN_ROLES: Roles = {
    "locality": ("locality", "localidad", "localityDescription", "specificLocality", "spec_locality", "localityName",
                 "descripcionLocalidad"),
    "verbatim": ("verbatimLocality", "standardLocality", "location", "description", "descripcion"),
    "remarks": ("occurrenceRemarks",),  # Claims the name that a shapefile would share with occurrenceID.
    "id": ("occurrenceID", "recordID"),
    "other id": ("gbifID", "catalogNumber", "accessionNumber", "id", "coreid", "idEjemplar"),
    "has id": ("hasRecordID",),
    **POSITION_ROLES,
    "uncertainty": ("coordinateUncertaintyInMeters", "coordinateUncertainty", "uncertainty", "incertidumbre"),
    **ADMIN_ROLES,
    "collector": ("recordedBy", "collector", "collectors", "colector"),
    "date": ("eventDate", "collectionDateISO", "collectionDate", "date", "fechaColecta", "fecha", "year",
             "anioColecta"),
    **EXCLUSION_ROLES,
    "taxon codes": ("taxonCodes",),
}  # fmt: skip

_ENTITY = re.compile(r"&#?\w+;")


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """The user's choice of header for any of the roles in `SPECIMEN_ROLES`."""
    use_withheld: bool = False
    sensitive: SensitiveTaxa | None = None
    """Records of these taxa, and whatever rests on them, count as withheld."""

    def is_protected(self, marked: Marked) -> bool:
        return marked.withheld or bool(self.sensitive and self.sensitive.may_cover(marked.taxa))


class Inspection(NamedTuple):
    specimen: Specimen
    unusable: str
    """Why the record is no evidence whatever its coordinates, or ""."""
    unplaced: str
    """Why its coordinates are NaN, or ""."""


class SpecimenReader:
    """Iterates over the usable rows, each with its specimen. The others gather in `skipped`."""

    def __init__(
        self, table: Table, options: ReadOptions, needs_text: bool = True, needs_position: bool = True
    ) -> None:
        self.skipped: list[SkippedRow] = []
        self._has_usable = False
        self._table = table
        self._options = options
        self._needs_text = needs_text
        self.columns = find_columns(table.header, SPECIMEN_ROLES, options.columns)
        self._exclusion_columns = {role: self.columns[role] for role in EXCLUSION_ROLES if role in self.columns}
        prefer_columns = bool(options.columns.get("latitude") or options.columns.get("longitude"))
        self.positions = PositionReader(table, self.columns, prefer_columns)
        # The Atlas of Living Australia exports two columns of one name, and fills either.
        self._text_columns = [
            column
            for role in ("locality", "verbatim")
            if role in self.columns
            for column, name in enumerate(table.header)
            if name == table.header[self.columns[role]]
        ]
        self._shared_text: dict[str, str] = {}
        self._taxon_columns = taxon_columns(table.header)
        if not needs_text:  # In a table of mentions, the name is a place's.
            self._taxon_columns.pop("any name", None)
        if options.sensitive and (self._taxon_columns or "taxon codes" not in self.columns):
            options.sensitive.require_columns(table.name, self._taxon_columns)
        if needs_text and not self.columns.keys() & {"locality", "verbatim"}:
            raise RelatumError(
                f"{table.name} has no locality column. Call it 'locality', or choose it under the advanced parameters. "
                + describe_header(table.header)
            )
        if needs_position and not self.positions.has_source:
            raise RelatumError(
                f"{table.name} has no coordinates: it has no geometry, and no latitude and longitude columns. "
                + describe_header(table.header)
            )

    def read(self, progress: Progress = SILENT) -> Iterator[tuple[Row, Specimen]]:
        used, last = [*self.columns.values(), *self._text_columns], None
        for row in progress.track(self._table.rows, self._table.size):
            # In a table of mentions, which needs no text, a record fills several rows together and is read once.
            now = self._needs_text or ([row.cells[column] for column in used], row.position, row.fault)
            if self._needs_text or now != last:
                specimen, unusable, unplaced = self.inspect(row)
                last = now if self._written_id(row) else None
            if unusable or unplaced:
                self.skip(row, specimen, unusable or unplaced)
            else:
                self._has_usable = True
                yield row, specimen

    def require_usable(self) -> None:
        if not self._has_usable and not self.skipped:
            raise RelatumError(f"{self._table.name} is empty: it has no records.")
        if not self._has_usable:
            raise RelatumError(
                f"{self._table.name} has no record with usable coordinates and text. {summarise(self.skipped)}"
            )

    def skip(self, row: Row, specimen: Specimen, reason: str) -> None:
        self.skipped.append(skipped_record(self._table.name, row.number, specimen, reason))

    def inspect(self, row: Row) -> Inspection:
        description = self._description(row)
        marks = {
            role: text for role, column in self._exclusion_columns.items() if (text := cell_text(row.cells[column]))
        }
        try:
            (latitude, longitude), unplaced = self.positions.read(row), ""
        except BadCoordinates as error:
            latitude, longitude, unplaced = math.nan, math.nan, str(error)
        uncertainty = None
        if "uncertainty" in self.columns:
            uncertainty = parse_metres(row.cells[self.columns["uncertainty"]], self.positions.has_decimal_comma(row))
        texts = (self._text(row, role) for role in ("country", "state", "county", "collector", "date"))
        country, state, county, collector, date = (self._shared_text.setdefault(text, text) for text in texts)
        written_id = self._written_id(row)
        specimen = Specimen(
            written_id or f"row {row.number}",
            description,
            latitude,
            longitude,
            uncertainty if uncertainty and uncertainty > 0 else None,
            *(country, state, county, collector, date),
            withheld=is_withheld(marks),
            taxa=self._taxa(row),
            has_id=bool(written_id) and not is_negative(self._text(row, "has id")),
        )
        specimen.withheld = self._options.is_protected(specimen)
        if row.fault:
            unusable = row.fault
        elif specimen.withheld and not self._options.use_withheld:
            unusable = WITHHELD
        else:
            unusable = exclusion(marks, description) or self._text_fault(description)
        return Inspection(specimen, unusable, unplaced)

    def _text_fault(self, description: str) -> str:
        if self._needs_text and not description:
            return "no locality text"
        if len(description) > MAX_DESCRIPTION_CHARACTERS:
            return f"locality longer than {MAX_DESCRIPTION_CHARACTERS:,} characters"
        return ""

    def _text(self, row: Row, role: str) -> str:
        text = cell_text(row.cells[self.columns[role]]) if role in self.columns else ""
        return "" if is_blank(text) else text

    def _description(self, row: Row) -> str:
        texts = (cell_text(row.cells[column]) for column in self._text_columns)
        text = next((text for text in texts if not is_blank(text)), "")
        # Portals export "cañon" as "ca&ntilde;on".
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text

    def _written_id(self, row: Row) -> str:
        return self._text(row, "id") or self._text(row, "other id")

    def _taxa(self, row: Row) -> str:
        inherited = self._text(row, "taxon codes")
        if not self._taxon_columns:
            return self._shared_text.setdefault(inherited, inherited) or UNNAMED_CODE
        own = codes_of(taxon_cells(row.cells, self._taxon_columns))
        return f"{own} {inherited}" if inherited else own


def skipped_record(table_name: str, number: int, specimen: Specimen, reason: str) -> SkippedRow:
    """A withheld record is listed without its description."""
    text = "" if specimen.withheld else specimen.description
    return SkippedRow(table_name, number, specimen.record_id, reason, text, specimen.withheld)


def summarise(skipped: list[SkippedRow]) -> str:
    return f"Skipped {len(skipped):,} {'row' if len(skipped) == 1 else 'rows'}; {reasons(skipped)}."


def reasons(skipped: list[SkippedRow]) -> str:
    """The count, and the first few rows, for each reason."""
    parts = []
    for reason, count in Counter(row.reason for row in skipped).most_common():
        known = (row for row in skipped if row.reason == reason and (row.record_id or row.number is not None))
        examples = ", ".join(islice((row.record_id or f"row {row.number}" for row in known), 5))
        parts.append(f"{reason}: {count:,}" + (f" ({examples}{', …' if count > 5 else ''})" if examples else ""))
    return "; ".join(parts)


def read_specimens(
    table: Table, options: ReadOptions, progress: Progress = SILENT
) -> tuple[list[Specimen], list[SkippedRow]]:
    reader = SpecimenReader(table, options)
    specimens = [specimen for _, specimen in reader.read(progress)]
    reader.require_usable()
    return specimens, reader.skipped
