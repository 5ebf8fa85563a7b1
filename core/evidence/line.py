"""Evidence from a road or a stream: "along Hwy 4", "near Mill Creek", or "2 km south of the Kern River"."""

from dataclasses import dataclass

import numpy as np

from ..geodesy import EARTH_RADIUS_KM, Array
from ..geography.maps.line_names import NAMED_AFTER
from ..geography.maps.network import STEP_KM
from ..geography.maps.network_lines import NamedLines
from ..language.lexicon import any_language
from ..language.readings import Readings
from ..tables.record_set import Texts

# How far a specimen typically lies from a line that it is said to be on, and from one that is only thereabouts.
_ON_ROAD_KM, _ON_STREAM_KM, _THEREABOUTS_KM = 0.15, 0.3, 1.0
_SHARE_OF_DISTANCE = 0.25
# Some labels name a line only as a landmark, and lie this many times farther from it.
_STRAY_SHARE, _STRAY_FACTOR = 0.3, 8.0
# Where a part of a stream lies, as a share of the way down it, and how far it reaches.
_PARTS = {"head": (0.0, 0.12), "upper": (0.2, 0.2), "lower": (0.8, 0.2), "mouth": (1.0, 0.08)}
_PART_OF_WORD = {
    word: part for part in ("upper", "lower") for word in any_language().entries("grammar", f"{part} part")
}
_LONGEST_PART_WORD = 12
_ELSEWHERE_SHARE = 0.25
_VAGUE = ("near", "direction", "toward", "between", "outside", "behind", "opposite")


@dataclass(frozen=True, eq=False)
class LineEvidence:
    """The density is level along the line, unless a part of it is named, and falls away on both sides."""

    lines: NamedLines
    line: Array
    """Of each statement. The other columns are the same."""
    width_km: Array
    bearing: Array
    distance_km: Array
    """With the bearing, from the line to the specimen; 0 where none is stated."""
    share: Array
    """How far down a stream the part that is named lies, from 0 to 1; NaN for all of it."""
    share_reach: Array

    @classmethod
    def of(
        cls, lines: NamedLines, line: Array, match: Array, readings: Readings, descriptions: Texts
    ) -> "LineEvidence":
        """From what each reading says of the line that its name matches. Each has its description beside it."""
        distance_km = np.nan_to_num(readings.distance_km)
        is_loose = readings.has_relation(*_VAGUE) | (match == NAMED_AFTER)
        width_km = np.select([is_loose, lines.is_stream[line]], [_THEREABOUTS_KM, _ON_STREAM_KM], _ON_ROAD_KM)
        # With no bearing, "2 km up Mill Creek" is on the creek and "2 km from Mill Creek" is not.
        width_km += distance_km * np.where(np.isnan(readings.bearing), 1, _SHARE_OF_DISTANCE)
        parts = Texts.of(map(_part_before, descriptions.tolist(), readings.name_span[:, 0].tolist()))
        share, reach = np.full((2, len(line)), np.nan)
        for part, numbers in _PARTS.items():
            is_meant = readings.has_relation(part) | readings.part.is_in(part) | (parts.is_in(part) & np.isnan(share))
            is_meant &= lines.is_stream[line]
            share[is_meant], reach[is_meant] = numbers
        offset_km = np.where(np.isnan(readings.bearing), 0, distance_km)
        return cls(lines, line, width_km, readings.bearing, offset_km, share, reach)

    def log_likelihood(self, statements: Array, points: Array) -> Array:
        return self.log_density(statements, *self.misfit(statements, points))

    def misfit(self, statements: Array, points: Array) -> tuple[Array, Array]:
        """How far each point is from where its statement puts it, and the mark on the line that fits it best."""
        return self.lines.nearest(self.line[statements], points - self.steps(statements, points))

    def log_density(self, statements: Array, km: Array, marks: Array) -> Array:
        """The likelihood that goes with a `misfit`."""
        courses, width_km = self.lines.courses, self.width_km[statements]
        across = (1 - _STRAY_SHARE) * _across(km, width_km) + _STRAY_SHARE * _across(km, _STRAY_FACTOR * width_km)
        course = courses.course_of(marks)
        count = courses.by_course.sizes[course]
        off_part = np.abs((marks - courses.firsts[course]) / count - self.share[statements])
        along = _ELSEWHERE_SHARE + (1 - _ELSEWHERE_SHARE) * _across(off_part, self.share_reach[statements])
        length_km = np.where(marks >= 0, count * STEP_KM, EARTH_RADIUS_KM)
        return np.log(across * np.nan_to_num(along, nan=1) / (length_km + 4 * width_km))

    def steps(self, statements: Array, points: Array) -> Array:
        """The stated offset from the line to the specimen, as an earth-centred step near each point."""
        steps, moves = np.zeros_like(points), np.flatnonzero(self.distance_km[statements] > 0)
        up = points[moves] / EARTH_RADIUS_KM
        east = np.cross([0, 0, 1.0], up) + 1e-12
        east /= np.linalg.norm(east, axis=1, keepdims=True)
        angle, km = np.radians(self.bearing[statements[moves], None]), self.distance_km[statements[moves], None]
        steps[moves] = km * (np.sin(angle) * east + np.cos(angle) * np.cross(up, east))
        return steps


def _part_before(description: str, start: int) -> str:
    """Gives "upper" or "lower" if such a word stands before the name that starts there."""
    words = description[max(start - _LONGEST_PART_WORD, 0) : start].lower().split()
    return _PART_OF_WORD.get(words[-1], "") if words else ""


def _across(km: Array, width_km: Array) -> Array:
    """A heavy-tailed density per km, on both sides of the line together."""
    return 2 / (np.pi * width_km * (1 + (km / width_km) ** 2) ** 2)
