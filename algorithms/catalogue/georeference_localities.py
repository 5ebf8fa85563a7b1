from collections.abc import Iterator
from typing import Any

from ...core.settings import GEOREFERENCERS
from .. import parameters, review
from ..base import RelatumAlgorithm
from ..countries import WorldAreas
from ..georeference_methods import georeferencer, georeferencer_parameters
from ..job import Job
from ..knowledge import knowledge_parameters, survey_layer
from ..parameters import SourceType, tr
from ..transforms import to_wgs84


class GeoreferenceLocalities(RelatumAlgorithm):
    identifier, title, section = "georeferencelocalities", tr("Georeference localities"), "jobs"

    def declare(self) -> Iterator[Any]:
        yield parameters.table(
            "INPUT", tr("Specimens"), tr("Rows without coordinates get them. Rows with coordinates are learned from.")
        )
        yield parameters.optional_table(
            "REFERENCE", tr("Reference records"), tr("More georeferenced records to learn from.")
        )
        yield from knowledge_parameters()
        yield parameters.choice(
            "METHOD", tr("Method"), tr("Ranked is the most accurate. The others are the paper's."), GEOREFERENCERS
        )
        help_ = tr(
            "Calibrated holds the truth 95 times in 100. The Calculator's applies where the gazetteer gives "
            "the feature's extent."
        )
        yield parameters.choice("RADIUS", tr("Uncertainty"), help_, ("calibrated", "calculator"), advanced=True)
        help_ = tr(
            "Each is worked out without its own coordinates. Only the ranked method does this. Turn it off for speed."
        )
        yield parameters.switch("PROPOSE", tr("Propose positions for rows that have coordinates"), help_, True)
        help_ = tr("Places them where they were kept, never where their seed or stock came from.")
        yield parameters.switch("CULTIVATED", tr("Georeference cultivated and captive records"), help_, False)
        yield from georeferencer_parameters()
        yield parameters.sink(
            "OUTPUT",
            tr("Georeferenced records"),
            tr("Every input row and column, with the georeferences."),
            SourceType.VectorPoint,
        )
        yield parameters.skipped_output()
        yield from review.review_parameters()

    def perform(self, job: Job) -> None:
        from ...core.pipeline import georeference_records as batch
        from ...core.pipeline.georeferenced_table import georeferenced_output
        from ...core.pipeline.record_groups import save_groups

        part = job.progress.part
        name = job.value("METHOD")
        settings = batch.BatchSettings(
            job.value("PROPOSE"), job.value("CULTIVATED"), job.value("RADIUS") == "calculator"
        ).for_method(name)
        table = job.whole_table(part(0, 0.03))
        reference = job.specimens(part(0.03, 0.05), "REFERENCE") if job.inputs["REFERENCE"] else []
        reviewed = review.reviewed(job, job.collection.with_ground(reference))
        gazetteer = job.gazetteer(part(0.05, 0.1), reviewed.gazetteer_entries(WorldAreas()))
        questions, knowledge = batch.questions_and_knowledge(
            table, reference, gazetteer, settings, to_wgs84(job.context), survey_layer(job), part(0.1, 0.2)
        )
        method = georeferencer(job, name, knowledge)
        answers = batch.answer_all(table, questions, method, part(0.2, 0.9))
        job.leftovers.keep(knowledge)
        outcomes = batch.outcomes_of(table, answers, reviewed, settings, part(0.9, 0.91))
        job.write(
            "OUTPUT", georeferenced_output(table, method.protocol, settings.calculator_radius), outcomes, part(0.91, 1)
        )
        job.write_skipped()
        with review.result_file(job) as path:
            if path:
                save_groups(
                    path,
                    batch.groups_to_review(job.progress.watch(outcomes), method.protocol, settings),
                    reviewed.collection,
                    part(1, 1),
                )
