from collections.abc import Iterator
from typing import Any

from ..qgis_io.translation import tr
from .parameters import common
from .parameters.common import SourceType
from .parameters.knowledge import sources
from .parameters.maps import map_parameters
from .running.base import RelatumAlgorithm
from .running.job import Job


class ScreenNames(RelatumAlgorithm):
    identifier, title, section = "screennames", tr("Screen names"), "steps"

    def declare(self) -> Iterator[Any]:
        yield common.mentions()
        yield from common.gazetteers(optional=False)
        yield from map_parameters()
        yield from common.screening()
        yield from common.online_screening()
        yield common.namesakes()
        yield common.withheld()
        yield common.sensitive()
        help_ = tr("Every mention, with its place and what that matched.")
        yield common.sink("OUTPUT", tr("Screened mentions"), help_, SourceType.VectorPoint)
        yield common.names_output()
        yield common.skipped_output()

    def perform(self, job: Job) -> None:
        from ..core.places.mention_tables import NAMES, SCREENED
        from ..core.places.steps import screen_mentions

        part, nominatim = job.progress.part, common.nominatim(job)
        mentions = job.mentions(part(0, 0.3)).mentions
        given = sources(job, part(0.3, 0.36))
        gazetteer = given.listed_places(part(0.36, 0.4))
        settings = common.screen_settings(job)
        candidates = screen_mentions(
            mentions, gazetteer, job.value("NAMESAKE_KM"), settings, part(0.4, 0.6), nominatim, given.world_map
        )
        job.write("OUTPUT", SCREENED, candidates, part(0.6, 0.95))
        job.write("NAMES", NAMES, candidates, part(0.95, 1))
        job.write_skipped()
