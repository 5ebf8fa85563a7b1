"""What each job is given and what it gives back, whether one process runs it or a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.locate.estimates import Locator
from ..core.pipeline.georeference_records import BatchSettings
from ..core.settings import ScreenSettings
from .inputs import Source
from .results import ResultTable


@dataclass(frozen=True)
class PlacesJob:
    specimens: Source
    gazetteers: Sequence[Path]
    locator: Locator
    screening: ScreenSettings
    namesake_km: float

    @property
    def inputs(self) -> list[Path]:
        return [self.specimens.path, *self.gazetteers]


@dataclass(frozen=True)
class FoundPlaces:
    places: ResultTable
    """One row for each unlisted place, best first."""
    regions: ResultTable
    evidence: ResultTable
    lines: ResultTable
    skipped: ResultTable
    """The input rows that were not used, each with its reason."""


@dataclass(frozen=True)
class RecordsJob:
    specimens: Source
    gazetteers: Sequence[Path]
    reference: Source | None
    method: str
    settings: BatchSettings

    @property
    def inputs(self) -> list[Path]:
        return [self.specimens.path, *self.gazetteers, *([self.reference.path] if self.reference else [])]


@dataclass(frozen=True)
class GeoreferencedRecords:
    records: ResultTable
    """Every input row and column, with the georeferences."""
    skipped: ResultTable
    """The rows of the reference and the gazetteers that were not used."""
