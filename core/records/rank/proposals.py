"""Proposes positions for a description: from each name and its offset, from similar descriptions, and more."""

from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import ArrayLike

from ...geodesy import EARTH_RADIUS_KM, Array, cartesian
from ...groups import Groups
from ...language.readings import Readings
from ...per_group import apart_km, best_rows, checksums, joined, only, spread, taken
from ..learn.knowledge import Knowledge
from ..learn.meanings import EXACT, RELATED
from .cases import Cases
from .ground import Ground
from .line_positions import LINE_SOURCES, Positions
from .line_proposals import propose_on_lines, superseded
from .line_tracing import travelled
from .moving import moved

SOURCES = ("named", "similar", "shifted", "between", "survey", "itinerary", *LINE_SOURCES)
NAMED, SIMILAR, SHIFTED, BETWEEN, SURVEY, ITINERARY, FIRST_ON_A_LINE = range(7)
_MOST_PROPOSALS = 40
_MOST_NAMED = 22
_MOST_SIMILAR = 10
_SHIFTED_AMONG = 6
_MOST_SHIFTED = 4
_MOST_FROM_TRIP = 3
_MOST_FROM_LAYER = 3
_SAME_KM = 0.02
_SIMILAR_ENOUGH = 0.4
_ROAD_SHARE = 0.8
_OPPOSITE_WITHIN = 45
_SAME_PLACE_KM = 10


@dataclass(frozen=True, eq=False)
class Proposals:
    """One row for each proposed position. Where a clause, candidate or row does not apply, it is -1."""

    question: Array
    point: Array
    source: Array
    clause: Array
    candidate: Array
    far_end: Array
    """The second candidate of a position that lies between two."""
    row: Array
    """The reference record that it comes from."""
    strength: Array
    """The record's similarity, the share of the stated distance, half the way between, or the miles counted."""
    moved_km: Array
    """How far a position from a name was moved to fit the areas and the terrain, or 0."""

    def __len__(self) -> int:
        return len(self.question)

    def by_question(self, count: int) -> Groups:
        return Groups(np.bincount(self.question, minlength=count))

    def as_positions(self) -> Positions:
        """With the sources numbered as the lines number them, so that any other is negative."""
        positions = Positions(*(getattr(self, column.name) for column in fields(Positions)))
        return replace(positions, source=self.source - FIRST_ON_A_LINE)


