"""Generalises the rows that could give away a protected site. Coordinates are rounded, never randomised."""

import math

import numpy as np
from numpy.typing import NDArray

from ..errors import RelatumError
from ..progress import Progress
from ..records.calculator import coordinate_doubt
from ..records.darwin_core import DATUM, LATITUDE, LONGITUDE, RADIUS
from ..review.decisions import Decision
from ..specimens.layout import Layout, Sheet, Term
from ..specimens.sensitive import SensitiveTaxa
from ..specimens.taxa import NAME_ROLES, TAXON_ROLES, names_in_row, taxon_columns
from ..specimens.whole import WholeTable
from ..tables.columns import Roles, find_columns
from ..tables.datums import WGS84
from ..tables.marks import UNNAMED_CODE
from ..tables.record_set import Texts
from .entering import TAXON_CODES, WITHHELD_NOTE
from .georeferenced_table import OUTCOME, WITHOUT_POSITION

GENERALISATIONS = Term("dataGeneralizations", str, "How far the coordinates were rounded.")
# Everything else is withheld, since any free text or any other coordinate column may give the site away.
_SHAREABLE_TERMS = """occurrenceID id gbifID recordId catalogNumber otherCatalogNumbers accessionNumber institutionCode
collectionCode basisOfRecord kingdom taxonRank scientificNameAuthorship infraspecificEpithet identifiedBy typeStatus
recordedBy recordNumber eventDate year month day country countryCode stateProvince georeferencedBy georeferencedDate
georeferenceVerificationStatus"""
_SHAREABLE: Roles = {**TAXON_ROLES, **{term: (term,) for term in _SHAREABLE_TERMS.split()}}
_NOTE = "Locality, footprint and remarks withheld: sensitive or withheld site"


