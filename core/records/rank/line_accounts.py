"""Says which roads and streams an option rests on, and gives the stretch of one that fits it."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ...geodesy import Array, cartesian, cut_at_antimeridian, from_cartesian
from ...geography.maps.line_names import SAME
from ...geography.maps.network import STEP_KM
from ...geography.maps.network_lines import Citation
from ...groups import gather
from ...per_group import apart_km, looked_up, spread
from .line_clauses import LineClauses
from .line_positions import (
    AT_HEIGHT,
    HALFWAY,
    JUNCTION,
    LINE_END,
    ON_HIGHWAY,
    ON_LINE,
    STRETCH,
    TRACED,
    Positions,
)
from .line_rules import is_untraced, unmet_km
from .line_tracing import is_beside_a_road

_MOST_LINES = 2
# A line bears an option out if it passes within so many times the usual distance, and a footprint needs it closer.
_WIDTHS_ALLOWED = 4.0
_ON_THE_LINE_KM = 0.25
_ON_THE_LINE = ("on", "listed", "at", "side")
# A radius that goes far beyond the line allows for a namesake, so the line is not the footprint.
_LEAST_SHARE_OF_RADIUS = 0.3
_MOST_FOOTPRINT_POINTS = 80


class _Option(NamedTuple):
    source: int
    """The number in `LINE_SOURCES`, or negative if it was proposed otherwise."""
    mark: int
    """On the line that it follows or fits best, or -1. And on the next best."""
    other_mark: int
    has_stretch: int
    is_beside: int
    """Whether it lies at a stated offset from the road that it follows."""
    is_untraced: int
    is_unmet: int


class LineAccounts:
    """What is kept of one batch's options, numbered from 0."""

    def __init__(self, named: LineClauses, chosen: Positions) -> None:
        """`chosen` has each option's proposal."""
        self._lines = lines = named.lines
        by_option, naming = named.by_question.take(chosen.question)
        option, evidence = by_option.owner, named.evidence
        km, marks = evidence.misfit(naming, spread(by_option, chosen.point))
        is_on = (km < _ON_THE_LINE_KM) & (evidence.distance_km[naming] == 0)
        is_own = (named.clause[naming] == chosen.clause[option]) & (chosen.source[option] >= 0)
        order = np.lexsort((-evidence.log_density(naming, km, marks), ~is_own, ~is_on, option))
        order = order[((marks >= 0) & (is_own | (km < _WIDTHS_ALLOWED * evidence.width_km[naming])))[order]]
        order = order[gather(option[order], len(by_option))[0].distinct(lines.rows_at(marks[order]))[1]]
        rank = gather(option[order])[0].ranks()
        order, rank = order[rank < _MOST_LINES], rank[rank < _MOST_LINES]

        columns = np.full((len(by_option), len(_Option._fields)), -1, np.int32)
        columns[:, 0], columns[option[order], 1 + rank] = chosen.source, marks[order]
        # A footprint needs the label to put the specimen on that very line, and not near it or in its valley.
        reading = named.clauses.reading.take(named.clause)
        is_said_on = reading.has_relation(*_ON_THE_LINE) & (named.match == SAME)
        has_stretch = np.zeros(len(by_option), bool)
        has_stretch[option[order[rank == 0]]] = (is_on & is_said_on[naming])[order[rank == 0]]

        # A way that is traced may follow a highway that the description does not name.
        unnamed = np.flatnonzero((chosen.source == ON_HIGHWAY) | ((chosen.source == HALFWAY) & ~by_option.any(is_on)))
        points = chosen.point[unnamed]
        columns[unnamed, 2] = columns[unnamed, 1]
        columns[unnamed, 1] = lines.nearest(lines.nearest_highway(points, _ON_THE_LINE_KM), points)[1]
        has_stretch[unnamed] = False
        columns[:, 3] = has_stretch & ~np.isin(chosen.source, (JUNCTION, LINE_END))
        columns[:, 4] = by_option.any(is_beside_a_road(named)[naming] & ~is_own & (km < _ON_THE_LINE_KM))
        columns[:, 5], columns[:, 6] = is_untraced(named, chosen), unmet_km(named, chosen) >= 0
        self._options = columns
        self._ways = _ways_from_a_start(named, chosen)

    def basis(self, number: int, phrase: str, origin: str) -> str:
        """For an option that a line proposed. `phrase` has its clause's words, and `origin` says what that names."""
        return self._basis(number, self._ways.get(number, phrase), origin) + self._doubts(number)

    def _doubts(self, number: int) -> str:
        option = self._option(number)
        untraced = " The distance up or down could not be traced on the map." * option.is_untraced
        return untraced + " The named roads or streams do not meet on the map." * option.is_unmet

    def _basis(self, number: int, phrase: str, origin: str) -> str:
        source, titles = self._option(number).source, self._titles(number)
        first = titles[0] if titles else "the line"
        taking = f", taking the name as {origin}" if origin else ""
        if source == TRACED and self._option(number).is_beside:
            return f"From '{phrase}'{taking}, found on {first}, and then offset from that road as stated."
        if source in (TRACED, ON_HIGHWAY):
            guess = " The description does not name that road." if source == ON_HIGHWAY else ""
            return f"From '{phrase}'{taking}, measured along {first}.{guess}"
        if source == ON_LINE:
            start = f"From '{phrase}'{taking}" if phrase else f"From {origin}"
            return f"{start}, moved to fit {first}."
        if source == JUNCTION:
            return f"From '{phrase}', by where {first} meets {', '.join(titles[1:]) or 'another line'} on the map."
        if source == LINE_END:
            return f"From '{phrase}', by the end of {first} on the map."
        if source == HALFWAY and not titles:
            return "Midway between the places that are named. No way along one highway was found."
        if source == HALFWAY:
            return f"Halfway along {first}, between the places that are named."
        if source == STRETCH:
            return f"From '{phrase}', taking a stretch of {first} on the map."
        which = "lies at the stated elevation" if source == AT_HEIGHT else "fits best"
        return f"From '{phrase}', taking the part of {first} that {which}."

    def remarks(self, number: int) -> str:
        """For an option that was proposed otherwise, the lines that bear it out."""
        titles = self._titles(number)
        return (f" Fits {' and '.join(titles)} on the map." if titles else "") + self._doubts(number)

    def sources(self, number: int) -> list[str]:
        return [one.source for one in self._citations(number)]

    def footprint(self, number: int, radius_km: float) -> Any:
        """The stretch of the line that runs through the option and stays within its radius, or None."""
        option, courses = self._option(number), self._lines.courses
        if not option.has_stretch:
            return None
        span = courses.by_course.span(courses.by_course.owner.item(option.mark))
        step = max(int(2 * min(radius_km / STEP_KM, span.stop - span.start) / _MOST_FOOTPRINT_POINTS), 1)
        # No way winds so much that more marks than these could stay within the radius.
        reach = 2 * _MOST_FOOTPRINT_POINTS * step
        marks = np.arange(option.mark - reach, option.mark + reach + 1, step).clip(span.start, span.stop - 1)
        points, middle = courses.points[marks], len(marks) // 2
        km = apart_km(points, points[middle])
        is_out = km > radius_km - _ON_THE_LINE_KM
        is_kept = (is_out.cumsum() == is_out[:middle].sum()) & ~is_out
        is_kept[1:] &= marks[1:] != marks[:-1]
        if is_kept.sum() < 2 or km[is_kept].max() < _LEAST_SHARE_OF_RADIUS * radius_km:
            return None
        latitude, longitude = from_cartesian(points[is_kept])
        shape = shapely.linestrings(longitude, latitude)
        return cut_at_antimeridian(shape) if np.ptp(longitude) > 180 else shape

    def course_from(self, number: int, latitude: float, longitude: float) -> Array:
        """The points of the line along which an option was measured from there; none if it was not."""
        option, lines = self._option(number), self._lines
        if option.source not in (TRACED, ON_HIGHWAY, HALFWAY) or option.mark < 0:
            return np.zeros((0, 3))
        span = lines.courses.by_course.span(lines.courses.by_course.owner.item(option.mark))
        start = span.start + apart_km(lines.courses.points[span], cartesian([latitude], [longitude])).argmin()
        count = min(abs(option.mark - start) + 1, _MOST_FOOTPRINT_POINTS)
        return lines.courses.points[np.linspace(start, option.mark, count).round().astype(np.intp)]

    def _option(self, number: int) -> _Option:
        return _Option._make(self._options[number].tolist())

    def _citations(self, number: int) -> list[Citation]:
        return [self._lines.citation(mark) for mark in self._options[number, 1:3].tolist() if mark >= 0]

    def _titles(self, number: int) -> list[str]:
        return list(dict.fromkeys(one.title for one in self._citations(number)))


def _ways_from_a_start(named: LineClauses, chosen: Positions) -> dict[int, str]:
    """By option, the words for "3 km up Slate Creek from Kelby", which neither of its clauses has by itself."""
    stated, start = named.clauses.stated, looked_up(named.start, chosen.clause, -1)
    rows = np.flatnonzero((start >= 0) & (chosen.source == TRACED))
    return {
        row: f"{stated.distance_km[own]:.3g} km {stated.route[own]} from {stated.name[other]}"
        for row, own, other in zip(rows.tolist(), chosen.clause[rows].tolist(), start[rows].tolist(), strict=True)
    }
