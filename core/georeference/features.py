"""Measures how well each proposed position fits everything that its record says. No measure is tied to a region."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..geodesy import EARTH_RADIUS_KM, Array
from ..locate.evidence import evidence_about
from ..locate.relation_model import likelihoods, shipped_model
from ..text.relations import RELATIONS
from .anchors import RELATED, Anchor
from .candidates import SURVEY, Proposal, Query
from .knowledge import AT_THE_SITE_KM, Knowledge
from .queries import NEIGHBOURS

_RELATION_NUMBERS = {relation: number for number, relation in enumerate(RELATIONS)}
# Roughly from the smallest to the largest.
_KINDS = ("settlement", "building", "spring", "pass", "mountain", "lake", "flat", "coast", "", "ridge", "valley",
          "stream", "road", "island", "reserve", "range", "region", "route")  # fmt: skip
_KIND_NUMBERS = {kind: number for number, kind in enumerate(_KINDS)}
_TRUST = np.array([1.0, 0.5, 0.4, 0.1])
_UNEXPLAINED = 2e-6
_COMPARED = (
    "fit",
    "exact fit",
    "offset fit",
    "site fit",
    "crowd 0.3",
    "crowd 1.5",
    "crowd 8",
    "county km",
    "agreement 1",
    "agreement 5",
    "rarest site km",
)


class Measures(NamedTuple):
    names: list[str]
    values: Array
    """One row for each proposal, a query's rows together."""
    starts: Array
    """Each query's first row, and the end of the last."""
    points: Array


def measure(queries: Sequence[Query], knowledge: Knowledge) -> Measures:
    """Every query must have a proposal."""
    counts = np.array([len(query.proposals) for query in queries])
    starts = np.r_[0, np.cumsum(counts)]
    flat = np.array([proposal.point for query in queries for proposal in query.proposals])
    is_real = np.arange(counts.max()) < counts[:, None]
    points = flat[_padded(is_real)]
    grids = (
        _name_fits(queries, points)
        | _site_fits(queries, points, is_real, knowledge)
        | _crowds(queries, points, is_real, knowledge)
    )
    grids |= _area_fits(queries, points, is_real, knowledge)
    for name in _COMPARED:
        extreme = np.fmin if name.endswith("km") else np.fmax
        grids[f"{name}, against the best"] = grids[name] - extreme.reduce(grids[name], axis=1, keepdims=True)
    columns = {name: grid[is_real] for name, grid in grids.items()}
    by_query = np.array([_about_query(query) for query in queries], dtype=float)
    about = (value for query in queries for one in query.proposals for value in _about_proposal(one, query, knowledge))
    own = np.fromiter(about, dtype=float).reshape(len(flat), -1)
    values = np.column_stack([*columns.values(), np.repeat(by_query, counts, axis=0), own]).astype(np.float32)
    return Measures([*columns, *_QUERY_NAMES, *_PROPOSAL_NAMES], values, starts, flat)


def _padded(is_real: Array) -> Array:
    """Lays out one value for each real cell as a grid. Short rows repeat their first, so that all have one shape."""
    counts = is_real.sum(axis=1, keepdims=True)
    return np.cumsum(counts, axis=0) - counts + np.arange(is_real.shape[1]) * is_real


def _by_query(values: Array, owners: Array, count: int, combine: np.ufunc) -> Array:
    """Combines each query's rows; NaN for a query with none."""
    result = np.full((count, values.shape[1]), np.nan)
    if len(owners):
        present, firsts = np.unique(owners, return_index=True)
        result[present] = combine.reduceat(values, firsts, axis=0)
    return result


def _on_planes(origins: Array, points: Array) -> Array:
    """Each row of points as east + north·i about its origin, at its chord's length."""
    east = np.cross([0, 0, 1.0], origins) + 1e-9
    east /= np.linalg.norm(east, axis=1, keepdims=True)
    offsets = points - origins[:, None]
    planar = np.einsum("rpa,ra->rp", offsets, east + 1j * np.cross(origins / EARTH_RADIUS_KM, east)) + 1e-9
    return (planar / np.abs(planar) * np.linalg.norm(offsets, axis=2)).astype(np.complex64)


