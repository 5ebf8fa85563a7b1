"""Reads a table into records, and accounts for every row that is no evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..errors import RelatumError
from ..progress import SILENT, Progress
from ..tables.cells import Cells, gather
from ..tables.columns import describe_header, find_columns
from ..tables.coordinates import (
    NO_COORDINATES,
    ZERO_COORDINATES,
)
from ..tables.marks import UNNAMED_CODE
from ..tables.position_columns import radii_m, row_positions, square_radii_m
from ..tables.positions import PositionReader
from ..tables.record_set import Records, Texts, combined, distinct_rows
from ..tables.steps import EXTRA_CELLS, IMPORT
from ..tables.table import SkippedRow, Table, cell_text
from .exclusions import (
    CULTIVATED,
    ESTIMATED,
    EXCLUSION_ROLES,
    WITHHELD,
    exclusion,
    is_negative,
    is_withheld,
    tell_of_cultivation,
)
from .location_columns import countries_and_states, descriptions, higher_geography, named, said, stated_elevations
from .options import MAX_DESCRIPTION_CHARACTERS, SPECIMEN_ROLES, ReadOptions, summarise
from .taxa import codes_of, taxon_columns, with_ranks_filled

NO_TEXT = "no locality text"
_TOO_LONG = f"locality longer than {MAX_DESCRIPTION_CHARACTERS:,} characters"
_STAND_INS = ("municipality", "island")


@dataclass(frozen=True)
class WholeTable:
    """Every row of a table: its cells as they were written, and what they say."""

    name: str
    cells: Cells
    roles: dict[str, int]
    positions: PositionReader
    options: ReadOptions
    records: Records
    unusable: Texts
    """Why a record is no evidence whatever its coordinates, or ""."""
    unplaced: Texts
    """Why its coordinates are NaN, or ""."""
    is_described: NDArray[np.bool_]
    """False where a record's description is empty, a placeholder, or only its municipality or island."""

    @classmethod
    def joined(cls, name: str, parts: Sequence["WholeTable"]) -> "WholeTable":
        """One table of several that have the same columns."""
        return replace(
            parts[0],
            name=name,
            cells=Cells.joined([part.cells for part in parts]),
            records=Records.joined([part.records for part in parts]),
            unusable=Texts.joined([part.unusable for part in parts]),
            unplaced=Texts.joined([part.unplaced for part in parts]),
            is_described=np.concatenate([part.is_described for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def is_evidence(self) -> NDArray[np.bool_]:
        return ~self.unusable.is_filled() & ~self.unplaced.is_filled()

    @cached_property
    def lacks_coordinates(self) -> NDArray[np.bool_]:
        return self.unplaced.is_in(NO_COORDINATES, ZERO_COORDINATES)

    @cached_property
    def is_estimated(self) -> NDArray[np.bool_]:
        """The rows whose coordinates are Relatum's work."""
        return self.unusable.is_in(ESTIMATED)

    @property
    def points(self) -> NDArray[np.float64]:
        return np.column_stack([self.records.latitude, self.records.longitude])

    def reader_among(self, names: Mapping[int, str]) -> tuple[dict[str, int], PositionReader]:
        """The roles and the reader of positions of a table that had only these columns, under these names."""
        header = [names.get(at, "") for at in range(len(self.cells.header))]
        known = {name.strip().casefold() for name in header}
        chosen = {role: name for role, name in self.options.columns.items() if name.strip().casefold() in known}
        roles = find_columns(header, SPECIMEN_ROLES, chosen)
        bare = Table(self.name, (), (), transform=self.positions.transform, crs=self.positions.crs)
        bare.header = header
        return roles, PositionReader(bare, roles)

    def skipped(self, reasons: Texts | None = None) -> list[SkippedRow]:
        """The rows that have a reason; by default, those that are no evidence. A withheld one's text is left out."""
        reasons = reasons or Texts.first_filled([self.unusable, self.unplaced])
        rows = np.flatnonzero(reasons.is_filled())
        numbers, own = self.cells.numbers[rows].tolist(), reasons.take(rows).tolist()
        return [
            SkippedRow(self.name, number, one.record_id, reason, "" if one.withheld else one.description, one.withheld)
            for number, reason, one in zip(numbers, own, self.records.take(rows), strict=True)
        ]

    def require_rows(self) -> None:
        if not len(self):
            raise RelatumError(f"{self.name} is empty: it has no records.")

    def require_evidence(self) -> None:
        self.require_rows()
        if not self.is_evidence.any():
            raise RelatumError(
                f"{self.name} has no record with usable coordinates and text. {summarise(self.skipped())}"
            )


def read_whole(
    table: Table,
    options: ReadOptions,
    progress: Progress = SILENT,
    needs_text: bool = True,
    needs_position: bool = False,
    also_kept: Sequence[int] | None = None,
) -> WholeTable:
    """Reads every row. Given `also_kept`, only those columns' cells are kept, with the ones that a record needs."""
    header = table.header
    roles = find_columns(header, SPECIMEN_ROLES, options.columns)
    positions = PositionReader(table, roles, bool(options.columns.get("latitude") or options.columns.get("longitude")))
    # The Atlas of Living Australia exports two columns of one name, and fills either.
    text_names = [header[roles[role]] for role in ("locality", "verbatim") if role in roles]
    text_columns = [at for wanted in text_names for at, name in enumerate(header) if name == wanted]
    taxa = taxon_columns(header)
    if not needs_text:  # In a table of mentions, the name is a place's.
        taxa.pop("any name", None)
    if options.sensitive and (taxa or "taxon codes" not in roles):
        options.sensitive.require_columns(table.name, taxa)
    has_text = bool(text_columns or roles.keys() & _STAND_INS)
    _require_columns(table, needs_text and not has_text, needs_position and not positions.has_source)

    used = {*roles.values(), *text_columns, *taxa.values(), *positions.used}
    used |= {at for at, name in enumerate(header) if name == EXTRA_CELLS}
    cells = gather(table, progress.part(0, 0.7), None if also_kept is None else used.union(also_kept))

    def text(role: str) -> Texts:
        progress.check()
        return cells.texts(roles.get(role), said)

    municipality, island = (cells.texts(roles.get(role), named) for role in _STAND_INS)
    description, is_described = descriptions(cells, text_columns, [municipality, island])
    points, unplaced = row_positions(cells, positions, progress.part(0.7, 0.9))
    marks = {role: cells.texts(roles[role]) for role in EXCLUSION_ROLES if role in roles}
    codes = _taxon_codes(cells, taxa, text("taxon codes"))
    withheld = _withheld(marks, codes, options)
    written_id = Texts.first_filled([text("id"), text("other id")])
    radii = radii_m(cells, roles, "uncertainty")
    if not IMPORT.was_taken(header):  # An imported layer shows them already.
        is_from_cells = ~unplaced.is_filled() & (np.isnan(cells.points[:, 0]) | positions.prefers_columns)
        radii = np.fmax(radii, square_radii_m(cells, positions, is_from_cells & ~(radii > 0)))
    records = Records(
        _or_row_numbers(written_id, cells),
        description,
        points[:, 0].copy(),
        points[:, 1].copy(),
        np.where(radii > 0, radii, np.nan),
        *countries_and_states(cells, roles),
        text("county"),
        text("collector"),
        text("date"),
        withheld,
        codes,
        written_id.is_filled() & ~text("has id").each(is_negative, bool),
        municipality,
        island,
        higher_geography(cells, roles),
        stated_elevations(cells, roles),
    )
    # A municipality is enough to georeference a record by, but too little to learn places from.
    has_stand_in = (municipality.is_filled() | island.is_filled()) & unplaced.is_in(NO_COORDINATES, ZERO_COORDINATES)
    reasons = [
        cells.faults,
        Texts.where(withheld & (not options.use_withheld), WITHHELD),
        _exclusions(marks, description, progress.part(0.9, 1)),
        Texts.where(description.each(len, int) > MAX_DESCRIPTION_CHARACTERS, _TOO_LONG),
        Texts.where(~is_described & ~has_stand_in & needs_text, NO_TEXT),
    ]
    unusable = Texts.first_filled(reasons)
    return WholeTable(table.name, cells, roles, positions, options, records, unusable, unplaced, is_described)


def _require_columns(table: Table, lacks_text: bool, lacks_position: bool) -> None:
    if lacks_text:
        raise RelatumError(
            f"{table.name} has no locality column. Call it 'locality', or choose it under the advanced parameters. "
            + describe_header(table.header)
        )
    if lacks_position:
        raise RelatumError(
            f"{table.name} has no coordinates: it has no geometry, and no latitude and longitude columns. "
            + describe_header(table.header)
        )


def _or_row_numbers(ids: Texts, cells: Cells) -> Texts:
    if ids.is_filled().all():
        return ids
    return Texts.of(id_ or f"row {number}" for id_, number in zip(ids.tolist(), cells.numbers.tolist(), strict=True))


def _taxon_codes(cells: Cells, columns: Mapping[str, int], inherited: Texts) -> Texts:
    """The codes of each record's own taxon, and of any that its position rests on."""
    if not columns:
        return inherited.changed(lambda codes: codes or UNNAMED_CODE)
    # As a qualifier, "?" is no placeholder.
    written = [cells.texts(at, cell_text if role == "qualifier" else said) for role, at in columns.items()]
    distinct, numbers = distinct_rows(written)
    taxa = [{role: text for role, text in zip(columns, texts, strict=True) if text} for texts in distinct]
    own = Texts.of(codes_of(tuple(taxon.items())) for taxon in with_ranks_filled(taxa)).take(numbers)
    return combined([own, inherited], lambda *codes: " ".join(filter(None, codes)))


def _withheld(marks: Mapping[str, Texts], codes: Texts, options: ReadOptions) -> NDArray[np.bool_]:
    withheld = codes.each(options.sensitive.may_cover, bool) if options.sensitive else np.zeros(len(codes), bool)
    for role, column in marks.items():
        withheld |= column.each(lambda text, role=role: is_withheld({role: text}), bool)  # type: ignore[misc]
    return withheld


def _exclusions(marks: Mapping[str, Texts], description: Texts, progress: Progress) -> Texts:
    """Why each record's position is no evidence, by its columns or else by its description."""
    by_text = Texts.where(tell_of_cultivation(progress.track(description.values))[description.codes], CULTIVATED)
    if not marks:
        return by_text
    by_columns = combined(list(marks.values()), lambda *texts: exclusion(dict(zip(marks, texts, strict=True))))
    return Texts.first_filled([by_columns, by_text])
