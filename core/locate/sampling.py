"""Sums a likelihood over the plane from a few hundred well-placed points. Nothing here is random.

Arrays have one row for each place, so that many places are worked out at once.
Points are complex: east + north·i, in km.
"""

from dataclasses import dataclass

import numpy as np

from ..geodesy import Array

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_SIDES = 24
_NORMALS = np.exp(2j * np.pi * np.arange(_SIDES) / _SIDES)
_MEDIAN_STEPS = 5
_SOFTENINGS_KM = (2.0, 1.0, 0.5, 0.2, 0.1, 0.05, *[0.02] * 6)
_INDIFFERENCE_KM = 0.3


@dataclass(frozen=True)
class Spiral:
    """Points that are dense within `core_km` of the centre and thin out toward `reach_km`, to suit any tail."""

    centre: Array
    core_km: Array | float
    reach_km: Array | float
    count: int
    turn: float = 0.0

    def points(self) -> Array:
        steps = np.arange(self.count)
        radii = self._column(self.core_km) * np.sqrt(np.expm1((steps + 0.5) / self.count * self._span()))
        return (self.centre[:, None] + radii * np.exp(1j * (steps * _GOLDEN_ANGLE + self.turn))).astype(np.complex64)

    def density(self, points: Array) -> Array:
        """Points per square km, at each of `points`."""
        offsets = points - self.centre[:, None].astype(np.complex64)
        squared = offsets.real**2 + offsets.imag**2
        within = squared <= self._column(self.reach_km) ** 2
        return within * (self.count / (np.pi * self._span())) / (squared + self._column(self.core_km) ** 2)

    def _span(self) -> Array:
        return np.log1p((self._column(self.reach_km) / self._column(self.core_km)) ** 2)

    @staticmethod
    def _column(values: Array | float) -> Array:
        return np.reshape(values, (-1, 1)).astype(np.float32)


@dataclass(frozen=True)
class Posterior:
    points: Array
    log_density: Array
    areas: Array
    """The square km that each point stands for."""

    @classmethod
    def of(cls, spirals: list[Spiral], points: Array, log_density: Array) -> "Posterior":
        return cls(points, log_density, 1 / (np.sum([spiral.density(points) for spiral in spirals], axis=0) + 1e-9))

    def masses(self) -> Array:
        masses = np.exp(self.log_density - self.log_density.max(axis=1, keepdims=True)) * self.areas
        return masses / masses.sum(axis=1, keepdims=True)

    def best_point(self) -> Array:
        """The point whose expected log error is least: robust like a median, but drawn to a sharp peak."""
        masses = self.masses()
        centre = np.take_along_axis(self.points, self.log_density.argmax(axis=1)[:, None], axis=1)
        # First toward the geometric median, so that a tall peak with little mass cannot hold the search.
        for step, softening in enumerate(_SOFTENINGS_KM):
            distances = np.abs(self.points - centre)
            pulls = masses / (distances + softening)
            if step >= _MEDIAN_STEPS:
                pulls /= distances + _INDIFFERENCE_KM
            centre = (pulls * self.points).sum(axis=1, keepdims=True) / pulls.sum(axis=1, keepdims=True)
        return centre[:, 0]

    def distance_quantiles(self, centre: Array, shares: list[float]) -> list[Array]:
        distances = np.abs(self.points - centre[:, None])
        order = distances.argsort(axis=1)
        held = np.take_along_axis(self.masses(), order, axis=1).cumsum(axis=1)
        ordered = np.take_along_axis(distances, order, axis=1)
        return [np.take_along_axis(ordered, (held >= share).argmax(axis=1)[:, None], axis=1)[:, 0] for share in shares]

    def extents(self, centre: Array, shares: list[float]) -> list[Array]:
        """How far from the centre, in each of 24 directions, reach the densest points that hold each share."""
        order = (-self.log_density).argsort(axis=1)
        masses = np.take_along_axis(self.masses(), order, axis=1)
        held_before = masses.cumsum(axis=1) - masses
        offsets = (np.take_along_axis(self.points, order, axis=1) - centre[:, None]).astype(np.complex64)
        normals = np.stack([_NORMALS.real, _NORMALS.imag]).astype(np.float32)
        extents = []
        for share in shares:
            inside = np.where(held_before < share, offsets, 0)
            pairs = np.stack([inside.real, inside.imag], axis=1)
            extents.append(np.maximum((normals.T @ pairs).max(axis=2), 0))
        return extents


def outlines(extents: Array) -> Array:
    """The corners of the convex polygons with these extents."""
    following = np.roll(extents, -1, axis=-1)
    step = 2 * np.pi / _SIDES
    return _NORMALS * (extents + 1j * (following - extents * np.cos(step)) / np.sin(step))


def growth_to_reach(extents: Array, points: Array) -> Array:
    """By what factor each polygon must grow to hold its point; 1 or less where it already does."""
    return ((points[:, None] * _NORMALS.conj()).real / extents).max(axis=1)


def as_pairs(points: Array) -> Array:
    return np.stack([points.real, points.imag], axis=-1).astype(float)
