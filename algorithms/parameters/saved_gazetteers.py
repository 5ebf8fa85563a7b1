"""Saves a gazetteer in the user's profile, or where they choose."""

import os
import re
import zlib
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsProcessingParameterFileDestination,
)

from ...core.errors import RelatumError
from ...core.progress import Progress
from ...qgis_io.profile import profile_path
from ...qgis_io.translation import tr
from ..running.job import Job
from .common import described

if TYPE_CHECKING:
    from ...core.geography.importing import Imported


def gazetteer_output() -> Any:
    label = tr("Save it here, instead of in the QGIS profile")
    file = QgsProcessingParameterFileDestination("OUTPUT", label, "GeoPackage (*.gpkg)", None, True, False)
    return described(
        file, tr("Leave it empty to keep the gazetteer in your profile, where the dialogs will offer it."), True
    )


def gazetteer_draft(job: Job, name: str, origin: Path | None = None, layer: str = "") -> Path:
    """The draft to write.

    In the profile, a gazetteer replaces only an earlier one that has the same `origin` and layer.
    """
    if draft := job.destination("OUTPUT"):
        if draft.suffix.lower() != ".gpkg":
            raise RelatumError(tr("A gazetteer is saved as a GeoPackage, so {} must end in .gpkg.").format(draft.name))
        return draft
    path = saved_gazetteer(name)
    if origin and origin.resolve().parent == path.parent.resolve():
        raise RelatumError(tr("{} is already among the saved gazetteers.").format(origin.name))
    if origin:  # Files of one name, or of names that differ only in their accents, must not meet.
        path = path.with_stem(f"{path.stem}-{zlib.crc32(os.fsencode(f'{origin.resolve()}{layer}')):08x}")
    job.results["OUTPUT"] = str(path)
    return job.drafts.file(path)


def saved_gazetteer(name: str) -> Path:
    return profile_path("gazetteers") / f"{re.sub(r'[^0-9a-z]+', '-', name.strip().lower()) or '-'}.gpkg"


def save_gazetteer(job: Job, draft: Path, imported: "Imported", progress: Progress) -> None:
    from ...core.geography.gazetteer_table import SAVED_GAZETTEER
    from ...core.tables.writer import Layer, write_geopackage

    entries, skipped, credits_ = imported
    saved_so_far = count()  # There may be too many entries to hold, so they are counted as they pass.
    entries = (entry for entry, _ in zip(entries, saved_so_far, strict=False))
    write_geopackage(draft, [Layer(SAVED_GAZETTEER.name, SAVED_GAZETTEER, entries, "; ".join(credits_))], progress)
    job.report_skipped(skipped)
    job.write_skipped()
    saved = " ".join([tr("Saved {:,} places in {}.").format(next(saved_so_far), job.results["OUTPUT"]), *credits_])
    job.when_written.append(lambda: job.progress.inform(saved))
