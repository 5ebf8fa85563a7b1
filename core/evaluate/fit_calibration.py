"""Fits how much mentions count together, and how large regions must be to hold their places."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from ..geodesy import Array
from ..places.locate.inference import batches, posterior, weigh
from ..places.locate.observations import Observations
from ..places.locate.regions import summarise
from ..places.locate.relation_model import RelationModel
from ..places.locate.sampling import growth_to_reach
from ..progress import Progress

_POWER_STIFFNESS = 10.0
_TOLERANCE_KM = 0.15
_SCALE_STIFFNESS = 1.5
_CORNER = 0.03


def fit_powers(
    model: RelationModel, evidence: Observations, truths: Array, weights: Array, progress: Progress
) -> dict[str, float]:
    """Chooses the powers that put most of each posterior near the true position. `weights` are by place."""
    weighed = weigh(model, evidence)
    names = list(weighed.company)
    company = np.column_stack([weighed.company[name] for name in names]).astype(float)
    prior = np.array([model.powers.get(name, 0.0) for name in names])
    samples = []
    for batch in batches(weighed):
        progress.check()
        if batch.rows.shape[1] > 1:
            sampled = posterior(batch, evidence)
            terms = batch.likelihoods.log_density(sampled.points[:, None])
            closeness = (1 + np.abs(sampled.points - truths[batch.places, None]) ** 2 / _TOLERANCE_KM**2) ** -1.5
            samples.append((batch, terms, np.log(sampled.areas), closeness))

    def loss(powers: Array) -> tuple[float, Array]:
        total, gradient = _POWER_STIFFNESS * ((powers - prior) ** 2).sum() / 2, _POWER_STIFFNESS * (powers - prior)
        by_row = weighed.shares * np.exp(company @ powers)
        for batch, terms, log_areas, closeness in samples:
            progress.check()
            exponents = (by_row[batch.rows] * (batch.powers > 0)).astype(np.float32)
            masses = softmax((exponents[:, None] @ terms)[:, 0] + log_areas, axis=1)
            near = (masses * closeness).sum(axis=1, keepdims=True)
            total -= weights[batch.places] @ np.log(near[:, 0])
            pull = (masses * (closeness / near - 1) * weights[batch.places, None]).astype(np.float32)
            gradient = gradient - np.einsum(
                "pm,pmt->t", (terms @ pull[..., None])[..., 0] * exponents, company[batch.rows]
            )
        return total, gradient

    result = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(-2, 2)] * len(names), options={"maxiter": 25})
    return dict(zip(names, result.x.tolist(), strict=True))


def fit_scales(
    model: RelationModel, evidence: Observations, truths: Array, weights: Array, progress: Progress
) -> dict[str, dict[str, float]]:
    """Quantile regression, for each region, of how much it must grow to reach the true position."""
    summary = summarise(weigh(model, evidence), progress)
    names = list(summary.traits)
    traits = np.column_stack([summary.traits[name] for name in names]).astype(float)
    scales = {}
    for region, extents in summary.extents.items():
        needed = np.log(np.maximum(growth_to_reach(extents, truths - summary.points), 0.02))
        prior = np.array([model.scales.get(region, {}).get(name, 0.0) for name in names])
        result = minimize(
            _pinball, prior, (traits, needed, weights, float(region[:-1]) / 100, prior), jac=True, method="L-BFGS-B"
        )
        scales[region] = dict(zip(names, result.x.tolist(), strict=True))
    return scales


def _pinball(
    effects: Array, traits: Array, needed: Array, weights: Array, share: float, prior: Array
) -> tuple[float, Array]:
    """The quantile loss, with its corner rounded for the optimiser."""
    short = needed - traits @ effects
    loss = weights @ ((share - 1) * short + _CORNER * np.logaddexp(0, short / _CORNER))
    gradient = -traits.T @ (weights * (share - 1 + expit(short / _CORNER)))
    return loss + _SCALE_STIFFNESS * ((effects - prior) ** 2).sum() / 2, gradient + _SCALE_STIFFNESS * (effects - prior)
