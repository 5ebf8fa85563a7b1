"""The decisions that bear on one collection."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..geography.entries import Entry
from ..language.area_names import standard_key
from ..progress import Progress
from ..records.learn.reviewed import Whereabouts
from ..specimens.options import ReadOptions
from ..tables.marks import Marks, marks_of
from ..tables.placeholders import is_placeholder
from ..tables.record_set import Keys, Records, Specimen, Texts
from .assignment import RunMentions
from .collection import Collection
from .decisions import ACCEPTED, PLACES, RECORDS, SETTLED, Decision
from .keys import county_group_ids, group_ids, is_flagged_group, keyed_area, member_key, record_key, words_of
from .lessons import told_entries
from .log import DecisionLog, Item
from .own_gazetteer import entry_of, is_listed

_LEVELS = ("country", "state", "county")
AreasAt = Callable[[float, float], tuple[Sequence[str], Sequence[str]]]
"""The names of the country, and of the state, at a latitude and longitude."""


def no_areas(latitude: float, longitude: float) -> tuple[Sequence[str], Sequence[str]]:
    return (), ()


@dataclass(frozen=True)
class Reviewed:
    log: DecisionLog
    collection: Collection
    options: ReadOptions = field(default_factory=lambda: ReadOptions(use_withheld=True))
    """Decisions that rest on withheld records are in force only where those records are used."""
    marks_now: Mapping[str, Marks] = field(default_factory=dict)
    """By record key. A record may have been withheld, or named anew, since a place was accepted from it."""

    def is_own(self, decision: Decision) -> bool:
        return self.log.belongs_to(decision, self.collection)

    def in_force(self, items: Iterable[Item]) -> list[Decision]:
        """Every collection's decisions on these items. This collection's come last, and so prevail in a dict."""
        self.log.collections.add(self.collection)
        return sorted(self.allowed(map(self._marked_now, self.log.in_force(items))), key=self.is_own)

    def allowed(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Without those that rest on protected records, unless these are used; then they are marked."""
        allowed = []
        for decision in decisions:
            is_protected = self.options.is_protected(decision)
            if not is_protected or self.options.use_withheld:
                allowed.append(replace(decision, rests_on_withheld=True) if is_protected else decision)
        return allowed

    def _marked_now(self, decision: Decision) -> Decision:
        records = {key.partition(":")[0] for key in decision.members} if self.marks_now else ()
        if not (now := [self.marks_now[record] for record in records if record in self.marks_now]):
            return decision
        marks = marks_of([decision, *now])
        return replace(decision, rests_on_withheld=marks.withheld, taxa=marks.taxa)

    def gazetteer_entries(self, areas_at: AreasAt = no_areas) -> list[Entry]:
        """The accepted places, and what reviewers have said that this collection's names stand for."""
        own = filter(self.is_own, self.in_force(self.log.items(RECORDS)))
        return [*self.place_entries(areas_at), *told_entries(own)]

    def place_entries(self, areas_at: AreasAt = no_areas) -> list[Entry]:
        """The accepted places. Those of other collections say where they lie, to serve only the records that fit."""
        entries: list[Entry] = []
        for decision in filter(is_listed, self.in_force(self.log.items(PLACES))):
            entries.append(entry := entry_of(decision))
            if not self.is_own(decision):
                countries, states = areas_at(entry.latitude, entry.longitude)
                is_near = self.collection.is_near(entry.latitude, entry.longitude)
                entry.from_elsewhere = Whereabouts([decision.country, *countries], [decision.state, *states], is_near)
        return entries

    def on_places(self, decisions: Iterable[Decision], run: RunMentions) -> dict[str, Decision]:
        """Those of the decisions that were made on this run's mentions, by their IDs."""
        adopted = (run.adopted(decision, self.is_own(decision)) for decision in decisions)
        return {decision.id: decision for decision in adopted if decision}

    def on_groups(self, decisions: Iterable[Decision], groups: Mapping[str, "GroupMembers"]) -> dict[str, Decision]:
        """Those of the decisions that are in force for these groups of records, by the groups' IDs."""
        return {one.id: one for one in decisions if one.id in groups and self._adopts(one, groups[one.id])}

    def _adopts(self, decision: Decision, group: "GroupMembers") -> bool:
        """Another table's decision must have been made on one of these very records, and lie where they may be."""
        if self.is_own(decision):
            return True
        if not set(group.keys) & set(decision.members) and not set(group.record_ids) & set(decision.record_ids):
            return False
        if self._is_named_otherwise(decision):
            return False
        if group.states_area or set(group.keys) & set(decision.members):
            return True
        # An identifier and a description may be shared by chance. One from format 1 has nothing more to go by.
        if decision.collection and not self.collection.cells:
            return False
        return (
            decision.latitude is None
            or decision.longitude is None
            or self.collection.is_near(decision.latitude, decision.longitude)
        )

    def _is_named_otherwise(self, decision: Decision) -> bool:
        theirs = self.log.collections.known.get(decision.collection)
        return theirs is not None and theirs.is_named_otherwise(self.collection)

    def on_records(self, records: Records, keys: Keys, progress: Progress) -> dict[int, Decision]:
        """The decision in force on where each of these records lies, for those that have one."""
        decisions = [one for one in self.in_force(self.log.items(RECORDS)) if not is_flagged_group(one.id)]
        from_format_1 = [one for one in decisions if not one.collection]
        found = self._on_groups_of(records, keys, from_format_1, county_group_ids)
        found |= self._on_groups_of(records, keys, decisions, group_ids)

        # A record whose country or state has since been tidied is in another group, and is found by its identifier.
        by_id = {record_id: one for one in decisions if one.status in SETTLED for record_id in one.record_ids}
        is_named = (
            records.record_id.each(by_id.__contains__, bool) & records.has_id if by_id else np.zeros(len(records), bool)
        )
        others = np.setdiff1d(keys[is_named[keys]], list(found)).astype(np.intp)
        passed_over = 0
        for key, record in zip(others.tolist(), records.take(others), strict=True):
            decision = by_id[record.record_id]
            # It may have been decided under a placeholder that hid its verbatim locality.
            says_the_same = words_of(record.description) == words_of(decision.name) or is_placeholder(decision.name)
            if says_the_same and _reaches(decision, record):
                if self._is_in_same_area(decision, record):
                    found[key] = decision
                else:
                    passed_over += 1
        if passed_over:
            progress.warn(
                f"{passed_over:,} rows have the identifier and description of a decided record, but not its collection "
                "or its area, so those decisions are not applied."
            )
        return found

    def _is_in_same_area(self, decision: Decision, record: Specimen) -> bool:
        """In its own collection, an area may also have been filled in or emptied."""
        pairs = [[standard_key(level, getattr(one, level)) for one in (decision, record)] for level in _LEVELS]
        if self.is_own(decision):
            return all(one == other or not (one and other) for one, other in pairs)
        is_same = all(one == other for one, other in pairs) and bool(record.country or record.state)
        return is_same and not self._is_named_otherwise(decision)

    def on_flagged(self, records: Records, keys: Keys) -> dict[int, Decision]:
        """The accepted repair of each of these records' coordinates, for those that have one."""
        decisions = [one for one in self.in_force(self.log.items(RECORDS)) if is_flagged_group(one.id)]
        return self._on_groups_of(records, keys, decisions, partial(group_ids, is_flagged=True))

    def _on_groups_of(
        self, records: Records, keys: Keys, decisions: Sequence[Decision], ids_of: Callable[[Records], Texts]
    ) -> dict[int, Decision]:
        if not decisions or not len(keys):
            return {}
        groups: dict[str, dict[int, Specimen]] = {decision.id: {} for decision in decisions}
        ids = ids_of(records.take(keys))
        is_decided = ids.each(groups.__contains__, bool)
        keys = keys[is_decided]
        for id_, key, record in zip(ids.take(is_decided).tolist(), keys.tolist(), records.take(keys), strict=True):
            groups[id_][key] = record
        members = {id_: GroupMembers.of(list(own.values())) for id_, own in groups.items() if own}
        return {
            key: decision
            for id_, decision in self.on_groups(decisions, members).items()
            for key, record in groups[id_].items()
            if _reaches(decision, record)
        }


