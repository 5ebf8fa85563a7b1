"""Reads a job's input tables, for any front end, and keeps the account of the rows that are passed over."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from ..errors import RelatumError
from ..geography.entries import GAZETTEER_ROLES, Entry, read_entries
from ..memory import return_freed_memory
from ..places.read_mentions import MENTION_ROLES, MentionTable, read_mentions
from ..progress import Progress
from ..records.darwin_core import STATUS
from ..specimens.exclusions import WITHHELD
from ..specimens.options import SPECIMEN_ROLES, ReadOptions, summarise
from ..specimens.whole import WholeTable, read_whole
from ..tables.columns import Roles, find_columns
from ..tables.record_set import Records
from ..tables.table import SkippedRow, Table
from .verified import with_verified_as_evidence


class TableSource(Protocol):
    """A file or a layer."""

    def table(self, roles: Roles, chosen: Iterable[str] = ()) -> Table:
        """The roles, and the headers that the user chose, help to find the header."""


def opened(source: TableSource, roles: Roles, chosen: Iterable[str], progress: Progress) -> Table:
    """A large file takes seconds to decode, which Cancel need not wait for."""
    return progress.wait_for(lambda: source.table(roles, chosen))


@dataclass
class Reader:
    options: ReadOptions
    skipped: list[SkippedRow] = field(default_factory=list)
    withheld: list[Records] = field(default_factory=list)

    def evidence(self, parts: Sequence[TableSource], progress: Progress) -> Records:
        """The records that have a description and coordinates. Several parts stand for one table."""
        return self._evidence(parts, self.options, progress)

    def reference(self, parts: Sequence[TableSource], progress: Progress) -> Records:
        """The same, for a second table, to which the user's choice of columns does not apply. There may be none."""
        return self._evidence(parts, replace(self.options, columns={}), progress, True) if parts else Records.of([])

    def _evidence(
        self, parts: Sequence[TableSource], options: ReadOptions, progress: Progress, with_verified: bool = False
    ) -> Records:
        found = []
        for source, part in progress.shares(parts):
            table = opened(source, SPECIMEN_ROLES, options.columns.values(), progress)
            status = list(find_columns(table.header, {STATUS: (STATUS,)}).values()) if with_verified else []
            whole = read_whole(table, options, part, needs_position=True, also_kept=status)
            whole = with_verified_as_evidence(whole) if status else whole
            if len(parts) == 1:
                whole.require_evidence()
            self.pass_over(whole.skipped(), progress)
            self.withheld.append(whole.records.take(whole.records.withheld & ~whole.is_evidence).compact())
            found.append(whole.records.take(whole.is_evidence))
            del table, whole
            return_freed_memory()
        if not any(map(len, found)):
            raise RelatumError("None of the files has a record with usable coordinates and text.")
        return found[0] if len(found) == 1 else Records.joined(found)

    def whole(self, parts: Sequence[TableSource], progress: Progress, needs_position: bool = False) -> WholeTable:
        """Every row with all its cells. The rows are written back under one header, so the parts must have the same."""
        tables, layouts = [], []
        for source, part in progress.shares(parts):
            table = opened(source, SPECIMEN_ROLES, self.options.columns.values(), progress)
            layouts.append((list(table.header), list(table.types) or [str] * len(table.header)))
            tables.append(read_whole(table, self.options, part, needs_position=needs_position))
            if layouts[-1] != layouts[0]:
                raise RelatumError(f"{table.name} and {tables[0].name} differ in their columns or column types.")
        whole = tables[0] if len(tables) == 1 else WholeTable.joined(tables[0].name, tables)
        whole.require_rows()
        return whole

    def mentions(self, source: TableSource, progress: Progress) -> MentionTable:
        table = read_mentions(opened(source, MENTION_ROLES, (), progress), self.options, progress)
        self.pass_over(table.skipped, progress)
        return table

    def entries(self, gazetteers: Sequence[TableSource], name_column: str, progress: Progress) -> list[Entry]:
        """The places of all the gazetteers. Those that rest on withheld records are left out, as the records are."""
        entries = []
        for source, part in progress.shares(gazetteers):
            table = opened(source, GAZETTEER_ROLES, filter(None, [name_column]), progress)
            found, skipped = read_entries(table, name_column, part)
            for entry in found:
                entry.withheld = self.options.is_protected(entry)
                if entry.withheld and not self.options.use_withheld:
                    skipped.append(SkippedRow(table.name, None, entry.source_id, WITHHELD, "", withheld=True))
                else:
                    entries.append(entry)
            self.pass_over(skipped, progress)
        return entries

    def pass_over(self, skipped: list[SkippedRow], progress: Progress) -> None:
        """Warns of the rows, and keeps them for the table of skipped rows."""
        for table in dict.fromkeys(row.table for row in skipped):
            progress.warn(f"{table}: {summarise([row for row in skipped if row.table == table])}")
        self.skipped += skipped
