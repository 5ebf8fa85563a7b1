"""Evidence from an area: the record says that it was collected in this county, or this state."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..geodesy import Array
from .scatter import Scatters


class Extent(NamedTuple):
    """What is typical of one kind of area."""

    size_km2: float
    inside_km: float
    """A position this close to one of the area's points is as good as on it."""
    reach_km: float
    """How far the area may go on past its known points."""

    def fit(self, outside_km: Array) -> Array:
        """1 within such an area, and falling away outside it."""
        return (1 + (outside_km / self.reach_km) ** 2) ** -3


COUNTY = Extent(5e3, 2.0, 12.0)
STATE = Extent(2e5, 5.0, 40.0)
COLLECTION = Extent(1e6, 5.0, 100.0)


@dataclass(frozen=True, eq=False)
class AreaEvidence:
    """The density is level among the points that are known to lie in the area, and falls away beyond them."""

    known_points: Scatters
    extent: Extent
    areas: Array
    """The area of each statement, or -1 where it is not known."""
    witnesses: int = 1
    """How many of the area's points must be near. With more than one, a stray point cannot vouch for itself."""

    def log_likelihood(self, statements: Array, points: Array) -> Array:
        return np.log(self.extent.fit(self.outside_km(statements, points)) / self.extent.size_km2)

    def outside_km(self, statements: Array, points: Array) -> Array:
        """From each point to its area's known points, and never less than `inside_km`."""
        km = self.known_points.distance_km(self.areas[statements], points, self.witnesses)
        return np.maximum(km, self.extent.inside_km)
