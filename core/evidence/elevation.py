"""Evidence from the terrain: "1200 m", "above Cabstand", or "north slope of Mount Arthur"."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..geodesy import Array, from_cartesian, stepped

if TYPE_CHECKING:
    from ..geography.maps.terrain import Terrain

# An altimeter or a contour map is out by about the first. A raster misses more, the wider its cells are.
_LABEL_DOUBT_M = 30.0
_DOUBT_M_PER_CELL_KM = 110.0
# How often a label's height is simply wrong: in the other unit, or that of the nearest town.
_WRONG_RATE = 0.03
_LEAST_STEP_KM = 0.2
# Ground that falls by this many metres in a km plainly faces that way.
_PLAIN_SLOPE = 40.0


@dataclass(frozen=True, eq=False)
class ElevationEvidence:
    """Each statement is a band of heights, a way that the ground faces, or both. What is not stated is NaN.

    A height is shared by ground all over the map, so the likelihood is a ratio: 1 where it fits, and less elsewhere.
    """

    terrain: "Terrain"
    lowest_m: Array
    highest_m: Array
    """Either end of the band may be infinite."""
    facing: Array
    """The bearing in which the ground falls."""

    @property
    def is_stated(self) -> Array:
        return ~np.isnan(self.lowest_m) | ~np.isnan(self.facing)

    @property
    def doubt_m(self) -> float:
        return _LABEL_DOUBT_M + _DOUBT_M_PER_CELL_KM * self.terrain.cell_km

    def log_likelihood(self, statements: Array, points: Array) -> Array:
        heights_m = self.heights_m(statements, points)
        fit = (1 + (np.nan_to_num(self.misfit_m(statements, heights_m)) / self.doubt_m) ** 2) ** -2
        sloping = np.flatnonzero(~np.isnan(self.facing[statements] + heights_m))
        step_km = max(self.terrain.cell_km, _LEAST_STEP_KM)
        ahead = stepped(points[sloping], step_km * np.exp(1j * np.radians(self.facing[statements[sloping]])))
        fall = (heights_m[sloping] - self.terrain.heights(*from_cartesian(ahead))) / step_km
        fit[sloping] *= (1 + np.tanh(np.nan_to_num(fall) / _PLAIN_SLOPE)) / 2
        return np.where(np.isnan(heights_m), np.nan, np.log(_WRONG_RATE + (1 - _WRONG_RATE) * fit))

    def heights_m(self, statements: Array, points: Array) -> Array:
        """The terrain at each point whose statement says anything; NaN at the others."""
        heights_m, asked = np.full(len(statements), np.nan), np.flatnonzero(self.is_stated[statements])
        heights_m[asked] = self.terrain.heights(*from_cartesian(points[asked]))
        return heights_m

    def misfit_m(self, statements: Array, heights_m: Array) -> Array:
        """How far each height is above its band; negative below it, and 0 within."""
        return heights_m - np.clip(heights_m, self.lowest_m[statements], self.highest_m[statements])
