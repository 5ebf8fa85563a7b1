"""The paper's third stage: names that the gazetteers lack are looked up in OpenStreetMap."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..gazetteer.index import Gazetteer
from ..gazetteer.sources.openstreetmap import ATTRIBUTION
from ..geodesy import from_cartesian
from ..progress import SILENT, Progress
from ..settings import ScreenSettings
from .confidence import priority
from .nominatim import Nominatim, NotChecked
from .nominatim_policy import POLICY
from .screening import match_places
from .verdicts import LISTED, NOT_CHECKED, UNLISTED, Candidate


def screen_online(
    candidates: Sequence[Candidate], nominatim: Nominatim, settings: ScreenSettings, progress: Progress
) -> list[Candidate]:
    """Those most worth a review go first, in case the server stops answering."""
    results = list(candidates)
    unlisted = [index for index, one in enumerate(results) if one.verdict.outcome == UNLISTED]
    unlisted.sort(key=lambda index: -priority(results[index].place, results[index].confidence))
    if nominatim.is_public:
        progress.warn(POLICY)
    progress.inform(f"Looking up {len(unlisted):,} names in Nominatim. Its data is {ATTRIBUTION}.")
    failures: Counter[str] = Counter()
    for index, share in progress.shares(unlisted):
        try:
            results[index] = _looked_up(results[index], nominatim, settings, share)
        except NotChecked as reason:
            failures[str(reason)] += 1
            results[index] = replace(results[index], verdict=replace(results[index].verdict, outcome=NOT_CHECKED))
    for cause, count in failures.most_common():
        progress.warn(f"Not checked in Nominatim, because {cause}: {count:,}.")
    return results


def _looked_up(candidate: Candidate, nominatim: Nominatim, settings: ScreenSettings, progress: Progress) -> Candidate:
    place = candidate.place
    if any(mention.specimen.withheld for mention in place.mentions):
        raise NotChecked("a withheld record cites the name")
    latitude, longitude = from_cartesian(place.centre)
    if entries := nominatim.search(place.name, float(latitude), float(longitude), progress):
        (verdict,) = match_places([place], Gazetteer(entries), settings, SILENT)
        if verdict.outcome == LISTED:
            return Candidate(place, verdict, 0.0)
    return candidate
