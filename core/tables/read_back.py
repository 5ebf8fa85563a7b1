"""Tells whether a file holds all that was written to it. Drivers cut names and text, and some hide a full disk."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..progress import Progress
from .outputs import Output
from .steps import is_made_by_relatum
from .table import Table


class Tally:
    """Counts the rows of an output and sums up each column's text, so that no copy has to be kept for comparing."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._text_columns = [at for at, column in enumerate(output.columns) if column.type is str]
        self.names = [column.name for column in output.columns]
        self.rows = 0
        self._sums = [0] * len(output.columns)

    def add(self, rows: Iterable[Sequence[Any]]) -> None:
        for cells in rows:
            self.rows += 1
            for at in self._text_columns:
                self._sums[at] += hash(str(cells[at] or ""))

    def loss_in(self, table: Table, progress: Progress) -> str:
        """What the table lacks of the rows that were added, in words, or ""."""
        unclaimed: list[str | None] = list(table.header)
        positions = []
        for column in self._output.columns:
            if column.name not in unclaimed:
                return f"the column '{column.name}' would be lost or renamed"
            positions.append(unclaimed.index(column.name))
            unclaimed[positions[-1]] = None
        if is_made_by_relatum(self.names) and (added := [name for name in unclaimed if name is not None]):
            return f"the format would add a column '{added[0]}' to your own"
        read = Tally(self._output)
        read.add([row.cells[at] for at in positions] for row in progress.track(table.rows, self.rows))
        if read.rows != self.rows:
            return f"only {read.rows:,} of its {self.rows:,} rows would be kept"
        for at in self._text_columns:
            if read._sums[at] != self._sums[at]:
                return f"text in the column '{self._output.columns[at].name}' would change"
        return ""
