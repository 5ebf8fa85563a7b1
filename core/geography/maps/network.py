"""Joins the pieces of each road or stream into courses, along which distances are simple to measure.

A *line* is all that a map has under one name. A *course* is one unbranched way along it, from end to end. Namesakes
are separate courses, and so are side branches. A course is held as *marks*: points `STEP_KM` apart, numbered in turn,
so that going 2 km along it is adding 20 to a number.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from ...geodesy import Array, cartesian
from ...groups import Groups, least_rows
from ...per_group import apart_km, checksums, spread

STEP_KM = 0.1
_TOUCHING_KM = 0.12
# A piece that stays this close to a course is its other carriageway, a loop through a town, or another layer's copy.
_TWIN_SHARE_OF_GAP = 0.12
_ENDS_TRIED = 7
# A gap counts for more than its length, so that the way follows what is mapped wherever it can.
_GAP_COST = 3.0
_ROUNDS = 4
_LINES_APART_KM = 1e5


@dataclass(frozen=True, eq=False)
class Courses:
    """Each runs the way that most of it was drawn, which for a stream is downstream."""

    line: Array
    """Of each course, and the same for the piece that is its longest."""
    piece: Array
    by_course: Groups
    points: Array
    """Of each mark, earth-centred. And whether it is on the map, and not in a gap between two pieces."""
    is_mapped: Array

    @cached_property
    def firsts(self) -> Array:
        return self.by_course.starts

    @cached_property
    def lasts(self) -> Array:
        return self.by_course.starts + self.by_course.sizes - 1

    def course_of(self, marks: Array) -> Array:
        return self.by_course.owner[marks]

    def both_ways(self, marks: Array, km: Array) -> tuple[Array, Array]:
        """The marks that far back and that far on from each, as two rows; and at most how far each way is mapped.

        A way stops at the end of its course.
        """
        course, steps = self.course_of(marks), np.round(km / STEP_KM)
        stops = np.clip([marks - steps, marks + steps], self.firsts[course], self.lasts[course]).astype(np.intp)
        return stops, (np.abs(stops - marks) + 1) * STEP_KM


@dataclass(frozen=True, eq=False)
class _Pieces:
    line: Array
    source: Array
    """The number of the shape that each was cut from."""
    by_piece: Groups
    points: Array

    def take(self, pieces: Array) -> "_Pieces":
        by_piece, rows = self.by_piece.take(pieces)
        return _Pieces(self.line[pieces], self.source[pieces], by_piece, self.points.take(rows, axis=0))

    @cached_property
    def ends(self) -> Array:
        """The rows of each piece's first point and its last, in turn. So end `n` belongs to piece `n // 2`."""
        return np.column_stack([self.by_piece.starts, self.by_piece.starts + self.by_piece.sizes - 1]).ravel()

    @cached_property
    def km(self) -> Array:
        return np.diff(_running_km(self.points)[self.ends])[::2]


