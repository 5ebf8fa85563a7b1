"""The downloads and jobs that take a file to queues for review."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from qgis.core import QgsRectangle

from ...core.geography.importing import SOURCES
from ...core.review.folder import RESULT_OF_JOB, CollectionFolder
from ...core.settings import MAP_FILES, MOST_MAP_MEGABYTES
from ...qgis_io.profile import saved_for
from ...qgis_io.translation import tr
from ..steps import Step, algorithm_named
from .advanced_box import MANY
from .first_look import Found

SPECIMENS = "specimens"
# For each job: its main output, and that table's name.
TABLES = {
    "georeferencelocalities": ("OUTPUT", "georeferenced"),
    "checkcoordinates": ("OUTPUT", "checked"),
    "findplaces": ("PLACES", "places"),
}
# A source's files may have grown since their size was stated.
_LEEWAY = 1.25


class FirstRun:
    def __init__(self, folder: CollectionFolder, found: Found, chosen: dict[str, Any], decisions: Path) -> None:
        """`chosen` has the file as `INPUT`, and the advanced parameters."""
        self.folder, self.chosen, self.decisions, self._found = folder, chosen, decisions, found
        self.steps: list[Step] = []
        self.results: dict[str, Path] = {}
        """By the job that is to write each."""
        self._for_jobs: list[dict[str, Any]] = []

    def fetch_gazetteers(self) -> None:
        mirror = self.chosen.get("MIRROR", "").rstrip("/")
        for source, code in self._found.gazetteers:
            server = mirror and f"{mirror}/{SOURCES[source].address.partition('://')[2]}"
            title = tr("Downloading {}").format(f"{source} {code}".strip())
            self._add(title, "downloadgazetteer", {"SOURCE": source, "REGION": code, "SERVER": server})

    def fetch_maps(self, megabytes: float) -> None:
        limit = {"MAX_MB": round(max(_LEEWAY * megabytes, MOST_MAP_MEGABYTES)), "SERVER": self.chosen.get("MIRROR", "")}
        self._add(tr("Downloading the maps"), "downloadmaps", self.chosen | limit)

    def run_jobs(self, jobs: Collection[str]) -> None:
        folder = self.folder
        specimens = {"FILE": self.chosen["INPUT"], "OUTPUT": folder.table(SPECIMENS)}
        self._add(tr("Importing the specimens"), "importspecimens", self.chosen | specimens, self._hand_on)
        for job in jobs:
            self.results[job] = folder.new_result(RESULT_OF_JOB[job])
            output, table = TABLES[job]
            own = {"COLLECTION": folder.name, "RESULT": str(self.results[job]), output: folder.table(table)}
            # A proposal for each row that has coordinates is the check's work, and takes most of the time.
            parameters = own | {"PROPOSE": False, "DECISIONS": str(self.decisions) if self.decisions.exists() else ""}
            self._for_jobs.append(parameters)
            algorithm = algorithm_named(job)
            self.steps.append(Step(algorithm.displayName(), algorithm, parameters))

    def _add(self, title: str, algorithm: str, parameters: dict[str, Any], take: Callable[..., object] = dict) -> None:
        self.steps.append(Step(title, algorithm_named(algorithm), parameters, take))

    def _hand_on(self, _: dict[str, Any]) -> None:
        """Gives the jobs the user's own files, and whatever is saved for the region now that any downloads are done."""
        areas = [QgsRectangle(*bounds) for bounds in self._found.bounds]
        given = {name: value for name, value in self.chosen.items() if name not in ("DECISIONS", "MIRROR", "REGION")}
        for name in MAP_FILES:
            saved = saved_for(name, areas)
            if name in MANY:
                given[name] = list(dict.fromkeys([*given.get(name, ()), *saved]))
            elif saved:
                own = str(self._found.maps_folder / MAP_FILES[name])
                given.setdefault(name, own if own in saved else saved[0])
        for parameters in self._for_jobs:
            parameters |= given
