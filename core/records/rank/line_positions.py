"""The positions that roads and streams give, and the ways in which they give them."""

from dataclasses import dataclass

from ...geodesy import Array

LINE_SOURCES = (
    "on line", "traced", "traced on highway", "junction", "line end", "halfway", "stretch", "along stretch",
    "at height",
)  # fmt: skip
ON_LINE, TRACED, ON_HIGHWAY, JUNCTION, LINE_END, HALFWAY, STRETCH, ALONG_STRETCH, AT_HEIGHT = range(len(LINE_SOURCES))


@dataclass(frozen=True, eq=False)
class Positions:
    """Proposed positions, with the columns of `Proposals`.

    Where a clause, candidate or row does not apply, it is -1.
    """

    question: Array
    point: Array
    source: Array
    clause: Array
    candidate: Array
    row: Array
    strength: Array
    """In km: how far it was moved, how far the lines miss the place or each other, or half the stretch."""
