"""Adds the roads and streams of a few more names to those that have been joined up, without joining them all again."""

from collections import ChainMap, defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from string import digits

import numpy as np

from ...geodesy import Array
from ...groups import Groups, gather
from ...per_group import taken
from ...progress import SILENT, Progress
from ...tables.record_set import Texts
from .line_names import MINOR_ROUTE, ROUTE, Spelling, matches_among
from .maps import Maps
from .network import Courses
from .network_lines import REACH_KM, Citation, NamedLines, filed_lines


class LineFinder:
    def __init__(self, maps: Maps, progress: Progress) -> None:
        self._maps = maps
        self._by_initial: dict[str, dict[Spelling, list[int]]] = defaultdict(dict)
        for spelling, rows in filed_lines(maps, progress).items():
            self._by_initial[spelling.text[:1]][spelling] = rows

    def extended(self, lines: NamedLines | None, keys: Sequence[str], known: int) -> NamedLines | None:
        """The lines for all the keys, given those for the first `known` of them."""
        added = NamedLines.of(self._part_for(keys[known:]), keys[known:])
        if added and lines:
            return _Joined(lines, added)
        if (either := copy(added or lines)) is not None:
            padding = (known, 0) if added else (0, len(keys) - known)
            either.by_name = Groups(np.pad(either.by_name.sizes, padding))
        return either

    def _part_for(self, keys: Sequence[str]) -> Maps:
        """Only the pieces that these names match."""
        initials = {*digits, *(word[0] for key in keys for word in key.split())}
        filed = ChainMap(*(self._by_initial[initial] for initial in sorted(initials)))
        matched = {spelling for _, spelling, _ in matches_among(keys, filed, SILENT)}
        rows, count = np.unique([row for one in matched for row in filed[one]]).astype(np.intp), len(self._maps.roads)
        roads = taken(self._maps.roads, rows[rows < count])
        if not any(spelling.kind in (ROUTE, MINOR_ROUTE) for spelling in matched):
            roads = replace(roads, route=Texts.empty(len(roads)))  # Or a street would pass for the whole highway.
        return Maps(roads.compact(), taken(self._maps.waterways, rows[rows >= count] - count).compact())


class _Joined(NamedLines):
    """The names, lines and marks of the second follow those of the first, which has the highways."""

    def __init__(self, first: NamedLines, second: NamedLines) -> None:
        self._first, self._second = first, second
        self._lines, self._marks = len(first.by_line), len(first.line_of_mark)
        self.by_name = Groups.joined([first.by_name, second.by_name])
        self.line = np.r_[first.line, second.line + self._lines]
        self.line_of_mark = np.r_[first.line_of_mark, second.line_of_mark + self._lines]
        for column in ("match", "is_stream", "is_highway"):
            setattr(self, column, np.r_[getattr(first, column), getattr(second, column)])
        one, other = first.courses, second.courses
        self.courses = Courses(
            np.r_[one.line, other.line + self._lines],
            np.r_[one.piece, other.piece],
            Groups.joined([one.by_course, other.by_course]),
            np.vstack([one.points, other.points]),
            np.r_[one.is_mapped, other.is_mapped],
        )
        self.by_line, self.courses_by_line = gather(self.courses.line, len(self.is_stream))

    def nearest(self, lines: Array, points: Array, within_km: float = REACH_KM) -> tuple[Array, Array]:
        km, marks = self._first.nearest(lines, points, within_km)
        if (is_added := lines >= self._lines).any():
            km[is_added], own = self._second.nearest(lines[is_added] - self._lines, points[is_added], within_km)
            marks[is_added] = np.where(own >= 0, own + self._marks, -1)
        return km, marks

    def nearest_highway(self, points: Array, within_km: float) -> Array:
        return self._first.nearest_highway(points, within_km)

    def rows_at(self, marks: Array) -> Array:
        """The second's are told apart from the first's by lying beyond any of them."""
        is_added = marks >= self._marks
        rows = self._first.rows_at(np.where(is_added, 0, marks))
        rows[is_added] = self._second.rows_at(marks[is_added] - self._marks) + 10 * self._marks
        return rows

    def citation(self, mark: int) -> Citation:
        return self._first.citation(mark) if mark < self._marks else self._second.citation(mark - self._marks)
