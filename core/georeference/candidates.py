"""Proposes positions for a description: from each name and its offset, from similar descriptions, and more."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..geodesy import EARTH_RADIUS_KM, Array, cartesian
from ..names.keys import AREA_KINDS, name_parts
from ..records.specimens import Specimen
from ..text.mentions import Reading
from .anchors import EXACT, RELATED, Anchor, without_record
from .areas import area_key
from .knowledge import Knowledge
from .land_survey import Survey, read_survey

NAMED, SIMILAR, SHIFTED, BETWEEN, SURVEY, ITINERARY = range(6)
MOST_CANDIDATES = 40
NEIGHBOURS = 20
_NEIGHBOUR_CANDIDATES = 10
_MOST_CLAUSES = 8
_MOST_ANCHORS = 5
_MOST_NAMED = 22
_SAME_KM = 0.02
_IN_AREA_KM = 3.0
_OUT_OF_AREA_KM = 45.0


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


def build_queries(records: Sequence[Specimen], knowledge: Knowledge) -> list[Query]:
    own_rows = [knowledge.row_of.get(record, -1) for record in records]
    similar = knowledge.similar.search([knowledge.terms_of(record) for record in records], NEIGHBOURS, own_rows)
    queries = []
    for record, own_row, (neighbours, cosines) in zip(records, own_rows, similar, strict=True):
        survey = read_survey(record.description)
        query = Query(
            record, own_row, knowledge.areas_of(record), neighbours, cosines, survey, knowledge.itinerary(record)
        )
        query.clauses = _clauses(query, knowledge)
        query.proposals = _distinct(
            [*_from_survey(query, knowledge), *_from_names(query), *_from_records(query, knowledge)]
        )
        queries.append(query)
    return queries


def telling_readings(record: Specimen, readings: Sequence[Reading]) -> list[Reading]:
    """Without the county, state and country, whose centres are no answer."""
    wider = {area_key(record.state), area_key(record.country)}
    telling = [
        reading
        for reading in readings
        if name_parts(reading.key).kind != "admin"
        and (reading.key not in wider or reading.relation != "listed" or name_is_town(reading, record))
    ]
    return sorted(telling, key=lambda reading: reading.distance_km is None)[:_MOST_CLAUSES]


def name_is_town(reading: Reading, record: Specimen) -> bool:
    """In "Durango" from the municipality of Durango, the name is the town's and not the state's."""
    return reading.key == area_key(record.county)


def _clauses(query: Query, knowledge: Knowledge) -> list[Clause]:
    readings = telling_readings(query.record, knowledge.readings[query.record.description])
    options = [knowledge.anchors.of(reading.key) for reading in readings]
    clauses = []
    for index, (reading, anchors) in enumerate(zip(readings, options, strict=True)):
        namesakes = len(anchors)
        if namesakes > _MOST_ANCHORS:
            others = [
                anchor.point for at, group in enumerate(options) if at != index and len(group) < 40 for anchor in group
            ]
            anchors = _likeliest(anchors, [*others, *knowledge.points[query.neighbours[:3]]], query, knowledge)
        if len(anchors) > 1:
            anchors = _in_own_area(anchors, reading, query, knowledge)
        if query.own_row >= 0:
            anchors = [kept for anchor in anchors if (kept := without_record(anchor, query.record))]
        clauses.append(Clause(reading, anchors, namesakes))
    return clauses


def _in_own_area(anchors: list[Anchor], reading: Reading, query: Query, knowledge: Knowledge) -> list[Anchor]:
    """Where one namesake is in the record's state or county, those far outside it are no rivals."""
    for level, area in zip((knowledge.areas.states, knowledge.areas.counties), query.areas[1:], strict=True):
        if area >= 0:
            outside = level.distance_km(np.array(area), np.array([anchor.point for anchor in anchors])).tolist()
            if any(km < _IN_AREA_KM and anchor.match == EXACT for km, anchor in zip(outside, anchors, strict=True)):
                reach = _OUT_OF_AREA_KM + (reading.distance_km or 0)
                anchors = [
                    one
                    for km, one in zip(outside, anchors, strict=True)
                    if km < reach * (5 if one.kind in AREA_KINDS else 1)
                ]
    return anchors


def _likeliest(anchors: list[Anchor], context: list[Array], query: Query, knowledge: Knowledge) -> list[Anchor]:
    """The namesakes nearest to the record's county and state, and to the other places in its description."""
    points = np.array([anchor.point for anchor in anchors])
    cost = np.array(
        [0.7 * anchor.match - 0.4 * math.log1p(len(anchor.place.mentions) if anchor.place else 0) for anchor in anchors]
    )
    for level, area in zip((knowledge.areas.states, knowledge.areas.counties), query.areas[1:], strict=True):
        if area >= 0:
            cost += np.log(level.distance_km(np.array(area), points) + 5)
    if context:
        cost += 0.7 * np.log(np.linalg.norm(points[:, None] - np.array(context), axis=2).min(axis=1) + 8)
    return [anchors[at] for at in np.argsort(cost, kind="stable")[:_MOST_ANCHORS]]


def moved(point: Sequence[float], bearing: float, km: float) -> tuple[float, float, float]:
    """A step along a great circle, stretched to agree with the ellipsoid to about a metre in 10 km."""
    x, y, z = (axis / EARTH_RADIUS_KM for axis in point)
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
    for rank in range(_MOST_ANCHORS):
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
    ends = [(one.distance_km or 0) * np.exp(1j * math.radians(one.bearing or 0)) for one in (theirs, ours)]
    step = ends[1] - ends[0]
    return (math.degrees(np.angle(step)), abs(step)) if abs(step) > 0.05 else None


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
    return list(seen.values())[:MOST_CANDIDATES]
