"""Describes where each proposed position comes from: a clause and its anchor, or a reference record."""

import numpy as np

from ...geodesy import Array
from ...language.keys import name_parts
from ...language.relations import RELATIONS
from ...per_group import apart_km, greatest, looked_up, spread
from ..learn.knowledge import Knowledge
from .cases import Cases
from .clauses import Clauses
from .proposals import SOURCES, SURVEY, Proposals, shared_names

ORIGIN_FEATURES = (
    "source", "strength", "moved km", "relation", "part", "distance", "is air", "legs", "other distance", "position",
    "namesakes", "name letters", "written kind", "kind", "match", "doubt", "spread", "settlement size", "radial km",
    "neighbour km", "seventh neighbour km", "listed letters", "copies", "places", "rivals to a copy",
)  # fmt: skip
RECORD_FEATURES = ("their misfit", "shared names", "same offsets", "days apart")
CATEGORIES = {
    "source": list(SOURCES),
    "relation": list(RELATIONS),
    "part": ["", "spot", "turning"],
    # Roughly from the smallest to the largest.
    "kind": ["settlement", "building", "spring", "pass", "mountain", "lake", "flat", "coast", "", "ridge", "valley",
             "stream", "road", "island", "reserve", "range", "region", "route"],
}  # fmt: skip
"""These features are the number of a word in its list."""

_ONE_PLACE_KM = 12


def origin_features(cases: Cases, proposals: Proposals, knowledge: Knowledge) -> dict[str, Array]:
    """The clause and the anchor that the proposal comes from."""
    clauses, extents = cases.clauses, knowledge.extents
    reading, candidates = clauses.reading, clauses.candidates
    letters = np.diff(reading.name_span)[:, 0]
    neighbour_km, seventh_km = extents.neighbours_km(candidates.anchor).T
    of_clause = {
        "name letters": letters,
        "written kind": reading.key.compact().each(lambda key: _category("kind", name_parts(key).kind), float),
        "relation": reading.relation.each(lambda word: _category("relation", word), float),
        "part": reading.part.each(lambda word: _category("part", word), float),
        "distance": reading.distance_km,
        "is air": reading.route.each("air".__eq__, float),
        "legs": reading.legs,
        "position": reading.position / reading.names,
        "namesakes": clauses.namesakes,
        "other distance": reading.other_distance_km,
    }
    of_candidate = _among_namesakes(clauses) | {
        "kind": candidates.kind.each(lambda word: _category("kind", word), float),
        "match": candidates.match,
        "doubt": candidates.doubt_km,
        "spread": knowledge.anchors.spreads_km[candidates.anchor],
        "settlement size": extents.settlement_sizes[candidates.anchor],
        "radial km": candidates.radial_km,
        "neighbour km": neighbour_km,
        "seventh neighbour km": seventh_km,
        "listed letters": extents.name_lengths[candidates.anchor] - spread(clauses.by_clause, letters),
    }
    return (
        {"source": proposals.source, "strength": proposals.strength, "moved km": proposals.moved_km}
        | {name: looked_up(values, proposals.clause) for name, values in of_clause.items()}
        | {name: looked_up(values, proposals.candidate) for name, values in of_candidate.items()}
    )


def _category(feature: str, word: str) -> float:
    return CATEGORIES[feature].index(word) if word in CATEGORIES[feature] else np.nan


def _among_namesakes(clauses: Clauses) -> dict[str, Array]:
    """For each candidate, counts those that match its name as well as it does.

    Gazetteers that overlap list a well-known place several times. Such copies vouch for it, and are no rivals.
    """
    candidates = clauses.candidates
    by_candidate, others = clauses.by_clause.take(clauses.by_clause.owner)
    is_copy = apart_km(spread(by_candidate, candidates.point), candidates.point[others]) < _ONE_PLACE_KM
    is_as_good = candidates.match[others] <= spread(by_candidate, candidates.match)
    copies = by_candidate.sum(is_copy & is_as_good)
    return {
        "copies": copies,
        "places": by_candidate.sum(is_as_good / copies[others]),
        "rivals to a copy": by_candidate.sum(~is_copy & is_as_good) / copies,
    }


def record_features(cases: Cases, proposals: Proposals, knowledge: Knowledge) -> dict[str, Array]:
    """How like the description is to that of the record that the proposal comes from, and how sound that record is."""
    has_record = (proposals.row >= 0) & (proposals.source != SURVEY)
    asked, rows = proposals.question[has_record], proposals.row[has_record]
    by_record, clause, their_keys = shared_names(asked, rows, cases, knowledge)
    ours, theirs = cases.clauses.stated, knowledge.descriptions.readings
    mismatch = np.abs(np.nan_to_num(ours.distance_km)[clause] - np.nan_to_num(theirs.distance_km[their_keys]))
    mismatch += np.nan_to_num(ours.bearing, nan=-1)[clause] != np.nan_to_num(theirs.bearing[their_keys], nan=-1)
    features = {
        "their misfit": np.nan_to_num(knowledge.anchors.misfits_km[rows], posinf=np.nan),
        "shared names": by_record.sizes / np.maximum(cases.clauses.by_question.sizes[asked], 1),
        "same offsets": greatest(by_record, mismatch),
        "days apart": knowledge.trips.days_apart(cases.questions.day[asked], rows),
    }
    at = np.where(has_record, has_record.cumsum() - 1, -1)
    return {name: looked_up(values, at) for name, values in features.items()}
