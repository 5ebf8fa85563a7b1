"""Generalises the rows that could give away a protected site. Coordinates are rounded, never randomised."""

import math
from collections.abc import Callable
from dataclasses import replace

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
from .late_marks import inherited_degrees

GENERALISATIONS = Term("dataGeneralizations", str, "How far the coordinates were rounded.")
# Everything else is withheld, since any free text or any other coordinate column may give the site away.
_SHAREABLE_TERMS = """occurrenceID id gbifID recordId catalogNumber otherCatalogNumbers accessionNumber institutionCode
collectionCode basisOfRecord kingdom taxonRank scientificNameAuthorship infraspecificEpithet identifiedBy typeStatus
recordedBy recordNumber eventDate year month day country countryCode stateProvince georeferencedBy georeferencedDate
georeferenceVerificationStatus identificationQualifier"""
SHAREABLE: Roles = {**TAXON_ROLES, **{term: (term,) for term in _SHAREABLE_TERMS.split()}}
PUBLIC_NOTE = "Locality, footprint and remarks withheld: sensitive or withheld site"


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
        self._marked = np.max([self._listed, self._undecided, self._is_withheld * precision], axis=0)
        self.degrees = np.maximum(self._marked, self._marked_since(decisions))
        """0 for a row that stays as it is."""
        self._counts = self._count(sensitive.matches)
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

    def _marked_since(self, decisions: dict[int, Decision]) -> NDArray[np.float64]:
        """The precision for each estimate that may rest on a row which was not protected when it was made."""
        table, points = self._table, self._table.points
        taxa = table.cells.named(TAXON_CODES).each(str)
        taxa[~table.is_estimated] = ""
        for key, decision in decisions.items():
            points[key], taxa[key] = np.array([decision.latitude, decision.longitude], float), decision.taxa
        is_open = taxa.astype(bool) & ~np.isnan(points[:, 0]) & (self._marked == 0)
        estimates = replace(table.records, latitude=points[:, 0], longitude=points[:, 1], taxa=Texts.of(taxa))
        is_source = (self._marked > 0) & ~table.is_estimated & ~table.unplaced.is_filled()
        is_listed = self._listed + self._undecided > 0
        degrees = np.zeros(len(table))
        degrees[is_open] = inherited_degrees(
            estimates.take(is_open), table.records.take(is_source), self._marked[is_source], is_listed[is_source]
        )
        return degrees

    def _count(self, entries_of: Callable[[str], set[int]]) -> list[int]:
        """For each entry, the rows whose codes lead to it."""
        counts = [0] * len(self._sensitive.entries)
        for codes, rows in zip(self._taxa.values, np.bincount(self._taxa.codes).tolist(), strict=True):
            for number in entries_of(codes):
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
        sensitive = self._sensitive
        unsure_counts = self._count(lambda codes: sensitive.unsure(codes) - sensitive.matches(codes))
        for entry, count, unsure in zip(sensitive.entries, self._counts, unsure_counts, strict=True):
            if entry.is_title and not count:
                continue
            doubt = "with a name spelt nearly so" if entry.rank else "of its genus with no sure species"
            more = f", and {unsure:,} {doubt}" if unsure else ""
            rounded = f", rounded to {entry.degrees:g} degrees" if count or unsure else ""
            progress.inform(f"{entry.text}: matched {count:,} {'row' if count == 1 else 'rows'}{more}{rounded}.")
        if not any(self._counts) and not any(unsure_counts):
            progress.warn(f"No entry of {sensitive.name} matched any record.")
        is_reported = (self._listed > 0) | self._taxa.each(lambda codes: bool(sensitive.unsure(codes)), bool)
        if undecided := np.count_nonzero((self._undecided > 0) & ~is_reported):
            progress.warn(
                f"{undecided:,} more rows are generalised because they cannot be judged: their family, or the taxa of "
                "the records that their georeference rests on, is not known."
            )
        if withheld := np.count_nonzero(self._is_withheld & (self._undecided + self._listed == 0)):
            progress.inform(
                f"{withheld:,} more rows are generalised because they are withheld, or rest on one that is."
            )
        if since := np.count_nonzero(self.degrees > self._marked):
            progress.inform(
                f"{since:,} more estimates are generalised because they rest on records at the site of a protected "
                "row, or at a place that it names."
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
            public: dict[str, object] = {WITHHELD_NOTE: PUBLIC_NOTE}
            if not math.isnan(latitude):
                public |= generalised(latitude, longitude, float(np.nan_to_num(radii_m[row])), degrees)
                public[GENERALISATIONS.name] = f"Coordinates rounded to {degrees:g} degrees"
            for term, value in public.items():
                sheet.put(row, term, value)

    def _private_columns(self, layout: Layout) -> list[int]:
        names = [layout.names[at] for at in layout.order]
        shareable = find_columns(names, SHAREABLE)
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
