"""Fits how large regions must be to hold their places."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ..geodesy import Array
from ..places.locate.observations import Observations
from ..places.locate.regions import summarise
from ..places.locate.relation_model import RelationModel
from ..places.locate.sampling import growth_to_reach
from ..places.locate.weighing import weigh
from ..progress import Progress

_SCALE_STIFFNESS = 1.5
_CORNER = 0.03
# About this share of the known positions belong to a namesake, and no region should be stretched to hold them.
_MISMATCHED = 0.01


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
        share = float(region[:-1]) / 100 * (1 - _MISMATCHED)
        result = minimize(_pinball, prior, (traits, needed, weights, share, prior), jac=True, method="L-BFGS-B")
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
