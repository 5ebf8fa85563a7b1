"""The paper's probabilistic method: the point with the highest summed log-likelihood, by a coarse-to-fine search."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar

import numpy as np
import shapely

from ...errors import RelatumError
from ...geodesy import EARTH_RADIUS_KM, Array, cartesian, from_cartesian, median_position
from ...progress import Progress
from ...settings import ProbabilisticSettings
from ..places import LOCATED, Place, Places
from .estimates import Estimate, Estimates
from .published import PAPER, Constraints, constraints, too_few
from .sampling import Posterior, Spiral, as_pairs, outlines

_MOST_STEPS = 300
_PAIRS_AT_ONCE = 500_000
# A relation agrees within two standard deviations, or where proximity has decayed as far.
_AGREES_ABOVE = -2.0


@dataclass(frozen=True)
class ProbabilisticLocator(ProbabilisticSettings):
    method: ClassVar[str] = "probabilistic"
    protocol: ClassVar[str] = f"Probabilistic method of {PAPER}, as implemented in Relatum"

    def __post_init__(self) -> None:
        half_widths = [self.search_radius_km, *(self.window_cells * spacing for spacing in self.spacings_km[:-1])]
        if min(self.spacings_km) <= 0 or max(np.divide(half_widths, self.spacings_km)) > _MOST_STEPS:
            raise RelatumError(
                f"Each grid spacing must be positive, and at least 1/{_MOST_STEPS} of the radius that it searches."
            )

    def locate(self, places: Places, progress: Progress) -> Estimates:
        return Estimates.of(map(self._estimate, progress.track(places, every=8)))

    def log_likelihood(self, place: Place, latitudes: Array, longitudes: Array) -> Array:
        used = constraints(place.mentions, self.drop_duplicates)
        positions = cartesian(latitudes.ravel(), longitudes.ravel()) / EARTH_RADIUS_KM
        return self._score(used, _axes(used.latitudes, used.longitudes), positions).reshape(latitudes.shape)

    def _estimate(self, place: Place) -> Estimate:
        used = constraints(place.mentions, self.drop_duplicates)
        count = len(used.indices)
        if count < max(self.min_relations, 1):
            return too_few(place, count, self.min_relations)
        anchors = _axes(used.latitudes, used.longitudes)
        best = self._search(used, anchors)
        latitude, longitude = map(float, from_cartesian(best))

        samples, directions = _samples(self.search_radius_km)
        scores = self._score(used, anchors, directions @ _axes(latitude, longitude))
        inner, outer = map(outlines, replace(samples, log_density=scores[None]).extents(np.zeros(1), [0.5, 0.95]))
        cell = self.spacings_km[-1]
        regions = {
            name: shapely.linestrings(as_pairs(corners[0])).convex_hull.buffer(cell, quad_segs=2)
            for name, corners in (("50%", inner), ("95%", outer))
        }
        agrees = self._terms(used, anchors, best[None], slice(None))[:, 0] > _AGREES_ABOVE
        weights, agreement = used.spread_over(place, [1.0] * count, 0.0), used.spread_over(place, agrees.tolist(), None)
        return Estimate(
            LOCATED, "", latitude, longitude, float(np.abs(outer).max()) + cell, regions, None, weights, agreement
        )

    def _search(self, used: Constraints, anchors: Array) -> Array:
        centre = _axes(*median_position(used.latitudes, used.longitudes))
        best, half_width = 0j, self.search_radius_km
        for spacing in self.spacings_km:
            grid, directions = _grid(best, half_width, spacing, self.search_radius_km)
            # A lone direction scores the same all along its line; the nearest such point is taken.
            at = (self._score(used, anchors, directions @ centre) - 1e-9 * np.abs(grid)).argmax()
            best, half_width = grid[at], self.window_cells * spacing
        return directions[at] @ centre

    def _score(self, used: Constraints, anchors: Array, positions: Array) -> Array:
        step = max(1, _PAIRS_AT_ONCE // len(positions))
        total = np.zeros(len(positions))
        for start in range(0, len(anchors), step):
            total += self._terms(used, anchors, positions, slice(start, start + step)).sum(axis=0)
        return total

    def _terms(self, used: Constraints, anchors: Array, positions: Array, rows: slice) -> Array:
        """The log-likelihood of each relation at each position, from great-circle distances and bearings."""
        east, north, up = np.moveaxis(anchors[rows] @ positions.T, 1, 0)
        distance = EARTH_RADIUS_KM * np.arctan2(np.sqrt(east * east + north * north), up)
        terms = -distance / self.s_near_km
        directed = ~np.isnan(used.bearings[rows])
        if directed.any():
            bearing, stated = np.radians(used.bearings[rows][directed, None]), used.distances_km[rows][directed, None]
            east, north, distance = east[directed], north[directed], distance[directed]
            turn = np.arctan2(
                east * np.cos(bearing) - north * np.sin(bearing), east * np.sin(bearing) + north * np.cos(bearing)
            )
            turn[distance < 1e-6] = 0
            shortfall = np.where(np.isnan(stated), 0, distance - stated)
            terms[directed] = -(np.degrees(turn) ** 2) / (2 * self.sigma_theta**2) - shortfall**2 / (
                2 * self.sigma_d_km**2
            )
        return terms


@lru_cache(maxsize=32)
def _grid(middle: complex, half_width: float, spacing: float, radius_km: float) -> tuple[Array, Array]:
    steps = spacing * np.arange(-int(half_width / spacing), int(half_width / spacing) + 1)
    grid = (middle + steps + 1j * steps[:, None]).ravel()
    grid = grid[np.abs(grid) <= radius_km]
    return grid, _on_sphere(grid)


@lru_cache(maxsize=1)
def _samples(radius_km: float) -> tuple[Posterior, Array]:
    spiral = Spiral(np.zeros(1), 1.0, radius_km, 400)
    points = spiral.points()
    return Posterior.of([spiral], points, np.zeros(0)), _on_sphere(points[0])


def _axes(latitude: Array | float, longitude: Array | float) -> Array:
    """The unit vectors east, north and up at each position."""
    latitudes, longitudes = np.multiply.outer(latitude, (0, 1, 1)), np.add.outer(longitude, (90, 0, 0))
    return cartesian(np.add(latitudes, (0, 90, 0)), longitudes) / EARTH_RADIUS_KM


def _on_sphere(points: Array) -> Array:
    """Unit vectors, along the axes at its origin, for points of an azimuthal equidistant plane."""
    radians = points.astype(complex) / EARTH_RADIUS_KM
    arc = np.abs(radians)
    along = radians * np.sinc(arc / np.pi)
    return np.column_stack([along.real, along.imag, np.cos(arc)])
