"""Measures how well each proposed position fits everything that its record says. No feature is tied to a region.

Distances are logged. A feature that does not apply is NaN, which the trees treat as a value of its own.
"""

from collections.abc import Sequence

import numpy as np

from ...evidence.area import COUNTY, STATE, AreaEvidence
from ...geodesy import Array
from ...groups import Groups
from ...language.keys import name_key
from ...per_group import apart_km, greatest, least, looked_up, only, spread
from ..learn.knowledge import Knowledge
from .cases import Cases
from .line_features import LINE_FEATURES, line_features
from .map_features import GROUND_FEATURES, ground_features, named_areas
from .name_features import NAME_FEATURES, SITE_FEATURES, logged, name_features, site_features
from .origin_features import ORIGIN_FEATURES, RECORD_FEATURES, origin_features, record_features
from .proposals import SURVEY, Proposals

Features = dict[str, Array]

# These are also given as the gap to the question's best proposal.
_COMPARED = ("fit", "exact fit", "offset fit", "site fit", "crowd 1.5", "crowd 8", "county km",
             "agreement 1", "agreement 5")  # fmt: skip
FEATURES = (
    *NAME_FEATURES, *SITE_FEATURES,
    "crowd 0.3", "crowd 1.5", "crowd 8", "best cosine within 1 km", "most similar km",
    "agreement 1", "agreement 5", "other sources", "survey km", "itinerary km",
    "county km", "state km", "county name km", "named area km",
    *(f"{name}, against the best" for name in _COMPARED),
    "length", "clauses", "unknown names", "shortest offset", "unknown offset", "unread km", "best cosine",
    "second cosine", "neighbours misfit", "proposals", "county points", "area km",
    *ORIGIN_FEATURES, *RECORD_FEATURES, *GROUND_FEATURES, *LINE_FEATURES,
)  # fmt: skip

_FEWEST_TO_SHOW_AN_AREA = 3


def measure(cases: Cases, proposals: Proposals, knowledge: Knowledge, names: Sequence[str] = FEATURES) -> Array:
    """A row for each proposal, and a column for each of the named features."""
    judge = _Judge(cases, proposals, knowledge)
    features = name_features(cases, proposals, knowledge) | site_features(cases, proposals, knowledge)
    features |= judge.similar_records() | judge.other_proposals() | judge.areas()
    by_question = judge.by_question
    for name in _COMPARED:
        best = least if name.endswith("km") else greatest
        features[f"{name}, against the best"] = features[name] - spread(by_question, best(by_question, features[name]))
    features |= {name: spread(by_question, values) for name, values in judge.question().items()}
    features |= origin_features(cases, proposals, knowledge) | record_features(cases, proposals, knowledge)
    features |= ground_features(cases, proposals, by_question)
    features |= line_features(cases.lines, proposals.question, proposals.point)
    return np.array([features[name] for name in names], np.float32).T


class _Judge:
    """Each method gives one family of features."""

    def __init__(self, cases: Cases, proposals: Proposals, knowledge: Knowledge) -> None:
        self._cases, self._proposals, self._knowledge = cases, proposals, knowledge
        self.by_question = proposals.by_question(len(cases))
        self._points = proposals.point.astype(np.float32)  # Good to half a metre.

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
            "most similar km": np.where(cosines[:, 0] > 0, logged(np.sqrt(squared_km[:, 0])), np.nan),
        }

    def other_proposals(self) -> Features:
        """How many of the question's other proposals agree, and how far off its survey reference and its trip lie."""
        cases, proposals = self._cases, self._proposals
        is_survey = proposals.source == SURVEY
        by_proposal, others = self.by_question.take(proposals.question)
        squared_km = apart_km(spread(by_proposal, self._points), self._points.take(others, axis=0)) ** 2
        source = proposals.source.astype(np.int8)
        surveyed = self._distances_to(only(self.by_question, is_survey), self._points[is_survey])
        visited = self._distances_to(cases.by_trip, self._knowledge.points[cases.trip_rows].astype(np.float32))
        return {
            "agreement 1": by_proposal.sum(1 / (1 + squared_km)) - 1,
            "agreement 5": by_proposal.sum(1 / (1 + squared_km / 5**2)) - 1,
            "other sources": by_proposal.sum((spread(by_proposal, source) != source[others]) / (1 + squared_km / 2**2)),
            "survey km": logged(least(*surveyed)),
            "itinerary km": logged(least(*visited)),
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
            "county name km": self._from_the_county_name_km(),
        }

    def _from_the_county_name_km(self) -> Array:
        """To a listed place that has the name of the record's county: its seat, or the middle of a district."""
        gazetteer, counties = self._knowledge.gazetteer, self._cases.questions.records.county.compact()
        codes = spread(self.by_question, counties.each(lambda name: gazetteer.code_of.get(name_key(name), -1), int))
        km = np.full(len(codes), np.nan)
        if len(rows := np.flatnonzero(codes >= 0)):
            km[rows] = gazetteer.nearest(codes[rows], self._proposals.point[rows])[1]
        return km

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
            "neighbours misfit": self._neighbours_misfit(),
            "proposals": self.by_question.sizes,
        }

    def _neighbours_misfit(self) -> Array:
        """How far the similar records lie from their own names, which shows how loosely such labels are placed."""
        rows, cosines = self._cases.neighbours
        km = looked_up(self._knowledge.anchors.misfits_km, rows)
        can_tell = np.isfinite(km)
        weights = can_tell * (cosines + 0.1)
        logs = np.log(np.where(can_tell, km, 0) + 0.5)
        return (logs * weights).sum(axis=1) / np.where(can_tell.any(axis=1), weights.sum(axis=1), np.nan)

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

    def _distances_to(self, by_question: Groups, points: Array) -> tuple[Groups, Array]:
        """From each proposal to each of its question's points."""
        by_proposal, rows = by_question.take(self._proposals.question)
        return by_proposal, apart_km(spread(by_proposal, self._points), points.take(rows, axis=0))
