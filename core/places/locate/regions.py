"""Regions that hold a place as often as they claim.

A region takes its shape from the densest part of the posterior. Its size comes from a fitted scale, because mentions
share errors that no posterior can see: a town's centre, for one, is not the same point to every georeferencer.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...evidence.interface import Evidence
from ...geodesy import Array, cartesian, stepped
from ...progress import Progress
from .inference import Batch, batches, posterior
from .sampling import SIDES
from .weighing import WeighedEvidence

SHAPE_SHARES = {"50%": 0.5, "95%": 0.8}
_MARGIN = 0.25
# A place that is far from its estimate may be so in any direction, so the outer region is drawn most of the way to a
# circle.
_ROUNDNESS = np.array([0.0, 0.8])
_BELIEFS = {"full": 1.0, "half": 0.5, "quarter": 0.25}
_MIN_KM = 0.1
_POINTS_ON_THE_MAP = 128
_AGREES_ABOVE = 0.05
_AVERAGED_TRAITS = ("line", "area", "small", "summit", "patch", "spread", "offset share", "distance km", "only name",
                    "length", "uncertainty", "is county", "legs", "near", "rounded")  # fmt: skip


@dataclass(frozen=True)
class Summary:
    """For each place: its point, its regions before scaling, and what sets their scale."""

    points: Array
    extents: dict[str, Array]
    traits: dict[str, Array]
    agrees: Array
    """For each mention."""
    moved_km: Array
    """How far the place's setting on the maps moved its point."""

    def scaled(self, scales: dict[str, dict[str, float]]) -> dict[str, Array]:
        extents, inner = {}, 0.0
        for name, effects in scales.items():
            scale = np.exp(sum(effect * self.traits[trait] for trait, effect in effects.items()))
            extents[name] = inner = np.maximum(self.extents[name] * scale[:, None], inner)
        return extents


def summarise(
    weighed: WeighedEvidence, progress: Progress, fineness: float = 1.0, setting: Evidence | None = None
) -> Summary:
    """`setting` has a statement for each place. It moves the point, but the regions rest on the mentions alone."""
    evidence = weighed.evidence
    count, done = evidence.place[-1] + 1, 0
    points, moved_km = np.zeros(count, complex), np.zeros(count)
    extents, errors = np.zeros((len(SHAPE_SHARES), count, SIDES)), np.zeros((2, len(_BELIEFS), count))

    def sample(batch: Batch) -> int:
        sampled = posterior(batch, evidence, fineness)
        best = by_mentions = sampled.best_point()
        if setting:
            origins = cartesian(*(degrees[batch.places] for degrees in evidence.origins))
            best = sampled.weighed_by(partial(_ask, setting, batch.places, origins), _POINTS_ON_THE_MAP).best_point()
        points[batch.places], moved_km[batch.places] = best, np.abs(best - by_mentions)
        extents[:, batch.places] = sampled.extents(best, list(SHAPE_SHARES.values()))
        errors[..., batch.places] = sampled.expected_errors(best, tuple(_BELIEFS.values()))
        return len(best)

    for sampled in progress.side_by_side(sample, batches(weighed, fineness)):
        done += sampled
        progress.report(done / count)
    radii = extents.max(axis=2)
    extents += _ROUNDNESS[:, None, None] * (radii[..., None] - extents) + _MARGIN * radii[..., None] + _MIN_KM

    odds = weighed.likelihoods.surprise_odds(points[evidence.place, None].astype(np.complex64))[:, 0]
    sites = np.bincount(evidence.place, weighed.shares)
    traits = {
        "always": np.ones(count),
        "inner radius": np.log(radii[0] + _MIN_KM),
        "outer radius": np.log(radii[1] + _MIN_KM),
        "small radius": 1 / (radii[1] + 0.5),
        **{f"typical error at {belief} belief": own for belief, own in zip(_BELIEFS, errors[0], strict=True)},
        **{f"mean error at {belief} belief": own for belief, own in zip(_BELIEFS, errors[1], strict=True)},
        "sites": np.log(sites),
        "one site": sites < 1.001,
        "surprise": np.bincount(evidence.place, weighed.shares * -np.log(odds + 0.01)) / sites - 1,
        **{
            name: np.bincount(evidence.place, weighed.shares * evidence.traits[name]) / sites
            for name in _AVERAGED_TRAITS
        },
    }
    return Summary(points, dict(zip(SHAPE_SHARES, extents, strict=True)), traits, odds > _AGREES_ABOVE, moved_km)


def _ask(evidence: Evidence, places: Array, origins: Array, points: Array) -> Array:
    """The log likelihood of each place at its row of points, which lie on the plane about its earth-centred origin."""
    on_earth = stepped(origins[:, None], points.imag + 1j * points.real).reshape(-1, 3)
    return evidence.log_likelihood(places.repeat(points.shape[1]), on_earth).reshape(points.shape)
