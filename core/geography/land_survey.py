"""Township, range and section of the United States' Public Land Survey System."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..errors import RelatumError
from ..geodesy import Array, cartesian, from_plane
from ..language.parser.measures import MILE_KM
from ..progress import Progress
from ..tables.columns import Roles, describe_header, find_columns
from ..tables.record_set import Records
from ..tables.table import Table, cell_text

PLSS_ROLES: Roles = {
    "township": ("township", "twnshpno", "twp", "town", "tnum"),
    "township direction": ("twnshpdir", "townshipDirection", "twpDir", "tdir", "ns"),
    "range": ("range", "rangeno", "rng", "rnum"),
    "range direction": ("rangedir", "rangeDirection", "rngDir", "rdir", "ew"),
    "section": ("section", "frstdivno", "sec", "sect", "sectionNumber"),
}

_TOWNSHIP = re.compile(r"\b(?:t|twp|township)[.\s]*(\d{1,3})\s*([ns])(?:orth|outh)?(?![a-qs-z])")
_RANGE = re.compile(r"(?<![a-mo-rt-z])(?:r|rge|rng|range)[.\s]*(\d{1,3})\s*([ew])(?:ast|est)?\b")
# Few descriptions have a range, and this looks for its end many times faster than the whole pattern can.
_END_OF_RANGE = re.compile(r"\d\s*[ew](?:ast|est)?\b")
_SECTION = re.compile(r"\b(?:sections?|sect|secs?|s)[.\s]*(\d{1,2})\b(?!\s*/|\.\d)")
_QUARTER = re.compile(r"\b([ns])\.?\s?([ew])\.?\s*(?:1?/4|¼|4\b|quarter)")
_HALF = re.compile(r"\b([nsew])\.?\s*(?:1?/2|½|half)(?!\s*mi)")
_SIGNS = {"n": 1j, "s": -1j, "e": 1, "w": -1}
_NEIGHBOURS_WITHIN_MILES = 20
_MOST_NEIGHBOURS = 4


class Survey(NamedTuple):
    township: int
    """North is positive."""
    range: int
    """East is positive."""
    section: int | None
    within: complex
    """From the middle of the section, as a share of its side."""
    side_miles: float

    @property
    def miles(self) -> complex:
        """East and north of the principal meridian's origin, on an ideal grid."""
        middle = complex(*(6 * number - (3 if number > 0 else -3) for number in (self.range, self.township)))
        if self.section is None:
            return middle
        row, step = divmod(self.section - 1, 6)  # Sections snake from the north-east corner.
        return middle + complex((step if row % 2 else 5 - step) - 2.5, 2.5 - row) + self.within

    @property
    def radial_km(self) -> float:
        return radial_km(self.side_miles)

    def __str__(self) -> str:
        north, east = "SN"[self.township > 0], "WE"[self.range > 0]
        township = f"T{abs(self.township)}{north} R{abs(self.range)}{east}"
        return f"{township} section {self.section}" if self.section else township


def radial_km(side_miles: Any) -> Any:
    """From the middle of a square to its corner."""
    return side_miles * MILE_KM / 2**0.5


def read_survey(description: str) -> Survey | None:
    text = description.lower()
    if not _END_OF_RANGE.search(text):
        return None
    if not (township := _TOWNSHIP.search(text)) or not (range_ := _RANGE.search(text)):
        return None
    numbers = int(township[1]) * (1 if township[2] == "n" else -1), int(range_[1]) * (1 if range_[2] == "e" else -1)
    start, end = max(min(township.start(), range_.start()) - 45, 0), max(township.end(), range_.end()) + 60
    near = _RANGE.sub(" ", _TOWNSHIP.sub(" ", text[start:end]))
    section = next((int(match[1]) for match in _SECTION.finditer(near) if 1 <= int(match[1]) <= 36), None)
    if section is None:
        return Survey(*numbers, None, 0j, 6)
    # "NE 1/4 of the SW 1/4" names the smaller part first.
    quarters = [_SIGNS[one] + _SIGNS[other] for one, other in _QUARTER.findall(near)][:3][::-1]
    if quarters:
        within = sum(quarter / 2 ** (depth + 2) for depth, quarter in enumerate(quarters))
        return Survey(*numbers, section, within, 0.5 ** len(quarters))
    half = _HALF.search(near)
    return Survey(*numbers, section, _SIGNS[half[1]] / 4 if half else 0j, 1)