@dataclass(frozen=True)
class GroupMembers:
    keys: Sequence[str]
    """Of the members that have coordinates of their own."""
    record_ids: Sequence[str]
    states_area: bool
    """Whether they give a country or state, which is then part of the group's ID."""

    @classmethod
    def of(cls, records: Sequence[Specimen]) -> "GroupMembers":
        keys = [member_key(one) for one in records if not math.isnan(one.latitude)]
        states_area = any(map(keyed_area, (records[0].country, records[0].state)))
        return cls(keys, [one.record_id for one in records], states_area)


def marks_now(log: DecisionLog, tables: Iterable[Records]) -> dict[str, Marks]:
    """The present marks of the records that any place was decided on, by their keys."""
    ids = {record_id for one in log.in_force(log.items(PLACES)) for record_id in one.record_ids}
    return {
        record_key(record): Marks(record.withheld, record.taxa)
        for records in (tables if ids else ())
        for record in records.take(records.record_id.each(ids.__contains__, bool) | ~records.has_id)
    }


def _reaches(decision: Decision, record: Specimen) -> bool:
    """A decision covers new records that say the same, unless it is a repair, or the record is withheld."""
    if is_flagged_group(decision.id):
        return decision.status == ACCEPTED and member_key(record) in decision.members
    return not record.withheld or (decision.rests_on_withheld and record.record_id in decision.record_ids)
