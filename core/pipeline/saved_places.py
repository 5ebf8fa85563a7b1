"""Saves a run's places for the dock."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..gazetteer.index import Gazetteer
from ..locate.places import Locator
from ..outputs import Column, Output
from ..progress import Progress
from ..review.assignment import record_of
from ..review.collection import Collection
from ..review.decisions import PLACES
from ..review.keys import mention_keys
from ..review.result_file import write_result
from ..text.mentions import Mention
from . import place_tables
from .mention_tables import MENTION_COLUMNS, specimen_points
from .place_tables import Located

NEARBY_KM = 25.0


class _Member(NamedTuple):
    place_id: str
    key: str
    mention: Mention


def _members(results: Iterator[Located]) -> Iterator[_Member]:
    for place in (one.candidate.place for one in results):
        for key, mention in zip(mention_keys(place.mentions), place.mentions, strict=True):
            yield _Member(place.place_id, key, mention)


_MENTIONS = Output(
    "mentions",
    [
        Column("placeID", str, attrgetter("place_id"), ""),
        Column("recordKey", str, lambda member: record_of(member.key), ""),
        *(column.through("mention") for column in MENTION_COLUMNS),
    ],
    "Point",
    lambda rows: specimen_points([row.mention for row in rows]),
    _members,
)
_ENTRY_FIELDS = {"name": str, "latitude": float, "longitude": float, "source": str}
_NEARBY = Output("nearby", [Column(name, kind, attrgetter(name), "") for name, kind in _ENTRY_FIELDS.items()])


def save_places(
    path: Path,
    results: Sequence[Located],
    gazetteer: Gazetteer,
    locator: Locator,
    settings: Mapping[str, Any],
    collection: Collection,
    progress: Progress,
) -> None:
    """`settings` are the locator's. Any fitted model goes into the file, so that it opens on another machine."""
    centres = np.array([one.candidate.place.centre for one in results]).reshape(-1, 3)
    apart, _ = progress.wait_for(lambda: KDTree(centres).query(gazetteer.points, distance_upper_bound=NEARBY_KM))
    nearby = [entry for entry in compress(gazetteer.entries, np.isfinite(apart).tolist()) if not entry.withheld]
    model = settings.get("model")
    facts = {
        "queue": PLACES,
        "collection": collection.to_json(),
        "method": locator.method,
        "settings": json.dumps({name: value for name, value in settings.items() if name != "model"}),
        "model": Path(model).read_text(encoding="utf-8") if model else "",
    }
    write_result(path, facts, [(place_tables.PLACES, results), (_MENTIONS, results), (_NEARBY, nearby)], progress)
