"""Relatum's two main jobs, for Python programs without QGIS.

Failures that a user can act on raise `RelatumError`. Given a Dask `client`, a job runs on its cluster, and its tables
stay there: read or write them before the client is closed.
"""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from .core.errors import Cancelled, RelatumError
from .core.pipeline.georeference_records import BatchSettings
from .core.pipeline.locators import make_locator
from .core.progress import SILENT, Progress
from .core.settings import NAMESAKE_GAP_KM, OFFLINE_GEOREFERENCERS, OFFLINE_METHODS, SCREENING_RULES, ScreenSettings
from .standalone import in_process
from .standalone.inputs import FilePath, InputOptions, Source, existing
from .standalone.jobs import FoundPlaces, GeoreferencedRecords, PlacesJob, RecordsJob
from .standalone.results import ResultTable

if TYPE_CHECKING:
    from distributed import Client

__all__ = [
    "BatchSettings",
    "Cancelled",
    "FoundPlaces",
    "GeoreferencedRecords",
    "InputOptions",
    "Progress",
    "RelatumError",
    "ResultTable",
    "ScreenSettings",
    "find_places",
    "georeference",
]

PlaceMethod = Literal["calibrated", "deterministic", "probabilistic"]
RecordMethod = Literal["ranked", "gazetteer"]


def find_places(
    specimens: FilePath,
    gazetteers: FilePath | Iterable[FilePath] = (),
    *,
    method: PlaceMethod = "calibrated",
    model: FilePath | None = None,
    screening: ScreenSettings | None = None,
    namesake_km: float = NAMESAKE_GAP_KM,
    options: InputOptions | None = None,
    progress: Progress = SILENT,
    client: "Client | None" = None,
) -> FoundPlaces:
    """Finds and locates the places that the specimens cite and the gazetteers lack.

    `specimens` is a file, or a folder of CSV or Parquet files. `model` is a fitted model for the calibrated method.
    """
    screening = screening or ScreenSettings()
    _require_among("method", method, OFFLINE_METHODS)
    _require_among("screening rule", screening.rule, SCREENING_RULES)
    _require_within("The spelling threshold", screening.threshold, 1, 100)
    _require_within("The least confidence", screening.min_confidence, 0, 1)
    _require_within("The gap between namesakes", namesake_km, 0, 2000)
    if model and method != "calibrated":
        raise RelatumError("Only the calibrated method uses a fitted model.")
    locator = make_locator(method, {"model": existing(model)} if model else {})
    job = PlacesJob(
        Source.at(specimens, options or InputOptions()), _files(gazetteers), locator, screening, namesake_km
    )
    if client is None:
        return in_process.find_places(job, progress)
    from .standalone.cluster.places import find_places_on

    return find_places_on(client, job, progress)


def georeference(
    specimens: FilePath,
    gazetteers: FilePath | Iterable[FilePath] = (),
    *,
    reference: FilePath | None = None,
    method: RecordMethod = "ranked",
    settings: BatchSettings | None = None,
    options: InputOptions | None = None,
    progress: Progress = SILENT,
    client: "Client | None" = None,
) -> GeoreferencedRecords:
    """Gives coordinates to the rows that have none, learning from those that have them and from `reference`.

    `specimens` and `reference` are each a file, or a folder of CSV or Parquet files.
    """
    _require_among("method", method, OFFLINE_GEOREFERENCERS)
    options = options or InputOptions()
    job = RecordsJob(
        Source.at(specimens, options),
        _files(gazetteers),
        # The chosen columns and CRS are the specimens' own.
        Source.at(reference, replace(options, columns={}, crs="")) if reference else None,
        method,
        (settings or BatchSettings()).for_method(method),
    )
    if client is None:
        return in_process.georeference(job, progress)
    from .standalone.cluster.records import georeference_on

    return georeference_on(client, job, progress)


def _files(given: FilePath | Iterable[FilePath]) -> list[Path]:
    return [existing(given)] if isinstance(given, str | PathLike) else [existing(one) for one in given]


def _require_among(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise RelatumError(f"'{value}' is not a {what} outside QGIS. Choose from: {', '.join(choices)}.")


def _require_within(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise RelatumError(f"{what} must be from {low} to {high}.")
