"""Which clauses name a road or a stream on the map, and the stretches of it that lie in the record's own area."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...evidence.line import LineEvidence
from ...geodesy import Array
from ...geography.maps.line_names import NAMED_AFTER
from ...geography.maps.network import STEP_KM
from ...geography.maps.network_lines import NamedLines
from ...groups import Groups, first_rows, numbered
from ...language.lexicon import any_language
from ...per_group import apart_km, best_rows, first_where, greatest, least, only, spread, taken
from ...tables.record_set import Records
from ..learn.meanings import EXACT
from .clauses import Clauses
from .questions import Questions

OutsideKm = Callable[[Array, Array], Array]
"""For questions and a point beside each, how far it is outside the record's area; NaN where that is unknown."""

_MARKS_PER_TRIAL = 20
# A road often is the border, and outlines are rough.
_AS_GOOD_AS_IN_KM = 2.0
_TOO_FAR_OUT_KM = 20.0
# A surer match outweighs lying this much farther outside the area.
_KM_PER_MATCH = 7.0
# A stretch is a side branch if it lies this near to one that is so many times as long.
_BRANCH_KM, _TIMES_THE_BRANCH = 3.0, 3.0
_SHARES_TRIED = np.linspace(0, 1, 101)
_FROM = any_language().entries("grammar", "from")


@dataclass(frozen=True, eq=False)
class Stretches:
    """Each runs along one course, from its first mark to its last."""

    first: Array
    last: Array
    is_branch: Array
    """Whether it is a side channel or an old alignment of a much longer one."""

    @property
    def km(self) -> Array:
        return (self.last - self.first) * STEP_KM

    def at(self, share: Array | float) -> Array:
        """The mark that lies this share of the way along."""
        return np.round(self.first + share * (self.last - self.first)).astype(np.intp)

    def km_to(self, points: Array, mark_points: Array) -> Array:
        """A row for each stretch: the distances to the point beside it, from marks all along it."""
        return apart_km(mark_points[self.at(_SHARES_TRIED[:, None])], points).T


@dataclass(frozen=True, eq=False)
class LineClauses:
    """One row for each clause that names a line, in the order of the clauses. Such a row is called a *naming*."""

    lines: NamedLines
    clauses: Clauses
    records: Records
    """Of each question."""
    is_line: Array
    """For every clause. The other columns have a row for each naming."""
    clause: Array
    line: Array
    match: Array
    situation: Array
    """Equal for the namings of one line in one area, which have the same stretches."""
    by_situation: Groups
    stretches: Stretches
    """For each situation in turn, the longest first."""

    @cached_property
    def question(self) -> Array:
        return self.clauses.by_question.owner[self.clause]

    @cached_property
    def by_question(self) -> Groups:
        return only(self.clauses.by_question, self.clause)

    @cached_property
    def evidence(self) -> LineEvidence:
        """A statement for each naming."""
        reading = self.clauses.reading.take(self.clause)
        descriptions = self.records.description.take(self.question)
        return LineEvidence.of(self.lines, self.line, self.match, reading, descriptions)

    @cached_property
    def naming_of(self) -> Array:
        """For every clause, its naming or -1."""
        namings = np.full(len(self.is_line), -1)
        namings[self.clause] = np.arange(len(self.clause))
        return namings

    @cached_property
    def is_up_or_down(self) -> Array:
        """For every clause, whether it gives a distance up or down, and no heading."""
        stated = self.clauses.stated
        return (stated.distance_km > 0) & np.isnan(stated.bearing) & stated.route.is_in("up", "down")

    @cached_property
    def start(self) -> Array:
        """For every clause, the one that names where it starts, as in "3 km up Slate Creek from Kelby"; or -1."""
        stated, by_question = self.clauses.stated, self.clauses.by_question
        asked = np.flatnonzero(self.is_up_or_down & self.is_line & ~stated.part.is_filled())
        by_asked, other = by_question.take(by_question.owner[asked])
        # The reading of "from Kelby" is that of "toward Kelby", so the word itself must tell.
        texts = self.records.description.take(by_question.owner[other]).tolist()
        words = (text[slice(*span)] for text, span in zip(texts, stated.relation_span[other].tolist(), strict=True))
        is_start = np.array([word.lower().rstrip(".") in _FROM for word in words], bool)
        found, starts = first_where(by_asked, is_start), np.full(len(stated), -1)
        starts[asked[found >= 0]] = other[found[found >= 0]]
        return starts

    @cached_property
    def total_km(self) -> Array:
        """The length of all the stretches of each naming."""
        return self.by_situation.sum(self.stretches.km)[self.situation]

    def stretches_of(self, namings: Array, at_most: int | None = None) -> tuple[Groups, Stretches]:
        by_naming, rows = self.by_situation.take(self.situation[namings], at_most)
        return by_naming, taken(self.stretches, rows)


