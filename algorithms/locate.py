"""The locating step, once for each method."""

from collections.abc import Iterator
from typing import Any, ClassVar

from ..qgis_io.translation import tr
from .parameters import common
from .parameters.knowledge import sources
from .parameters.maps import map_parameters
from .parameters.place_methods import method_parameters
from .parameters.place_outputs import place_outputs, place_settings, write_places
from .running.base import RelatumAlgorithm
from .running.job import Job


class _Locate(RelatumAlgorithm):
    section = "steps"
    method: ClassVar[str]

    def declare(self) -> Iterator[Any]:
        yield common.mentions()
        yield from map_parameters()
        yield common.namesakes()
        yield common.withheld()
        yield common.sensitive()
        yield from method_parameters(self.method)
        yield from place_outputs()
        yield common.skipped_output()

    def perform(self, job: Job) -> None:
        from ..core.jobs.find_places import locate_places
        from ..core.places.steps import candidates_in

        part, settings = job.progress.part, place_settings(job, self.method)
        candidates = candidates_in(job.mentions(part(0, 0.3)), settings.namesake_km, part(0.3, 0.45))
        given = sources(job, part(0.45, 0.48))
        run = locate_places(candidates, given.listed_places(part(0.48, 0.5)), given, settings, part(0.5, 0.7))
        write_places(job, run, part(0.7, 1))


class LocateCalibrated(_Locate):
    identifier, title, method = "locatecalibrated", tr("Locate places (calibrated)"), "calibrated"


class LocateDeterministic(_Locate):
    identifier, title, method = "locatedeterministic", tr("Locate places (deterministic)"), "deterministic"


class LocateProbabilistic(_Locate):
    identifier, title, method = "locateprobabilistic", tr("Locate places (probabilistic)"), "probabilistic"


class LocateLlm(_Locate):
    identifier, title, method = "locatellm", tr("Locate places (LLM)"), "llm"
