"""Measures how well each proposed position fits the names in its description."""

import numpy as np

from ...geodesy import Array
from ...groups import Groups
from ...per_group import apart_km, greatest, least, looked_up, only, spread, total
from ..learn.knowledge import Knowledge
from ..learn.meanings import RELATED, SPELLING
from ..learn.sites import SITE_REACH_KM, is_at_site
from .cases import Cases
from .proposals import Proposals

NAME_FEATURES = (
    "fit", "exact fit", "best fit", "worst fit", "names that fit", "offset fit", "worst offset fit", "nearest name km",
    "listed km", "own fit", "others exact fit", "other name km", "others near", "others far", "size km",
    "size against the others",
)  # fmt: skip
"""The *others* are the clauses other than the one that gave the position."""
SITE_FEATURES = ("site fit", "dense site fit", "farthest site km", "rarest site km", "rarest name count")

# How far each kind of match is believed, and the density of a specimen that its name does not explain.
_TRUST = np.array([1.0, 0.5, 0.4, 0.1])
_UNEXPLAINED = 2e-6
_NEAR_KM, _FAR_KM = 20, 50


def logged(km: Array) -> Array:
    return np.log(km + 0.1)


def name_features(cases: Cases, proposals: Proposals, knowledge: Knowledge) -> dict[str, Array]:
    """The relation model's likelihood of the position, given each clause and the anchors that it may mean."""
    clauses, candidates = cases.clauses, cases.clauses.candidates
    by_proposal, clause = _with_clauses(cases, proposals, np.flatnonzero(clauses.by_clause.sizes))
    by_clause, candidate = clauses.by_clause.take(clause)
    points = spread(by_clause, spread(by_proposal, proposals.point.astype(np.float32)))
    evidence = clauses.evidence(cases.questions, knowledge.model)
    odds = np.exp(evidence.log_likelihood(candidate, points)) / np.float32(_UNEXPLAINED)
    km = apart_km(points, candidates.point.astype(np.float32).take(candidate, axis=0))

    prominence = np.where(candidates.mentions > 0, np.sqrt(np.minimum(candidates.mentions, 9)) / 2, 1)
    fit = np.log1p(by_clause.sum(odds * (_TRUST[candidates.match] * prominence)[candidate]))
    exact_fit = np.log1p(greatest(by_clause, odds * (candidates.match != RELATED)[candidate]))
    is_offset = clauses.reading.has_relation("offset")[clause]
    offsets = only(by_proposal, is_offset)

    # The likelihoods hardly tell 30 km from 300, though a range or a district that near bears a position out.
    is_other = clause != spread(by_proposal, proposals.clause)
    sure_km = np.where((candidates.match < SPELLING)[candidate], km, np.nan)
    astray_km = np.abs(least(by_clause, sure_km) - np.nan_to_num(clauses.reading.distance_km)[clause])
    astray_km[~is_other] = np.nan

    # Of two features that lie together, the smaller is the nearer to the specimen.
    large_km = knowledge.extents.large_km(candidates.anchor, candidates.kind)
    sizes_km = np.where(np.isnan(candidates.radial_km), large_km, candidates.radial_km + 1)
    is_nearby = (sure_km < _FAR_KM) & spread(by_clause, is_other)
    size_km, all_candidates = (
        looked_up(sizes_km, proposals.candidate),
        Groups.of_sizes(by_proposal.sum(by_clause.sizes)),
    )
    return {
        "fit": total(by_proposal, fit),
        "exact fit": total(by_proposal, exact_fit),
        "best fit": greatest(by_proposal, exact_fit),
        "worst fit": least(by_proposal, fit),
        "names that fit": total(by_proposal, exact_fit > 4),
        "offset fit": total(offsets, fit[is_offset]),
        "worst offset fit": least(offsets, fit[is_offset]),
        "nearest name km": logged(least(all_candidates, km)),
        "listed km": least(all_candidates, np.where((candidates.mentions == 0)[candidate], sure_km, np.nan)),
        "own fit": total(by_proposal, fit * ~is_other),
        "others exact fit": total(by_proposal, exact_fit * is_other),
        "other name km": least(by_proposal, astray_km),
        "others near": total(by_proposal, np.nan_to_num(1 / (1 + (astray_km / _NEAR_KM) ** 2))),
        "others far": total(by_proposal, astray_km > _FAR_KM),
        "size km": size_km,
        "size against the others": size_km / least(all_candidates, np.where(is_nearby, sizes_km[candidate], np.nan)),
    }


def site_features(cases: Cases, proposals: Proposals, knowledge: Knowledge) -> dict[str, Array]:
    """How near the position is to where other specimens were collected at the same names."""
    clauses, sites, own_rows = cases.clauses, knowledge.sites, cases.questions.own_row
    names, asked = clauses.reading.key.codes, clauses.by_question.owner
    counts = sites.counts[names] - (own_rows[asked] >= 0)
    rarest_first = np.lexsort((counts, asked))
    has_sites = is_at_site(clauses.reading.distance_km) & (counts > 0)
    by_proposal, clause = _with_clauses(cases, proposals, rarest_first[has_sites[rarest_first]])

    points = spread(by_proposal, proposals.point.astype(np.float32))
    nearest, third = map(logged, sites.nearest_km(names[clause], points, own_rows[asked[clause]]))
    out_of_reach, weights = np.log(SITE_REACH_KM + 0.1), 1 / np.log(counts[clause] + 2)
    rarest = np.where(by_proposal.sizes > 0, by_proposal.starts, -1)
    return {
        "site fit": total(by_proposal, (out_of_reach - nearest) * weights),
        "dense site fit": total(by_proposal, (out_of_reach - third) * weights),
        "farthest site km": greatest(by_proposal, nearest),
        "rarest site km": looked_up(nearest, rarest),
        "rarest name count": looked_up(counts[clause], rarest),
    }


def _with_clauses(cases: Cases, proposals: Proposals, clauses: Array) -> tuple[Groups, Array]:
    """Pairs each proposal with those of the clauses that are its own question's."""
    by_proposal, rows = only(cases.clauses.by_question, clauses).take(proposals.question)
    return by_proposal, clauses[rows]
