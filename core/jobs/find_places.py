"""The job that finds the places that labels cite and gazetteers lack, and locates them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..gazetteer.index import Gazetteer
from ..locate.estimates import Locator
from ..pipeline.decided_places import locate_with_decisions
from ..pipeline.find_places import extract, screen_mentions
from ..pipeline.mention_tables import NAMES
from ..pipeline.place_tables import PLACE_TABLES
from ..pipeline.saved_places import save_places
from ..progress import Progress
from ..records.record_set import Records
from ..review.collection import collection_of
from ..screen.nominatim import Nominatim
from ..screen.verdicts import Candidates
from ..settings import NAMESAKE_GAP_KM, ScreenSettings
from .sources import Run, Sources, Written


@dataclass(frozen=True)
class PlaceSettings:
    locator: Locator
    locator_settings: Mapping[str, Any] = field(default_factory=dict)
    """What the dock needs to make the same locator again."""
    screening: ScreenSettings = field(default_factory=ScreenSettings)
    namesake_km: float = NAMESAKE_GAP_KM
    spacy_pipeline: str = ""
    nominatim: Nominatim | None = None


def find_places(records: Records, sources: Sources, settings: PlaceSettings, progress: Progress) -> Run:
    """Gives the tables "names", "places", "regions", "evidence" and "lines"."""
    part = progress.part
    gazetteer = Gazetteer(sources.entries, part(0, 0.05))
    mentions = extract(records, gazetteer, settings.spacy_pipeline, part(0.05, 0.45))
    candidates = screen_mentions(
        mentions, gazetteer, settings.namesake_km, settings.screening, part(0.45, 0.65), settings.nominatim
    )
    return locate_places(candidates, gazetteer, sources, settings, part(0.65, 1))


def locate_places(
    candidates: Candidates, gazetteer: Gazetteer, sources: Sources, settings: PlaceSettings, progress: Progress
) -> Run:
    """The last step by itself: locates the unlisted candidates, and applies the reviewers' decisions."""
    records = candidates.places.mentions.records
    collection = cache(lambda: progress.wait_for(partial(collection_of, sources.collection_name, records)))
    located = locate_with_decisions(candidates, sources.reviewed(collection), settings.locator, progress)

    def save_for_review(path: Path, progress: Progress) -> None:
        save_places(path, located, gazetteer, settings.locator, settings.locator_settings, collection(), progress)

    tables = {output.name: Written(output, located) for output in PLACE_TABLES}
    return Run(tables | {"names": Written(NAMES, candidates)}, save_for_review)
