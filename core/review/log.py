"""The log of decisions in memory, kept in step with a file that several people may be adding to."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..errors import RelatumError
from ..progress import Progress
from .collection import Collection, Collections
from .combining import UNDECIDED, LogEntry, Standing, standing_of
from .decisions import ASSIGNMENTS, Decision
from .files import geopackage, store
from .files.result_file import SavedResult
from .workload import Workload, add_workloads, note_result, read_workloads

Item = tuple[str, str]
"""A queue, and the ID of a place or group in it. Each collection may have its own decision on it."""


class DecisionLog:
    """Reading never changes the file, and a file that does not exist yet has no decisions."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.collections = Collections()
        self._entries: dict[str, LogEntry] = {}
        self._about: dict[Item, list[LogEntry]] = defaultdict(list)
        self._in_file: dict[str, None] = {}
        """The IDs of the entries that the file had when it was last read, in its order."""
        self._stamp: tuple[int, int] | None = None
        self._results_to_note: list[SavedResult] = []
        self.catch_up()

    def __len__(self) -> int:
        return len(self._entries)

    def catch_up(self) -> set[Item]:
        """Reads what others have added, and returns the items that it is about."""
        if self.path is None or not self.path.exists():
            return set()
        status = self.path.stat()
        if (stamp := (status.st_mtime_ns, status.st_size)) == self._stamp:
            return set()
        with geopackage.transaction(self.path) as connection:
            changed = self._read(connection, self.path)
        self._stamp = stamp
        return changed

    def work_on(self, result: SavedResult) -> None:
        """The next save also notes this result's queue, so that the file says what is left."""
        self.collections.add(result.collection)
        self._results_to_note.append(result)

    def workloads(self) -> list[Workload]:
        if self.path is None or not self.path.exists():
            return []
        with geopackage.transaction(self.path) as connection:
            return read_workloads(connection)

    def append(self, entries: Sequence[LogEntry], workloads: Sequence[Workload] = ()) -> set[Item]:
        """Returns once the entries are on disk, with the items that they and any newly read ones are about."""
        if self.path is None:
            raise RelatumError("There is no decisions file to save in.")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with geopackage.transaction(self.path, writing=True) as connection:
            # Until the file has taken them, nothing is remembered: a failure must leave the dock as it was.
            trial = self._copy()
            changed = trial._read(connection, self.path) | trial._take(entries)
            if store.count_entries(connection, self.path) is None:
                store.start_log(connection, self.path)
            trial._write_unsaved(connection)
            if workloads:
                add_workloads(connection, workloads)
            for result in self._results_to_note:
                note_result(connection, result)
            noted = {*(one.collection for one in workloads), *(one.collection.id for one in self._results_to_note)}
            store.add_entries(connection, [], (one for one in self.collections.known.values() if one.id in noted))
        vars(self).update(vars(trial))
        return changed

    def merge(self, other: "DecisionLog") -> set[Item]:
        """Adds whatever another copy of the file has that this one lacks."""
        for collection in other.collections.known.values():
            self.collections.add(collection)
        return self.append(list(other._entries.values()), other.workloads())

    def standings(self, item: Item) -> dict[str, Standing]:
        """Where an item stands in each collection that has entries about it, by the collection's lineage."""
        entries = defaultdict(list)
        for entry in self._about.get(item, ()):
            entries[self.collections.lineage(entry.decision.collection)].append(entry)
        return {lineage: standing_of(own) for lineage, own in entries.items()}

    def standing(self, item: Item, collection_id: str) -> Standing:
        return self.standings(item).get(self.collections.lineage(collection_id), UNDECIDED)

    def history(self, decision: Decision) -> list[LogEntry]:
        """Every entry about a decision's item in its collection."""
        lineage = self.collections.lineage
        entries = self._about.get((decision.queue, decision.id), ())
        return [entry for entry in entries if lineage(entry.decision.collection) == lineage(decision.collection)]

    def items(self, queue: str) -> list[Item]:
        return [item for item in self._about if item[0] == queue]

    def in_force(self, items: Iterable[Item] | None = None) -> Iterator[Decision]:
        """Every collection's decisions, on these items or on all places and records."""
        for item in (one for one in self._about if one[0] != ASSIGNMENTS) if items is None else items:
            yield from filter(None, (standing.decision for standing in self.standings(item).values()))

    def count_clashes(self) -> int:
        return sum(bool(standing.clashes) for item in self._about for standing in self.standings(item).values())

    def belongs_to(self, decision: Decision, collection: Collection) -> bool:
        self.collections.add(collection)
        return self.collections.lineage(decision.collection) == self.collections.lineage(collection.id)

    def _copy(self) -> "DecisionLog":
        copy = DecisionLog(None)
        copy.path, copy.collections = self.path, self.collections
        copy._entries, copy._about, copy._in_file = self._entries.copy(), self._about.copy(), self._in_file.copy()
        return copy

    def _read(self, connection: sqlite3.Connection, path: Path) -> set[Item]:
        count = store.count_entries(connection, path)
        entries = store.read_entries(connection, path, after=next(reversed(self._in_file), ""))
        if count is None:
            self._in_file = {}
            return self._take(entries)
        for collection in store.read_collections(connection, self.collections.known):
            self.collections.add(collection)
        if len(entries) == count or len(self._in_file) + len(entries) != count:
            # The file is new to us, or a program that shares folders has put another copy in its place.
            self._in_file = {}
            entries = entries if len(entries) == count else store.read_entries(connection, path)
        self._in_file.update(dict.fromkeys(entry.id for entry in entries))
        return self._take(entries)

    def _take(self, entries: Iterable[LogEntry]) -> set[Item]:
        changed = set()
        for entry in entries:
            if entry.id not in self._entries:
                item = entry.decision.queue, entry.decision.id
                self._entries[entry.id], self._about[item] = entry, [*self._about[item], entry]
                changed.add(item)
        return changed

    def _write_unsaved(self, connection: sqlite3.Connection) -> None:
        """Those just made, and any that the file lost when it was replaced."""
        unsaved = [entry for id_, entry in self._entries.items() if id_ not in self._in_file]
        used = {entry.decision.collection for entry in unsaved}
        store.add_entries(connection, unsaved, (one for id_, one in self.collections.known.items() if id_ in used))
        self._in_file.update(dict.fromkeys(entry.id for entry in unsaved))
        for item in dict.fromkeys((entry.decision.queue, entry.decision.id) for entry in unsaved):
            store.show_in_force(connection, *item, list(self.in_force([item])))


def merge_files(sources: Sequence[Path], target: Path, progress: Progress) -> None:
    """Writes a new file with every entry of the sources."""
    merged = DecisionLog(target)
    for source in progress.track(sources, every=1):
        if not source.is_file():
            raise RelatumError(f"The decisions file {source} does not exist.")
        merged.merge(DecisionLog(source))
    progress.inform(f"Decisions in force in the merged file: {len(list(merged.in_force())):,}.")
    if clashes := merged.count_clashes():
        progress.warn(f"Edits clash on {clashes:,} of them. Both sides are kept, for someone to settle in the dock.")


def load_decisions(path: Path) -> list[Decision]:
    """The decisions in force in a file, of every collection."""
    return list(DecisionLog(path).in_force())
