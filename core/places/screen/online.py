"""The paper's third stage: names that the gazetteers lack are looked up in OpenStreetMap."""

from collections import Counter

import numpy as np

from ...geodesy import from_cartesian
from ...geography.index import Gazetteer
from ...geography.sources.openstreetmap import ATTRIBUTION
from ...paced_service import Unanswered
from ...progress import SILENT, Progress
from ...settings import ScreenSettings
from ..places import Places
from .kinds import ranked
from .nominatim import Nominatim
from .nominatim_policy import POLICY
from .screening import match_places
from .verdicts import LISTED, NOT_CHECKED, UNLISTED, Candidates, Verdicts


def screen_online(candidates: Candidates, nominatim: Nominatim, settings: ScreenSettings, progress: Progress) -> None:
    """Changes the verdicts of the unlisted names that Nominatim has, or could not be asked about.

    Those most worth a review go first, in case the server stops answering.
    """
    verdicts = candidates.verdicts
    unlisted = np.flatnonzero(verdicts.outcome == UNLISTED)
    unlisted = unlisted[np.argsort(-ranked(candidates.take(unlisted)).verdicts.priority, kind="stable")]
    if nominatim.is_public:
        progress.warn(POLICY)
    progress.inform(f"Looking up {len(unlisted):,} names in Nominatim. Its data is {ATTRIBUTION}.")
    failures: Counter[str] = Counter()
    for key, share in progress.shares(unlisted.tolist()):
        only = np.array([key])
        try:
            found = _look_up(candidates.places.take(only), nominatim, settings, share)
        except Unanswered as reason:
            failures[str(reason)] += 1
            verdicts.outcome[key] = NOT_CHECKED
            continue
        if found.outcome[0] == LISTED:
            verdicts.put(only, found)
    for cause, count in failures.most_common():
        progress.warn(f"Not checked in Nominatim, because {cause}: {count:,}.")


def _look_up(one: Places, nominatim: Nominatim, settings: ScreenSettings, progress: Progress) -> Verdicts:
    """Matches one place with what Nominatim has of its name in its area."""
    if one.is_withheld[0]:
        raise Unanswered("a withheld record cites the name")
    latitude, longitude = from_cartesian(one.centre[0])
    entries = nominatim.search(one.name[0], float(latitude), float(longitude), progress)
    return match_places(one, Gazetteer(entries), settings, SILENT)
