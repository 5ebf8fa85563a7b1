"""Fits how much mentions count together, and how large regions must be to hold their places."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from ..geodesy import Array
from ..progress import Progress
from .evidence import Evidence
from .inference import batches, posterior, weigh
from .relation_model import Coverage, RelationModel
from .sampling import outlines, overshoot

_POWER_STIFFNESS = 10.0
_TOLERANCE_KM = 0.15
_SHARES = {"50%": (0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7), "95%": (0.85, 0.88, 0.9, 0.92, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99)}
_MIN_MARGIN_KM = {"50%": 0.03, "95%": 0.2}


def fit_powers(model: RelationModel, evidence: Evidence, truths: Array, weights: Array, progress: Progress) -> dict[str, float]:
    """Chooses the powers that put most of each posterior near the true position. `weights` are by place."""
    weighed = weigh(model, evidence)
    names = list(weighed.company)
    company = np.column_stack([weighed.company[name] for name in names]).astype(float)
    prior = np.array([model.powers.get(name, 0.0) for name in names])
    samples = []
    for batch in batches(weighed):
        progress.report(0)
        if batch.rows.shape[1] > 1:
            sampled = posterior(batch, evidence)
            terms = batch.likelihoods.log_density(sampled.points[:, None])
            closeness = (1 + np.abs(sampled.points - truths[batch.places, None]) ** 2 / _TOLERANCE_KM**2) ** -1.5
            samples.append((batch, terms, np.log(sampled.areas), closeness))

    def loss(powers: Array) -> tuple[float, Array]:
        progress.report(0.5)
        total, gradient = _POWER_STIFFNESS * ((powers - prior) ** 2).sum() / 2, _POWER_STIFFNESS * (powers - prior)
        by_row = weighed.shares * np.exp(company @ powers)
        for batch, terms, log_areas, closeness in samples:
            exponents = (by_row[batch.rows] * (batch.powers > 0)).astype(np.float32)
            masses = softmax((exponents[:, None] @ terms)[:, 0] + log_areas, axis=1)
            near = (masses * closeness).sum(axis=1, keepdims=True)
            total -= weights[batch.places] @ np.log(near[:, 0])
            pull = (masses * (closeness / near - 1) * weights[batch.places, None]).astype(np.float32)
            gradient = gradient - np.einsum("pm,pmt->t", (terms @ pull[..., None])[..., 0] * exponents, company[batch.rows])
        return total, gradient

    result = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(-2, 2)] * len(names), options={"maxiter": 25})
    return dict(zip(names, result.x.tolist(), strict=True))


def fit_coverage(model: RelationModel, evidence: Evidence, truths: Array, weights: Array, progress: Progress) -> dict[str, Coverage]:
    """For each region, the share and margin that reach its coverage with the smallest typical radius."""
    shares = sorted({share for choices in _SHARES.values() for share in choices})
    outside, radii = np.zeros((2, len(shares), len(truths)))
    for batch in batches(weigh(model, evidence)):
        progress.report(0.5)
        sampled = posterior(batch, evidence)
        points = sampled.median()
        for level, extents in enumerate(sampled.extents(points, shares)):
            outside[level, batch.places] = overshoot(extents, truths[batch.places] - points)
            radii[level, batch.places] = np.abs(outlines(extents)).max(axis=1)

    coverage = {}
    for name, choices in _SHARES.items():
        options = []
        for share in choices:
            level = shares.index(share)
            margin = max(_weighted_quantile(outside[level], weights, float(name[:-1]) / 100), _MIN_MARGIN_KM[name])
            options.append((weights @ np.log(radii[level] + margin), share, margin))
        coverage[name] = Coverage(*min(options)[1:])
    return coverage


def _weighted_quantile(values: Array, weights: Array, share: float) -> float:
    order = values.argsort()
    return float(values[order][np.searchsorted(weights[order].cumsum(), share * weights.sum())])
