"""Georeferences on a cluster. The rows to place stay in their parts; every worker gets all that there is to learn."""

from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import Any

from distributed import Client

from ...core.georeference.knowledge import Knowledge, read_all
from ...core.pipeline import georeference_records as batch
from ...core.pipeline.georeferenced_table import georeferenced_output
from ...core.pipeline.georeferencers import make_georeferencer
from ...core.pipeline.whole_tables import WholeTable
from ...core.progress import SILENT, Progress
from ...core.records.specimens import Specimen
from ..jobs import GeoreferencedRecords, RecordsJob
from ..results import ResultTable, features_of
from ..transforms import to_wgs84
from .parcels import Parcel, items_in, packed, unpacked
from .reading import Read, count_usage, read_gazetteer, read_specimens, skipped_table
from .workers import Workers


def georeference_on(client: Client, job: RecordsJob, progress: Progress) -> GeoreferencedRecords:
    workers, part = Workers(client), progress.part
    buckets = max(len(job.specimens.parts), workers.count)
    read = [workers.start(_read_part, job, path) for path in job.specimens.parts]
    tables, evidence, questions = (workers.pick(read, key) for key in ("table", "evidence", "questions"))
    layouts, evidence_counts = zip(*workers.results(workers.pick(read, "report"), part(0, 0.03)), strict=True)
    del read
    job.specimens.require_alike(layouts)
    more = read_specimens(workers, job.reference, part(0.03, 0.05)) if job.reference else Read([], [], 0)
    gazetteer = read_gazetteer(workers, job, part(0.05, 0.1))

    reference = workers.start(_join, evidence, more.contents)
    usage = count_usage(workers, [reference, *questions], buckets, part(0.1, 0.15))
    knowledge = workers.start(_learn, reference, gazetteer.contents[0], usage, job.method)
    workers.finish([knowledge], part(0.15, 0.4))

    answered = [
        workers.start(_answer, job, table, first, knowledge, usage)
        for table, first in zip(tables, accumulate(evidence_counts, initial=0), strict=False)
    ]
    rows = workers.pick(answered, "features")
    counts = workers.results(workers.pick(answered, "counts"), part(0.4, 1))
    progress.inform(batch.describe_statuses(sum(counts, Counter())))
    output = workers.results(workers.pick(answered[:1], "output"), SILENT)[0]
    return GeoreferencedRecords(
        ResultTable(output, lambda: workers.stream(_as_is, rows), job.inputs),
        skipped_table(workers, more.skipped + gazetteer.skipped, job.inputs),
    )


def _questions(table: WholeTable, job: RecordsJob) -> list[Specimen | None]:
    return [batch.question_for(record, job.settings) for record in table.records]


def _read_part(job: RecordsJob, path: Path) -> dict[str, Any]:
    table = job.specimens.records_in(path)
    evidence = table.evidence
    return {
        "table": packed(table),
        "evidence": packed(evidence),
        "questions": packed(list(filter(None, _questions(table, job)))),
        "report": ((table.header, table.types, len(table.records)), len(evidence)),
    }


def _join(own: list[Parcel], more: list[Parcel]) -> Parcel:
    return packed(batch.joined(list(items_in(own)), list(items_in(more))))


def _learn(reference: Parcel, gazetteer: Parcel, usage: Parcel, method: str) -> Parcel:
    records, names = unpacked(reference), unpacked(gazetteer)
    knowledge = Knowledge(records, names, read_all(records, names, SILENT, unpacked(usage)), to_wgs84)
    if method == "ranked":
        knowledge.learn()
    return packed(knowledge)


def _answer(job: RecordsJob, part: Parcel, first_evidence: int, learned: Parcel, usage: Parcel) -> dict[str, Any]:
    knowledge, table = unpacked(learned), unpacked(part)
    # A record is kept out of its own answer by identity, so it must be the reference's copy.
    own = iter(knowledge.reference[first_evidence:])
    table.records = [one._replace(specimen=next(own)) if one.is_evidence else one for one in table.records]
    questions = _questions(table, job)
    unread = [one for one in questions if one and one.description not in knowledge.readings]
    knowledge.readings.update(read_all(unread, knowledge.gazetteer, SILENT, unpacked(usage)))
    method = make_georeferencer(job.method, knowledge)
    answers = batch.answer_all(questions, method, knowledge.reference, SILENT)
    rows = batch.outcomes_of(table, answers, None, job.settings, SILENT)
    output = georeferenced_output(table, method.protocol, job.settings.calculator_radius)
    return {"features": packed(list(features_of(output, rows))), "counts": batch.count_statuses(rows), "output": output}


def _as_is(features: Parcel) -> Parcel:
    return features