def line_clauses(questions: Questions, clauses: Clauses, lines: NamedLines, outside_km: OutsideKm) -> LineClauses:
    """Of the lines that a name may mean, each clause gets the surest that is in or near its record's area."""
    by_clause, rows = lines.by_name.take(clauses.reading.key.codes)
    # A place that is known needs no road that is named after it.
    is_wanted = (lines.match[rows] != NAMED_AFTER) | ~spread(by_clause, _is_placed(clauses, outside_km))
    is_wanted &= ~spread(by_clause, clauses.by_clause.any(clauses.candidates.is_told))
    by_clause, rows = only(by_clause, is_wanted), rows[is_wanted]
    line, match, question = lines.line[rows], lines.match[rows], spread(by_clause, clauses.by_question.owner)
    situation = numbered(line, questions.label[question])
    firsts = first_rows(situation)
    by_situation, stretches, nearest_km = _stretches(lines, line[firsts], question[firsts], outside_km)

    cost = nearest_km[situation] + _KM_PER_MATCH * match
    best = best_rows(by_clause, np.where(cost < _TOO_FAR_OUT_KM, -cost, np.nan))
    is_line = best >= 0
    clause, best = np.flatnonzero(is_line), best[is_line]
    # "Mill Creek; along Mill Creek" says one thing twice.
    says_more = (clauses.reading.distance_km > 0) | clauses.reading.has_relation("head", "mouth")
    _, kept = only(clauses.by_question, clause).distinct(line[best], np.where(says_more[clause], clause, -1))
    clause, best = clause[kept], best[kept]
    return LineClauses(
        lines,
        clauses,
        questions.records,
        is_line,
        clause,
        line[best],
        match[best],
        situation[best],
        by_situation,
        stretches,
    )


def _is_placed(clauses: Clauses, outside_km: OutsideKm) -> Array:
    """Whether each clause has a small place of that very name in its record's area."""
    candidates = clauses.candidates
    rows = np.flatnonzero((candidates.match == EXACT) & ~candidates.is_extended)
    km = outside_km(clauses.by_question.owner[clauses.by_clause.owner[rows]], candidates.point[rows])
    return only(clauses.by_clause, rows[~(km > _TOO_FAR_OUT_KM)]).sizes > 0


def _stretches(
    lines: NamedLines, line: Array, question: Array, outside_km: OutsideKm
) -> tuple[Groups, Stretches, Array]:
    """For each line and the question beside it: the stretches that come nearest to its area, and how near that is."""
    courses = lines.courses
    by_line, rows = lines.by_line.take(line)
    course = lines.courses_by_line[rows]
    by_course = Groups((courses.by_course.sizes[course] - 2) // _MARKS_PER_TRIAL + 2)
    firsts, lasts = spread(by_course, courses.firsts[course]), spread(by_course, courses.lasts[course])
    marks = np.minimum(firsts + by_course.ranks() * _MARKS_PER_TRIAL, lasts)
    km = np.nan_to_num(outside_km(spread(by_course, spread(by_line, question)), courses.points[marks]))

    nearest_km = least(by_line, least(by_course, km))
    is_in = km <= spread(by_course, spread(by_line, nearest_km)) + _AS_GOOD_AS_IN_KM
    inside = only(by_course, is_in)
    has_stretch, marks = inside.sizes > 0, marks[is_in].astype(float)
    first, last = (end(inside, marks)[has_stretch].astype(np.intp) for end in (least, greatest))
    by_line = only(by_line, has_stretch)
    stretches = taken(Stretches(first, last, np.zeros(len(first), bool)), np.lexsort((first - last, by_line.owner)))
    return by_line, replace(stretches, is_branch=_are_branches(by_line, stretches, courses.points)), nearest_km


def _are_branches(by_line: Groups, stretches: Stretches, points: Array) -> Array:
    longest = taken(stretches, by_line.starts[by_line.owner])
    is_branch = _TIMES_THE_BRANCH * stretches.km < longest.km
    short = np.flatnonzero(is_branch)
    is_branch[short] = taken(longest, short).km_to(points[stretches.at(0.5)[short]], points).min(axis=1) < _BRANCH_KM
    return is_branch
