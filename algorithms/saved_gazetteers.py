"""Saves a gazetteer whole or not at all."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingParameterFileDestination,
    QgsVectorFileWriter,
)

from ..core.drafts import written_whole
from ..core.errors import RelatumError
from ..core.progress import Progress
from ..core.records.datums import WGS84
from .features import feature_batches, fields_of, geometry_type_of
from .job import Job
from .parameters import described, tr
from .profile import profile_path

if TYPE_CHECKING:
    from ..core.gazetteer.entries import Entry
    from ..core.gazetteer.importing import Imported


def gazetteer_output() -> Any:
    label = tr("Save it here, instead of in the QGIS profile")
    file = QgsProcessingParameterFileDestination("OUTPUT", label, "GeoPackage (*.gpkg)", None, True, False)
    return described(
        file, tr("Leave it empty to keep the gazetteer in your profile, where the dialogs will offer it."), True
    )


def gazetteer_path(job: Job, name: str) -> Path:
    path = job.destination("OUTPUT") or profile_path("gazetteers") / f"{re.sub(r'[^0-9a-z]+', '-', name.lower())}.gpkg"
    if path.suffix.lower() != ".gpkg":
        raise RelatumError(tr("A gazetteer is saved as a GeoPackage, so {} must end in .gpkg.").format(path.name))
    if any(one.path and one.path.resolve() == path.resolve() for group in job.inputs.values() for one in group):
        raise RelatumError(tr("{} is already among the saved gazetteers.").format(path.name))
    return path


def save_gazetteer(job: Job, path: Path, imported: "Imported", progress: Progress) -> None:
    from ..core.gazetteer.importing import attribution

    entries, skipped = imported
    credits_ = sorted(set(map(attribution, progress.watch(entries))) - {""})
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with written_whole(path) as draft:
            _write(job, draft, entries, credits_, progress)
    except PermissionError as error:
        raise RelatumError(
            tr("{} is in use, or read-only. Remove it from the project, and run this again.").format(path)
        ) from error
    job.results["OUTPUT"] = str(path)
    job.report_skipped(skipped)
    job.write_skipped()
    job.progress.inform(" ".join([tr("Saved {:,} places in {}.").format(len(entries), path), *credits_]))


def _write(job: Job, path: Path, entries: "Sequence[Entry]", credits_: list[str], progress: Progress) -> None:
    from ..core.pipeline.gazetteer_table import SAVED_GAZETTEER as TABLE

    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName = "GPKG", TABLE.name
    options.layerOptions = [f"DESCRIPTION={'; '.join(credits_)}"]
    crs, operations = QgsCoordinateReferenceSystem(WGS84), job.context.transformContext()
    writer = QgsVectorFileWriter.create(str(path), fields_of(TABLE), geometry_type_of(TABLE), crs, operations, options)
    try:
        for features in feature_batches(TABLE, entries, progress):
            if writer.hasError() or not writer.addFeatures(features):
                raise RelatumError(tr("The gazetteer could not be saved: {}").format(writer.errorMessage()))
    finally:
        del writer  # Only this closes the file.
