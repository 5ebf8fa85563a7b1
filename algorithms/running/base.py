"""What every algorithm shares: its identity, its help, and the one place where failures become messages."""

from collections.abc import Iterable
from typing import Any, ClassVar

from qgis.core import QgsProcessingAlgorithm, QgsProcessingException
from qgis.PyQt.QtGui import QIcon

from ...core.errors import Cancelled, RelatumError
from ...core.install.packages import OPTIONAL
from ...core.resources import RESOURCES
from ...qgis_io.file_input import is_table_file
from ...qgis_io.inputs import open_inputs
from ...qgis_io.map_input import LAYER_PARAMETERS
from ...qgis_io.profile import use_profile_packages
from ...qgis_io.translation import tr
from ..parameters.review import decisions_file
from .job import Job

ICON = str(RESOURCES / "icons" / "relatum.svg")
GROUPS = {
    "data": tr("Data and set-up"),
    "jobs": tr("Jobs"),
    "steps": tr("Steps"),
    "tuning": tr("Evaluation and tuning"),
}


class RelatumAlgorithm(QgsProcessingAlgorithm):
    identifier: ClassVar[str]
    title: ClassVar[str]
    section: ClassVar[str]

    def declare(self) -> Iterable[Any]:
        """The parameters, in order."""
        raise NotImplementedError

    def perform(self, job: Job) -> None:
        raise NotImplementedError

    def name(self) -> str:
        return self.identifier

    def displayName(self) -> str:
        return self.title

    def groupId(self) -> str:
        return self.section

    def group(self) -> str:
        return GROUPS[self.section]

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def shortHelpString(self) -> str:
        return (RESOURCES / "help" / f"{self.identifier}.html").read_text(encoding="utf-8")

    def createInstance(self) -> "RelatumAlgorithm":
        return type(self)()

    def initAlgorithm(self, configuration: Any = None) -> None:
        for parameter in self.declare():
            self.addParameter(parameter)

    def checkParameterValues(self, parameters: dict[str, Any], context: Any) -> tuple[bool, str]:
        """Files that the engine reads itself need not be ones that QGIS can open."""
        for definition in self.parameterDefinitions():
            value = parameters.get(definition.name())
            values = value if isinstance(value, list) else [value]
            if definition.type() in ("source", "multilayer") and any(map(is_table_file, values)):
                continue
            if definition.name() in LAYER_PARAMETERS:  # They are checked as they are opened, with a better message.
                continue
            if definition.name() == "FILE" and isinstance(value, str):
                value = value.partition("|")[0]  # QGIS would look for the file's suffix after a layer's name.
            if not definition.checkValueIsAcceptable(value, context):
                if definition.type() == "source":
                    return False, self.invalidSourceError(parameters, definition.name())
                return False, tr("{} ({}) is missing or has a value that it does not allow.").format(
                    definition.description(), definition.name()
                )
        return True, ""

    def prepareAlgorithm(self, parameters: dict[str, Any], context: Any, feedback: Any) -> bool:
        # This runs in the layers' own thread, so it is where they may be touched.
        use_profile_packages()
        self._inputs, self._refusal = {}, ""
        try:
            self._inputs = open_inputs(self, parameters, context)
        except QgsProcessingException as refusal:
            self._refusal = str(refusal)  # Raised from here, it would not reach a script.
        return True

    def processAlgorithm(self, parameters: dict[str, Any], context: Any, feedback: Any) -> dict[str, Any]:
        try:
            results, failure = ({}, self._refusal) if self._refusal else self._outcome(parameters, context, feedback)
        finally:
            # Left to Python's collector, a layer's source might be freed after QGIS has closed GDAL, which crashes.
            for source in (source for group in self._inputs.values() for source in group):
                source.close()
            self._inputs = {}
        if failure:
            # QGIS never frees the traceback, so it must not lead back to the job and all its memory.
            raise QgsProcessingException(failure)
        return results

    def _outcome(self, parameters: dict[str, Any], context: Any, feedback: Any) -> tuple[dict[str, Any], str]:
        """The run's results, or else what went wrong."""
        try:
            job = Job(self, parameters, context, feedback, self._inputs)
            job.targets.inputs.setdefault(decisions_file(), tr("the dock's decisions"))  # Even before there are any.
            with job.running():
                self.perform(job)
            return job.results, ""
        except Cancelled:
            return {}, ""
        except (RelatumError, QgsProcessingException) as error:
            return {}, str(error)
        except OSError as error:
            return {}, tr("A file could not be read or written: {}").format(error)
        except ModuleNotFoundError as error:
            return {}, _how_to_install((error.name or "").partition(".")[0])
        except ImportError as error:
            message = tr("A Python package does not load: {}. Run Relatum > {} > Install Python packages for advice.")
            return {}, message.format(error, GROUPS["data"])


def _how_to_install(package: str) -> str:
    message = tr(
        "Relatum needs the Python package '{}'. In the Processing Toolbox, run Relatum > {} > Install Python "
        "packages (relatum:installpackages){}."
    )
    tick = tr(", with {} ticked").format(package) if package in OPTIONAL else ""
    return message.format(package.replace("_", "-"), GROUPS["data"], tick)
