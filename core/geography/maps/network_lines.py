"""The roads and streams that a job's names stand for, ready to be searched and followed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from ...geodesy import Array, cartesian
from ...groups import Groups, first_rows, gather, numbered
from ...per_group import apart_km, spread
from ...progress import SILENT, Progress
from .line_names import ROAD, ROUTE, STREAM, Spelling, filed_under, filed_under_numbers, matches_among, route_title
from .lines import Lines
from .maps import Maps
from .network import courses_of, kept_apart
from .places import credited

REACH_KM = 30.0
"""A line that is farther than this from a point is not sought."""

_MOST_MATCHES = 3
_SHORTEST_HIGHWAY_DEGREES = 0.1
_NEAR_KM = 50.0
_NO_HIGHWAY = re.compile("ferry|path|foot|cycle|track|trail|planned|proposed", re.IGNORECASE)
# A highway is often drawn in pieces far apart. Two roads or streams of one name that are so far apart are namesakes.
_ROUTE_GAP_KM, _NAMED_GAP_KM = 15.0, 2.0
# From afar many marks are all but equally near. Allowing this share too much spares a search of them all.
_SLACK = 0.02


class Citation(NamedTuple):
    title: str
    source: str
    """The layer, with its attribution."""


class NamedLines:
    """Lines are numbered from 0, and -1 stands for none. Only those that the names need are joined up.

    The highways are always among them, since a distance is often measured along one that goes unnamed.
    """

    def __init__(
        self, maps: Maps, keys: Sequence[str], progress: Progress = SILENT, about: Array | None = None
    ) -> None:
        """With points `about` which the job lies, the highways that come nowhere near them are left out."""
        self._drawn = Lines.joined([maps.roads, maps.waterways])
        filed = filed_lines(maps, progress)
        # Spellings that lead to the same pieces are one line.
        numbers: dict[tuple[int, ...], int] = {}
        line_of: dict[Spelling, int] = {}

        def line(spelling: Spelling) -> int:
            if spelling not in line_of:
                line_of[spelling] = numbers.setdefault(tuple(sorted(set(filed[spelling]))), len(numbers))
            return line_of[spelling]

        routes, unnamed = [spelling for spelling in filed if spelling.kind == ROUTE], _unnamed_highways(maps.roads)
        is_near = _are_near(maps.roads, about)
        highways = [line(route) for route in routes if is_near[filed[route]].any()]
        highways += [numbers.setdefault((row,), len(numbers)) for row in unnamed[is_near[unnamed]].tolist()]
        found: list[dict[int, int]] = [{} for _ in keys]
        for name, spelling, match in matches_among(keys, filed, progress):
            if len(found[name]) < _MOST_MATCHES:
                found[name].setdefault(line(spelling), match)
        self.by_name = Groups.of_sizes([len(matches) for matches in found])
        self.line, self.match = np.array([one for own in found for one in own.items()], np.int32).reshape(-1, 2).T
        """For each name in turn, the lines that it may mean and how it matches them, the surest first."""

        highways += [line_of[route] for route in routes if route in line_of]
        self._spellings = {line: spelling for spelling, line in reversed(line_of.items())}
        self._citations: dict[int, Citation] = {}
        by_line = Groups.of_sizes([len(rows) for rows in numbers])
        self._rows = np.array([row for rows in numbers for row in rows], np.intp)
        self.is_stream = self._rows[by_line.starts] >= len(maps.roads)
        self.is_highway = np.isin(np.arange(len(by_line)), highways)
        gaps_km = np.where(self.is_highway, _ROUTE_GAP_KM, _NAMED_GAP_KM)
        shapes = self._drawn.shapes[self._rows]
        self.courses = progress.wait_for(lambda: courses_of(shapes, by_line.owner, gaps_km))
        self.by_line, self.courses_by_line = gather(self.courses.line, len(by_line))
        self.line_of_mark = spread(self.courses.by_course, self.courses.line)
        self._mapped = np.flatnonzero(self.courses.is_mapped)
        self._tree = progress.wait_for(
            lambda: _tree(kept_apart(self.line_of_mark[self._mapped], self.courses.points[self._mapped]))
        )

    @classmethod
    def of(
        cls, maps: Maps, keys: Sequence[str], progress: Progress = SILENT, about: Array | None = None
    ) -> "NamedLines | None":
        """None if the maps have no line that could serve."""
        lines = cls(maps, keys, progress, about) if len(maps.roads) or len(maps.waterways) else None
        return lines if lines and len(lines.courses.line) else None

    def nearest(self, lines: Array, points: Array, within_km: float = REACH_KM) -> tuple[Array, Array]:
        """The distance from each point to its line, and the nearest mark. Out of reach they are `within_km` and -1."""
        km, rows = self._tree.query(kept_apart(lines, points), eps=_SLACK, distance_upper_bound=within_km)
        return np.minimum(km, within_km), np.where(np.isfinite(km), self._mapped.take(rows, mode="clip"), -1)

    def nearest_highway(self, points: Array, within_km: float) -> Array:
        """The highway that passes nearest to each point, or -1."""
        lines, tree = self._highways
        return lines[tree.query(points, eps=_SLACK, distance_upper_bound=within_km)[1]]

    def rows_at(self, marks: Array) -> Array:
        """The row of the layers that stands for each mark's course. Two lines that have the same are one there."""
        return self._rows[self.courses.piece[self.courses.course_of(marks)]]

    def citation(self, mark: int) -> Citation:
        """Of the course that a mark is on. It goes by its longest piece, and by its number if that was sought."""
        course = self.courses.by_course.owner.item(mark)
        if course not in self._citations:
            row, drawn = self._rows.item(self.courses.piece.item(course)), self._drawn
            title = route_title(drawn.route[row], self._spellings.get(self.courses.line.item(course)))
            title = title or drawn.name[row] or drawn.variants[row] or "an unnamed road"
            self._citations[course] = Citation(title, credited(drawn.source[row], drawn.attribution[row]))
        return self._citations[course]

    @cached_property
    def _highways(self) -> tuple[Array, KDTree]:
        marks = self._mapped[self.is_highway[self.line_of_mark[self._mapped]]][::3]
        return np.r_[self.line_of_mark[marks], -1], _tree(self.courses.points[marks])


