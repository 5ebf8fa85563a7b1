"""Fits how much mentions count together."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from ..evidence.relation import BANDS
from ..geodesy import Array
from ..places.locate.inference import Batch, batches, posterior
from ..places.locate.observations import Observations
from ..places.locate.relation_model import RelationModel
from ..places.locate.weighing import ceilings, weigh
from ..progress import Progress

_STIFFNESS = 15.0
_TOLERANCE_KM = 0.7
# Closeness falls steeply with distance, or else a sharp peak in the wrong place costs little and the powers gamble.
_STEEPNESS = 2
_FINENESS = 0.7
_ITERATIONS = 30


class _Sampled(NamedTuple):
    """A batch of places, each with the positions that are tried for it."""

    batch: Batch
    terms: Array
    """What each band of each mention adds to the log density at each position."""
    log_areas: Array
    closeness: Array
    """Of each position to the true one, from 0 to 1."""

    @classmethod
    def of(cls, batch: Batch, evidence: Observations, truths: Array) -> "_Sampled":
        sampled = posterior(batch, evidence, _FINENESS)
        logs = np.stack(list(batch.likelihoods.log_densities_by_band(sampled.points[:, None])), axis=2)
        terms = np.diff(logs, axis=2, prepend=np.float32(0)).reshape(len(logs), -1, logs.shape[-1])
        closeness = (1 + np.abs(sampled.points - truths[batch.places, None]) ** 2 / _TOLERANCE_KM**2) ** -_STEEPNESS
        return cls(batch, terms, np.log(sampled.areas), closeness.astype(np.float32))


def fit_powers(
    model: RelationModel, evidence: Observations, truths: Array, weights: Array, progress: Progress
) -> dict[str, dict[str, float]]:
    """Chooses the powers that put most of each posterior near the true position. `weights` are by place."""
    weighed = weigh(model, evidence)
    names = list(weighed.company)
    company = np.column_stack([weighed.company[name] for name in names]).astype(float)
    prior = np.array([[model.powers[band].get(name, 0.0) for band in BANDS] for name in names])
    highest = ceilings(model)
    several = (batch for batch in batches(weighed, _FINENESS) if batch.rows.shape[1] > 1)
    samples = [_Sampled.of(batch, evidence, truths) for batch in progress.watch(several, every=1)]

    def loss(flat_changes: Array) -> tuple[float, Array]:
        changes, total = flat_changes.reshape(prior.shape), 0.0
        logs = company @ (prior + changes)
        powers = weighed.shares[:, None] * np.exp(np.minimum(logs, highest))
        gains = np.zeros_like(powers)
        for batch, terms, log_areas, closeness in progress.watch(samples, every=1):
            is_real, own_weights = batch.powers[0] > 0, weights[batch.places] / _STEEPNESS
            exponents = (powers[batch.rows] * is_real[..., None]).astype(np.float32)
            masses = softmax((exponents.reshape(len(terms), 1, -1) @ terms)[:, 0] + log_areas, axis=1)
            near = (masses * closeness).sum(axis=1, keepdims=True)
            total -= own_weights @ np.log(near[:, 0])
            pull = (masses * (closeness / near - 1) * own_weights[:, None]).astype(np.float32)
            gains[batch.rows[is_real]] = ((terms @ pull[..., None]).reshape(exponents.shape) * exponents)[is_real]
        gains[logs > highest] = 0
        return total + _STIFFNESS * (changes**2).sum() / 2, (_STIFFNESS * changes - company.T @ gains).ravel()

    start, bounds = np.zeros(prior.size), [(-2, 2)] * prior.size
    result = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _ITERATIONS})
    fitted = prior + result.x.reshape(prior.shape)
    return {
        band: model.powers[band] | dict(zip(names, own, strict=True))
        for band, own in zip(BANDS, fitted.T.tolist(), strict=True)
    }