def courses_of(shapes: Array, lines: Array, gaps_km: Array) -> Courses:
    """From shapes in degrees and the line of each. Pieces of a line join across gaps of up to that line's `gaps_km`."""
    pieces, found = _cut_where_they_meet(shapes, lines), []
    for rounds_left in reversed(range(_ROUNDS)):
        # The last round joins nothing, so it leaves nothing over.
        by_way, entries = _longest_ways(pieces, gaps_km) if rounds_left else _each_alone(pieces)
        found.append(_marked(pieces, by_way, entries))
        pieces = pieces.take(np.setdiff1d(np.arange(len(pieces.line)), entries // 2))
        pieces = pieces.take(np.flatnonzero(~_are_twins(pieces, found[-1], _TWIN_SHARE_OF_GAP * gaps_km)))
    line, piece, points, is_mapped = (
        np.concatenate([getattr(one, name) for one in found]) for name in ("line", "piece", "points", "is_mapped")
    )
    return Courses(line, piece, Groups.joined([one.by_course for one in found]), points, is_mapped)


def kept_apart(lines: Array, points: Array) -> Array:
    """A fourth axis puts each line far from every other, so that one search serves them all."""
    return np.column_stack([lines * _LINES_APART_KM, points])


def _running_km(points: Array) -> Array:
    return np.r_[0, apart_km(points[1:], points[:-1]).cumsum()][: len(points)]


def _cut_where_they_meet(shapes: Array, lines: Array) -> _Pieces:
    """A piece is cut where another of its line ends on it. Pieces with no length are left out."""
    parts, source = shapely.get_parts(shapes, return_index=True)
    degrees, part = shapely.get_coordinates(parts, return_index=True)
    is_first, is_last = np.diff(part, prepend=-1) != 0, np.diff(part, append=-1) != 0
    spots = checksums(lines[source[part]], *np.round(degrees * 1e5).T)
    is_cut = np.isin(spots, spots[is_first | is_last]) & ~is_first & ~is_last

    rows = np.repeat(np.arange(len(part)), 1 + is_cut)  # A point where a piece is cut belongs to both halves.
    starts = np.flatnonzero(np.where(np.diff(rows, prepend=-1) == 0, True, is_first[rows]))
    source = source[part[rows[starts]]]
    points = cartesian(degrees[rows, 1], degrees[rows, 0])
    pieces = _Pieces(lines[source], source, Groups(np.diff(starts, append=len(rows))), points)
    return pieces.take(np.flatnonzero(pieces.km > 0))


def _each_alone(pieces: _Pieces) -> tuple[Groups, Array]:
    return Groups(np.ones(len(pieces.line), np.intp)), 2 * np.arange(len(pieces.line))


def _links(pieces: _Pieces, gaps_km: Array) -> coo_array:
    """The ways between ends: along a piece, to an end that touches, or over a gap to what is not joined otherwise."""
    count, lines = 2 * len(pieces.line), pieces.line.repeat(2)
    ends = kept_apart(lines, pieces.points[pieces.ends])
    km, others = KDTree(ends).query(ends, k=_ENDS_TRIED, distance_upper_bound=gaps_km.max() + _TOUCHING_KM)
    own = np.arange(count)[:, None].repeat(_ENDS_TRIED, axis=1)
    is_link = (km <= gaps_km[lines, None] + _TOUCHING_KM) & (own // 2 != others // 2)
    starts = np.r_[np.arange(0, count, 2), own[is_link]]
    stops = np.r_[np.arange(1, count, 2), others[is_link]]
    cost = np.r_[pieces.km, _GAP_COST * km[is_link] + 1e-6]
    is_gap = np.r_[np.zeros(len(pieces.km), bool), km[is_link] > _TOUCHING_KM]

    def graph(is_kept: Array) -> coo_array:
        return coo_array(
            (cost[is_kept], (starts[is_kept].astype(np.int32), stops[is_kept].astype(np.int32))), (count, count)
        )

    joined = connected_components(graph(~is_gap), directed=False)[1]
    return graph(~is_gap | (joined[starts] != joined[stops]))


def _longest_ways(pieces: _Pieces, gaps_km: Array) -> tuple[Groups, Array]:
    """For each set of joined pieces, the way between its farthest ends: the end by which it enters each piece."""
    if not len(pieces.line):
        return _each_alone(pieces)
    links = _links(pieces, gaps_km).tocsr()
    joined = connected_components(links, directed=False)[1]
    farthest = np.unique(joined, return_index=True)[1]
    for _ in range(2):  # The end that is farthest from anywhere is one extreme, and the farthest from that the other.
        km, previous, _ = dijkstra(links, directed=False, indices=farthest, return_predecessors=True, min_only=True)
        farthest = least_rows(joined, -km)

    entries, sizes, previous = [], [], previous.tolist()
    for end in farthest.tolist():
        way, first = [], end
        while previous[end] >= 0:
            if previous[end] // 2 == end // 2:
                way.append(end)
            end = previous[end]
        entries += way or [first]
        sizes.append(len(way) or 1)
    return _the_way_drawn(Groups.of_sizes(sizes), np.array(entries), pieces.km)


def _the_way_drawn(by_way: Groups, entries: Array, piece_km: Array) -> tuple[Groups, Array]:
    """Turns round each way that goes against most of its pieces."""
    is_backward = spread(by_way, by_way.sum(np.where(entries % 2, 1, -1) * piece_km[entries // 2]) > 0)
    return by_way, (entries ^ is_backward)[_rows_turned(by_way, is_backward)]


def _rows_turned(groups: Groups, is_turned: Array) -> Array:
    """All the rows, with those that `is_turned` picks going backward through their groups."""
    rows = np.arange(len(is_turned))
    return np.where(is_turned, spread(groups, 2 * groups.starts + groups.sizes - 1) - rows, rows)


def _marked(pieces: _Pieces, by_way: Groups, entries: Array) -> Courses:
    """Sets marks along each way."""
    piece = entries // 2
    by_entry, rows = pieces.by_piece.take(piece)
    points = pieces.points[rows[_rows_turned(by_entry, spread(by_entry, entries % 2 == 1))]]
    km, by_way_points = _running_km(points), Groups.of_sizes(by_way.sum(by_entry.sizes))
    first_km, last_km = km[by_way_points.starts], km[by_way_points.starts + by_way_points.sizes - 1]

    by_course = Groups.of_sizes(np.ceil((last_km - first_km) / STEP_KM) + 1)
    mark_km = np.minimum(spread(by_course, first_km) + by_course.ranks() * STEP_KM, spread(by_course, last_km))
    marks = np.column_stack([np.interp(mark_km, km, axis) if len(km) else km for axis in points.T])
    piece_last_km = km[by_entry.starts + by_entry.sizes - 1]
    is_mapped = mark_km <= piece_last_km[km[by_entry.starts].searchsorted(mark_km, "right") - 1] + STEP_KM
    longest = piece[least_rows(by_way.owner, -pieces.km[piece])]
    return Courses(pieces.line[longest], pieces.source[longest], by_course, marks, is_mapped)


def _are_twins(pieces: _Pieces, courses: Courses, twin_km: Array) -> Array:
    """Whether each piece runs beside a course of its own line from end to end."""
    lines = spread(courses.by_course, courses.line)
    is_wanted = np.isin(lines, pieces.line) & courses.is_mapped
    tree = KDTree(kept_apart(lines[is_wanted], courses.points[is_wanted]), balanced_tree=False, compact_nodes=False)
    by_piece = pieces.by_piece
    tried = (by_piece.starts[:, None] + np.linspace(0, by_piece.sizes - 1, 5, axis=1).round().astype(int)).ravel()
    km, _ = tree.query(
        kept_apart(pieces.line.repeat(5), pieces.points[tried]), distance_upper_bound=twin_km.max(initial=1)
    )
    return km.reshape(-1, 5).max(axis=1) < twin_km[pieces.line]
