"""Finds the columns of a user's table that may take a georeference, and the cells that stand in its way.

Degrees go only into columns that mean decimal degrees, and a radius only into one that means metres. Where the table
has none, Darwin Core's are added.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..records.darwin_core import DARWIN_CORE, DATUM, LATITUDE, LONGITUDE, NOT_DONE, RADIUS, REMARKS, STATUS, UNVERIFIED
from ..specimens.layout import Term, find_terms
from ..specimens.whole import WholeTable
from ..tables.cells import Cells
from ..tables.coordinates import is_blank, metres_in_unit, parse_number
from ..tables.datums import crs_named
from ..tables.position_cells import is_metres
from ..tables.positions import PositionReader
from ..tables.record_set import Texts

# A heading that says some other notation, a grid, a hemisphere, or the label's own words.
_NOT_DECIMAL_DEGREES = re.compile(
    r"(?i)verbatim|orig|label|^\W*[xy]\W*$|north|east|south|west|utm|grid|nzmg|nztm|dms|dm\b|min|sec|^(?!.*dec).*(?:deg|grad)"
    r"|[(\[](?!\s*(?:dec|dd\b|wgs ?84|°\s*[)\]]))"
)
_MINUTES_OR_HEMISPHERE = re.compile(r"\d\D+\d+\D+\d|\d\s*[°º:' ]\s*\d|\d[^a-z]*[NS]$|^[NS]\s*\d")
_STATED_UNIT = re.compile(r"(?i)(?:uncertain|error|radius|incertid).*(?:unit|unidad)")
_UNKNOWN = frozenset({"unknown", "not recorded", "unspecified", "desconocido", "no disponible", NOT_DONE})
# What a collection may say of every row that nobody has verified, and so is as true of an estimate.
SAYS_UNVERIFIED = frozenset({UNVERIFIED, "unverified", "not verified"})


def is_placeholder(text: str) -> bool:
    """Whether a cell only says that there is no value: it is empty, or holds NA, 0 or the like."""
    return is_blank(text) or text.lower() in _UNKNOWN or parse_number(text) == 0


@dataclass(frozen=True)
class TargetColumns:
    cells: Cells
    found: dict[str, int]
    """The column for each term that the table has one for."""
    roles: dict[str, int]
    positions: PositionReader
    hemispheres: tuple[int | None, int | None]
    """Any columns of N or S, and of E or W, that are read together with the degrees."""

    @classmethod
    def of(cls, table: WholeTable, names: Mapping[int, str], terms: Sequence[Term]) -> "TargetColumns":
        """Looks among the columns in `names`, by the names that it gives them."""
        header = [names.get(at, "") for at in range(len(table.cells.header))]
        roles, positions = table.reader_among(names)

        found = find_terms(header, terms)
        first = positions.sources[0] if positions.sources else None
        if first and _holds_decimal_degrees(table.cells, header, positions):
            found |= {LATITUDE: first.y, LONGITUDE: first.x}
        reads_targets = first is not None and first.y == found.get(LATITUDE)
        if first and reads_targets and first.datums:
            found[DATUM] = first.datums[0]
        if "uncertainty" in roles and _holds_metres(table.cells, header, roles["uncertainty"]):
            found[RADIUS] = roles["uncertainty"]
        has_parts = first is not None and reads_targets and first.has_parts
        north, east = (roles.get(f"{axis} hemisphere") if has_parts else None for axis in ("latitude", "longitude"))
        return cls(table.cells, found, roles, positions, (north, east))

    def obstacles(self) -> Texts:
        """For each row, the name of a column whose cell an unreviewed estimate would have to replace, or ""."""
        in_the_way = [(at, _is_in_the_way(term)) for term, at in self.found.items() if term in _REPLACED]
        in_the_way += [(at, _is_in_the_way("")) for at in self.hemispheres if at is not None]
        named = [Texts.where(self.cells.texts(at).each(test, bool), self.cells.header[at]) for at, test in in_the_way]
        return Texts.first_filled(named or [Texts.where(np.zeros(len(self.cells), bool), "none")])


_REPLACED = {term.name for term in DARWIN_CORE} - {REMARKS}


def _is_in_the_way(term: str) -> Callable[[str], bool]:
    def test(text: str) -> bool:
        # An estimate can be given in a datum that the row already states.
        can_stay = (term == DATUM and crs_named(text)) or (term == STATUS and text.lower() in SAYS_UNVERIFIED)
        return not is_placeholder(text) and not can_stay

    return test


def _holds_decimal_degrees(cells: Cells, header: Sequence[str], positions: PositionReader) -> bool:
    source = positions.sources[0]
    if source.is_grid or source.has_parts or source.y == source.x or not positions.has_plain_headings(source):
        return False
    if any(_NOT_DECIMAL_DEGREES.search(header[at]) for at in (source.y, source.x)):
        return False
    return "decimal" in header[source.y].lower() or not any(map(_is_other_notation, cells.texts(source.y).values))


def _is_other_notation(text: str) -> bool:
    return is_metres(text) or (parse_number(text) is None and bool(_MINUTES_OR_HEMISPHERE.search(text)))


def _holds_metres(cells: Cells, header: Sequence[str], at: int) -> bool:
    if "meter" in header[at].lower() or "metre" in header[at].lower():
        return metres_in_unit(header[at]) == 1
    units = (re.sub(r"[\d.,]+", " ", text) for text in (header[at], *cells.texts(at).values))
    return all(metres_in_unit(text) == 1 for text in units) and not any(map(_STATED_UNIT.search, header))
