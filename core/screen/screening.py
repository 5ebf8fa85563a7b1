"""Sorts places into listed, administrative, doubtful and unlisted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from ..gazetteer.index import Gazetteer
from ..locate.places import Place
from ..names.area_names import well_known_areas
from ..names.keys import name_key, name_parts
from ..progress import SILENT, Progress
from ..settings import ScreenSettings
from ..text.cues import MEASURED
from .by_location import screen_by_location
from .by_spelling import screen_by_spelling
from .confidence import confidence
from .verdicts import ADMINISTRATIVE, DOUBTFUL, UNLISTED, Candidate, Verdict

_AREA_SPREAD_KM = 10.0


def screen(
    places: Sequence[Place],
    gazetteer: Gazetteer,
    settings: ScreenSettings,
    progress: Progress = SILENT,
    mentions_of: Mapping[str, int] | None = None,
) -> list[Candidate]:
    """`mentions_of` counts each key's mentions in the whole collection, where these places are only some of it."""
    verdicts = match_places(places, gazetteer, settings, progress.part(0, 0.8))
    mentions_of = count_mentions(places, progress) if mentions_of is None else mentions_of
    return [
        _candidate(place, verdict, mentions_of[place.key], settings)
        for place, verdict in zip(progress.part(0.8, 1).track(places), verdicts, strict=True)
    ]


def count_mentions(places: Sequence[Place], progress: Progress) -> Counter[str]:
    counts: Counter[str] = Counter()
    for place in progress.watch(places):
        counts[place.key] += len(place.mentions)
    return counts


def match_places(
    places: Sequence[Place], gazetteer: Gazetteer, settings: ScreenSettings, progress: Progress
) -> list[Verdict]:
    if settings.rule == "spelling":
        return screen_by_spelling(places, gazetteer, settings.threshold, progress)
    return screen_by_location(places, gazetteer, progress)


def _candidate(place: Place, verdict: Verdict, namesake_mentions: int, settings: ScreenSettings) -> Candidate:
    if verdict.outcome != UNLISTED:
        return Candidate(place, verdict, 0.0)
    if _is_administrative(place):
        return Candidate(place, _with_outcome(verdict, ADMINISTRATIVE), 0.0)
    sureness = confidence(place, verdict, namesake_mentions)
    is_doubtful = sureness < settings.min_confidence or place.records < settings.min_records
    return Candidate(place, _with_outcome(verdict, DOUBTFUL) if is_doubtful else verdict, sureness)


@lru_cache(maxsize=64)
def _with_outcome(verdict: Verdict, outcome: str) -> Verdict:
    """Cached, so that the many names with no match share a verdict."""
    return replace(verdict, outcome=outcome)


def _is_administrative(place: Place) -> bool:
    """A bare name that repeats its records' state or county, unless distances are measured from it as from a town."""
    if name_parts(place.key).kind == "admin":
        return True
    if place.spread_km <= _AREA_SPREAD_KM and place.key not in well_known_areas():
        return False
    sample = place.mentions[:200]
    as_town = sum(one.reading.relation in (*MEASURED, "near") and one.reading.part != "side" for one in sample)
    if place.key in well_known_areas() and as_town < len(sample) / 3:
        return True
    repeats = sum(
        any(
            place.key == name_key(area)
            for area in (mention.specimen.country, mention.specimen.state, mention.specimen.county)
        )
        for mention in sample
    )
    return repeats > len(sample) / 2 and place.spread_km > _AREA_SPREAD_KM and as_town < max(1, len(sample) / 20)
