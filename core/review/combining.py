"""Works out the decision in force from the log's entries about one item, whoever made them and in whatever order.

An entry changes some *aspects* of a decision: the verdict with its position, the name, the note, the grouping, the use
of one record, a second person's verification, or who is to work on it. It replaces only what its author had seen. Two
entries that were made without sight of each other combine if they change different aspects, and clash if they change
one aspect in different ways.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from .by_hand import WORDS
from .decisions import DISPUTED, MERGED, PENDING, SKIPPED, Decision

VERDICT, NAME, NOTE, GROUPING = "verdict", "name", "note", "grouping"
SECOND, ASSIGNEE = "verification", "assignee"
_USE, _RELATION = "use of ", "relation of "
_FIELDS = {
    VERDICT: ("status", "latitude", "longitude", "radius_km", "footprint", "by_hand", "linked_to", "protocol",
              "sources", "account", "digest", "rests_on_withheld", "taxa", "decided_by", "decided_at", "stated",
              "radius_account", "placed_by"),
    NAME: ("name",),
    NOTE: ("note",),
    SECOND: ("seconded",),
    ASSIGNEE: ("assigned_to",),
    GROUPING: ("members", "variants", "record_ids", "first_used", "last_used"),
}  # fmt: skip


@dataclass(frozen=True)
class LogEntry:
    id: str
    builds_on: tuple[str, ...]
    """The latest entries about the item that its author had seen."""
    author: str
    time: str
    action: str
    decision: Decision
    """The whole of it, as the author left it."""
    sets: tuple[str, ...]
    withdraws: tuple[str, ...] = ()
    """The aspects that an undo returns to never having been decided."""


class Standing(NamedTuple):
    """Where the entries about one item leave it."""

    decision: Decision | None
    latest: tuple[str, ...]
    """The entries that no other builds on."""
    last_words: dict[str, list[LogEntry]]
    """For each aspect, the entries that changed it and have not been replaced."""
    clashes: dict[str, list[LogEntry]]
    """The same, for the aspects on which those disagree."""

    def is_decided(self, aspect: str) -> bool:
        return any(aspect in entry.sets for entry in self.last_words.get(aspect, ()))


UNDECIDED = Standing(None, (), {}, {})


def standing_of(entries: Sequence[LogEntry]) -> Standing:
    """`entries` are in the order of the log, in which each follows those that it builds on."""
    seen_by: dict[str, set[str]] = {}
    last_words: dict[str, list[LogEntry]] = {}
    for entry in entries:
        seen = seen_by[entry.id] = {entry.id}.union(*(seen_by.get(earlier, ()) for earlier in entry.builds_on))
        for aspect in (*entry.sets, *entry.withdraws):
            last_words[aspect] = [*(other for other in last_words.get(aspect, ()) if other.id not in seen), entry]
    built_on = {earlier for entry in entries for earlier in entry.builds_on}
    latest = sorted((entry for entry in entries if entry.id not in built_on), key=_in_time)

    decision, clashes = latest[-1].decision, {}
    for aspect, words in last_words.items():
        versions = _versions(aspect, words)
        if aspect in (SECOND, ASSIGNEE):
            versions = versions[-1:]  # Neither is worth a dispute: the later one stands.
        if len(words) > 1 or words[0].id not in seen_by[latest[-1].id]:
            decision = with_aspects(decision, versions[0].decision, [aspect])
        if aspect == NOTE and len(versions) > 1:
            decision = replace(decision, note=_joined_notes([entry.decision.note for entry in versions]))
        elif len(versions) > 1:
            clashes[aspect] = versions
    if VERDICT not in clashes and decision.status == MERGED:
        # Merging a place away would hide whatever else was being done to it at the time.
        merge = _versions(VERDICT, last_words[VERDICT])[0]
        others = (entry for aspect, words in last_words.items() for entry in words if aspect in entry.sets)
        unseen = [one for one in others if one.id not in seen_by[merge.id] and merge.id not in seen_by[one.id]]
        if rivals := [one for one in unseen if one.decision.status != MERGED]:
            clashes[VERDICT] = [merge, max(rivals, key=_in_time)]
    if VERDICT in clashes:
        decision = replace(decision, status=DISPUTED, by_hand=False, linked_to="")
    standing = Standing(decision, tuple(entry.id for entry in latest), last_words, clashes)
    is_in_force = decision.status != MERGED and any(map(standing.is_decided, last_words))
    return standing if is_in_force else standing._replace(decision=None)


def _in_time(entry: LogEntry) -> tuple[str, str]:
    return entry.time, entry.id


def _versions(aspect: str, entries: Iterable[LogEntry]) -> list[LogEntry]:
    """The entries that say different things, earliest first. One that says nothing gives way to any other."""
    in_order = sorted(entries, key=_in_time)
    firm = [entry for entry in in_order if aspect in entry.sets and not _is_no_verdict(aspect, entry.decision)]
    versions: list[LogEntry] = []
    for entry in firm:
        if all(_meaning(aspect, entry.decision) != _meaning(aspect, other.decision) for other in versions):
            versions.append(entry)
    return versions or in_order[-1:]


def _is_no_verdict(aspect: str, decision: Decision) -> bool:
    return aspect == VERDICT and decision.status in (PENDING, SKIPPED) and not decision.is_fixed


def _joined_notes(notes: list[str]) -> str:
    return " | ".join(note for note in notes if note and not any(note in other != note for other in notes))


def _meaning(aspect: str, decision: Decision) -> object:
    """What the reviewer meant by an aspect, apart from what the machine works out again at each edit."""
    if aspect == VERDICT:
        position = decision.latitude, decision.longitude, decision.radius_km, decision.footprint, decision.linked_to
        if decision.status == MERGED:
            return decision.status, decision.linked_to
        words = [getattr(decision, field) for field in WORDS if field in decision.stated]
        return decision.status, decision.is_fixed and (position, decision.radius_account), words
    if aspect == GROUPING:
        return sorted(decision.members)
    if aspect.startswith(_USE):
        return aspect.removeprefix(_USE) in decision.excluded
    if aspect.startswith(_RELATION):
        return decision.corrections.get(aspect.removeprefix(_RELATION))
    return getattr(decision, _FIELDS[aspect][0])


def changed_aspects(before: Decision, after: Decision) -> list[str]:
    """All but the grouping, since members also change by themselves as a collection grows."""
    uses = (_USE + key for key in sorted({*before.excluded, *after.excluded}))
    relations = (_RELATION + key for key in sorted({*before.corrections, *after.corrections}))
    aspects = (VERDICT, NAME, NOTE, SECOND, ASSIGNEE, *uses, *relations)
    return [aspect for aspect in aspects if _meaning(aspect, before) != _meaning(aspect, after)]


def with_aspects(decision: Decision, source: Decision, aspects: Iterable[str]) -> Decision:
    """The decision, with these aspects as `source` has them."""
    for aspect in aspects:
        if aspect.startswith(_USE):
            key = {aspect.removeprefix(_USE)}
            decision = replace(decision, excluded=sorted(set(decision.excluded) - key | key & set(source.excluded)))
        elif aspect.startswith(_RELATION):
            member = aspect.removeprefix(_RELATION)
            corrections = {**decision.corrections, member: source.corrections.get(member, [])}
            decision = replace(decision, corrections={key: value for key, value in corrections.items() if value})
        else:
            decision = replace(decision, **{name: getattr(source, name) for name in _FIELDS[aspect]})
    return decision
