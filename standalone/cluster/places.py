"""Finds places on a cluster: the order of the tasks in `place_tasks`, and what each is sent."""

from collections import Counter
from functools import partial

from distributed import Client, Future

from ...core.pipeline import find_places as steps
from ...core.pipeline.place_tables import PLACE_TABLES
from ...core.progress import Progress
from ..jobs import FoundPlaces, PlacesJob
from ..results import ResultTable
from . import place_tasks as tasks
from .reading import Read, count_usage, packed_features, read_gazetteer, read_specimens, skipped_table
from .workers import Workers

MENTIONS_A_RUN = 30_000


def find_places_on(client: Client, job: PlacesJob, progress: Progress) -> FoundPlaces:
    workers, part = Workers(client), progress.part
    specimens = read_specimens(workers, job.specimens, part(0, 0.08))
    gazetteer = read_gazetteer(workers, job, part(0.08, 0.1))
    if not gazetteer.usable:
        progress.warn(steps.NO_GAZETTEER)
    skipped = skipped_table(workers, specimens.skipped + gazetteer.skipped, job.inputs)
    buckets = max(len(job.specimens.parts), workers.count)

    # Each step's result replaces the last, which lets the workers drop it.
    held = _extract(workers, specimens, gazetteer.contents[0], buckets, part(0.1, 0.45))
    del specimens
    held = _group(workers, held, job.namesake_km, buckets, part(0.45, 0.6))
    held = [
        workers.start(tasks.screen_places, parcels, gazetteer.contents[0], job.screening)
        for parcels in workers.shuffle(held, buckets)
    ]
    outcomes = workers.results(workers.pick(held, "outcomes"), part(0.6, 0.72))
    progress.inform(steps.describe_outcomes(sum(outcomes, Counter())))
    held = _locate(workers, held, job, part(0.72, 1))

    tables = {
        output.name: ResultTable(output, partial(workers.stream, packed_features, held, output), job.inputs)
        for output in PLACE_TABLES
    }
    return FoundPlaces(**tables, skipped=skipped)


def _extract(workers: Workers, specimens: Read, gazetteer: Future, buckets: int, progress: Progress) -> list[Future]:
    """Gives the mentions, dealt by name."""
    usage = count_usage(workers, specimens.contents, buckets, progress.part(0, 0.35))
    extracted = [
        workers.start(tasks.extract, number, one, gazetteer, usage, buckets)
        for number, one in enumerate(specimens.contents)
    ]
    mentions = workers.pick(extracted, "mentions")
    counts = workers.results(workers.pick(extracted, "count"), progress.part(0.35, 1))
    progress.inform(steps.describe_mentions(sum(counts), specimens.usable))
    return mentions


def _group(workers: Workers, mentions: list[Future], gap_km: float, buckets: int, progress: Progress) -> list[Future]:
    """Gives the clusters of mentions, each with its place's outline, dealt by where the place lies."""
    clustered = [workers.start(tasks.cluster, parcels, gap_km) for parcels in workers.shuffle(mentions, buckets)]
    workers.finish(clustered, progress.part(0, 0.5))
    outlines = workers.shuffle([workers.start(tasks.outline, workers.pick(clustered, "summaries"))], buckets)
    sent = [
        workers.start(tasks.send_to_places, clusters, own, buckets)
        for clusters, own in zip(workers.pick(clustered, "clusters"), outlines, strict=True)
    ]
    workers.finish(sent, progress.part(0.5, 1))
    return sent


def _locate(workers: Workers, screened: list[Future], job: PlacesJob, progress: Progress) -> list[Future]:
    """Gives the located places, in runs that follow one another in the order of review."""
    plan = [workers.start(tasks.cut_into_runs, workers.pick(screened, "ranks"), MENTIONS_A_RUN)]
    run_count, place_count = workers.results(workers.pick(plan, "counts"), progress.part(0, 0.05))[0]
    addresses = workers.shuffle(workers.pick(plan, "runs"), len(screened))
    sent = [
        workers.start(tasks.send_to_runs, *pair)
        for pair in zip(workers.pick(screened, "candidates"), addresses, strict=True)
    ]
    located = [workers.start(tasks.locate, parcels, job.locator) for parcels in workers.shuffle(sent, run_count)]
    runs = workers.pick(located, "located")
    found = workers.results(workers.pick(located, "found"), progress.part(0.05, 1))
    progress.inform(steps.describe_located(sum(found), place_count, job.locator))
    return runs
