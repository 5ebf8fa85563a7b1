"""Records that say the same are reviewed as one group."""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..batches import batched
from ..geodesy import points_at
from ..geography.entries import Entry
from ..progress import Progress
from ..records.answering import rows_among
from ..records.answers import Answers
from ..records.darwin_core import UNABLE
from ..records.learn.knowledge import Knowledge
from ..records.reasoning import Reasoning
from ..records.results import GEOREFERENCED, REFUSED, Georeference
from ..specimens.exclusions import CULTIVATED
from ..specimens.whole import WholeTable
from ..tables.marks import Marks
from ..tables.outputs import Column, Output
from ..tables.record_set import Keys, Records, Specimen, Texts
from .collection import Collection
from .decisions import ACCEPTED, DISPUTED, FLAGGED, GIVEN_UP, RECORDS, REJECTED, Decision
from .files.record_columns import AREAS, EVIDENCE, ROWS_AT_ONCE, WAITING, columns_of
from .files.result_file import write_result
from .keys import group_ids, member_key
from .labels import label_columns
from .lessons import Lesson, reading_of
from .own_gazetteer import provenance
from .queue_order import in_order_of_worth
from .stated_areas import StatedAreas

if TYPE_CHECKING:
    from ..geography.maps.maps import Maps

_GROUPS_AT_ONCE = 1000


def decided(decision: Decision | None) -> Georeference | None:
    """The reviewer's georeference, if they have settled the group or cannot agree on it."""
    if decision is None:
        return None
    if decision.status == ACCEPTED:
        if reading := reading_of(decision):
            account = f"A reviewer read the description as '{reading}'. {decision.account}"
            decision = replace(decision, account=account.strip())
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
    reasoning: Reasoning | None
    settles: float = 0.0


class Queued(NamedTuple):
    id: str
    keys: Keys
    settles: float
    """How many specimens its decision is expected to settle."""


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
    answers: Answers | None = None
    """The georeferencer's own, for their reasoning."""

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

    @property
    def knowledge(self) -> Knowledge | None:
        return None if self.answers is None else self.answers.knowledge

    def queued(self, as_read: Records) -> list[Queued]:
        """The groups in the queue's order. `as_read` are the records as the georeferencer was given them."""
        grouped = self.grouped()
        order, settles = np.arange(len(grouped)), np.array([len(keys) for _, keys in grouped], float)
        if grouped and self.answers is not None and self.knowledge:
            firsts = np.array([keys.item(0) for _, keys in grouped])
            records, radii_km = as_read.take(firsts).compact(), self.answers.radius_km[firsts]
            order, settles = in_order_of_worth(records, self.knowledge.descriptions, settles, radii_km)
        return [Queued(*grouped[at], round(settles.item(at), 1)) for at in order.tolist()]

    def groups(self, grouped: Iterator[Queued]) -> Iterator[Group]:
        for some in batched(grouped, _GROUPS_AT_ONCE):
            specimens = iter(self.records.take(np.concatenate([one.keys for one in some])))
            for id_, keys, settles in some:
                first = keys.item(0)
                issue = "" if self.issues is None else self.issues[first]
                result = self.result_of(first)
                members = list(islice(specimens, len(keys)))
                reasoning = None if self.answers is None else self.answers.reasoning(first)
                yield Group(id_, result, result.protocol or self.protocol, issue, members, reasoning, settles)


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
        Column("reasoning", str, lambda group: group.reasoning and group.reasoning.to_json(), ""),
        Column("settles", float, lambda group: group.settles, ""),
    ],
    "Point",
    lambda groups: points_at((one.result.latitude, one.result.longitude) for one in groups),
)


_OF_THE_ANSWER = ("decimalLatitude", "decimalLongitude", "radiusKm", "account", "footprint", "protocol", "sources",
                  "alternatives", "withheld", "taxa", "reasoning")  # fmt: skip


def answer_cells(result: Georeference, protocol: str, reasoning: Reasoning) -> dict[str, Any]:
    """The cells of a group's row that hold its answer."""
    group = Group("", result, protocol, "", [], reasoning)
    return {column.name: column.value(group) for column in _GROUPS.columns if column.name in _OF_THE_ANSWER}


class Setting(NamedTuple):
    """What a run worked with, for the dock to show and to work with again."""

    table: WholeTable
    records: Records
    """As the engine was given them: the table's, followed by the reference's."""
    evidence: Keys
    entries: Sequence[Entry]
    maps: "Maps | None"
    parameters: Mapping[str, Any]
    """Those that name the run's sources and settings. Without any, the dock works nothing out again."""
    lessons: Mapping[str, Lesson] = {}
    """Those that the run had learned."""
    marks_now: Mapping[str, Marks] = {}
    """As in `Reviewed`."""
    as_read: Records | None = None
    """The records with any corrected readings."""


def save_groups(path: Path, to_review: ToReview, setting: Setting, collection: Collection, progress: Progress) -> None:
    grouped = progress.wait_for(lambda: to_review.queued(setting.as_read or setting.records))
    facts = {"queue": RECORDS, "collection": collection.to_json()}
    facts |= {name: json.dumps(getattr(setting, name)) for name in ("parameters", "lessons", "marks_now")}
    facts["kind of queue"] = RECORDS if to_review.issues is None else FLAGGED
    by_columns = {
        WAITING: _waiting(to_review, grouped, setting),
        EVIDENCE: (columns_of(setting.records.take(keys)) for keys in _in_parts(setting.evidence)),
        AREAS: _outlines(to_review, setting),
    }
    write_result(path, facts, [(replace(_GROUPS, rows_of=to_review.groups), grouped)], progress, by_columns)


def _in_parts(keys: Keys) -> Iterator[Keys]:
    return (keys[start : start + ROWS_AT_ONCE] for start in range(0, len(keys), ROWS_AT_ONCE))


def _waiting(to_review: ToReview, grouped: list[Queued], setting: Setting) -> Iterator[dict[str, Any]]:
    """Each record with its label, its group, and its own row among the evidence."""
    group_of, ids = np.zeros(len(to_review.records), np.int32), [one.id for one in grouped]
    for number, one in enumerate(grouped):
        group_of[one.keys] = number
    own_rows = rows_among(setting.evidence, len(setting.records))
    is_wild = ~setting.table.unusable.is_in(CULTIVATED)
    for keys in _in_parts(to_review.keys):
        own = {"group": Texts(group_of[keys], ids), "own_row": own_rows[keys], "is_wild": is_wild[keys]}
        yield columns_of(setting.records.take(keys)) | label_columns(setting.table.cells, keys) | own


def _outlines(to_review: ToReview, setting: Setting) -> Iterator[dict[str, Any]]:
    areas = StatedAreas(setting.maps, setting.entries, setting.records.take(setting.evidence), to_review.knowledge)
    found = areas.of(to_review.records.take(to_review.keys))
    if rows := [(*written, area.name, area.shape.wkb, area.is_outline) for written, area in found]:
        names = "country", "state", "county", "name", "shape", "is_outline"
        yield dict(zip(names, zip(*rows, strict=True), strict=True))
