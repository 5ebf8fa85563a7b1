"""One reviewer's steps: each is added to the log at once, and so is each undo and redo."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timezone
from typing import NamedTuple
from uuid import uuid4

from ..errors import RelatumError
from .combining import VERDICT, LogEntry, Standing, changed_aspects, with_aspects
from .decisions import Decision
from .log import DecisionLog, Item
from .teamwork import person_key


class _Change(NamedTuple):
    """What one step did to one item."""

    before: Decision
    after: Decision
    aspects: tuple[str, ...]
    stood: Standing
    """Where the item stood before."""


class Edits:
    def __init__(self, log: DecisionLog, who: str) -> None:
        self._log, self.who = log, who
        self.ask_who: Callable[[], str] = str
        """Gives the reviewer's name at the first step, if it is not yet known."""
        self._own_entries: set[str] = set()
        self.done: list[list[_Change]] = []
        self.undone: list[list[_Change]] = []

    def standing(self, decision: Decision) -> Standing:
        """As of the last time that the file was read, which is what the reviewer has seen."""
        return self._log.standing((decision.queue, decision.id), decision.collection)

    def save(
        self, action: str, edits: Sequence[tuple[Decision, Decision]], insisting: Sequence[str], is_signed: bool
    ) -> set[Item]:
        """Saves each decision's change from before to after, and returns the items that are now different."""
        self.who = self.who or self.ask_who()
        step, now = [], _now()
        for before, after in edits:
            aspects = tuple(dict.fromkeys([*changed_aspects(before, after), *insisting]))
            # A verdict keeps its author when someone else renames the place or adds a note.
            if is_signed and (VERDICT in aspects or not after.decided_by):
                after = replace(after, decided_by=self.who, decided_at=now, placed_by=self._placers(before, after))
            if aspects:
                step.append(_Change(before, after, aspects, self.standing(after)))
        if not step:
            return set()
        changed = self._append([self._entry(action, change.after, change.aspects) for change in step])
        self.done.append(step)
        self.undone.clear()
        return changed

    def _placers(self, before: Decision, after: Decision) -> list[str]:
        """A position stays its author's when a colleague accepts it or edits its words."""
        if not after.georeferencers:
            return []
        if not before.georeferencers or (before.latitude, before.longitude) != (after.latitude, after.longitude):
            return [self.who]
        is_resized = (before.radius_km, before.footprint) != (after.radius_km, after.footprint)
        is_new = person_key(self.who) not in map(person_key, before.georeferencers)
        return [*before.georeferencers, self.who] if is_resized and is_new else before.georeferencers

    def undo(self) -> tuple[list[str], set[Item]]:
        """Returns the IDs that the step was about, and all the items that are now different."""
        return self._shift(self.done, self.undone)

    def redo(self) -> tuple[list[str], set[Item]]:
        return self._shift(self.undone, self.done)

    def _shift(self, source: list[list[_Change]], target: list[list[_Change]]) -> tuple[list[str], set[Item]]:
        if not source:
            return [], set()
        step = source[-1]
        if others := [entry for change in step for entry in self._by_others(change)]:
            source.pop()  # Otherwise it would bar the way to the steps before it.
            raise RelatumError(
                f"{others[0].author} has since changed '{others[0].decision.name}', so it stays as it is."
            )
        entries_for = self._undoing if source is self.done else self._redoing
        changed = self._append([entry for change in step for entry in entries_for(change)])
        target.append(source.pop())
        return [change.after.id for change in step], changed

    def _by_others(self, change: _Change) -> list[LogEntry]:
        last_words = self.standing(change.after).last_words
        entries = (entry for aspect in change.aspects for entry in last_words.get(aspect, ()))
        return [entry for entry in entries if entry.id not in self._own_entries]

    def _undoing(self, change: _Change) -> list[LogEntry]:
        restored = self._turned(change, change.after, change.before)
        reopened = {aspect: change.stood.clashes[aspect] for aspect in change.aspects if aspect in change.stood.clashes}
        # A clash that the step settled comes back, with an entry for each side.
        entries = [
            self._entry("undo", with_aspects(restored, side.decision, [aspect]), [aspect])
            for aspect, sides in reopened.items()
            for side in sides
        ]
        if rest := [aspect for aspect in change.aspects if aspect not in reopened]:
            sets = [aspect for aspect in rest if change.stood.is_decided(aspect)]
            entries.append(self._entry("undo", restored, sets, [aspect for aspect in rest if aspect not in sets]))
        return entries

    def _redoing(self, change: _Change) -> list[LogEntry]:
        return [self._entry("redo", self._turned(change, change.before, change.after), change.aspects)]

    def _turned(self, change: _Change, start: Decision, end: Decision) -> Decision:
        """`end`, with whatever a colleague has changed in other aspects since `start`."""
        current = self.standing(start).decision
        return end if current is None or current == start else with_aspects(current, end, change.aspects)

    def _entry(self, action: str, decision: Decision, sets: Sequence[str], withdraws: Sequence[str] = ()) -> LogEntry:
        builds_on = self.standing(decision).latest
        return LogEntry(uuid4().hex, builds_on, self.who, _now(), action, decision, tuple(sets), tuple(withdraws))

    def _append(self, entries: Sequence[LogEntry]) -> set[Item]:
        changed = self._log.append(entries)
        self._own_entries.update(entry.id for entry in entries)
        return changed


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds")
