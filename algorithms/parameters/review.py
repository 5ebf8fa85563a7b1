"""How algorithms meet the review: the decisions that they honour, and the result file that they leave."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterString,
    QgsSettings,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...core.progress import Progress
from ...core.review.folder import PLACES_FILE, RESULT_OF_JOB, CollectionFolder
from ...qgis_io.profile import profile_path
from ...qgis_io.translation import tr
from ..running.job import Job
from .common import described

if TYPE_CHECKING:
    from ...core.jobs.sources import Run
    from ...core.review.log import DecisionLog

DECISIONS_SETTING = "relatum/decisionsFile"
GEOPACKAGE_FILTER = "GeoPackage (*.gpkg)"


class _Desktop(QObject):
    result_ready = pyqtSignal(str)
    start_wanted = pyqtSignal()
    project_wanted = pyqtSignal(str)
    is_present = False
    decisions: Path | None = None
    """The file that the open QGIS project keeps its decisions in, if it names one."""


desktop = _Desktop()


def decisions_file() -> Path:
    return desktop.decisions or usual_decisions_file()


def usual_decisions_file() -> Path:
    """The one in use where the project names none."""
    return Path(QgsSettings().value(DECISIONS_SETTING, "") or profile_path("decisions.gpkg"))


def use_decisions_file(path: Path) -> None:
    """For the open project if it has a file of its own, or else from now on."""
    if desktop.decisions:
        desktop.decisions = path
    else:
        QgsSettings().setValue(DECISIONS_SETTING, str(path))


def decisions_parameter(optional: bool = True) -> Any:
    """Only the dialog fills it in, so a script's result never depends on what was reviewed unless it says so."""
    parameter = QgsProcessingParameterFile(
        "DECISIONS", tr("Review decisions"), optional=optional, fileFilter=GEOPACKAGE_FILTER
    )
    parameter.setGuiDefaultValueOverride(str(decisions_file()))
    return described(
        parameter, tr("The file that the review dock keeps. It is only read. Its accepted places serve as a gazetteer.")
    )


def collection_parameter() -> Any:
    name = QgsProcessingParameterString("COLLECTION", tr("Name of the collection"), optional=True)
    help_ = tr("Tables with one name share their decisions. Empty tells a collection by its records.")
    return described(name, help_, advanced=True)


def review_parameters() -> Iterator[Any]:
    yield decisions_parameter()
    yield collection_parameter()
    result = QgsProcessingParameterFileDestination(
        "RESULT", tr("Result file for review"), GEOPACKAGE_FILTER, None, True, False
    )
    yield described(
        result, tr("All that the review dock needs. If it is left out, the desktop saves one in your profile.")
    )


def decision_log(job: Job) -> "DecisionLog":
    from ...core.errors import RelatumError
    from ...core.review.log import DecisionLog

    if not (chosen := job.value("DECISIONS")):
        return DecisionLog(None)
    path = Path(chosen)
    if not path.exists() and path != decisions_file():
        raise RelatumError(tr("The decisions file {} does not exist.").format(chosen))
    return DecisionLog(path)


def save_result(job: Job, run: "Run", progress: Progress) -> None:
    """Writes the result file, if it is wanted. The desktop always keeps one, and the dock opens it."""
    is_temporary = job.parameters.get("RESULT") == "TEMPORARY_OUTPUT"
    draft = None if is_temporary and desktop.is_present else job.destination("RESULT")
    if draft is None and desktop.is_present:
        folder = CollectionFolder(profile_path("results"), job.value("COLLECTION") or _name_of_input(job))
        path = folder.new_result(RESULT_OF_JOB.get(job.algorithm.name(), PLACES_FILE))
        job.results["RESULT"], draft = str(path), job.drafts.file(path)
    if draft:
        run.save_for_review(draft, progress)
        job.when_written.append(lambda: desktop.result_ready.emit(job.results["RESULT"]))


def _name_of_input(job: Job) -> str:
    """That of its file, or else of its layer."""
    first = (job.inputs.get("INPUT") or job.inputs["MENTIONS"])[0]
    return first.files[0].stem if first.files else str(getattr(first, "name", ""))
