"""Places a township, range and section of the United States' Public Land Survey System."""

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
from .maps.places import credited
from .survey_references import Survey, read_survey

PLSS_ROLES: Roles = {
    "township": ("township", "twnshpno", "twp", "town", "tnum"),
    "township direction": ("twnshpdir", "townshipDirection", "twpDir", "tdir", "ns"),
    "range": ("range", "rangeno", "rng", "rnum"),
    "range direction": ("rangedir", "rangeDirection", "rngDir", "rdir", "ew"),
    "section": ("section", "frstdivno", "sec", "sect", "sectionNumber"),
    "attribution": ("attribution",),
}

_NEIGHBOURS_WITHIN_MILES = 20
_MOST_NEIGHBOURS = 4


class SurveyLayer:
    """The user's townships or sections.

    The same numbers recur under different meridians, so a look-up gives several.
    """

    def __init__(self, table: Table) -> None:
        self._shapes: dict[tuple[float, float, int | None], list[Any]] = defaultdict(list)
        columns = find_columns(table.header, PLSS_ROLES)
        attributions: dict[str, None] = {}
        for row in table.rows if columns.keys() >= {"township", "range"} else ():
            cells = defaultdict(str, {role: cell_text(row.cells[column]).lower() for role, column in columns.items()})
            text = (
                f"t{cells['township'].lstrip('t')}{cells['township direction']} "
                f"r{cells['range'].lstrip('r')}{cells['range direction']} sec {cells['section'].lstrip('0')}"
            )
            if row.shape is not None and (survey := read_survey(text)):
                self._shapes[survey[:3]].append(row.shape)
                if "attribution" in columns:
                    attributions[cell_text(row.cells[columns["attribution"]])] = None
        self.name = credited(table.name, "; ".join(filter(None, attributions)))
        """As an answer cites it."""
        if not self._shapes:
            raise RelatumError(
                f"{table.name} has no polygon with a township and a range, such as 3N and 14W. "
                f"{describe_header(table.header)}"
            )

    def locate(self, survey: Survey) -> list[tuple[float, float]]:
        if shapes := self._shapes.get(survey[:3]):
            return [_within(shape, survey.within / (1 if survey.section else 6)) for shape in shapes]
        whole = survey._replace(section=None, within=0j)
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


def _can_be_counted(survey: Survey) -> bool:
    """A half township fills a gap in the grid, and has no place on the ideal one."""
    return not (survey.township % 1 or survey.range % 1)


class SurveyNeighbours:
    """Places a section by counting miles from reference records that give theirs."""

    def __init__(self, reference: Records, progress: Progress) -> None:
        def miles_of(description: str) -> complex:
            survey = read_survey(description)
            return (
                survey.miles
                if survey and _can_be_counted(survey) and survey.section and survey.side_miles <= 2
                else np.nan
            )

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
        is_used &= np.array(list(map(_can_be_counted, surveys)), bool)[:, None]
        is_used &= is_used.cumsum(axis=1) <= _MOST_NEIGHBOURS
        owners, used = np.nonzero(is_used)[0], nearest[is_used]
        rows, steps = self._rows[used], (miles[owners] - self._miles[used]) * MILE_KM
        starts = self._reference.latitude[rows], self._reference.longitude[rows]
        return Counted(owners, cartesian(*from_plane(*starts, steps.real, steps.imag)), rows, apart[is_used])
