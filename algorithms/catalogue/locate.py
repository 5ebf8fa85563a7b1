"""The locating step, once for each method."""

from collections.abc import Iterator
from typing import Any, ClassVar

from .. import parameters
from ..base import RelatumAlgorithm
from ..job import Job
from ..method_parameters import locator, method_parameters
from ..parameters import tr
from ..place_outputs import locate_and_write, place_outputs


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
        from ...core.pipeline.find_places import candidates_in

        part = job.progress.part
        method = locator(job, self.method)
        candidates = candidates_in(job.mentions(part(0, 0.2)), job.value("NAMESAKE_KM"), part(0.2, 0.4))
        locate_and_write(job, candidates, method, part(0.4, 1))


class LocateCalibrated(_Locate):
    identifier, title, method = "locatecalibrated", tr("Locate places (calibrated)"), "calibrated"


class LocateDeterministic(_Locate):
    identifier, title, method = "locatedeterministic", tr("Locate places (deterministic)"), "deterministic"


class LocateProbabilistic(_Locate):
    identifier, title, method = "locateprobabilistic", tr("Locate places (probabilistic)"), "probabilistic"


class LocateLlm(_Locate):
    identifier, title, method = "locatellm", tr("Locate places (LLM)"), "llm"
