"""What both jobs do first: read the parts and the gazetteers, and count what recurs in the descriptions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from distributed import Future

from ...core.outputs import Output
from ...core.pipeline.mention_tables import SKIPPED
from ...core.progress import Progress
from ...core.text.cues import parse
from ...core.text.grammar_recogniser import Usage
from ..inputs import InputOptions, Source, load_gazetteer, skip_warnings
from ..jobs import PlacesJob, RecordsJob
from ..results import ResultTable, features_of
from .parcels import Dealt, Parcel, bucket_of, dealt, items_in, packed, unpacked
from .workers import Workers

_ADDED_AT_ONCE = 8


class Read(NamedTuple):
    contents: list[Future]
    skipped: list[Future]
    usable: int


def read_specimens(workers: Workers, source: Source, progress: Progress) -> Read:
    read = _reported(workers, [workers.start(_read_part, source, part) for part in source.parts], progress)
    source.require_usable(read.usable)
    return read


def read_gazetteer(workers: Workers, job: PlacesJob | RecordsJob, progress: Progress) -> Read:
    task = workers.start(_read_gazetteer, job.gazetteers, job.specimens.options)
    return _reported(workers, [task], progress)


def _reported(workers: Workers, tasks: list[Future], progress: Progress) -> Read:
    contents, skipped, reports = (workers.pick(tasks, key) for key in ("content", "skipped", "report"))
    counts, warnings = zip(*workers.results(reports, progress), strict=True)
    for warning in (warning for own in warnings for warning in own):
        progress.warn(warning)
    return Read(contents, skipped, sum(counts))


def _read_part(source: Source, part: Path) -> dict[str, Any]:
    specimens, skipped = source.specimens_in(part)
    return {
        "content": packed(specimens),
        "skipped": packed(skipped),
        "report": (len(specimens), skip_warnings(skipped)),
    }


def _read_gazetteer(paths: Sequence[Path], options: InputOptions) -> dict[str, Any]:
    gazetteer, skipped = load_gazetteer(paths, options)
    return {
        "content": packed(gazetteer),
        "skipped": packed(skipped),
        "report": (len(gazetteer), skip_warnings(skipped)),
    }


def skipped_table(workers: Workers, skipped: list[Future], inputs: Sequence[Path]) -> ResultTable:
    return ResultTable(SKIPPED, lambda: workers.stream(packed_features, skipped, SKIPPED), inputs)


def packed_features(results: Parcel, output: Output) -> Parcel:
    return packed(list(features_of(output, unpacked(results))))


def _deal_descriptions(specimens: Parcel, buckets: int) -> Dealt:
    """Copies of a description meet in one bucket, where they count once."""
    descriptions = (specimen.description for specimen in unpacked(specimens))
    return dealt((bucket_of(text, buckets), text) for text in dict.fromkeys(descriptions))


def count_usage(workers: Workers, specimens: list[Future], buckets: int, progress: Progress) -> Future:
    descriptions = [workers.start(_deal_descriptions, one, buckets) for one in specimens]
    counts = [workers.start(_count, parcels) for parcels in workers.shuffle(descriptions, buckets)]
    workers.finish(counts, progress)
    while len(counts) > 1:
        starts = range(0, len(counts), _ADDED_AT_ONCE)
        counts = [workers.start(_add, counts[start : start + _ADDED_AT_ONCE]) for start in starts]
    return counts[0]


def _count(descriptions: list[Parcel | None]) -> Parcel:
    usage = Usage()
    for description in dict.fromkeys(items_in(descriptions)):
        usage.learn(parse(description))
    return packed(usage)


def _add(shares: list[Parcel]) -> Parcel:
    return packed(Usage.total(map(unpacked, shares)))
