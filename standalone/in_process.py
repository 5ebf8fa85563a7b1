"""Runs each job in this process, by the steps that the plugin takes."""

from dataclasses import replace

from ..core.bulk import collection_paused
from ..core.gazetteer.index import Gazetteer
from ..core.pipeline import find_places as steps
from ..core.pipeline import georeference_records as batch
from ..core.pipeline.georeferenced_table import georeferenced_output
from ..core.pipeline.georeferencers import make_georeferencer
from ..core.pipeline.mention_tables import SKIPPED
from ..core.pipeline.place_tables import PLACE_TABLES
from ..core.progress import Progress
from ..core.records.specimens import Specimen
from ..core.records.table import SkippedRow
from .inputs import Source, load_gazetteer, skip_warnings
from .jobs import FoundPlaces, GeoreferencedRecords, PlacesJob, RecordsJob
from .results import ResultTable
from .transforms import to_wgs84


@collection_paused()
def find_places(job: PlacesJob, progress: Progress) -> FoundPlaces:
    part = progress.part
    specimens, skipped = _specimens(job.specimens, part(0, 0.08))
    gazetteer = _gazetteer(job, skipped, part(0.08, 0.15))
    mentions = steps.extract(specimens, gazetteer, "", part(0.15, 0.5))
    candidates = steps.screen_mentions(mentions, gazetteer, job.namesake_km, job.screening, part(0.5, 0.7))
    results = steps.locate(candidates, job.locator, part(0.7, 1))
    tables = {output.name: ResultTable.of(output, results, job.inputs) for output in PLACE_TABLES}
    return FoundPlaces(**tables, skipped=ResultTable.of(SKIPPED, skipped, job.inputs))


@collection_paused()
def georeference(job: RecordsJob, progress: Progress) -> GeoreferencedRecords:
    part = progress.part
    parts = [job.specimens.records_in(*each) for each in part(0, 0.03).shares(job.specimens.parts)]
    job.specimens.require_alike([(one.header, one.types, len(one.records)) for one in parts])
    table = replace(parts[0], records=[record for one in parts for record in one.records])
    reference, skipped = _specimens(job.reference, part(0.03, 0.05)) if job.reference else ([], [])
    gazetteer = _gazetteer(job, skipped, part(0.05, 0.1))
    questions, knowledge = batch.questions_and_knowledge(
        table, reference, gazetteer, job.settings, to_wgs84, None, part(0.1, 0.2)
    )
    method = make_georeferencer(job.method, knowledge)
    answers = batch.answer_all(table, questions, method, part(0.2, 0.95))
    rows = batch.outcomes_of(table, answers, None, job.settings, part(0.95, 1))
    output = georeferenced_output(table, method.protocol, job.settings.calculator_radius)
    records = ResultTable.of(output, rows, job.inputs)
    return GeoreferencedRecords(records, ResultTable.of(SKIPPED, skipped, job.inputs))


def _specimens(source: Source, progress: Progress) -> tuple[list[Specimen], list[SkippedRow]]:
    parts = [source.specimens_in(*each) for each in progress.shares(source.parts)]
    specimens, skipped = [one for own, _ in parts for one in own], [row for _, own in parts for row in own]
    for warning in skip_warnings(skipped):
        progress.warn(warning)
    source.require_usable(len(specimens))
    return specimens, skipped


def _gazetteer(job: PlacesJob | RecordsJob, skipped: list[SkippedRow], progress: Progress) -> Gazetteer:
    """Its unusable rows join `skipped`."""
    gazetteer, own = load_gazetteer(job.gazetteers, job.specimens.options, progress)
    for warning in skip_warnings(own):
        progress.warn(warning)
    skipped += own
    return gazetteer
