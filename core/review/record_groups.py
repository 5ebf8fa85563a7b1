"""Records that say the same are reviewed as one group."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..batches import batched
from ..geodesy import points_at
from ..progress import Progress
from ..records.darwin_core import UNABLE
from ..records.results import GEOREFERENCED, REFUSED, Georeference
from ..tables.outputs import Column, Output
from ..tables.record_set import Keys, Records, Specimen, Texts
from .collection import Collection
from .decisions import ACCEPTED, DISPUTED, GIVEN_UP, RECORDS, REJECTED, Decision
from .files.result_file import write_result
from .keys import group_ids, member_key
from .own_gazetteer import provenance

_GROUPS_AT_ONCE = 1000


def decided(decision: Decision | None) -> Georeference | None:
    """The reviewer's georeference, if they have settled the group or cannot agree on it."""
    if decision is None:
        return None
    if decision.status == ACCEPTED:
        terms = provenance(decision)
        return Georeference(
            GEOREFERENCED,
            terms["georeferenceRemarks"],
            decision.latitude,
            decision.longitude,
            decision.radius_km,
            footprint=shapely.from_wkt(decision.footprint) if decision.footprint else None,
            terms=terms,
            marks=decision.marks,
        )
    accounts = {
        REJECTED: f"{decision.decided_by} rejected the machine's georeference.",
        GIVEN_UP: f"{decision.decided_by} found that it cannot be georeferenced.",
        DISPUTED: "Reviewers decided it in different ways, which is yet to be settled.",
    }
    if decision.status not in accounts:
        return None
    terms = {"georeferenceVerificationStatus": UNABLE} if decision.status == GIVEN_UP else {}
    return Georeference(REFUSED, f"{accounts[decision.status]} {decision.note}".strip(), terms=terms)


class Group(NamedTuple):
    id: str
    result: Georeference
    protocol: str
    issue: str
    records: list[Specimen]


class ToReview(NamedTuple):
    """The records of a run that a reviewer should see."""

    records: Records
    keys: Keys
    has_position: NDArray[np.bool_]
    """By record key, as are the next two."""
    result_of: Callable[[int], Georeference]
    issues: Texts | None
    """For flagged records."""
    protocol: str
    decided_as: Mapping[int, str] | None = None
    """The group in which a record was decided. It stays there, though it would now be put in another."""

    def grouped(self) -> list[tuple[str, Keys]]:
        """Each group's ID and keys. The largest come first, and of equal ones those that have a position."""
        if not len(self.keys):
            return []
        ids = group_ids(self.records.take(self.keys), self.issues is not None)
        if self.decided_as:
            ids = Texts.of(map(self.decided_as.get, self.keys.tolist(), ids.tolist()))
        members = np.split(self.keys[ids.codes.argsort(kind="stable")], np.bincount(ids.codes).cumsum()[:-1])
        groups = zip(ids.values, members, strict=True)
        return sorted(groups, key=lambda group: (-len(group[1]), not self.has_position[group[1][0]], group[1][0]))

    def groups(self, grouped: Iterator[tuple[str, Keys]]) -> Iterator[Group]:
        for some in batched(grouped, _GROUPS_AT_ONCE):
            specimens = iter(self.records.take(np.concatenate([keys for _, keys in some])))
            for id_, keys in some:
                first = keys.item(0)
                issue = "" if self.issues is None else self.issues[first]
                result = self.result_of(first)
                yield Group(id_, result, result.protocol or self.protocol, issue, list(islice(specimens, len(keys))))


def _areas(record: Specimen) -> str:
    return ", ".join(filter(None, (record.municipality, record.island, record.county, record.state, record.country)))


def _members(group: Group) -> str:
    return json.dumps(
        [
            (
                member_key(one),
                one.record_id,
                *((one.latitude, one.longitude) if group.issue and not math.isnan(one.latitude) else (None, None)),
            )
            for one in group.records
        ]
    )


_GROUPS = Output(
    "groups",
    [
        Column("groupID", str, lambda group: group.id, ""),
        Column("name", str, lambda group: group.records[0].description, ""),
        Column("area", str, lambda group: _areas(group.records[0]), ""),
        Column("records", int, lambda group: len(group.records), ""),
        Column("decimalLatitude", float, lambda group: group.result.latitude, ""),
        Column("decimalLongitude", float, lambda group: group.result.longitude, ""),
        Column("radiusKm", float, lambda group: group.result.radius_km, ""),
        Column("issue", str, lambda group: group.issue, ""),
        Column("account", str, lambda group: group.result.account, ""),
        Column("footprint", str, lambda group: shapely.to_wkt(group.result.footprint, rounding_precision=6), ""),
        Column("protocol", str, lambda group: group.protocol, ""),
        Column("sources", str, lambda group: json.dumps(list(group.result.sources)), ""),
        Column("alternatives", str, lambda group: json.dumps(list(group.result.alternatives)), ""),
        Column("members", str, _members, ""),
        Column("statesArea", bool, lambda group: bool(group.records[0].country or group.records[0].state), ""),
        Column("country", str, lambda group: group.records[0].country, ""),
        Column("state", str, lambda group: group.records[0].state, ""),
        Column("county", str, lambda group: group.records[0].county, ""),
        Column("withheld", bool, lambda group: group.result.marks.withheld, ""),
        Column("hasWithheldRecord", bool, lambda group: any(one.withheld for one in group.records), ""),
        Column("taxa", str, lambda group: group.result.marks.taxa, ""),
    ],
    "Point",
    lambda groups: points_at((one.result.latitude, one.result.longitude) for one in groups),
)


def save_groups(path: Path, to_review: ToReview, collection: Collection, progress: Progress) -> None:
    table = replace(_GROUPS, rows_of=to_review.groups), progress.wait_for(to_review.grouped)
    write_result(path, {"queue": RECORDS, "collection": collection.to_json()}, [table], progress)