class PublicCopy:
    """Knows how far each row of a table must be generalised. A row that cannot be judged is generalised too."""

    def __init__(
        self, table: WholeTable, decisions: dict[int, Decision], sensitive: SensitiveTaxa, precision: float
    ) -> None:
        """`precision` is for withheld rows, in degrees."""
        self._table, self._sensitive = table, sensitive
        self._columns = taxon_columns(table.cells.header)
        self._require_readable()
        self._taxa = self._taxa_behind(decisions)
        self._is_withheld = table.records.withheld.copy()
        self._is_withheld[[key for key, decision in decisions.items() if decision.withheld]] = True
        self._listed = self._taxa.each(lambda codes: self._coarsest(sensitive.matches(codes)), float)
        self._undecided = self._taxa.each(lambda codes: self._coarsest(sensitive.undecided(codes)), float)
        self.degrees = np.max([self._listed, self._undecided, self._is_withheld * precision], axis=0)
        """0 for a row that stays as it is."""
        self._counts = self._count_matches()
        self._require_comparable()

    def _coarsest(self, entries: set[int]) -> float:
        return max((self._sensitive.entries[number].degrees for number in entries), default=0)

    def _taxa_behind(self, decisions: dict[int, Decision]) -> Texts:
        """The codes of each row's own taxon, and of those that its georeference rests on."""
        codes = self._table.records.taxa.tolist()
        if TAXON_CODES not in self._table.cells.header:  # Nothing says what Relatum's estimates and remarks rest on.
            was_refused = self._table.cells.named(OUTCOME).is_in(*WITHOUT_POSITION)
            for key in np.flatnonzero(self._table.is_estimated | was_refused).tolist():
                codes[key] += f" {UNNAMED_CODE}"
        for key, decision in decisions.items():
            codes[key] += f" {decision.taxa}"
        return Texts.of(codes)

    def _count_matches(self) -> list[int]:
        counts = [0] * len(self._sensitive.entries)
        for codes, rows in zip(self._taxa.values, np.bincount(self._taxa.codes).tolist(), strict=True):
            for number in self._sensitive.matches(codes):
                counts[number] += rows
        return counts

    def _require_readable(self) -> None:
        table = self._table
        self._sensitive.require_columns(table.name, self._columns)
        if (faulty := np.flatnonzero(table.cells.faults.is_filled())).size:
            number, fault = table.cells.numbers[faulty[0]], table.cells.faults[faulty[0]]
            raise RelatumError(f"{table.name}, row {number}: {fault}, so its taxon is unclear. Nothing was written.")

    def _require_comparable(self) -> None:
        """Refuses where a name may have gone unmatched only because one side does not hold scientific names."""
        table, sensitive = self._table, self._sensitive
        unmatched = [
            entry
            for entry, count in zip(sensitive.entries, self._counts, strict=True)
            if not count and not entry.is_title
        ]
        if common := [entry for entry in unmatched if entry.may_be_common_name]:
            raise RelatumError(
                f"{sensitive.name} lists '{common[0].text}', which matches no record and looks like a common name. "
                "Give its scientific name, or take it off the list. Nothing was written."
            )
        if unmatched and not sensitive.has_scientific_column:
            raise RelatumError(
                f"{sensitive.name} lists '{unmatched[0].text}', which matches no record and may be a common name. "
                "If it is a scientific name, call its column scientificName. Nothing was written."
            )
        if any(not entry.rank for entry in unmatched) and not self._has_whole_names():
            raise RelatumError(
                f"{table.name} has no column that is known to hold genus and species, so the sensitive taxa cannot be "
                "found. Call it scientificName. Nothing was written."
            )

    def _has_whole_names(self) -> bool:
        roles = self._columns.keys() & NAME_ROLES.keys()
        if roles & {"taxon", "accepted taxon", "verbatim taxon"} or (
            "genus" in roles and roles & {"epithet", "species"}
        ):
            return True
        if "species" in roles:  # By itself, it may hold only epithets.
            texts = self._table.cells.texts(self._columns["species"]).values
            return any(name.epithet for text in texts for name in names_in_row({"species": text}))
        if "genus" in roles:  # It can be judged against a list of genera only.
            return not any(
                name.epithet for entry in self._sensitive.entries for name in names_in_row({"taxon": entry.text})
            )
        return any(self._counts)

    def report(self, progress: Progress) -> None:
        """Says what each entry of the list matched, and why any other row is generalised."""
        for entry, count in zip(self._sensitive.entries, self._counts, strict=True):
            if entry.is_title and not count:
                continue
            rounded = f", rounded to {entry.degrees:g} degrees" if count else ""
            progress.inform(f"{entry.text}: matched {count:,} {'row' if count == 1 else 'rows'}{rounded}.")
        if not any(self._counts):
            progress.warn(f"No entry of {self._sensitive.name} matched any record.")
        if undecided := np.count_nonzero((self._undecided > 0) & (self._listed == 0)):
            progress.warn(
                f"{undecided:,} more rows are generalised because they cannot be judged: their family, or the taxa of "
                "the records that their georeference rests on, is not known."
            )
        if withheld := np.count_nonzero(self._is_withheld & (self._undecided + self._listed == 0)):
            progress.inform(
                f"{withheld:,} more rows are generalised because they are withheld, or rest on one that is."
            )

    def generalise(self, sheet: Sheet, radii_m: NDArray[np.float64]) -> None:
        """Empties all but the shareable cells of the protected rows, and rounds their positions."""
        rows = np.flatnonzero(self.degrees[sheet.keys]).tolist()
        for at in self._private_columns(sheet.layout) if rows else ():
            cells = sheet.cells_at(at)
            for row in rows:
                cells[row] = None
        for row in rows:
            degrees, (latitude, longitude) = self.degrees.item(sheet.keys[row]), sheet.positions[row].tolist()
            public: dict[str, object] = {WITHHELD_NOTE: _NOTE}
            if not math.isnan(latitude):
                public |= generalised(latitude, longitude, float(np.nan_to_num(radii_m[row])), degrees)
                public[GENERALISATIONS.name] = f"Coordinates rounded to {degrees:g} degrees"
            for term, value in public.items():
                sheet.put(row, term, value)

    def _private_columns(self, layout: Layout) -> list[int]:
        names = [layout.names[at] for at in layout.order]
        shareable = find_columns(names, _SHAREABLE)
        if self._columns.keys() & NAME_ROLES.keys():
            shareable.pop("any name", None)  # Beside a scientific name, it may be a place's.
        kept = {layout.order[at] for at in shareable.values()}
        kept |= {self._table.roles[role] for role in ("id", "other id") if role in self._table.roles}
        return [at for at in layout.order if at not in kept]


def generalised(latitude: float, longitude: float, uncertainty_m: float, degrees: float) -> dict[str, object]:
    """The radius grows by the cell's diagonal and is rounded up, so that it tells nothing of where in the cell."""
    latitude, longitude = (round(round(value / degrees) * degrees, 6) for value in (latitude, longitude))
    diagonal = coordinate_doubt(min(abs(latitude), 89.9), degrees) * 1000
    return {
        LATITUDE: latitude,
        LONGITUDE: longitude,
        DATUM: WGS84,
        RADIUS: math.ceil(diagonal * math.ceil(uncertainty_m / diagonal + 0.5)),
        "coordinatePrecision": degrees,
    }
