"""Gathers what is known of each description: its likeliest anchors, similar records, and so its proposals."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ..geodesy import Array
from ..names.area_names import area_key
from ..names.keys import AREA_KINDS, name_parts
from ..progress import Progress
from ..records.specimens import Specimen
from ..text.mentions import Reading
from .anchors import EXACT, Anchor, without_own_records
from .candidates import MOST_ANCHORS, Clause, Query, proposals_for
from .knowledge import Knowledge
from .land_survey import read_survey

NEIGHBOURS = 20
_RECORDS_AT_ONCE = 200
_MOST_CLAUSES = 8
_MOST_AS_CONTEXT = 40
_IN_AREA_KM = 3.0
_OUT_OF_AREA_KM = 45.0


class _Namesakes(NamedTuple):
    """The anchors of one name, as they stand to one state and county."""

    points: Array
    cost: Array
    """Lower for the likelier, before the rest of the description is considered."""
    outside_km: Array
    """For each anchor, from the state and from the county; NaN where that is unknown."""


def query_batches(records: Sequence[Specimen], knowledge: Knowledge, progress: Progress) -> Iterator[list[Query]]:
    progress = knowledge.learn_first(len(records), progress)
    readings = (knowledge.readings[record.description] for record in progress.part(0, 0.01).track(records))
    knowledge.anchors.prepare((reading.key for own in readings for reading in own), progress.part(0.01, 0.05))
    for start in progress.part(0.05, 1).track(range(0, len(records), _RECORDS_AT_ONCE), every=1):
        yield _queries(records[start : start + _RECORDS_AT_ONCE], knowledge)


def _queries(records: Sequence[Specimen], knowledge: Knowledge) -> list[Query]:
    own_rows = [knowledge.row_of.get(record, -1) for record in records]
    similar = knowledge.similar.search([knowledge.terms_of(record) for record in records], NEIGHBOURS, own_rows)
    queries = [
        Query(
            record,
            row,
            knowledge.areas_of(record),
            *alike,
            read_survey(record.description),
            knowledge.itinerary(record),
        )
        for record, row, alike in zip(records, own_rows, similar, strict=True)
    ]
    readings = [_telling_readings(record, knowledge.readings[record.description]) for record in records]
    namesakes = _namesakes(
        [(one.key, *query.areas[1:]) for query, own in zip(queries, readings, strict=True) for one in own], knowledge
    )
    for query, own in zip(queries, readings, strict=True):
        query.clauses = _clauses(query, own, namesakes, knowledge)
    without_own_records(
        [(clause.anchors, query.record) for query in queries if query.own_row >= 0 for clause in query.clauses]
    )
    for query in queries:
        query.proposals = proposals_for(query, knowledge)
    return queries


def _telling_readings(record: Specimen, readings: Sequence[Reading]) -> list[Reading]:
    """Without the county, state and country, whose centres are no answer."""
    # In "Durango" from the municipality of Durango, the name is the town's and not the state's.
    wider = {area_key(record.state), area_key(record.country)} - {area_key(record.county)}
    telling = [
        reading
        for reading in readings
        if name_parts(reading.key).kind != "admin" and (reading.key not in wider or reading.relation != "listed")
    ]
    return sorted(telling, key=lambda reading: reading.distance_km is None)[:_MOST_CLAUSES]


def _namesakes(cited: list[tuple[str, int, int]], knowledge: Knowledge) -> dict[tuple[str, int, int], _Namesakes]:
    """For each key, state and county, where the key has several anchors."""
    several = {one: anchors for one in cited if len(anchors := knowledge.anchors.of(one[0])) > 1}
    if not several:
        return {}
    anchors, counts = [anchor for own in several.values() for anchor in own], list(map(len, several.values()))
    states, counties = np.repeat([one[1:] for one in several], counts, axis=0).T
    points, areas = np.array([anchor.point for anchor in anchors]), knowledge.areas
    outside = np.column_stack([areas.states.distance_km(states, points), areas.counties.distance_km(counties, points)])
    cost = np.array(
        [0.7 * one.match - 0.4 * math.log1p(len(one.place.mentions) if one.place else 0) for one in anchors]
    )
    cost += np.nansum(np.log(outside + 5), axis=1)
    spans = (slice(end - count, end) for end, count in zip(np.cumsum(counts).tolist(), counts, strict=True))
    return {one: _Namesakes(points[span], cost[span], outside[span]) for one, span in zip(several, spans, strict=True)}


def _clauses(
    query: Query, readings: list[Reading], namesakes: dict[tuple[str, int, int], _Namesakes], knowledge: Knowledge
) -> list[Clause]:
    options = [knowledge.anchors.of(reading.key) for reading in readings]
    clauses = []
    for index, (reading, anchors) in enumerate(zip(readings, options, strict=True)):
        chosen = [at for at, anchor in enumerate(anchors) if knowledge.serves(anchor.entry, query.record)]
        kept, count = [anchors[at] for at in chosen], len(chosen)
        if count > 1:
            own = namesakes[(reading.key, *query.areas[1:])]
            if count > MOST_ANCHORS:
                others = (group for at, group in enumerate(options) if at != index and len(group) < _MOST_AS_CONTEXT)
                context = [anchor.point for group in others for anchor in group]
                chosen = _likeliest(own, chosen, [*context, *knowledge.points[query.neighbours[:3]]])
            kept = _in_own_area([anchors[at] for at in chosen], own.outside_km[chosen].tolist(), reading)
        clauses.append(Clause(reading, kept, count))
    return clauses


def _likeliest(namesakes: _Namesakes, among: list[int], context: list[Array]) -> list[int]:
    """The namesakes nearest to the record's county and state, and to the other places in its description."""
    cost = namesakes.cost
    if context:
        cost = cost + 0.7 * np.log(cdist(namesakes.points, np.array(context)).min(axis=1) + 8)
    return [among[at] for at in cost[among].argsort(kind="stable")[:MOST_ANCHORS].tolist()]


def _in_own_area(anchors: list[Anchor], outside_km: list[list[float]], reading: Reading) -> list[Anchor]:
    """Where one namesake is in the record's state or county, those far outside it are no rivals."""
    pairs, reach = list(zip(anchors, outside_km, strict=True)), _OUT_OF_AREA_KM + (reading.distance_km or 0)
    for level in (0, 1):
        if any(km[level] < _IN_AREA_KM and anchor.match == EXACT for anchor, km in pairs):
            pairs = [
                (one, km)
                for one, km in pairs
                if km[level] < reach or (km[level] < 5 * reach and one.kind in AREA_KINDS)
            ]
    return [anchor for anchor, _ in pairs]
