"""Coordinates and grid references written in a description."""

import re

from ..tables.notations.finding import may_have_position, position_in
from ..tables.notations.written import Context, Written, grid_country
from ..tables.table import Transform

_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)")


def read_written(description: str, country: str, transform: Transform | None, date: str = "") -> Written | None:
    """The position that the description gives. The country and date tell which grid a reference may be on."""
    if not may_have_position(description):
        return None
    year = _YEAR.search(date)
    return position_in(description, Context(transform, grid_country(country), int(year[0]) if year else None))
