from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..core.settings import METHODS
from ..qgis_io.translation import tr
from .parameters import common
from .parameters.knowledge import sources
from .parameters.maps import map_parameters
from .parameters.place_methods import method_parameters
from .parameters.place_outputs import place_outputs, place_settings, write_places
from .running.base import RelatumAlgorithm
from .running.job import Job


class FindPlaces(RelatumAlgorithm):
    identifier, title, section = "findplaces", tr("Find unlisted places"), "jobs"

    def declare(self) -> Iterator[Any]:
        yield common.specimens()
        yield from common.gazetteers(optional=True)
        yield from map_parameters()
        yield common.choice(
            "METHOD", tr("Method"), tr("Calibrated is the most accurate. The others are the paper's."), METHODS
        )
        yield from common.screening()
        yield from common.online_screening()
        yield common.namesakes()
        yield from common.reading()
        yield from method_parameters(*METHODS)
        yield from place_outputs()
        yield common.names_output()
        yield common.skipped_output()

    def perform(self, job: Job) -> None:
        from ..core.jobs.find_places import find_places

        part = job.progress.part
        settings = replace(
            place_settings(job, job.value("METHOD")),
            screening=common.screen_settings(job),
            spacy_pipeline=job.value("SPACY_MODEL"),
            nominatim=common.nominatim(job),
        )
        run = find_places(job.specimens(part(0, 0.08)), sources(job, part(0.08, 0.12)), settings, part(0.12, 0.75))
        write_places(job, run, part(0.75, 1))
