"""What the workers do to find places. Only `outline` and `cut_into_runs` see every place, and neither sees a record."""

from collections import Counter, defaultdict
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np

from ...core.gazetteer.matching import TILE_KM
from ...core.locate.estimates import Locator
from ...core.locate.grouping import Outline, outline_places
from ...core.locate.namesakes import Clusters, gathered, namesake_clusters
from ...core.locate.spellings import choose_hosts
from ...core.pipeline import find_places as steps
from ...core.progress import SILENT
from ...core.records.specimens import Specimen
from ...core.screen.screening import screen
from ...core.settings import ScreenSettings
from ...core.text.grammar_recogniser import GrammarRecogniser
from ...core.text.mentions import Mention, extract_mentions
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
    clusters, cluster_of = namesake_clusters([mention for *_, mention in numbered], gap_km)
    return {"clusters": packed(list(gathered(numbered, cluster_of))), "summaries": packed(clusters)}


def outline(parcels: list[Parcel]) -> Dealt:
    """Tells each bucket what place each of its clusters belongs to, and how often that place's name is cited."""
    buckets: list[Clusters] = [unpacked(parcel) for parcel in parcels]
    clusters = Clusters.joined(buckets)
    hosts = choose_hosts(clusters)
    outlines = list(outline_places(clusters, hosts))
    mentions_of: Counter[str] = Counter()
    for one, size in zip(outlines, np.bincount(hosts.place_of, clusters.sizes).tolist(), strict=True):
        mentions_of[one.host.key] += int(size)
    places = (outlines[at] for at in hosts.place_of)
    return {
        bucket: packed([(one, mentions_of[one.host.key]) for one in islice(places, len(own.keys))])
        for bucket, own in enumerate(buckets)
    }


def send_to_places(clusters: Parcel, outlines: Parcels, buckets: int) -> Dealt:
    return dealt(
        (bucket_of(str((one.host.centre // TILE_KM).tolist()), buckets), (one, cited, members))
        for (one, cited), members in zip(items_in(outlines), unpacked(clusters), strict=True)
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
    ranks = sorted((*rank, bucket, at) for bucket, own in enumerate(parcels) for at, rank in enumerate(unpacked(own)))
    addressed, runs, mentions = [], 0, mentions_a_run
    for _, size, bucket, at in ranks:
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
