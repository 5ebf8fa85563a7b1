"""The one shape in which layers and files reach the engine."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .formulas import restored

DELIMITED_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".tab", ".psv"})
WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm"})

Transform = Callable[[str, float, float, bool], tuple[float, float] | None]
"""From a CRS, x, y and whether those are degrees, to WGS 84 latitude and longitude; None if the CRS does not suit."""


class Row(NamedTuple):
    number: int
    """The line in a file, or the feature's ID in a layer."""
    cells: Sequence[Any]
    position: tuple[float, float] | None = None
    """Latitude and longitude, from a layer's geometry."""
    shape: Any = None
    """A shapely line or polygon in longitude and latitude, where the geometry is more than a point."""
    fault: str = ""
    """Why the cells cannot be trusted."""


@dataclass
class Table:
    name: str
    header: Sequence[str]
    rows: Iterable[Row]
    size: int = 0
    """About how many rows there are, for progress."""
    has_geometry: bool = False
    types: Sequence[type] = ()
    """Each column's type, where the source has types; otherwise all are text."""
    transform: Transform | None = None
    crs: str = ""
    """The user's word on the coordinate columns, for rows that do not state their own system."""


class SkippedRow(NamedTuple):
    table: str
    number: int | None
    record_id: str
    reason: str
    text: str
    withheld: bool = False


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return restored(value.strip())
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