def _unnamed_highways(roads: Lines) -> Array:
    """The rows of the long roads that have neither name nor number, as most do on a small-scale map."""
    is_no_road = roads.line_class.each(lambda word: bool(_NO_HIGHWAY.search(word)), bool)
    rows = np.flatnonzero(~roads.name.is_filled() & ~roads.route.is_filled() & ~is_no_road)
    return rows[shapely.length(roads.shapes[rows]) > _SHORTEST_HIGHWAY_DEGREES]


def _are_near(roads: Lines, points: Array | None) -> Array:
    if points is None or not len(points):
        return np.ones(len(roads), bool)
    west, south, east, north = shapely.bounds(roads.shapes).T
    corners = cartesian([south, north], [west, east])
    cells = points[first_rows(numbered(*(points // _NEAR_KM).astype(np.intp).T))]
    return np.asarray(KDTree(cells).query(corners[0])[0] < 2 * _NEAR_KM + apart_km(*corners))


def _tree(points: Array) -> KDTree:
    return KDTree(points, 24, balanced_tree=False)


def filed_lines(maps: Maps, progress: Progress) -> dict[Spelling, list[int]]:
    """The rows of the roads, and after them of the waterways, by spelling."""
    filed: dict[Spelling, list[int]] = defaultdict(list)
    columns = [(maps.roads.route, 0, ROUTE)]
    for lines, first_row, kind in ((maps.roads, 0, ROAD), (maps.waterways, len(maps.roads), STREAM)):
        columns += [(lines.name, first_row, kind), (lines.variants, first_row, kind)]
    for column, first_row, kind in columns:
        by_text, rows = gather(column.codes, len(column.values))
        for text, own in zip(progress.watch(column.values), by_text.split((rows + first_row).tolist()), strict=True):
            if text and own:
                for spelling in sorted(filed_under_numbers(text) if kind == ROUTE else filed_under(text, kind)):
                    filed[spelling] += own
    return filed
