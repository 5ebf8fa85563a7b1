"""Measures how well each proposed position fits everything that its record says. No feature is tied to a region.

Distances are logged. A feature that does not apply is NaN, which the trees treat as a value of its own.
"""

from collections.abc import Sequence

import numpy as np

from ...evidence.area import COUNTY, STATE, AreaEvidence
from ...geodesy import Array
from ...groups import Groups
from ...language.relations import RELATIONS
from ...per_group import apart_km, greatest, least, looked_up, only, spread, total
from ..learn.knowledge import Knowledge
from ..learn.meanings import RELATED
from ..learn.sites import SITE_REACH_KM, is_at_site
from .cases import Cases
from .line_features import LINE_FEATURES, line_features
from .map_features import GROUND_FEATURES, ground_features, named_areas
from .proposals import SOURCES, SURVEY, Proposals, shared_names

Features = dict[str, Array]

# These are also given as the gap to the question's best proposal.
_COMPARED = ("fit", "exact fit", "offset fit", "site fit", "crowd 1.5", "crowd 8", "county km",
             "agreement 1", "agreement 5", "rarest site km")  # fmt: skip
FEATURES = (
    "fit", "exact fit", "best fit", "worst fit", "names that fit", "offset fit", "worst offset fit", "nearest name km",
    "site fit", "dense site fit", "farthest site km", "rarest site km", "rarest name count",
    "crowd 0.3", "crowd 1.5", "crowd 8", "agreement 1", "agreement 5", "best cosine within 1 km", "most similar km",
    "survey km", "itinerary km", "county km", "state km",
    *(f"{name}, against the best" for name in _COMPARED),
    "length", "clauses", "unknown names", "shortest offset", "unknown offset", "best cosine",
    "second cosine", "proposals",
    "source", "strength", "relation", "distance", "is air", "legs", "position", "namesakes", "other distance",
    "kind", "match", "doubt", "spread",
    "their uncertainty", "shared names", "same offsets", "days apart",
    "county points", "area km", "unread km", "settlement size", "radial km", "neighbour km", "seventh neighbour km",
    "name letters", "listed letters", "named area km", "moved km",
    *GROUND_FEATURES, *LINE_FEATURES,
)  # fmt: skip
CATEGORIES = {
    "source": list(SOURCES),
    "relation": list(RELATIONS),
    # Roughly from the smallest to the largest.
    "kind": ["settlement", "building", "spring", "pass", "mountain", "lake", "flat", "coast", "", "ridge", "valley",
             "stream", "road", "island", "reserve", "range", "region", "route"],
}  # fmt: skip
"""These features are the number of a word in its list."""

# How far each kind of match is believed, and the density of a specimen that its name does not explain.
_TRUST = np.array([1.0, 0.5, 0.4, 0.1])
_UNEXPLAINED = 2e-6
_FEWEST_TO_SHOW_AN_AREA = 3


def measure(cases: Cases, proposals: Proposals, knowledge: Knowledge, names: Sequence[str] = FEATURES) -> Array:
    """A row for each proposal, and a column for each of the named features."""
    judge = _Judge(cases, proposals, knowledge)
    features = judge.names() | judge.sites() | judge.similar_records() | judge.other_proposals() | judge.areas()
    by_question = judge.by_question
    for name in _COMPARED:
        best = least if name.endswith("km") else greatest
        features[f"{name}, against the best"] = features[name] - spread(by_question, best(by_question, features[name]))
    features |= {name: spread(by_question, values) for name, values in judge.question().items()}
    features |= judge.origin() | judge.origin_record() | ground_features(cases, proposals, by_question)
    features |= line_features(cases.lines, proposals.question, proposals.point)
    return np.array([features[name] for name in names], np.float32).T


def _logged(km: Array) -> Array:
    return np.log(km + 0.1)


def _category(feature: str, word: str) -> float:
    return CATEGORIES[feature].index(word) if word in CATEGORIES[feature] else np.nan


