from collections.abc import Iterator
from typing import Any

from .. import parameters
from ..base import RelatumAlgorithm
from ..job import Job
from ..parameters import SourceType, tr


class ScreenNames(RelatumAlgorithm):
    identifier, title, section = "screennames", tr("Screen names"), "steps"

    def declare(self) -> Iterator[Any]:
        yield parameters.mentions()
        yield from parameters.gazetteers(optional=False)
        yield from parameters.screening()
        yield from parameters.online_screening()
        yield parameters.namesakes()
        yield parameters.withheld()
        yield parameters.sensitive()
        help_ = tr("Every mention, with its place and what that matched.")
        yield parameters.sink("OUTPUT", tr("Screened mentions"), help_, SourceType.VectorPoint)
        yield parameters.names_output()
        yield parameters.skipped_output()

    def perform(self, job: Job) -> None:
        from ...core.pipeline.find_places import screen_mentions
        from ...core.pipeline.mention_tables import NAMES, SCREENED

        part, nominatim = job.progress.part, parameters.nominatim(job)
        mentions, gazetteer = job.mentions(part(0, 0.3)).mentions, job.gazetteer(part(0.3, 0.4))
        settings = parameters.screen_settings(job)
        candidates = screen_mentions(mentions, gazetteer, job.value("NAMESAKE_KM"), settings, part(0.4, 0.6), nominatim)
        job.write("OUTPUT", SCREENED, candidates, part(0.6, 0.95))
        job.write("NAMES", NAMES, candidates, part(0.95, 1))
        job.write_skipped()
