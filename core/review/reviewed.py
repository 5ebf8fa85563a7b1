"""The decisions that bear on one collection."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..gazetteer.entries import Entry
from ..georeference.reviewed import Whereabouts
from ..records.record_set import Keys, Records, Specimen
from ..records.specimens import ReadOptions
from .assignment import RunMentions
from .collection import Collection
from .decisions import ACCEPTED, PLACES, RECORDS, Decision
from .keys import group_ids, member_key
from .log import DecisionLog, Item
from .own_gazetteer import entry_of, is_listed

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

    def is_own(self, decision: Decision) -> bool:
        return self.log.belongs_to(decision, self.collection)

    def in_force(self, items: Iterable[Item]) -> list[Decision]:
        """Every collection's decisions on these items. This collection's come last, and so prevail in a dict."""
        self.log.collections.add(self.collection)
        allowed = []
        for decision in self.log.in_force(items):
            is_protected = self.options.is_protected(decision)
            if not is_protected or self.options.use_withheld:
                allowed.append(replace(decision, rests_on_withheld=True) if is_protected else decision)
        return sorted(allowed, key=self.is_own)

    def gazetteer_entries(self, areas_at: AreasAt = no_areas) -> list[Entry]:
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
        if group.states_area or decision.latitude is None or decision.longitude is None:
            return True
        return self.collection.is_near(decision.latitude, decision.longitude)

    def on_records(self, records: Records, keys: Keys, is_flagged: bool = False) -> dict[int, Decision]:
        """The decision in force for each of these records that has one: on where it lies, or on a repair."""
        decisions = [one for one in self.in_force(self.log.items(RECORDS)) if one.id.startswith("f") == is_flagged]
        if not decisions or not len(keys):
            return {}
        groups: dict[str, dict[int, Specimen]] = {decision.id: {} for decision in decisions}
        ids = group_ids(records.take(keys), is_flagged)
        is_decided = ids.each(groups.__contains__, bool)
        keys = keys[is_decided]
        for id_, key, record in zip(ids.take(is_decided).tolist(), keys.tolist(), records.take(keys), strict=True):
            groups[id_][key] = record
        members = {id_: GroupMembers.of(list(own.values())) for id_, own in groups.items() if own}
        return {
            key: decision
            for id_, decision in self.on_groups(decisions, members).items()
            for key, record in groups[id_].items()
            if _reaches(decision, record, is_flagged)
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
        return cls(keys, [one.record_id for one in records], bool(records[0].country or records[0].state))


def _reaches(decision: Decision, record: Specimen, is_flagged: bool) -> bool:
    """A decision covers new records that say the same, unless it is a repair, or the record is withheld."""
    if is_flagged:
        return decision.status == ACCEPTED and member_key(record) in decision.members
    return not record.withheld or (decision.rests_on_withheld and record.record_id in decision.record_ids)
