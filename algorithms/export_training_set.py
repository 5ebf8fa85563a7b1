from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingParameterFolderDestination

from ..qgis_io.translation import tr
from .parameters import common
from .parameters.llm import job_prompts, prompts_parameter
from .running.base import RelatumAlgorithm
from .running.job import Job


class ExportTrainingSet(RelatumAlgorithm):
    identifier, title, section = "exporttrainingset", tr("Export an LLM training set"), "tuning"

    def declare(self) -> Iterator[Any]:
        help_ = tr(
            "Records with coordinates. A 'split' column of train and test is followed; otherwise it is 70/15/15."
        )
        yield common.table("INPUT", tr("Georeferenced specimens"), help_)
        # A model can repeat what it was trained on, so there is no switch for withheld records.
        yield from (one for one in common.reading() if one.name() not in ("SPACY_MODEL", "LANGUAGE", "USE_WITHHELD"))
        yield common.number("SEED", tr("Seed"), tr("Fixes the split and the order."), 0, 0, 2**31 - 1)
        yield prompts_parameter()
        folder = QgsProcessingParameterFolderDestination("OUTPUT", tr("Training set"))
        yield common.described(folder, tr("A folder with train.jsonl, validation.jsonl and test.jsonl."))
        help_ = tr("Evaluate the tuned model on this table, so that it is tested only on rows that it has not seen.")
        yield common.sink("RECORDS", tr("Split records"), help_, optional=True)
        yield common.skipped_output()

    def perform(self, job: Job) -> None:
        from ..core.evaluate.locality_benchmark import evidence_and_splits, hold_out
        from ..core.evaluate.training_tables import SPLIT_RECORDS, SplitRow
        from ..core.llm import finetune
        from ..core.llm.training_set import distinct_splits, write_examples

        table = job.whole_table(job.progress.part(0, 0.5), needs_position=True)
        job.report_skipped(table.skipped())
        (records, stated), seed = evidence_and_splits(table), job.value("SEED")
        case = job.progress.wait_for(lambda: hold_out(records, stated, seed, len(records)))
        taken = {*case.training, *case.test}
        others = [record for record in records if record not in taken]
        splits = distinct_splits({"train": case.training, "validation": others, "test": case.test}, seed, job.progress)
        if folder := job.destination("OUTPUT"):
            for (name, own), part in job.progress.part(0.5, 0.7).shares(list(splits.items())):
                write_examples(folder / f"{name}.jsonl", part.track(own), job_prompts(job))
            job.progress.inform(f"Wrote {', '.join(f'{len(own):,} {name}' for name, own in splits.items())} examples.")
            examples = job.results["OUTPUT"]
            job.progress.inform(f'To train, run outside QGIS: python "{finetune.__file__}" "{examples}" tuned')
        rows = [SplitRow(record, name) for name, own in splits.items() for record in job.progress.watch(own)]
        job.write("RECORDS", SPLIT_RECORDS, rows, job.progress.part(0.7, 1))
        job.write_skipped()
