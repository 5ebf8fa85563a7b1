from collections.abc import Iterator
from typing import Any

from .. import parameters
from ..base import RelatumAlgorithm
from ..job import Job
from ..parameters import SourceType, tr


class ExtractMentions(RelatumAlgorithm):
    identifier, title, section = "extractmentions", tr("Extract mentions"), "steps"

    def declare(self) -> Iterator[Any]:
        yield parameters.specimens()
        yield from parameters.gazetteers(optional=True)
        yield from parameters.reading()
        yield parameters.sink(
            "OUTPUT", tr("Mentions"), tr("One row for each name in each description."), SourceType.VectorPoint
        )
        yield parameters.skipped_output()

    def perform(self, job: Job) -> None:
        from ...core.pipeline.find_places import extract
        from ...core.pipeline.mention_tables import MENTIONS

        part = job.progress.part
        specimens, gazetteer = job.specimens(part(0, 0.1)), job.gazetteer(part(0.1, 0.2))
        mentions = extract(specimens, gazetteer, job.value("SPACY_MODEL"), part(0.2, 0.6))
        job.write("OUTPUT", MENTIONS, mentions, part(0.6, 1))
        job.write_skipped()
