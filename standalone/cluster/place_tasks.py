"""What the workers do to find places. Only `outline` and `cut_into_runs` see every place, and neither sees a record."""

from collections import Counter, defaultdict
from operator import itemgetter
from typing import Any

from ...core.gazetteer.matching import TILE_KM
from ...core.locate.grouping import Outline, Summary, namesake_clusters, outline_places
from ...core.locate.places import Locator
from ...core.pipeline import find_places as steps
from ...core.progress import SILENT
from ...core.records.specimens import Specimen
from ...core.screen.screening import screen
from ...core.settings import ScreenSettings
from ...core.text.grammar_recogniser import GrammarRecogniser
from ...core.text.mentions import Mention, extract_mentions
from ..jobs import place_features
from .parcels import Dealt, Parcel, bucket_of, dealt, items_in, packed, unpacked

Parcels = list[Parcel | None]
Numbered = tuple[int, int, int, Mention]
"""A mention after the numbers of its part, its record and itself, which give its order in the whole collection."""


def extract(part: int, specimens: Parcel, gazetteer: Parcel, usage: Parcel, buckets: int) -> dict[str, Any]:
    number_of = {specimen: number for number, specimen in enumerate(unpacked(specimens))}
    mentions = extract_mentions(list(number_of), GrammarRecogniser(unpacked(gazetteer).by_key, unpacked(usage)))
    by_name = dealt(
        (bucket_of(mention.reading.key, buckets), (part, number_of[mention.specimen], number, mention))
        for number, mention in enumerate(mentions)
    )
    return {"mentions": by_name, "count": len(mentions)}


def cluster(parcels: Parcels, gap_km: float) -> dict[str, Parcel]:
    numbered: list[Numbered] = list(items_in(parcels))
    clusters = namesake_clusters([mention for *_, mention in numbered], gap_km)
    return {
        "clusters": packed([[numbered[at] for at in one.members] for one in clusters]),
        "summaries": packed([Summary.of(one) for one in clusters]),
    }


def outline(parcels: list[Parcel]) -> Dealt:
    """Tells each bucket what place each of its clusters belongs to, and how often that place's name is cited."""
    origins, summaries = _with_origins(parcels)
    outlines = outline_places(summaries)
    mentions_of: Counter[str] = Counter()
    for one in outlines:
        mentions_of[one.host.key] += sum(summaries[at].size for at in one.clusters)
    return dealt(
        (origins[at][0], (origins[at][1], one, mentions_of[one.host.key])) for one in outlines for at in one.clusters
    )


def send_to_places(clusters: Parcel, outlines: Parcels, buckets: int) -> Dealt:
    members = unpacked(clusters)
    return dealt(
        (bucket_of(str((one.host.centre // TILE_KM).tolist()), buckets), (one, cited, members[at]))
        for at, one, cited in items_in(outlines)
    )


def screen_places(parcels: Parcels, gazetteer: Parcel, settings: ScreenSettings) -> dict[str, Any]:
    outlines: dict[str, Outline] = {}
    members: dict[str, list[Numbered]] = defaultdict(list)
    mentions_of = {}
    for one, cited, own in items_in(parcels):
        outlines[one.place_id], mentions_of[one.host.key] = one, cited
        members[one.place_id] += own
    # A record that cites two spellings has come as two copies, and must count as one.
    records: dict[tuple[int, int], Specimen] = {}
    for part, record, _, mention in (numbered for own in members.values() for numbered in own):
        mention.specimen = records.setdefault((part, record), mention.specimen)
    places = [
        one.place([mention for *_, mention in sorted(members[place_id], key=itemgetter(0, 2))])
        for place_id, one in outlines.items()
    ]
    candidates = screen(places, unpacked(gazetteer), settings, SILENT, mentions_of)
    unlisted = list(filter(steps.is_to_locate, candidates))
    return {
        "candidates": packed(unlisted),
        "ranks": packed([(steps.review_order(one), len(one.place.mentions)) for one in unlisted]),
        "outcomes": Counter(one.verdict.outcome for one in candidates),
    }


def cut_into_runs(parcels: list[Parcel], mentions_a_run: int) -> dict[str, Any]:
    """Tells each bucket which run each of its places is in."""
    origins, ranks = _with_origins(parcels)
    addressed, runs, mentions = [], 0, mentions_a_run
    for (_, size), (bucket, at) in sorted(zip(ranks, origins, strict=True)):
        if mentions >= mentions_a_run:
            runs, mentions = runs + 1, 0
        mentions += size
        addressed.append((bucket, (runs - 1, at)))
    return {"runs": dealt(addressed), "counts": (runs, len(ranks))}


def send_to_runs(candidates: Parcel, addresses: Parcels) -> Dealt:
    own = unpacked(candidates)
    return dealt((run, own[at]) for run, at in items_in(addresses))


def locate(parcels: Parcels, locator: Locator) -> dict[str, Any]:
    located = steps.locate(items_in(parcels), locator, SILENT)
    return {"located": packed(located), "found": sum(one.estimate.latitude is not None for one in located)}


def features(located: Parcel, table: str) -> Parcel:
    return packed(list(place_features(unpacked(located), table)))


def _with_origins(parcels: list[Parcel]) -> tuple[list[tuple[int, int]], list[Any]]:
    """Each item's bucket and its number there, and the items."""
    buckets = [unpacked(parcel) for parcel in parcels]
    origins = [(bucket, at) for bucket, items in enumerate(buckets) for at in range(len(items))]
    return origins, [item for items in buckets for item in items]
