from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...core.settings import METHODS
from .. import parameters
from ..base import RelatumAlgorithm
from ..job import Job
from ..knowledge import sources
from ..method_parameters import method_parameters
from ..parameters import tr
from ..place_outputs import place_outputs, place_settings, write_places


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
        from ...core.jobs.find_places import find_places

        part = job.progress.part
        settings = replace(
            place_settings(job, job.value("METHOD")),
            screening=parameters.screen_settings(job),
            spacy_pipeline=job.value("SPACY_MODEL"),
            nominatim=parameters.nominatim(job),
        )
        run = find_places(job.specimens(part(0, 0.08)), sources(job, part(0.08, 0.12)), settings, part(0.12, 0.75))
        write_places(job, run, part(0.75, 1))
