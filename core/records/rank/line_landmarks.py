"""Finds the points that a description's roads and streams give by themselves: where they meet, begin and end."""

from dataclasses import dataclass

import numpy as np

from ...geodesy import Array
from ...geography.maps.line_names import NAMED_AFTER
from ...groups import Groups, first_rows, least_rows, numbered
from ...per_group import only, spread
from .line_clauses import LineClauses

_MEETS_KM = 1.0
_MARKS_PER_TRIAL = 8
_MOST_JUNCTIONS = 3
_MOST_ENDS = 3
# Where two lines run together for more marks than this, a label means one end of that or the other.
_TOGETHER_MARKS = 40
_ON_BOTH_KM = 0.15


@dataclass(frozen=True, eq=False)
class Landmarks:
    naming: Array
    mark: Array
    strength: Array
    """How far apart two lines that meet are drawn; 0 for an end; or half the length of a stretch. In km."""


def junctions(named: LineClauses, is_asked: Array | None = None) -> tuple[Landmarks, Array]:
    """Junctions, crossings and confluences of any two lines of one description, and the other naming of each.

    `is_asked` picks some of the questions.
    """
    by_naming, other = named.by_question.take(named.question)
    naming = by_naming.owner
    # Each pair is taken once, with the shorter line first, since that is the one to be walked.
    place = named.total_km.argsort(kind="stable").argsort()
    is_pair = (place[naming] < place[other]) & (named.line[naming] != named.line[other])
    if is_asked is not None:
        is_pair &= is_asked[named.question[naming]]
    naming, other = naming[is_pair], other[is_pair]

    pairs = numbered(named.situation[naming], named.line[other])
    firsts = first_rows(pairs)
    by_pair, marks, km = _meetings(named, naming[firsts], named.line[other[firsts]])
    by_pair, rows = by_pair.take(pairs, _MOST_JUNCTIONS)
    return Landmarks(spread(by_pair, naming), marks[rows], km[rows]), spread(by_pair, other)


def _meetings(named: LineClauses, naming: Array, other_line: Array) -> tuple[Groups, Array, Array]:
    """The marks at which each naming's stretches meet the other line, the closest meetings first, and how close."""
    lines, points = named.lines, named.lines.courses.points
    by_pair, stretches = named.stretches_of(naming)
    # First at every few marks, and then at each mark about those that came near.
    by_stretch = Groups((stretches.last - stretches.first) // _MARKS_PER_TRIAL + 1)
    marks = spread(by_stretch, stretches.first) + by_stretch.ranks() * _MARKS_PER_TRIAL
    stretch, line = by_stretch.owner, spread(by_pair, other_line)
    is_near = lines.nearest(line[stretch], points[marks], 1.5 * _MEETS_KM)[1] >= 0
    marks = (marks[is_near, None] + np.arange(_MARKS_PER_TRIAL)).ravel()
    stretch = stretch[is_near].repeat(_MARKS_PER_TRIAL)
    is_on = marks <= stretches.last[stretch]
    marks, stretch = marks[is_on], stretch[is_on]
    km, found = lines.nearest(line[stretch], points[marks], _MEETS_KM)
    # "Fox River" and "Fox Valley" may both stand for one stream, which does not meet itself.
    meets = (found >= 0) & (lines.rows_at(found) != lines.rows_at(marks))
    marks, stretch, km = marks[meets], stretch[meets], km[meets]

    meeting = np.cumsum((np.diff(marks, prepend=-2) != 1) | (np.diff(stretch, prepend=-1) != 0)) - 1
    closest = least_rows(meeting, km)
    shared = np.flatnonzero(km < _ON_BOTH_KM)
    together = only(Groups(np.bincount(meeting)), shared)
    is_long = together.sizes > _TOGETHER_MARKS
    starts, sizes = together.starts[is_long], together.sizes[is_long]
    rows = np.r_[closest[~is_long], shared[starts], shared[starts + sizes - 1]]
    pair = by_pair.owner[stretch[rows]]
    rows = rows[np.lexsort((km[rows], pair))]
    return Groups(np.bincount(pair, minlength=len(naming))), marks[rows], km[rows]


def ends(named: LineClauses) -> Landmarks:
    """The heads and mouths of streams, and both ends of a road, where the description speaks of them."""
    reading, courses = named.clauses.reading.take(named.clause), named.lines.courses
    is_stream = named.lines.is_stream[named.line]
    is_head, is_mouth = (reading.has_relation(part) | reading.part.is_in(part) for part in ("head", "mouth"))
    # "2 km up Mill Creek" counts from its mouth, and "2 km up Mill Road" from one end or the other.
    is_along = (reading.distance_km > 0) & np.isnan(reading.bearing) & ~reading.part.is_filled()
    is_along &= (named.match != NAMED_AFTER) & (named.start[named.clause] < 0)
    is_end = reading.has_relation("side", "top", "base") & np.isnan(reading.bearing)
    is_either = ~is_stream & (is_head | is_mouth | is_along | is_end)
    is_down = reading.route.is_in("down")
    found = []
    for is_meant, end in (
        (is_either | (is_stream & (is_head | (is_along & is_down))), courses.firsts),
        (is_either | (is_stream & (is_mouth | (is_along & ~is_down))), courses.lasts),
    ):
        naming = np.flatnonzero(is_meant & ~named.lines.is_highway[named.line])
        by_naming, stretches = named.stretches_of(naming, _MOST_ENDS)
        marks = end[courses.course_of(stretches.first[~stretches.is_branch])]
        found.append((spread(by_naming, naming)[~stretches.is_branch], marks, np.zeros(len(marks))))
    return Landmarks(*map(np.concatenate, zip(*found, strict=True)))
