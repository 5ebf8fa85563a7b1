"""The locating step, once for each method."""

from collections.abc import Iterator
from typing import Any, ClassVar

from .. import parameters
from ..base import RelatumAlgorithm
from ..job import Job
from ..knowledge import sources
from ..method_parameters import method_parameters
from ..parameters import tr
from ..place_outputs import place_outputs, place_settings, write_places


class _Locate(RelatumAlgorithm):
    section = "steps"
    method: ClassVar[str]

    def declare(self) -> Iterator[Any]:
        yield parameters.mentions()
        yield parameters.namesakes()
        yield parameters.withheld()
        yield parameters.sensitive()
        yield from method_parameters(self.method)
        yield from place_outputs()
        yield parameters.skipped_output()

    def perform(self, job: Job) -> None:
        from ...core.gazetteer.index import Gazetteer
        from ...core.jobs.find_places import locate_places
        from ...core.pipeline.find_places import candidates_in

        part, settings = job.progress.part, place_settings(job, self.method)
        candidates = candidates_in(job.mentions(part(0, 0.3)), settings.namesake_km, part(0.3, 0.45))
        run = locate_places(candidates, Gazetteer(), sources(job, part(0.45, 0.45)), settings, part(0.45, 0.7))
        write_places(job, run, part(0.7, 1))


class LocateCalibrated(_Locate):
    identifier, title, method = "locatecalibrated", tr("Locate places (calibrated)"), "calibrated"


class LocateDeterministic(_Locate):
    identifier, title, method = "locatedeterministic", tr("Locate places (deterministic)"), "deterministic"


class LocateProbabilistic(_Locate):
    identifier, title, method = "locateprobabilistic", tr("Locate places (probabilistic)"), "probabilistic"


class LocateLlm(_Locate):
    identifier, title, method = "locatellm", tr("Locate places (LLM)"), "llm"
