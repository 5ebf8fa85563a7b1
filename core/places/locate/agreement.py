"""The regions of the paper's constraints, and the search for where most of them hold.

Points are rows of east and north, in km.
"""

from typing import NamedTuple

import numpy as np
import shapely

from ...geodesy import Array

_QUARTER_SIDES = 16
# A disc is drawn as a polygon, which holds this share of its radius in every direction.
_DRAWN = np.cos(np.pi / (4 * _QUARTER_SIDES))
_SPLIT = 4
_STEPS = (np.indices((_SPLIT, _SPLIT)).reshape(2, -1).T * 2 + 1 - _SPLIT).astype(float)
_CELLS_KEPT = 64
_FINEST_KM = 0.002


class Zones(NamedTuple):
    """One row for each constraint: the part of a disc that lies in a box. Without a disc, the radius is infinite."""

    low: Array
    high: Array
    centre: Array
    radius_km: Array

    def polygons(self) -> Array:
        polygons, has_disc = shapely.box(*self.low.T, *self.high.T), np.isfinite(self.radius_km)
        centres = shapely.points(self.centre[has_disc])
        discs = shapely.buffer(centres, self.radius_km[has_disc], quad_segs=_QUARTER_SIDES)
        polygons[has_disc] = shapely.intersection(polygons[has_disc], discs)
        return polygons

    def touch(self, middles: Array, reach: Array) -> Array:
        """For each cell and zone, whether they may overlap. A cell extends by `reach` each way from its middle."""
        east, north = middles.T[..., None]
        in_box = (east + reach[0] > self.low[:, 0]) & (east - reach[0] < self.high[:, 0])
        in_box &= (north + reach[1] > self.low[:, 1]) & (north - reach[1] < self.high[:, 1])
        across = np.maximum(np.abs(east - self.centre[:, 0]) - reach[0], 0)
        along = np.maximum(np.abs(north - self.centre[:, 1]) - reach[1], 0)
        return in_box & (across**2 + along**2 < (_DRAWN * self.radius_km) ** 2)

    def most_that_agree(self, preferred: Array) -> Array:
        """Which zones make the largest set that has a point in common. Of equal sets, that nearest `preferred`.

        The plane is cut into ever smaller cells, and only those that touch the most zones are cut again.
        """
        low, high = self.low.min(axis=0), self.high.max(axis=0)
        middles, reach = ((low + high) / 2)[None], (high - low) / 2
        best, best_rank = np.zeros(len(self.low), bool), (0, 0.0)
        while len(middles) and reach.max() > _FINEST_KM:
            reach = reach / _SPLIT
            middles = (middles[:, None] + _STEPS * reach).reshape(-1, 2)
            # A point must be a little way inside, or zones that only meet at an edge would seem to agree.
            holds = self.touch(middles, np.full(2, -_FINEST_KM / 10))
            held, touched = holds.sum(axis=1), self.touch(middles, reach).sum(axis=1)
            apart = np.hypot(*(middles - preferred).T)
            first = np.lexsort((apart, -held))[0]
            if (rank := (held[first], -apart[first])) > best_rank:
                best, best_rank = holds[first], rank
            may_win = (touched > best_rank[0]) | (touched == best_rank[0]) & (held < touched) & (apart < -best_rank[1])
            order = np.lexsort((apart, -held, -touched))
            middles = middles[order[may_win[order]][:_CELLS_KEPT]]
        return best