def propose(cases: Cases, knowledge: Knowledge) -> Proposals:
    """Each question's proposals together. A question that gives too little to go on gets none."""
    shifted = _shifted(cases, knowledge)
    parts = [
        _from_survey_layer(cases, knowledge),
        _from_surveyed_records(cases, knowledge),
        _between(cases),
        _from_names(cases, knowledge),
        _unless_shifted(_from_similar(cases, knowledge), shifted, cases),
        shifted,
        _from_trip(cases, knowledge),
    ]
    proposals = joined(parts)
    spots = checksums(proposals.question, proposals.source, *(proposals.point // _SAME_KM).T)
    proposals = _first(taken(proposals, np.sort(np.unique(spots, return_index=True)[1])), _MOST_PROPOSALS)
    if cases.ground:
        proposals = _with_the_maps(proposals, cases, cases.ground, knowledge)

    # With no known name, only a survey reference or nearly the same description will do.
    is_footing = np.isin(proposals.source, (NAMED, SURVEY)) | (proposals.source >= FIRST_ON_A_LINE)
    has_footing = proposals.by_question(len(cases)).any(is_footing)
    has_twin = (cases.clauses.by_question.sizes > 0) & (cases.neighbours.cosines[:, 0] >= _SIMILAR_ENOUGH)
    return taken(proposals, np.flatnonzero((has_footing | has_twin)[proposals.question]))


def _with_the_maps(proposals: Proposals, cases: Cases, ground: Ground, knowledge: Knowledge) -> Proposals:
    """Adds positions on the roads and streams, and those from names as the areas and the terrain would have them."""
    named = np.flatnonzero(proposals.source == NAMED)
    relation = cases.clauses.evidence(cases.questions, knowledge.model)
    origins = taken(proposals, named)
    rows, points, is_refuted = moved(cases, ground, relation, origins.question, origins.candidate, origins.point)
    origins = taken(origins, rows)
    parts = [replace(origins, point=points, moved_km=apart_km(points, origins.point))]
    is_kept = np.ones(len(proposals), bool)
    is_kept[named[rows[is_refuted]]] = False
    if cases.lines:
        height_fit = ground.height.log_likelihood if ground.height else None
        found = propose_on_lines(cases.lines, proposals.as_positions(), height_fit)
        origin = found.clause, found.candidate, -1, found.row, found.strength
        parts.append(_proposals(found.source + FIRST_ON_A_LINE, found.question, found.point, *origin))
        is_kept &= ~superseded(cases.lines, proposals.as_positions(), found)
    proposals = joined([taken(proposals, np.flatnonzero(is_kept)), *parts])
    return taken(proposals, proposals.question.argsort(kind="stable"))


def _proposals(
    source: ArrayLike,
    question: Array,
    point: Array,
    clause: ArrayLike = -1,
    candidate: ArrayLike = -1,
    far_end: ArrayLike = -1,
    row: ArrayLike = -1,
    strength: ArrayLike = np.nan,
) -> Proposals:
    columns = (source, clause, candidate, far_end, row, strength, 0.0)
    return Proposals(question, point, *(np.broadcast_to(one, question.shape) for one in columns))


def _first(proposals: Proposals, most: int) -> Proposals:
    """Each question's first few, in the order of the questions."""
    order = proposals.question.argsort(kind="stable")
    return taken(proposals, order[proposals.by_question(0).ranks() < most])


def _from_names(cases: Cases, knowledge: Knowledge) -> Proposals:
    """At each candidate, or along the stated bearing from it."""
    clauses, candidates = cases.clauses, cases.clauses.candidates
    clause = clauses.by_clause.owner
    reading = clauses.reading.take(clause)
    has_bearing, has_distance = ~np.isnan(reading.bearing), reading.distance_km > 0
    is_side, radial_km = reading.has_relation("side"), np.nan_to_num(candidates.radial_km)
    is_by_road = reading.route.each("road".__eq__, bool) & (reading.distance_km > 3) & (reading.legs < 2)

    # Up to two distances for each: a road winds, and "north of X" may be just outside X or some way off.
    side_km = np.where(radial_km > 0, radial_km, np.where(candidates.is_extended, 2.0, 0.5))
    first_km = np.select([~has_bearing, has_distance, is_side], [0, reading.distance_km, side_km], radial_km + 1.2)
    second_km = np.select(
        [~has_bearing, is_by_road, has_distance | is_side],
        [np.nan, _ROAD_SHARE * reading.distance_km, np.nan],
        radial_km + 4,
    )
    # Every clause's likeliest candidate comes before any clause's second.
    order = clauses.by_clause.ranks().argsort(kind="stable")
    # The place that a distance runs toward is not where the specimen was.
    order = order[~np.isin(clause[order], clauses.toward[clauses.by_clause.any(candidates.match == EXACT)])]
    order = order[~_is_a_guess_at_a_listed_place(cases, knowledge)[order]]
    steps_km = np.column_stack([first_km, second_km])[order]
    candidate, km = order[np.nonzero(~np.isnan(steps_km))[0]], steps_km[~np.isnan(steps_km)]

    points, moves = candidates.point[candidate], has_bearing[candidate]
    points[moves] = travelled(points[moves], reading.bearing[candidate[moves]], km[moves])
    share = km / np.where(has_bearing & has_distance, reading.distance_km, np.nan)[candidate]
    question = clauses.by_question.owner[clause[candidate]]
    return _first(_proposals(NAMED, question, points, clause[candidate], candidate, strength=share), _MOST_NAMED)


def _is_a_guess_at_a_listed_place(cases: Cases, knowledge: Knowledge) -> Array:
    """Whether each candidate is placed by one record such as "north of Kelby", where a gazetteer lists Kelby."""
    by_clause, candidates, anchors = cases.clauses.by_clause, cases.clauses.candidates, knowledge.anchors
    lone = np.flatnonzero(anchors.record_counts[candidates.anchor] == 1)
    keys = anchors.mentions.reading_keys[anchors.by_place.starts[candidates.anchor[lone]]]
    lone = lone[knowledge.descriptions.readings.relation.take(keys).is_in("side", "direction")]
    by_lone, others = by_clause.take(by_clause.owner[lone])
    is_near = apart_km(spread(by_lone, candidates.point[lone]), candidates.point[others]) < _SAME_PLACE_KM
    is_guess = np.zeros(len(candidates.anchor), bool)
    is_guess[lone] = by_lone.any(is_near & (candidates.mentions[others] == 0) & (candidates.match[others] == EXACT))
    return is_guess


def _between(cases: Cases) -> Proposals:
    """Midway between the two ends, taking the pair of their candidates that lie closest."""
    clauses, candidates = cases.clauses, cases.clauses.candidates
    is_end = clauses.reading.has_relation("between")
    ends, end_clauses = only(clauses.by_question, is_end), np.flatnonzero(is_end)
    asked = np.flatnonzero(ends.sizes >= 2)
    near_clause, far_clause = end_clauses[ends.starts[asked]], end_clauses[ends.starts[asked] + 1]

    by_asked, near = clauses.by_clause.take(near_clause)
    by_near, far = clauses.by_clause.take(spread(by_asked, far_clause))
    near, pairs = spread(by_near, near), Groups.of_sizes(by_asked.sum(by_near.sizes))
    km = apart_km(candidates.point[near], candidates.point[far])
    km[(candidates.match[near] == RELATED) | (candidates.match[far] == RELATED)] = np.nan
    closest = best_rows(pairs, -km)
    asked, near_clause, closest = asked[closest >= 0], near_clause[closest >= 0], closest[closest >= 0]
    middle = candidates.point[near[closest]] + candidates.point[far[closest]]
    middle *= EARTH_RADIUS_KM / np.linalg.norm(middle, axis=1, keepdims=True)
    return _proposals(BETWEEN, asked, middle, near_clause, near[closest], far[closest], strength=km[closest] / 2)


def _may_follow_records(cases: Cases) -> Array:
    """Survey references that look alike are miles apart."""
    return ~cases.has_survey | (cases.clauses.by_question.sizes > 0)


def _from_similar(cases: Cases, knowledge: Knowledge) -> Proposals:
    rows, cosines = cases.neighbours
    question, rank = np.nonzero((rows[:, :_MOST_SIMILAR] >= 0) & _may_follow_records(cases)[:, None])
    is_kept = ~_is_opposite(question, rows[question, rank], cases, knowledge)
    question, rank = question[is_kept], rank[is_kept]
    row = rows[question, rank]
    return _proposals(SIMILAR, question, knowledge.points[row], row=row, strength=cosines[question, rank])


def _unless_shifted(similar: Proposals, shifted: Proposals, cases: Cases) -> Proposals:
    """A label that says only "1 km S of Kelby" is not put on the record from 2 km south."""
    is_shifted = np.isin(checksums(similar.question, similar.row), checksums(shifted.question, shifted.row))
    return taken(similar, np.flatnonzero(~is_shifted | (cases.clauses.by_question.sizes[similar.question] > 1)))


def _is_opposite(questions: Array, rows: Array, cases: Cases, knowledge: Knowledge) -> Array:
    """Whether each row lies on the other side of a place from its question, by every name that the two share."""
    has_heading = cases.clauses.by_question.any(~np.isnan(cases.clauses.stated.bearing))[questions]
    by_row, clause, theirs = shared_names(questions[has_heading], rows[has_heading], cases, knowledge)
    turn = np.abs(cases.clauses.stated.bearing[clause] - knowledge.descriptions.readings.bearing[theirs])
    is_opposite = np.zeros(len(rows), bool)
    is_opposite[has_heading] = (by_row.sizes > 0) & ~by_row.any(~(np.abs(turn - 180) <= _OPPOSITE_WITHIN))
    return is_opposite


def _shifted(cases: Cases, knowledge: Knowledge) -> Proposals:
    """From a similar record "3 km N of X" to this one's "5 km N of X"."""
    clauses, (rows, cosines) = cases.clauses, cases.neighbours
    is_offset = clauses.reading.has_relation("offset")
    question, rank = np.nonzero((rows[:, :_SHIFTED_AMONG] >= 0) & clauses.by_question.any(is_offset)[:, None])
    by_neighbour, clause, their_keys = shared_names(question, rows[question, rank], cases, knowledge)
    ours, theirs = clauses.reading.take(clause), knowledge.descriptions.readings.take(their_keys)
    # Two posts on one road differ along it.
    is_same_road = (clauses.toward[clause] >= 0) & theirs.has_relation("distance")
    stated = replace(clauses.stated.take(clause), bearing=ours.bearing)
    step = _offset(stated) - _offset(replace(theirs, bearing=np.where(is_same_road, ours.bearing, theirs.bearing)))
    is_shifted = is_offset[clause] & (theirs.has_relation("offset", "listed", "at") | is_same_road)
    is_shifted &= np.abs(step) > 0.05

    neighbour, step = by_neighbour.owner[is_shifted], step[is_shifted]
    question, rank = question[neighbour], rank[neighbour]
    row = rows[question, rank]
    points = travelled(knowledge.points[row], np.angle(step, deg=True), np.abs(step))
    shifted = _proposals(SHIFTED, question, points, clause[is_shifted], row=row, strength=cosines[question, rank])
    return _first(shifted, _MOST_SHIFTED)


def _offset(readings: Readings) -> Array:
    """As north + east·i, in km."""
    return np.nan_to_num(readings.distance_km) * np.exp(1j * np.radians(np.nan_to_num(readings.bearing)))


def shared_names(questions: Array, rows: Array, cases: Cases, knowledge: Knowledge) -> tuple[Groups, Array, Array]:
    """For each question and the reference row beside it: the clauses whose names that row has too, and its readings."""
    descriptions = knowledge.descriptions
    by_pair, clause = cases.clauses.by_question.take(questions)
    by_clause, theirs = descriptions.by_description.take(spread(by_pair, knowledge.description_of_row[rows]))
    is_same = descriptions.readings.key.codes[theirs] == spread(by_clause, cases.clauses.reading.key.codes[clause])
    same = only(by_clause, is_same)
    is_shared = same.sizes > 0
    return only(by_pair, is_shared), clause[is_shared], theirs[is_same][same.starts[is_shared]]


def _from_trip(cases: Cases, knowledge: Knowledge) -> Proposals:
    asked = np.flatnonzero(_may_follow_records(cases))
    by_asked, firsts = cases.by_trip.take(asked, _MOST_FROM_TRIP)
    row = cases.trip_rows[firsts]
    return _proposals(ITINERARY, spread(by_asked, asked), knowledge.points[row], row=row)


def _from_survey_layer(cases: Cases, knowledge: Knowledge) -> Proposals:
    layer = knowledge.survey_layer
    found = [
        (question, *position)
        for question, survey in cases.surveys.items()
        for position in (layer.locate(survey)[:_MOST_FROM_LAYER] if layer else ())
    ]
    question, latitude, longitude = np.array(found).reshape(-1, 3).T
    return _proposals(SURVEY, question.astype(int), cartesian(latitude, longitude), strength=0.0)


def _from_surveyed_records(cases: Cases, knowledge: Knowledge) -> Proposals:
    asked = np.array(list(cases.surveys), int)
    counted = knowledge.survey_neighbours.locate(list(cases.surveys.values()), cases.questions.own_row[asked])
    return _proposals(SURVEY, asked[counted.surveys], counted.points, row=counted.rows, strength=counted.miles_away)