def _name_fits(queries: Sequence[Query], points: Array) -> dict[str, Array]:
    """The relation model's likelihood of each position, given each name's anchors."""
    clauses = [(at, query, clause) for at, query in enumerate(queries) for clause in query.clauses if clause.anchors]
    owners = np.array([at for at, *_ in clauses], dtype=int)
    fits = exact = apart = np.zeros((0, points.shape[1]))
    if clauses:
        rows = [
            (number, query, clause.reading, anchor)
            for number, (_, query, clause) in enumerate(clauses)
            for anchor in clause.anchors
        ]
        clause_of, anchors = np.array([row[0] for row in rows]), [row[3] for row in rows]
        evidence = evidence_about(
            [(query.record, reading) for _, query, reading, _ in rows],
            [one.kind for one in anchors],
            np.array([one.doubt_km for one in anchors]),
        )
        planar = _on_planes(np.array([anchor.point for anchor in anchors]), points[owners[clause_of]])
        density = np.exp(likelihoods(shipped_model(), evidence).log_density(-planar))
        matches = np.array([anchor.match for anchor in anchors])
        trusted = density * (_TRUST[matches] * [_prominence(anchor) for anchor in anchors])[:, None]
        fits = np.log1p(_by_query(trusted, clause_of, len(clauses), np.add) / _UNEXPLAINED)
        exact = np.log1p(
            _by_query(density * (matches < RELATED)[:, None], clause_of, len(clauses), np.maximum) / _UNEXPLAINED
        )
        apart = np.log(_by_query(np.abs(planar), clause_of, len(clauses), np.minimum) + 0.1)
    is_offset = np.array([clause.reading.relation == "offset" for *_, clause in clauses], dtype=bool)
    count = len(queries)
    return {
        "fit": _by_query(fits, owners, count, np.add),
        "exact fit": _by_query(exact, owners, count, np.add),
        "best fit": _by_query(exact, owners, count, np.maximum),
        "worst fit": _by_query(fits, owners, count, np.minimum),
        "names that fit": _by_query(1.0 * (exact > 4), owners, count, np.add),
        "offset fit": _by_query(fits[is_offset], owners[is_offset], count, np.add),
        "worst offset fit": _by_query(fits[is_offset], owners[is_offset], count, np.minimum),
        "nearest name km": _by_query(apart, owners, count, np.minimum),
    }


def _prominence(anchor: Anchor) -> float:
    return min(len(anchor.place.mentions), 9) ** 0.5 / 2 if anchor.place else 1.0


def _site_fits(queries: Sequence[Query], points: Array, is_real: Array, knowledge: Knowledge) -> dict[str, Array]:
    sites = knowledge.sites
    rows = sorted(
        (at, sites.counts[number], number)
        for at, query in enumerate(queries)
        for clause in query.clauses
        if (clause.reading.distance_km or 0) < AT_THE_SITE_KM
        and (number := sites.numbers.get(clause.reading.key)) is not None
    )
    owners, counts, groups = np.array(rows, dtype=int).reshape(-1, 3).T
    own_rows, is_real = np.array([query.own_row for query in queries]), is_real[owners]
    rows_of, slots = np.nonzero(is_real)
    apart = sites.nearest_km(groups[rows_of], points[owners[rows_of], slots], own_rows[owners[rows_of]])
    near = np.log(np.minimum(apart, 100) + 0.1)[_padded(is_real)]
    is_rarest = np.diff(owners, prepend=-1) > 0
    weights = 1 / np.log(counts[:, None] + 2)
    count = len(queries)
    return {
        "site fit": -_by_query((near[..., 0] - math.log(100.1)) * weights, owners, count, np.add),
        "dense site fit": -_by_query((near[..., 1] - math.log(100.1)) * weights, owners, count, np.add),
        "farthest site km": _by_query(near[..., 0], owners, count, np.maximum),
        "rarest site km": _by_query(near[is_rarest, :, 0], owners[is_rarest], count, np.add),
        "rarest name count": _by_query(
            np.broadcast_to(counts[:, None], near.shape[:2])[is_rarest], owners[is_rarest], count, np.add
        ),
    }


def _apart(points: Array, others: Array) -> Array:
    """Distances between each query's two sets of points."""
    origin = points[:, :1]
    one, other = points - origin, others - origin
    squared = (one**2).sum(axis=2)[..., None] + (other**2).sum(axis=2)[:, None] - 2 * one @ other.transpose(0, 2, 1)
    return np.sqrt(np.maximum(squared, 0)).astype(np.float32)


