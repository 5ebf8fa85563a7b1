"""Combines the mentions of each place into a posterior, for batches of places of like size."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...evidence.relation import Likelihoods
from ...geodesy import Array
from .observations import DIRECTION, DISTANCE, OFFSET, PLAIN, Observations
from .relation_model import RelationModel, likelihoods
from .sampling import Posterior, Spiral

MAX_MENTIONS = 128
_BATCH_WIDTHS = np.array([1, 2, 3, 4, 6, 8, 11, 16, 22, 32, 45, 64, 90, MAX_MENTIONS])
_MENTIONS_A_BATCH = 512
_SEEDS = 32
_REACH_KM = 250.0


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
    powers = shares * np.exp(sum(model.powers.get(name, 0.0) * values for name, values in company.items()))
    return WeighedEvidence(evidence, mixtures, by_claim[evidence.claim], shares, company, powers)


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
        **{
            name: evidence.traits[name] for name in ("copies", "only name", "length", "near", "line", "area", "rounded")
        },
    }
    # A mention that stands alone is taken at its word.
    return {name: values * (count > 1.001) for name, values in traits.items()}


@dataclass(frozen=True)
class Batch:
    places: Array
    rows: Array
    """Evidence rows, by place and mention, best first. Short places are padded with rows of no power."""
    likelihoods: Likelihoods
    powers: Array

    def log_density(self, points: Array) -> Array:
        return (self.powers[:, None] @ self.likelihoods.log_density(points[:, None]))[:, 0]


def batches(weighed: WeighedEvidence, fineness: float = 1.0) -> Iterator[Batch]:
    owner = weighed.evidence.place
    standing = np.flatnonzero(weighed.shares)
    position = weighed.evidence.position[standing]
    standing = standing[
        np.lexsort((position.imag, position.real, -weighed.company["sharper than the rest"][standing], owner[standing]))
    ]
    counts = np.bincount(owner[standing])
    starts = np.cumsum(counts) - counts
    widths = _BATCH_WIDTHS[np.searchsorted(_BATCH_WIDTHS, counts)]
    # A batch that has only plain mentions is quicker to work out.
    plain_first = np.argsort(
        np.bincount(owner[standing], weighed.evidence.family[standing] != PLAIN) > 0, kind="stable"
    )
    for width in np.unique(widths):
        alike = plain_first[widths[plain_first] == width]
        for places in np.array_split(alike, -(-len(alike) * width // round(_MENTIONS_A_BATCH / fineness))):
            slots = np.arange(width)
            is_real = slots < counts[places, None]
            rows = standing[starts[places, None] + slots * is_real]
            yield Batch(
                places, rows, weighed.likelihoods.take(rows), (weighed.powers[rows] * is_real).astype(np.float32)
            )


def posterior(batch: Batch, evidence: Observations, fineness: float = 1.0) -> Posterior:
    """Samples about the likeliest few seeds, then again about the first estimate at its own scale.

    `fineness` is the share of the usual number of samples.
    """
    seeding = batch.rows[:, :_SEEDS]
    seeds = (
        evidence.position[seeding]
        - (evidence.family[seeding] == OFFSET) * evidence.distance_km[seeding] * evidence.heading[seeding]
    )
    reach = _REACH_KM + 2 * evidence.distance_km[batch.rows].min(axis=1)
    scores = batch.log_density(seeds.astype(np.complex64))
    spirals = []
    for turn in range(min(3, seeds.shape[1])):
        centre = np.take_along_axis(seeds, scores.argmax(axis=1)[:, None], axis=1)
        spirals.append(Spiral(centre[:, 0], 0.08, reach, round(96 * fineness), turn))
        scores = np.where(np.abs(seeds - centre) < 0.3, scores - 1e3, scores)
    points = np.hstack([spiral.points() for spiral in spirals])
    rough = Posterior.of(spirals, points, batch.log_density(points))

    middle = rough.best_point()
    core, most = rough.distance_quantiles(middle, [0.5, 0.99])
    closer = Spiral(middle, core + 0.05, 1.5 * most + 0.3, round(256 * fineness))
    more = closer.points()
    return Posterior.of(
        [*spirals, closer], np.hstack([points, more]), np.hstack([rough.log_density, batch.log_density(more)])
    )