class SurveyLayer:
    """The user's townships or sections.

    The same numbers recur under different meridians, so a look-up gives several.
    """

    def __init__(self, table: Table) -> None:
        self.name = table.name
        self._shapes: dict[tuple[int, int, int | None], list[Any]] = defaultdict(list)
        columns = find_columns(table.header, PLSS_ROLES)
        for row in table.rows if columns.keys() >= {"township", "range"} else ():
            cells = defaultdict(str, {role: cell_text(row.cells[column]).lower() for role, column in columns.items()})
            text = (
                f"t{cells['township'].lstrip('t')}{cells['township direction']} "
                f"r{cells['range'].lstrip('r')}{cells['range direction']} sec {cells['section'].lstrip('0')}"
            )
            if row.shape is not None and (survey := read_survey(text)):
                self._shapes[survey[:3]].append(row.shape)
        if not self._shapes:
            raise RelatumError(
                f"{table.name} has no polygon with a township and a range, such as 3N and 14W. "
                f"{describe_header(table.header)}"
            )

    def locate(self, survey: Survey) -> list[tuple[float, float]]:
        if shapes := self._shapes.get(survey[:3]):
            return [_within(shape, survey.within) for shape in shapes]
        whole = survey._replace(section=None)
        if shapes := self._shapes.get(whole[:3]):
            return [_within(shape, (survey.miles - whole.miles) / 6) for shape in shapes]
        found = (
            from_plane(*_within(shape, 0j), move.real, move.imag)
            for section in (15, 16, 21, 22)
            for move in [(survey.miles - survey._replace(section=section, within=0j).miles) * MILE_KM]
            for shape in self._shapes.get((survey.township, survey.range, section), ())
        )
        return [(float(latitude), float(longitude)) for latitude, longitude in found]


def _within(shape: Any, share: complex) -> tuple[float, float]:
    west, south, east, north = shapely.bounds(shape)
    return south + (north - south) * (0.5 + share.imag), west + (east - west) * (0.5 + share.real)


class Counted(NamedTuple):
    """Positions that were counted from reference records."""

    surveys: Array
    points: Array
    rows: Array
    miles_away: Array


class SurveyNeighbours:
    """Places a section by counting miles from reference records that give theirs."""

    def __init__(self, reference: Records, progress: Progress) -> None:
        def miles_of(description: str) -> complex:
            survey = read_survey(description)
            return survey.miles if survey and survey.section else np.nan

        miles = progress.wait_for(lambda: reference.description.compact().each(miles_of, complex))
        self._reference, self._rows = reference, np.flatnonzero(~np.isnan(miles))
        self._miles = miles[self._rows]
        self._tree = KDTree(np.column_stack([self._miles.real, self._miles.imag]))

    def locate(self, surveys: Sequence[Survey], own_rows: Array) -> Counted:
        """Up to four positions for each survey reference, each counted from another record nearby."""
        miles = np.array([survey.miles for survey in surveys], complex)
        sought = np.column_stack([miles.real, miles.imag])
        apart, nearest = self._tree.query(sought, _MOST_NEIGHBOURS + 1, distance_upper_bound=_NEIGHBOURS_WITHIN_MILES)
        is_used = np.isfinite(apart) & (np.append(self._rows, -2)[nearest] != own_rows[:, None])
        is_used &= is_used.cumsum(axis=1) <= _MOST_NEIGHBOURS
        owners, used = np.nonzero(is_used)[0], nearest[is_used]
        rows, steps = self._rows[used], (miles[owners] - self._miles[used]) * MILE_KM
        starts = self._reference.latitude[rows], self._reference.longitude[rows]
        return Counted(owners, cartesian(*from_plane(*starts, steps.real, steps.imag)), rows, apart[is_used])
