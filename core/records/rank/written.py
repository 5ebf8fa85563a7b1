"""Weighs the coordinates in a description against the rest of its record."""

from typing import NamedTuple

import numpy as np

from ...evidence.area_map import Level
from ...geodesy import Array, cartesian
from ...language.written_coordinates import read_written
from ...per_group import apart_km, looked_up
from ...tables.notations.written import Written
from ..learn.knowledge import Knowledge
from .options import ALTERNATIVE_APART_KM, Ranking

_SUPPORT_KM = 30.0
_OUTSIDE_KM = 100.0
# For an unstated datum, and for where along a walk the reading was taken.
_DOUBT_KM = 0.25
# Names may do better than coordinates as rough as this.
_ROUGH_KM = 10.0
_MOST_SIGNS = 4
_LONGEST_QUOTE = 120
_UNUSED_RADIUS_KM = 25.0


class WrittenPosition(NamedTuple):
    """Coordinates in the text that the rest of the record does not rule out."""

    text: str
    latitude: float
    longitude: float
    precision_km: float
    is_apart: bool
    """Whether the best proposal is far enough from it to be an alternative."""
    disagrees: bool
    """Whether the names point surely to somewhere else."""

    @property
    def radius_km(self) -> float:
        return self.precision_km + _DOUBT_KM


def written_positions(
    ranking: Ranking, option_radii_km: Array, knowledge: Knowledge
) -> tuple[dict[int, WrittenPosition], dict[int, str]]:
    """By question: the coordinates that outrank the rest, and a remark on any that plainly are there and cannot."""
    records = ranking.cases.questions.records
    columns = records.description.tolist(), records.country.tolist(), records.date.tolist()
    found = {
        question: (description[written.start : written.end].strip()[:_LONGEST_QUOTE], written)
        for question, (description, country, date) in enumerate(zip(*columns, strict=True))
        if (written := read_written(description, country, knowledge.transform, date))
    }
    distances = _distances(ranking, knowledge, {question: written for question, (_, written) in found.items()})
    radii_km = looked_up(option_radii_km, ranking.options.best)
    kept, unused = {}, {}
    for (question, (text, written)), (from_best_km, from_areas_km) in zip(found.items(), distances, strict=True):
        at, fault = _chosen(written, from_best_km, from_areas_km)
        if fault:
            if written.is_plain:
                unused[question] = f"The coordinates '{text}' {fault}, and were not used."
        elif not (
            written.precision_km > max(_ROUGH_KM, radii_km[question]) and from_best_km[at] < written.precision_km
        ):
            is_apart = bool(from_best_km[at] > ALTERNATIVE_APART_KM)
            disagrees = bool(from_best_km[at] > max(_SUPPORT_KM, 3 * radii_km[question]) + written.precision_km)
            kept[question] = WrittenPosition(text, *written.positions[at], written.precision_km, is_apart, disagrees)
    return kept, unused


def widened(radii_km: Array, ranking: Ranking, unused: dict[int, str]) -> Array:
    """The options' radii. None is tight that had to do without the coordinates in its description."""
    return np.where(
        np.isin(ranking.options.by_question.owner, list(unused)), np.maximum(radii_km, _UNUSED_RADIUS_KM), radii_km
    )


def _distances(ranking: Ranking, knowledge: Knowledge, found: dict[int, Written]) -> list[tuple[Array, Array]]:
    """How far each reading lies from the best proposal, and from the record's county, state and country."""
    if not found:
        return []
    questions, areas = ranking.cases.questions, knowledge.areas
    sizes = [len(written.positions) for written in found.values()]
    asked = np.repeat(list(found), sizes)
    points = cartesian(*np.reshape([one for written in found.values() for one in written.positions], (-1, 2)).T)
    is_evidence = questions.own_row[asked] >= 0
    levels = (areas.counties, questions.county), (areas.states, questions.state), (areas.countries, questions.country)
    from_areas_km = np.column_stack([_from_area_km(level, own[asked], points, is_evidence) for level, own in levels])
    ends = np.cumsum(sizes)[:-1]
    from_best_km = apart_km(points, ranking.best_point[asked])
    return list(zip(np.split(from_best_km, ends), np.split(from_areas_km, ends), strict=True))


def _from_area_km(level: Level, areas: Array, points: Array, is_evidence: Array) -> Array:
    """A record that is evidence has helped to map its area, so the nearest point may be its own."""
    km = level.distance_km(areas, points)
    has_others = is_evidence & (np.r_[level.sizes, 0][areas] > 1)
    km[is_evidence] = np.nan
    km[has_others] = level.points.distance_km(areas[has_others], points[has_others], rank=2)
    return km


def _chosen(written: Written, from_best_km: Array, from_areas_km: Array) -> tuple[int, str]:
    """Which reading the record supports, or else what is wrong."""
    if not written.positions:
        return 0, "could not be read"
    if not written.needs_support and from_best_km[0] <= _SUPPORT_KM:
        return 0, ""
    if (from_best_km <= _SUPPORT_KM).any():
        return int(np.argmin(from_best_km)), ""
    # An area settles what is left open only if just one reading is near it. A country may span several zones.
    is_only_signs = written.is_plain and 1 < len(written.positions) <= _MOST_SIGNS
    for from_area_km in from_areas_km.T[: 3 if is_only_signs and written.needs_support else 2]:
        near = np.flatnonzero(from_area_km <= _OUTSIDE_KM)
        is_within = len(near) == 1 and from_area_km[near[0]] <= (_OUTSIDE_KM if is_only_signs else _SUPPORT_KM)
        if is_within and (written.is_plain or np.isnan(from_best_km[0])):
            return near.item(), ""
    if written.needs_support:
        return 0, "are incomplete, or do not fit the rest of the record"
    outside_km = np.fmin(*from_areas_km[0, :2])
    is_contradicted = outside_km > _OUTSIDE_KM and not from_best_km[0] <= _OUTSIDE_KM
    return 0, "lie far from the record's county or state" if is_contradicted else ""
