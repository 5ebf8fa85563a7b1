from collections.abc import Iterator
from typing import Any

from ...core.settings import METHODS
from .. import parameters
from ..base import RelatumAlgorithm
from ..job import Job
from ..method_parameters import locator, method_parameters
from ..parameters import tr
from ..place_outputs import locate_and_write, place_outputs


class FindPlaces(RelatumAlgorithm):
    identifier, title, section = "findplaces", tr("Find unlisted places"), "jobs"

    def declare(self) -> Iterator[Any]:
        yield parameters.specimens()
        yield from parameters.gazetteers(optional=True)
        yield parameters.choice(
            "METHOD", tr("Method"), tr("Calibrated is the most accurate. The others are the paper's."), METHODS
        )
        yield from parameters.screening()
        yield from parameters.online_screening()
        yield parameters.namesakes()
        yield from parameters.reading()
        yield from method_parameters(*METHODS)
        yield from place_outputs()
        yield parameters.names_output()
        yield parameters.skipped_output()

    def perform(self, job: Job) -> None:
        from ...core.pipeline import find_places as steps
        from ...core.pipeline.mention_tables import NAMES

        part, nominatim = job.progress.part, parameters.nominatim(job)
        method = locator(job, job.value("METHOD"))
        specimens = job.specimens(part(0, 0.05))
        gazetteer = job.gazetteer(part(0.05, 0.1))
        mentions = steps.extract(specimens, gazetteer, job.value("SPACY_MODEL"), part(0.1, 0.35))
        settings = parameters.screen_settings(job)
        candidates = steps.screen_mentions(
            mentions, gazetteer, job.value("NAMESAKE_KM"), settings, part(0.35, 0.5), nominatim
        )
        job.write("NAMES", NAMES, candidates, part(0.5, 0.52))
        locate_and_write(job, candidates, method, part(0.52, 1))
