"""Relatum's jobs, for Python programs without QGIS.

Failures that a user can act on raise `RelatumError`. Every job takes `options` for reading its files, and `progress`.
`decisions` is a file that the review dock keeps, and is only read; `collection` names the collection, as in the plugin.
`roads`, `waterways` and `areas` are each a GIS file or several, and `dem` is an elevation raster.
`model` is a fitted model. Given a Dask `client`, a job runs on its cluster.
"""

from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from .core.errors import Cancelled, RelatumError
from .core.jobs.sources import Run, Written
from .core.places.mention_tables import SKIPPED
from .core.progress import SILENT, Progress
from .core.settings import (
    CHECK_THRESHOLD,
    EXPORT_PROFILES,
    EXPORTED_ROWS,
    NAMESAKE_GAP_KM,
    OFFLINE_GEOREFERENCERS,
    OFFLINE_METHODS,
    PUBLIC_DEGREES,
    SCREENING_RULES,
    BatchSettings,
    ScreenSettings,
)
from .core.specimens.options import SPECIMEN_ROLES
from .standalone.inputs import FilePath, FilePaths, InputOptions, Inputs, existing
from .standalone.results import CheckedRecords, FoundPlaces, GeoreferencedRecords, ResultTable, ReviewFile

if TYPE_CHECKING:
    from distributed import Client

__all__ = [
    "BatchSettings",
    "Cancelled",
    "CheckedRecords",
    "FoundPlaces",
    "GeoreferencedRecords",
    "InputOptions",
    "Progress",
    "RelatumError",
    "ResultTable",
    "ReviewFile",
    "ScreenSettings",
    "check_coordinates",
    "export_records",
    "find_places",
    "georeference",
]

PlaceMethod = Literal["calibrated", "deterministic", "probabilistic"]
RecordMethod = Literal["ranked", "gazetteer"]


def find_places(
    specimens: FilePath,
    gazetteers: FilePaths = (),
    *,
    method: PlaceMethod = "calibrated",
    roads: FilePaths = (),
    waterways: FilePaths = (),
    areas: FilePaths = (),
    dem: FilePath | None = None,
    model: FilePath | None = None,
    screening: ScreenSettings | None = None,
    namesake_km: float = NAMESAKE_GAP_KM,
    decisions: FilePath | None = None,
    collection: str = "",
    options: InputOptions | None = None,
    progress: Progress = SILENT,
    client: "Client | None" = None,
) -> FoundPlaces:
    """Finds and locates the places that the specimens cite and the gazetteers lack.

    `specimens` is a file, or a folder of CSV or Parquet files.
    """
    from .core.jobs import find_places as job
    from .core.places.locators import make_locator

    screening = screening or ScreenSettings()
    _require_among("method", method, OFFLINE_METHODS)
    _require_among("screening rule", screening.rule, SCREENING_RULES)
    _require_within("The spelling threshold", screening.threshold, 1, 100)
    _require_within("The least confidence", screening.min_confidence, 0, 1)
    _require_within("The gap between namesakes", namesake_km, 0, 2000)
    if model and method != "calibrated":
        raise RelatumError("Only the calibrated method uses a fitted model.")
    own = {"model": existing(model)} if model else {}
    settings = job.PlaceSettings(make_locator(method, own), own, screening, namesake_km)

    inputs, part = Inputs(options), progress.part
    records = inputs.reader.evidence(inputs.specimens(specimens), part(0, 0.1))
    maps = inputs.maps(roads, waterways, areas, dem, progress)
    sources = inputs.sources(gazetteers, model, decisions, collection, part(0.1, 0.15), client, maps)
    run = job.find_places(records, sources, settings, part(0.15, 1))
    return FoundPlaces(**_results(run, inputs, "places", "regions", "evidence", "lines"))


