"""How algorithms meet the review: the decisions that they honour, and the result file that they leave."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterString,
    QgsSettings,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..core.drafts import written_whole
from .job import Job
from .parameters import described, tr
from .profile import profile_path

if TYPE_CHECKING:
    from ..core.review.collection import Collection
    from ..core.review.log import DecisionLog
    from ..core.review.reviewed import Reviewed

DECISIONS_SETTING = "relatum/decisionsFile"
GEOPACKAGE_FILTER = "GeoPackage (*.gpkg)"


class _Desktop(QObject):
    result_ready = pyqtSignal(str)
    is_present = False


desktop = _Desktop()


def decisions_file() -> Path:
    return Path(QgsSettings().value(DECISIONS_SETTING, "") or profile_path("decisions.gpkg"))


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
    from ..core.errors import RelatumError
    from ..core.review.log import DecisionLog

    if not (chosen := job.value("DECISIONS")):
        return DecisionLog(None)
    path = Path(chosen)
    if not path.exists() and path != decisions_file():
        raise RelatumError(tr("The decisions file {} does not exist.").format(chosen))
    return DecisionLog(path)


def reviewed(job: Job, collection: "Collection") -> "Reviewed":
    from ..core.review.reviewed import Reviewed

    return Reviewed(decision_log(job), collection, job.read_options())


@contextmanager
def result_file(job: Job) -> Iterator[Path | None]:
    """Where to save the result, if anywhere. The dock opens it once it is written."""
    path = (
        job.destination("RESULT")
        if job.parameters.get("RESULT") != "TEMPORARY_OUTPUT" or not desktop.is_present
        else None
    )
    if path is None and desktop.is_present:
        path = profile_path("results") / f"{job.algorithm.name()}-{datetime.now():%Y%m%d-%H%M%S-%f}.gpkg"
        path.parent.mkdir(parents=True, exist_ok=True)
        job.results["RESULT"] = str(path)
    if path is None:
        yield None
    else:
        with written_whole(path) as draft:
            yield draft
        desktop.result_ready.emit(str(path))
