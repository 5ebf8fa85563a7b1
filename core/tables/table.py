"""The one shape in which layers and files reach the engine."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from ..errors import RelatumError
from .formula_guard import restored

DELIMITED_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".tab", ".psv"})
WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm"})
# A GeoPackage holds 2,000, and Relatum adds its own.
MAX_COLUMNS = 1_900
TOO_MANY_CELLS = "more cells than the header has"
_MOST_ADDED = 90
_REPEAT_MARK = re.compile(r" ?\[relatum \d+\]$")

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


class Block(NamedTuple):
    """Some rows of a text file, by columns."""

    numbers: Any
    columns: Sequence[Any]
    """Arrow arrays of text."""


class NotRegular(Exception):
    """The file must be read row by row."""


@dataclass
class TextRows:
    """A text file's rows, which can be had one by one or, if it is regular, in blocks."""

    one_by_one: Callable[[], Iterator[Row]]
    in_blocks: Callable[[], Iterator[Block]]

    def __iter__(self) -> Iterator[Row]:
        return self.one_by_one()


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
    above: Sequence[str] = ()
    """The cells above the header, such as a title."""
    other_sheets: Sequence[str] = ()
    """The workbook's other sheets that have anything on them."""

    def __post_init__(self) -> None:
        require_width(self.name, len(self.header), self.header)


def require_width(name: str, columns: int, header: Sequence[str] = ()) -> None:
    """A table that was within the limit still is once Relatum has added to it."""
    is_added_to = not {"relatumImport", "relatumChecked", "georeferenceProtocol"}.isdisjoint(header)
    if columns > MAX_COLUMNS + _MOST_ADDED * is_added_to:
        raise RelatumError(f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")


def layer_names(header: Sequence[str]) -> list[str]:
    """Names that a layer can have. A blank or repeated one is numbered, in a way that `own_name` takes back."""
    names: dict[str, str] = {}
    for position, name in enumerate(header, start=1):
        if not name.strip() or name.lower() in names or _REPEAT_MARK.search(name):
            name = f"{name} [relatum {position}]" if name else f"[relatum {position}]"
        names[name.lower()] = name
    return list(names.values())


def own_name(name: str) -> str:
    """A layer's column by the name that it had in the user's table."""
    return _REPEAT_MARK.sub("", name)


class SkippedRow(NamedTuple):
    table: str
    number: int | None
    record_id: str
    reason: str
    text: str
    withheld: bool = False


def written_text(value: Any) -> str:
    """A cell as a text file has it. Numbers have no exponent and no idle zeros."""
    if isinstance(value, float):
        text = repr(value)
        return "" if math.isnan(value) else format(Decimal(text), "f") if "e" in text else text.removesuffix(".0")
    return "" if value is None else str(int(value) if isinstance(value, bool) else value)


def cell_text(value: Any) -> str:
    """What a cell says, without the spaces round it or a formula guard."""
    if isinstance(value, str):
        return restored(value.strip())
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