def georeference(
    specimens: FilePath,
    gazetteers: FilePaths = (),
    *,
    reference: FilePath | None = None,
    method: RecordMethod = "ranked",
    settings: BatchSettings | None = None,
    roads: FilePaths = (),
    waterways: FilePaths = (),
    areas: FilePaths = (),
    dem: FilePath | None = None,
    model: FilePath | None = None,
    decisions: FilePath | None = None,
    collection: str = "",
    options: InputOptions | None = None,
    progress: Progress = SILENT,
    client: "Client | None" = None,
) -> GeoreferencedRecords:
    """Gives coordinates to the rows that have none, learning from those that have them and from `reference`.

    `specimens` and `reference` are each a file, or a folder of CSV or Parquet files.
    """
    from .core.jobs import georeference as job
    from .core.jobs.georeferencers import make_georeferencer

    _require_among("method", method, OFFLINE_GEOREFERENCERS)
    settings = (settings or BatchSettings()).for_method(method)
    inputs, part = Inputs(options), progress.part
    table = inputs.reader.whole(inputs.specimens(specimens), part(0, 0.05))
    more = inputs.reader.reference(inputs.reference(reference), part(0.05, 0.08))
    maps = inputs.maps(roads, waterways, areas, dem, progress)
    sources = inputs.sources(gazetteers, model, decisions, collection, part(0.08, 0.1), client, maps)
    own = {"county_level": settings.county_level} if method == "ranked" else {}
    run = job.georeference(
        table, more, sources, partial(make_georeferencer, method, settings=own), settings, part(0.1, 1)
    )
    return GeoreferencedRecords(**_results(run, inputs, "records"))


def check_coordinates(
    specimens: FilePath,
    gazetteers: FilePaths = (),
    *,
    threshold: float = CHECK_THRESHOLD,
    roads: FilePaths = (),
    waterways: FilePaths = (),
    areas: FilePaths = (),
    dem: FilePath | None = None,
    model: FilePath | None = None,
    decisions: FilePath | None = None,
    collection: str = "",
    options: InputOptions | None = None,
    progress: Progress = SILENT,
    client: "Client | None" = None,
) -> CheckedRecords:
    """Flags the coordinates that disagree with their own description, where the suspicion reaches `threshold`."""
    from .core.jobs import check as job

    _require_within("The least suspicion", threshold, 0.001, 1)
    inputs, part = Inputs(options), progress.part
    table = inputs.reader.whole(inputs.specimens(specimens), part(0, 0.08), needs_position=True)
    maps = inputs.maps(roads, waterways, areas, dem, progress)
    sources = inputs.sources(gazetteers, model, decisions, collection, part(0.08, 0.12), client, maps)
    run = job.check_coordinates(table, sources, threshold, part(0.12, 1))
    return CheckedRecords(**_results(run, inputs, "records", "lines"))


def export_records(
    records: FilePath,
    *,
    rows: Literal["all", "georeferenced", "verified"] = "all",
    profile: Literal["full", "symbiota", "specify"] = "full",
    precision: float = PUBLIC_DEGREES,
    decisions: FilePath | None = None,
    collection: str = "",
    options: InputOptions | None = None,
    progress: Progress = SILENT,
) -> ResultTable:
    """The user's own columns of one file, with the estimates and decisions in them.

    With a `sensitive` list among the options it is a public copy, rounded to `precision` degrees where the list gives
    none. With another `profile` it is a file to upload, of only the new georeferences and their identifiers.
    """
    from .core.jobs import export_records as job

    _require_among("choice of rows", rows, EXPORTED_ROWS)
    _require_among("profile", profile, EXPORT_PROFILES)
    _require_within("The precision", precision, 0.0001, 10)
    if existing(records).is_dir():
        raise RelatumError("An export is made from one file, not from a folder.")
    inputs = Inputs(options, precision)
    table = inputs.specimens(records)[0].table(SPECIMEN_ROLES, inputs.reader.options.columns.values())
    sources = inputs.sources((), None, decisions, collection, SILENT)
    exported = job.export_records(table, sources, rows, progress, precision, profile)
    return ResultTable(exported, inputs.paths, job.encoding_for(profile))


def _results(run: Run, inputs: Inputs, *names: str) -> dict[str, Any]:
    tables = {name: run.tables[name] for name in names} | {"skipped": Written(SKIPPED, inputs.reader.skipped)}
    results = {name: ResultTable(table, inputs.paths) for name, table in tables.items()}
    return {**results, "review": ReviewFile(run.save_for_review, inputs.paths)}


def _require_among(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise RelatumError(f"'{value}' is not a {what} outside QGIS. Choose from: {', '.join(choices)}.")


def _require_within(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise RelatumError(f"{what} must be from {low} to {high}.")
