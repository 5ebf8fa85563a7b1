"""Distances to the edge of a polygon, for many points at once."""

from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from ...geodesy import EARTH_RADIUS_KM, Array, cartesian

# The nearest corner shows the nearest side only if the sides are short.
_FEWEST_SIDES = 2000
_LONGEST_SIDE_DEGREES = 0.05
# From afar many sides are all but equally near. Allowing this share too much spares a search of them all.
_EXACT_WITHIN_KM, _SLACK = 100.0, 0.02


class Edge:
    def __init__(self, shape: Any) -> None:
        rings = shapely.get_rings(shapely.get_parts(shape))
        rings = shapely.segmentize(rings, min(shapely.length(shape) / _FEWEST_SIDES, _LONGEST_SIDE_DEGREES))
        degrees, ring = shapely.get_coordinates(rings, return_index=True)
        corners = cartesian(degrees[:, 1], degrees[:, 0])
        is_side = np.diff(ring) == 0
        self._starts, self._steps = corners[:-1][is_side], np.diff(corners, axis=0)[is_side]
        self._tree = KDTree(self._starts + self._steps / 2, balanced_tree=False, compact_nodes=False)

    def distance_km(self, points: Array) -> Array:
        """From earth-centred points, over the ground."""
        km, nearest = self._tree.query(points, distance_upper_bound=_EXACT_WITHIN_KM)
        is_far = np.isinf(km)
        nearest[is_far] = self._tree.query(points[is_far], eps=_SLACK)[1]
        sides = (nearest[:, None] + (-1, 0, 1)) % len(self._starts)
        steps, offsets = self._steps[sides], points[:, None] - self._starts[sides]
        along = (offsets * steps).sum(axis=2) / np.maximum((steps * steps).sum(axis=2), 1e-18)
        chord = np.linalg.norm(offsets - along.clip(0, 1)[..., None] * steps, axis=2).min(axis=1)
        return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / (2 * EARTH_RADIUS_KM), 1))