class _Judge:
    """Each method gives one family of features."""

    def __init__(self, cases: Cases, proposals: Proposals, knowledge: Knowledge) -> None:
        self._cases, self._proposals, self._knowledge = cases, proposals, knowledge
        self.by_question = proposals.by_question(len(cases))
        self._points = proposals.point.astype(np.float32)  # Good to half a metre.

    def names(self) -> Features:
        """The relation model's likelihood of the position, given each clause and the anchors that it may mean."""
        clauses, candidates = self._cases.clauses, self._cases.clauses.candidates
        by_proposal, clause = self._with_clauses(np.flatnonzero(clauses.by_clause.sizes))
        by_clause, candidate = clauses.by_clause.take(clause)
        points = spread(by_clause, spread(by_proposal, self._points))
        evidence = clauses.evidence(self._cases.questions, self._knowledge.model)
        odds = np.exp(evidence.log_likelihood(candidate, points)) / np.float32(_UNEXPLAINED)

        prominence = np.where(candidates.mentions > 0, np.sqrt(np.minimum(candidates.mentions, 9)) / 2, 1)
        fit = np.log1p(by_clause.sum(odds * (_TRUST[candidates.match] * prominence)[candidate]))
        exact_fit = np.log1p(greatest(by_clause, odds * (candidates.match != RELATED)[candidate]))
        nearest_km = least(by_clause, apart_km(points, candidates.point.astype(np.float32).take(candidate, axis=0)))
        is_offset = clauses.reading.has_relation("offset")[clause]
        offsets = only(by_proposal, is_offset)
        return {
            "fit": total(by_proposal, fit),
            "exact fit": total(by_proposal, exact_fit),
            "best fit": greatest(by_proposal, exact_fit),
            "worst fit": least(by_proposal, fit),
            "names that fit": total(by_proposal, exact_fit > 4),
            "offset fit": total(offsets, fit[is_offset]),
            "worst offset fit": least(offsets, fit[is_offset]),
            "nearest name km": _logged(least(by_proposal, nearest_km)),
        }

    def sites(self) -> Features:
        """How near the position is to where other specimens were collected at the same names."""
        clauses, sites, own_rows = self._cases.clauses, self._knowledge.sites, self._cases.questions.own_row
        names, asked = clauses.reading.key.codes, clauses.by_question.owner
        counts = sites.counts[names] - (own_rows[asked] >= 0)
        rarest_first = np.lexsort((counts, asked))
        has_sites = is_at_site(clauses.reading.distance_km) & (counts > 0)
        by_proposal, clause = self._with_clauses(rarest_first[has_sites[rarest_first]])

        points = spread(by_proposal, self._points)
        nearest, third = map(_logged, sites.nearest_km(names[clause], points, own_rows[asked[clause]]))
        out_of_reach, weights = np.log(SITE_REACH_KM + 0.1), 1 / np.log(counts[clause] + 2)
        rarest = np.where(by_proposal.sizes > 0, by_proposal.starts, -1)
        return {
            "site fit": total(by_proposal, (out_of_reach - nearest) * weights),
            "dense site fit": total(by_proposal, (out_of_reach - third) * weights),
            "farthest site km": greatest(by_proposal, nearest),
            "rarest site km": looked_up(nearest, rarest),
            "rarest name count": looked_up(counts[clause], rarest),
        }

    def similar_records(self) -> Features:
        """How closely the records with similar descriptions crowd about the position."""
        rows, cosines = self._cases.neighbours
        theirs = looked_up(self._knowledge.points, rows, 0).astype(np.float32)
        x, y, z = (spread(self.by_question, theirs[..., axis]) - self._points[:, axis, None] for axis in range(3))
        squared_km = x**2 + y**2 + z**2
        weights = spread(self.by_question, cosines**3 / ((cosines**3).sum(axis=1, keepdims=True) + 1e-9))
        cosines = spread(self.by_question, cosines)
        crowds = {f"crowd {km:g}": (weights / (1 + squared_km / km**2)).sum(axis=1) for km in (0.3, 1.5, 8)}
        return crowds | {
            "best cosine within 1 km": ((squared_km < 1) * cosines).max(axis=1),
            "most similar km": np.where(cosines[:, 0] > 0, _logged(np.sqrt(squared_km[:, 0])), np.nan),
        }

    def other_proposals(self) -> Features:
        """How many of the question's other proposals agree, and how far off its survey reference and its trip lie."""
        cases, proposals = self._cases, self._proposals
        is_survey = proposals.source == SURVEY
        by_proposal, km = self._distances_to(self.by_question, self._points)
        surveyed = self._distances_to(only(self.by_question, is_survey), self._points[is_survey])
        visited = self._distances_to(cases.by_trip, self._knowledge.points[cases.trip_rows].astype(np.float32))
        return {
            "agreement 1": by_proposal.sum(1 / (1 + km**2)) - 1,
            "agreement 5": by_proposal.sum(1 / (1 + (km / 5) ** 2)) - 1,
            "survey km": _logged(least(*surveyed)),
            "itinerary km": _logged(least(*visited)),
        }

    def areas(self) -> Features:
        """How far the position is outside the record's county and its state, which sets their likelihood."""
        areas, questions, proposals = self._knowledge.areas, self._cases.questions, self._proposals
        county = AreaEvidence(areas.counties.points, COUNTY, questions.county)
        state = AreaEvidence(areas.states.points, STATE, questions.state)
        names_an_area, holder = named_areas(self._cases, self._knowledge, proposals.question, proposals.point)
        radials_km = self._cases.clauses.candidates.radial_km
        return {
            "named area km": np.where(names_an_area, looked_up(radials_km, holder, -1), np.nan),
            "county km": np.log(county.outside_km(proposals.question, proposals.point)),
            "state km": np.log(state.outside_km(proposals.question, proposals.point)),
        }

    def question(self) -> Features:
        """What the description is like. These have one value for each question."""
        cases, clauses = self._cases, self._cases.clauses
        by_question, distance_km = clauses.by_question, clauses.reading.distance_km
        unread = self._knowledge.descriptions.unread
        by_description, phrases = unread.rows_of(cases.questions.description)
        return self._area_sizes() | {
            "unread km": greatest(by_description, unread.km[phrases]),
            "length": cases.questions.description_lengths,
            "clauses": by_question.sizes,
            "unknown names": by_question.sum(~cases.is_known),
            "shortest offset": least(by_question, np.where(distance_km > 0, distance_km, np.nan)),
            "unknown offset": greatest(by_question, np.where(cases.is_known, np.nan, np.nan_to_num(distance_km))),
            "best cosine": cases.neighbours.cosines[:, 0],
            "second cosine": cases.neighbours.cosines[:, 1],
            "proposals": self.by_question.sizes,
        }

    def _area_sizes(self) -> Features:
        """How well the record's county is known, and the width of the smallest of its areas that is."""
        areas, questions = self._knowledge.areas, self._cases.questions
        levels = (
            (areas.countries, questions.country),
            (areas.states, questions.state),
            (areas.counties, questions.county),
        )
        km = np.full(len(questions), np.nan)
        for level, own in levels:
            counts, across_km = level.points.sizes(own)
            km = np.where(counts >= _FEWEST_TO_SHOW_AN_AREA, across_km, km)
        return {"county points": counts, "area km": km}

    def origin(self) -> Features:
        """The clause and the anchor that the proposal comes from."""
        clauses, proposals = self._cases.clauses, self._proposals
        reading, candidates = clauses.reading, clauses.candidates
        extents = self._knowledge.extents
        letters = np.diff(reading.name_span)[:, 0]
        neighbour_km, seventh_km = extents.neighbours_km(candidates.anchor).T
        of_clause = {
            "name letters": letters,
            "relation": reading.relation.each(lambda word: _category("relation", word), float),
            "distance": reading.distance_km,
            "is air": reading.route.each("air".__eq__, float),
            "legs": reading.legs,
            "position": reading.position / reading.names,
            "namesakes": clauses.namesakes,
            "other distance": reading.other_distance_km,
        }
        of_candidate = {
            "kind": candidates.kind.each(lambda word: _category("kind", word), float),
            "match": candidates.match,
            "doubt": candidates.doubt_km,
            "spread": self._knowledge.anchors.spreads_km[candidates.anchor],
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

    def origin_record(self) -> Features:
        """How like the description is to that of the record that the proposal comes from."""
        cases, proposals, knowledge = self._cases, self._proposals, self._knowledge
        has_record = (proposals.row >= 0) & (proposals.source != SURVEY)
        asked, rows = proposals.question[has_record], proposals.row[has_record]
        by_record, clause, their_keys = shared_names(asked, rows, cases, knowledge)
        ours, theirs = cases.clauses.stated, knowledge.descriptions.readings
        mismatch = np.abs(np.nan_to_num(ours.distance_km)[clause] - np.nan_to_num(theirs.distance_km[their_keys]))
        mismatch += np.nan_to_num(ours.bearing, nan=-1)[clause] != np.nan_to_num(theirs.bearing[their_keys], nan=-1)
        features = {
            "their uncertainty": knowledge.reference.uncertainty_m[rows],
            "shared names": by_record.sizes / np.maximum(cases.clauses.by_question.sizes[asked], 1),
            "same offsets": greatest(by_record, mismatch),
            "days apart": knowledge.trips.days_apart(cases.questions.day[asked], rows),
        }
        at = np.where(has_record, has_record.cumsum() - 1, -1)
        return {name: looked_up(values, at) for name, values in features.items()}

    def _with_clauses(self, clauses: Array) -> tuple[Groups, Array]:
        """Pairs each proposal with those of the clauses that are its own question's."""
        by_proposal, rows = only(self._cases.clauses.by_question, clauses).take(self._proposals.question)
        return by_proposal, clauses[rows]

    def _distances_to(self, by_question: Groups, points: Array) -> tuple[Groups, Array]:
        """From each proposal to each of its question's points."""
        by_proposal, rows = by_question.take(self._proposals.question)
        return by_proposal, apart_km(spread(by_proposal, self._points), points.take(rows, axis=0))