def _crowds(queries: Sequence[Query], points: Array, is_real: Array, knowledge: Knowledge) -> dict[str, Array]:
    neighbours, cosines = np.zeros((len(queries), NEIGHBOURS, 3)), np.zeros((len(queries), NEIGHBOURS))
    survey, trip = np.full((2, *is_real.shape), np.nan)
    for at, query in enumerate(queries):
        neighbours[at, : len(query.neighbours)], cosines[at, : len(query.cosines)] = (
            knowledge.points[query.neighbours],
            query.cosines,
        )
        if surveyed := [proposal.point for proposal in query.proposals if proposal.source == SURVEY]:
            survey[at] = np.log(np.linalg.norm(points[at, :, None] - surveyed, axis=2).min(axis=1) + 0.1)
        if query.itinerary:
            trip[at] = np.log(
                np.linalg.norm(points[at, :, None] - knowledge.points[query.itinerary], axis=2).min(axis=1) + 0.1
            )
    to_neighbours, to_rivals = _apart(points, neighbours), _apart(points, points)
    weights = (cosines**3 / ((cosines**3).sum(axis=1, keepdims=True) + 1e-9))[..., None]
    grids = {f"crowd {km:g}": (1 / (1 + (to_neighbours / km) ** 2) @ weights)[..., 0] for km in (0.3, 1.5, 8)}
    for km in (1, 5):
        # Added in order, so that the padding, and so the other records in the batch, cannot change the rounding.
        grids[f"agreement {km}"] = np.cumsum(is_real[:, None] / (1 + (to_rivals / km) ** 2), axis=2)[..., -1] - 1
    return grids | {
        "best cosine within 1 km": ((to_neighbours < 1) * cosines[:, None]).max(axis=2),
        "most similar km": np.where(cosines[:, :1] > 0, np.log(to_neighbours[..., 0] + 0.1), np.nan),
        "survey km": survey,
        "itinerary km": trip,
    }


def _area_fits(queries: Sequence[Query], points: Array, is_real: Array, knowledge: Knowledge) -> dict[str, Array]:
    _, states, counties = np.repeat([query.areas for query in queries], is_real.sum(axis=1), axis=0).T
    areas, points, cells = knowledge.areas, points[is_real], _padded(is_real)
    # A reference record's own point would vouch for itself; so would any point, so the distances have a floor.
    county, state = areas.counties.distance_km(counties, points), areas.states.distance_km(states, points)
    return {"county km": np.log(np.maximum(county, 2))[cells], "state km": np.log(np.maximum(state, 5))[cells]}


_QUERY_NAMES = (
    "length",
    "clauses",
    "unknown names",
    "offsets",
    "shortest offset",
    "unknown offset",
    "best cosine",
    "second cosine",
    "survey miles",
    "proposals",
)


def _about_query(query: Query) -> list[float]:
    distances = [clause.reading.distance_km for clause in query.clauses if clause.reading.distance_km]
    unknown = [clause for clause in query.clauses if all(anchor.match == RELATED for anchor in clause.anchors)]
    cosines = [*query.cosines[:2].tolist(), 0, 0]
    return [
        len(query.record.description),
        len(query.clauses),
        len(unknown),
        len(distances),
        min(distances, default=math.nan),
        max((clause.reading.distance_km or 0 for clause in unknown), default=math.nan),
        *cosines[:2],
        query.survey.side_miles if query.survey else math.nan,
        len(query.proposals),
    ]


_PROPOSAL_NAMES = (
    "source", "strength", "relation", "distance", "is air", "legs", "position", "namesakes", "other distance",
    "kind", "match", "records", "doubt", "spread", "their uncertainty", "shared names", "their other names",
    "same offsets",
)  # fmt: skip
_UNKNOWN = (math.nan,) * (len(_PROPOSAL_NAMES) - 2)


def _about_proposal(proposal: Proposal, query: Query, knowledge: Knowledge) -> list[float]:
    values = [proposal.source, proposal.strength, *_UNKNOWN]
    if proposal.clause >= 0:
        reading, _, namesakes = query.clauses[proposal.clause]
        values[2:9] = (
            _RELATION_NUMBERS[reading.relation],
            reading.distance_km or math.nan,
            reading.route == "air",
            reading.legs,
            reading.position / reading.names,
            namesakes,
            reading.other_distance_km or math.nan,
        )
    if anchor := proposal.anchor:
        place = anchor.place
        values[9:14] = (
            _KIND_NUMBERS.get(anchor.kind, math.nan),
            anchor.match,
            len(place.mentions) if place else 0,
            anchor.doubt_km,
            place.spread_km if place else math.nan,
        )
    if proposal.row >= 0:
        other = knowledge.reference[proposal.row]
        theirs = {reading.key: reading for reading in knowledge.readings[other.description]}
        mismatches = [
            abs((one.distance_km or 0) - (same.distance_km or 0)) + (one.bearing != same.bearing)
            for one, _, _ in query.clauses
            if (same := theirs.get(one.key))
        ]
        values[14:] = (
            other.uncertainty_m or math.nan,
            len(mismatches) / (len(query.clauses) or 1),
            len(theirs) - len(mismatches),
            max(mismatches) if mismatches else math.nan,
        )
    return values
