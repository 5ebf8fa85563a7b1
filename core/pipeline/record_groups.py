"""Records that say the same are reviewed as one group."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import shapely

from ..geodesy import points_at
from ..georeference.darwin_core import UNABLE
from ..georeference.results import GEOREFERENCED, REFUSED, Georeference
from ..outputs import Column, Output
from ..progress import Progress
from ..records.specimens import Specimen
from ..review.collection import Collection
from ..review.decisions import ACCEPTED, DISPUTED, GIVEN_UP, RECORDS, REJECTED, Decision
from ..review.keys import group_id, member_key
from ..review.own_gazetteer import provenance
from ..review.result_file import write_result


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


@dataclass
class Group:
    id: str
    result: Georeference
    protocol: str
    issue: str = ""
    records: list[Specimen] = field(default_factory=list)


def grouped(entries: Iterable[tuple[Specimen, Georeference, str]], protocol: str) -> list[Group]:
    """From each record with its result and any issue. The largest groups come first."""
    groups: dict[str, Group] = {}
    for record, result, issue in entries:
        id_ = group_id(record, bool(issue))
        groups.setdefault(id_, Group(id_, result, protocol, issue)).records.append(record)
    return sorted(groups.values(), key=lambda group: (-len(group.records), group.result.latitude is None))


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
        Column(
            "area",
            str,
            lambda group: ", ".join(
                filter(None, (group.records[0].county, group.records[0].state, group.records[0].country))
            ),
            "",
        ),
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
        Column("withheld", bool, lambda group: group.result.marks.withheld, ""),
        Column("hasWithheldRecord", bool, lambda group: any(one.withheld for one in group.records), ""),
        Column("taxa", str, lambda group: group.result.marks.taxa, ""),
    ],
    "Point",
    lambda groups: points_at((one.result.latitude, one.result.longitude) for one in groups),
)


def save_groups(path: Path, groups: Sequence[Group], collection: Collection, progress: Progress) -> None:
    write_result(path, {"queue": RECORDS, "collection": collection.to_json()}, [(_GROUPS, groups)], progress)
