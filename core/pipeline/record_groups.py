"""Records that say the same are reviewed as one group."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import shapely

from ..geodesy import points_at
from ..georeference.results import GEOREFERENCED, REFUSED, Georeference
from ..names.area_names import area_key
from ..names.folding import fold
from ..outputs import Column, Output
from ..progress import Progress
from ..records.specimens import Specimen
from ..review.decisions import ACCEPTED, RECORDS, REJECTED, Decision, short_hash
from ..review.own_gazetteer import provenance
from .result_file import write_result

# Numbers keep their points, so that "1.5 km" is not "15 km".
_WORDS = re.compile(r"\d+(?:[.,/]\d+)*|[^\W\d_]+|[¼-¾⅓-⅞]|(?<!\w)-(?=\d)")


def group_id(record: Specimen, is_flagged: bool = False) -> str:
    """A decision on the records that had coordinates is another matter than one on those that had none."""
    areas = map(area_key, (record.country, record.state, record.county))
    return ("f" if is_flagged else "r") + short_hash(_WORDS.findall(fold(record.description)), *areas)


def member_key(record: Specimen) -> str:
    """A flagged record is known with its coordinates, so that a repair never lands on ones corrected since."""
    return short_hash(
        record.record_id if not record.record_id.startswith("row ") else "", record.latitude, record.longitude
    )


def decided(decision: Decision | None) -> Georeference | None:
    """The reviewer's georeference, if they have settled the group."""
    if decision and decision.status == ACCEPTED:
        terms = provenance(decision)
        footprint = shapely.from_wkt(decision.footprint) if decision.footprint else None
        position = decision.latitude, decision.longitude, decision.radius_km
        return Georeference(GEOREFERENCED, terms["georeferenceRemarks"], *position, footprint=footprint, terms=terms)
    if decision and decision.status == REJECTED:
        return Georeference(
            REFUSED, f"{decision.decided_by} rejected the machine's georeference. {decision.note}".strip()
        )
    return None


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
    ],
    "Point",
    lambda groups: points_at((one.result.latitude, one.result.longitude) for one in groups),
)


def save_groups(path: Path, groups: Sequence[Group], progress: Progress) -> None:
    write_result(path, {"queue": RECORDS}, [(_GROUPS, groups)], progress)
