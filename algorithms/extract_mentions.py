from collections.abc import Iterator
from typing import Any

from ..qgis_io.translation import tr
from .parameters import common
from .parameters.common import SourceType
from .running.base import RelatumAlgorithm
from .running.job import Job


class ExtractMentions(RelatumAlgorithm):
    identifier, title, section = "extractmentions", tr("Extract mentions"), "steps"

    def declare(self) -> Iterator[Any]:
        yield common.specimens()
        yield from common.gazetteers(optional=True)
        yield from common.reading()
        yield common.sink(
            "OUTPUT", tr("Mentions"), tr("One row for each name in each description."), SourceType.VectorPoint
        )
        yield common.skipped_output()

    def perform(self, job: Job) -> None:
        from ..core.places.mention_tables import MENTIONS
        from ..core.places.steps import extract

        part = job.progress.part
        specimens, gazetteer = job.specimens(part(0, 0.1)), job.gazetteer(part(0.1, 0.2))
        mentions = extract(specimens, gazetteer, job.value("SPACY_MODEL"), part(0.2, 0.6), job.options.language)
        job.write("OUTPUT", MENTIONS, mentions, part(0.6, 1))
        job.write_skipped()
