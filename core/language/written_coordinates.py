"""Coordinates and grid references written in a description."""

import re

from ..tables.notations.finding import find_positions, may_have_position, position_in
from ..tables.notations.written import Context, Written, grid_country
from ..tables.table import Transform

_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)")


def read_written(description: str, country: str, transform: Transform | None, date: str = "") -> Written | None:
    """The position that the description gives. The country and date tell which grid a reference may be on."""
    if not may_have_position(description):
        return None
    year = _YEAR.search(date)
    return position_in(description, Context(transform, grid_country(country), int(year[0]) if year else None))


def coordinate_spans(description: str) -> list[tuple[int, int]]:
    """Where it plainly has coordinates, read or not. Their numbers are no distances or headings."""
    if not may_have_position(description):
        return []
    return [(one.start, one.end) for one in find_positions(description, Context(None)) if one.is_plain]
