"""How much each mention counts among the others of its place.

Mentions share errors: thirty specimens from one canyon above a town all pull it up that canyon. So a mention's
likelihood is raised to a power that falls in a crowd. Each band of the likelihood has its own power, because records
that agree exactly on a point tell more than records that merely lie in one district.
"""

from dataclasses import dataclass

import numpy as np

from ...evidence.relation import BANDS, Likelihoods
from ...geodesy import Array
from ...groups import Groups, numbered
from .observations import DIRECTION, DISTANCE, OFFSET, PLAIN, Observations
from .relation_model import RelationModel, likelihoods

MAX_MENTIONS = 128
CEILING = "at most"
"""Among a band's effects in a model, the one that limits the log of its power."""
_HIGHEST_CEILING = 3.0
_NEIGHBOURHOOD_KM = 0.9
_OWN_TRAITS = ("copies", "only name", "length", "near", "line", "area", "rounded", "distance km", "spread")


@dataclass(frozen=True)
class WeighedEvidence:
    evidence: Observations
    likelihoods: Likelihoods
    standing_for: Array
    """The row that stands for each row's claim, or -1 where the place has enough better ones."""
    shares: Array
    """Each standing row's share of its site; 0 for the other rows."""
    company: dict[str, Array]
    """What sets a mention's weight among the others of its place."""
    powers: Array
    """By row and band."""


def weigh(model: RelationModel, evidence: Observations) -> WeighedEvidence:
    mixtures = likelihoods(model, evidence)
    # The mean log height of the components: high where a mention pins its place down.
    sharpness = (mixtures.weight * np.log(mixtures.along_scale * mixtures.across_scale + 1e-30)).sum(axis=1) / 2
    ranked = np.lexsort((evidence.position.imag, evidence.position.real, -sharpness, evidence.place))
    best_of_claim = ranked[np.sort(np.unique(evidence.claim[ranked], return_index=True)[1])]
    owners = evidence.place[best_of_claim]
    standing = best_of_claim[np.arange(len(owners)) - np.searchsorted(owners, owners) < MAX_MENTIONS]
    by_claim = np.full(evidence.claim.max() + 1, -1)
    by_claim[evidence.claim[standing]] = standing

    shares = np.zeros(len(ranked))
    shares[standing] = 1 / np.bincount(evidence.site[standing])[evidence.site[standing]]
    count = np.bincount(evidence.place, shares)[evidence.place]
    company = _company(evidence, sharpness, shares, count)
    logs = [sum(model.powers[band].get(name, 0.0) * values for name, values in company.items()) for band in BANDS]
    powers = shares[:, None] * np.exp(np.minimum(np.column_stack(logs), ceilings(model)))
    return WeighedEvidence(evidence, mixtures, by_claim[evidence.claim], shares, company, powers)


def ceilings(model: RelationModel) -> Array:
    """The greatest log power of each band."""
    return np.array([model.powers[band].get(CEILING, _HIGHEST_CEILING) for band in BANDS])


def _company(evidence: Observations, sharpness: Array, shares: Array, count: Array) -> dict[str, Array]:
    size = np.log(np.maximum(count, 1))
    mean_sharpness = np.bincount(evidence.place, shares * sharpness)[evidence.place] / count
    traits = {
        "always": np.ones(len(size)),
        "size": size,
        "plain": evidence.family == PLAIN,
        "plain by size": (evidence.family == PLAIN) * size,
        "direction": evidence.family == DIRECTION,
        "offset": evidence.family == OFFSET,
        "distance": evidence.family == DISTANCE,
        "sharper than the rest": (sharpness - mean_sharpness) / 2,
        "shared site": -np.log(np.where(shares > 0, shares, 1)),
        "road end": evidence.traits["between"] | evidence.traits["toward"],
        **_crowds(evidence, shares),
        **{name: evidence.traits[name] for name in _OWN_TRAITS},
    }
    # A mention that stands alone is taken at its word.
    return {name: values * (count > 1.001) for name, values in traits.items()}


def _crowds(evidence: Observations, shares: Array) -> dict[str, Array]:
    """The log of how many sites are like each mention's: in its family, its heading, or its neighbourhood."""

    def alike(counted: Array, *columns: Array) -> Array:
        labels = numbered(evidence.place, *(column.astype(int) for column in columns))
        return np.log(np.maximum(np.bincount(labels, counted)[labels], 1))

    has_heading = (evidence.family == DIRECTION) | (evidence.family == OFFSET)
    compass_point = np.round(np.angle(evidence.heading) * 4 / np.pi) % 8
    neighbours = np.log(np.maximum(_neighbours(evidence, shares), 1))
    return {
        "same family": alike(shares, evidence.family),
        "same heading": alike(shares * has_heading, compass_point) * has_heading,
        "neighbours": neighbours,
        "plain by neighbours": neighbours * (evidence.family == PLAIN),
    }


def _neighbours(evidence: Observations, shares: Array) -> Array:
    """How many of its place's sites lie about each standing row, its own included. Farther ones count less."""
    standing = np.flatnonzero(shares)
    groups = Groups(np.bincount(evidence.place[standing]))
    later = groups.sizes[groups.owner] - 1 - groups.ranks()
    position, share = (evidence.position[standing] / _NEIGHBOURHOOD_KM).astype(np.complex64), shares[standing]
    totals, rows = share.copy(), np.arange(len(standing))
    # Each row is paired with the next of its place, then with the one after, and so on: all pairs at once take much
    # memory.
    for step in range(1, later.max() + 1):
        rows = rows[later[rows] >= step]
        nearness = np.exp(-(np.abs(position[rows] - position[rows + step]) ** 2))
        totals[rows] += nearness * share[rows + step]
        totals[rows + step] += nearness * share[rows]
    neighbours = np.zeros(len(shares))
    neighbours[standing] = totals
    return neighbours
