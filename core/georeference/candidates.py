"""Proposes positions for a description: from each name and its offset, from similar descriptions, and more."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..geodesy import EARTH_RADIUS_KM, Array, cartesian
from ..records.specimens import Specimen
from ..text.mentions import Reading
from .anchors import RELATED, Anchor
from .knowledge import Knowledge
from .land_survey import Survey

NAMED, SIMILAR, SHIFTED, BETWEEN, SURVEY, ITINERARY = range(6)
_MOST_CANDIDATES = 40
_NEIGHBOUR_CANDIDATES = 10
MOST_ANCHORS = 5
_MOST_NAMED = 22
_SAME_KM = 0.02


class Clause(NamedTuple):
    reading: Reading
    anchors: list[Anchor]
    namesakes: int


class Proposal(NamedTuple):
    point: Sequence[float]
    source: int
    clause: int = -1
    anchor: Anchor | None = None
    row: int = -1
    """The reference record that it comes from."""
    strength: float = math.nan
    """The record's similarity, the share of the stated distance, or the miles to the surveyed neighbour."""


@dataclass(slots=True)
class Query:
    record: Specimen
    own_row: int
    areas: tuple[int, int, int]
    neighbours: Array
    cosines: Array
    survey: Survey | None
    itinerary: list[int]
    clauses: list[Clause] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)


def proposals_for(query: Query, knowledge: Knowledge) -> list[Proposal]:
    return _distinct([*_from_survey(query, knowledge), *_from_names(query), *_from_records(query, knowledge)])


def moved(point: Sequence[float], bearing: float, km: float) -> tuple[float, float, float]:
    """A step along a great circle, stretched to agree with the ellipsoid to about a metre in 10 km."""
    x, y, z = point[0] / EARTH_RADIUS_KM, point[1] / EARTH_RADIUS_KM, point[2] / EARTH_RADIUS_KM
    across = math.hypot(x, y) or 1e-12
    flattened = 1 - 0.00669438 * z * z
    east = km * math.sin(math.radians(bearing)) * flattened**0.5 / 6378.137
    north = km * math.cos(math.radians(bearing)) * flattened**1.5 / 6335.439
    arc = math.hypot(east, north) or 1e-12
    stay, go = math.cos(arc) * EARTH_RADIUS_KM, math.sin(arc) / arc * EARTH_RADIUS_KM
    return (
        x * stay + go * (-y * east - z * x * north) / across,
        y * stay + go * (x * east - z * y * north) / across,
        z * stay + go * across * north,
    )


def _steps(reading: Reading, anchor: Anchor) -> list[tuple[float, float]]:
    """The distances to try along the stated bearing, each with its share of the stated one."""
    if reading.distance_km:
        shares = (1, 0.8) if reading.distance_km > 3 and reading.legs < 2 and reading.route == "road" else (1,)
        return [(reading.distance_km * share, share) for share in shares]
    if reading.relation == "side":
        return [(anchor.radial_km() or (2.0 if anchor.is_extended else 0.5), math.nan)]
    return [((anchor.radial_km() or 0) + km, math.nan) for km in (1.2, 4)]


def _from_names(query: Query) -> list[Proposal]:
    proposals = []
    for rank in range(MOST_ANCHORS):
        for index, (reading, anchors, _) in enumerate(query.clauses):
            if rank < len(anchors):
                anchor, point = anchors[rank], anchors[rank].point.tolist()
                if reading.bearing is None:
                    proposals.append(Proposal(point, NAMED, index, anchor))
                else:
                    proposals += [
                        Proposal(moved(point, reading.bearing, km), NAMED, index, anchor, -1, share)
                        for km, share in _steps(reading, anchor)
                    ]
    return [*_between(query), *proposals[:_MOST_NAMED]]


def _between(query: Query) -> Iterator[Proposal]:
    ends = [(index, clause) for index, clause in enumerate(query.clauses) if clause.reading.relation == "between"]
    if len(ends) >= 2:
        pairs = [
            (one, other)
            for one in ends[0][1].anchors
            for other in ends[1][1].anchors
            if RELATED not in (one.match, other.match)
        ]
        for one, other in sorted(pairs, key=lambda pair: math.dist(pair[0].point, pair[1].point))[:1]:
            middle = one.point + other.point
            yield Proposal(
                (middle * EARTH_RADIUS_KM / np.linalg.norm(middle)).tolist(),
                BETWEEN,
                ends[0][0],
                one,
                -1,
                math.dist(one.point, other.point) / 2,
            )


def _from_records(query: Query, knowledge: Knowledge) -> Iterator[Proposal]:
    if query.survey and not query.clauses:
        return  # Survey references that look alike are miles apart.
    by_key = {clause.reading.key: index for index, clause in reversed(list(enumerate(query.clauses)))}
    shifted = 0
    for rank, (row, cosine) in enumerate(
        zip(query.neighbours[:_NEIGHBOUR_CANDIDATES].tolist(), query.cosines.tolist(), strict=False)
    ):
        point = knowledge.points[row].tolist()
        yield Proposal(point, SIMILAR, row=row, strength=cosine)
        for theirs in knowledge.readings[knowledge.reference[row].description] if shifted < 4 and rank < 6 else ():
            ours = query.clauses[by_key[theirs.key]].reading if theirs.key in by_key else None
            if ours and (step := _step_between(theirs, ours)):
                shifted += 1
                yield Proposal(moved(point, *step), SHIFTED, by_key[theirs.key], None, row, cosine)
    for row in query.itinerary[:3]:
        yield Proposal(knowledge.points[row].tolist(), ITINERARY, row=row)


def _step_between(theirs: Reading, ours: Reading) -> tuple[float, float] | None:
    """From a record "3 km N of X" to one "5 km N of X"."""
    if ours.relation != "offset" or theirs.relation not in ("offset", "listed", "at"):
        return None
    ends = [cmath.rect(one.distance_km or 0, math.radians(one.bearing or 0)) for one in (theirs, ours)]
    step = ends[1] - ends[0]
    return (math.degrees(cmath.phase(step)), abs(step)) if abs(step) > 0.05 else None


def _from_survey(query: Query, knowledge: Knowledge) -> Iterator[Proposal]:
    if query.survey:
        for position in knowledge.survey_layer.locate(query.survey)[:3] if knowledge.survey_layer else ():
            yield Proposal(cartesian(*position).tolist(), SURVEY, strength=0.0)
        for latitude, longitude, miles in knowledge.survey_neighbours.locate(query.survey, query.record):
            yield Proposal(cartesian(latitude, longitude).tolist(), SURVEY, strength=miles)


def _distinct(proposals: list[Proposal]) -> list[Proposal]:
    seen: dict[tuple[float, ...], Proposal] = {}
    for proposal in proposals:
        x, y, z = proposal.point
        seen.setdefault((x // _SAME_KM, y // _SAME_KM, z // _SAME_KM, proposal.source), proposal)
    return list(seen.values())[:_MOST_CANDIDATES]
