from collections.abc import Iterator
from functools import partial
from typing import Any

from qgis.core import QgsProcessingParameterFileDestination

from ..core.settings import GEOREFERENCERS, OFFLINE_GEOREFERENCERS
from ..qgis_io.translation import tr
from .parameters import common
from .parameters.georeference_methods import georeferencer, georeferencer_parameters
from .parameters.knowledge import knowledge_parameters, sources
from .parameters.llm import require_all_asked
from .running.base import RelatumAlgorithm
from .running.job import Job

EXPERIMENTS = ("description length", "training size", "regions", "distances removed", "folds")


class EvaluateLocalities(RelatumAlgorithm):
    identifier, title, section = "evaluatelocalities", tr("Evaluate the georeferencers"), "tuning"

    def declare(self) -> Iterator[Any]:
        help_ = tr(
            "Records with coordinates. A 'split' column of train and test is followed; otherwise 15% are held out."
        )
        yield common.table("INPUT", tr("Georeferenced specimens"), help_)
        yield from knowledge_parameters()
        methods = common.choice(
            "METHODS", tr("Methods"), tr("The georeferencers to compare."), GEOREFERENCERS, many=True
        )
        methods.setDefaultValue(list(OFFLINE_GEOREFERENCERS))
        yield methods
        yield common.choice(
            "EXPERIMENTS", tr("Experiments"), tr("Most of them learn again, and so take time."), EXPERIMENTS, many=True
        )
        yield common.optional_table(
            "PREDICTIONS",
            tr("Another tool's predictions"),
            tr("Record IDs with coordinates, and an uncertainty if it gives one."),
        )
        yield common.number(
            "TEST_ROWS", tr("Most rows to place in each case"), tr("More are sampled down to this."), 2000, 1, 1e7
        )
        yield common.number("FOLDS", tr("Folds"), tr("For cross-validation."), 5, 2, 20)
        yield common.number("SEED", tr("Seed"), tr("Fixes the split, the samples and the intervals."), 0, 0, 2**31 - 1)
        yield from georeferencer_parameters()
        report = QgsProcessingParameterFileDestination("REPORT", tr("Report"), "HTML (*.html)")
        yield common.described(report, tr("Tables, error curves and a calibration plot."))
        yield common.sink("SCORES", tr("Scores"), tr("One row for each method in each case."), optional=True)
        yield common.skipped_output()

    def perform(self, job: Job) -> None:
        from ..core.evaluate import locality_benchmark as benchmark
        from ..core.evaluate.locality_report import SCORES, locality_report
        from ..core.geography.index import Gazetteer
        from ..core.records.learn.knowledge import Knowledge
        from ..core.specimens.options import SPECIMEN_ROLES

        part = job.progress.part
        table, given = job.whole_table(part(0, 0.02), needs_position=True), sources(job, part(0.02, 0.04))
        given = job.progress.wait_for(partial(given.on_the_map, table.records))
        gazetteer = Gazetteer(given.entries, part(0.04, 0.05))
        job.report_skipped(table.skipped())
        seed, most, experiments = job.value("SEED"), job.value("TEST_ROWS"), job.value("EXPERIMENTS")
        records, splits = benchmark.evidence_and_splits(table)
        main = job.progress.wait_for(lambda: benchmark.hold_out(records, splits, seed, most))
        cases = [
            main,
            *(
                case
                for name in experiments
                for case in benchmark.experiment_cases(name, main, records, job.value("FOLDS"), seed, most)
            ),
        ]
        descriptions = benchmark.read_cases(cases, gazetteer, part(0.05, 0.1), job.options.language)
        learn = partial(
            Knowledge,
            gazetteer=gazetteer,
            descriptions=descriptions,
            transform=given.transform,
            survey_layer=given.survey_layer,
            model=given.model,
            maps=given.maps,
        )
        scores = benchmark.run_cases(cases, job.value("METHODS"), learn, partial(georeferencer, job), part(0.1, 0.97))
        require_all_asked(job)
        scores += [
            benchmark.score_predictions(source.table(SPECIMEN_ROLES), main, records)
            for source in job.inputs["PREDICTIONS"]
        ]
        for score in [score for score in scores if score.experiment == benchmark.HELD_OUT]:
            job.progress.inform(
                f"{score.method}: median error {score.errors.median():.2f} km on {len(score.errors):,} records."
            )
            scores += benchmark.by_length(score) if "description length" in experiments else []
        if path := job.destination("REPORT"):
            path.write_text(locality_report(scores, len(main.training), seed, job.progress), encoding="utf-8")
        job.write("SCORES", SCORES, scores, part(0.97, 1))
        job.write_skipped()
