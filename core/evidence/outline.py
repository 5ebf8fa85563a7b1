"""Evidence from a polygon: the record says that it was collected in this county, or it is of a land specimen."""

import re
from dataclasses import dataclass

import numpy as np

from ..geodesy import Array, from_cartesian
from ..geography.maps.areas import COUNTY, LAND, Areas

# Outlines are generalised, and collectors stray over them.
_PAST_THE_BORDER_KM = 1.0
_PAST_THE_SHORE_KM = 0.3
_WRONG_RATE = 0.01
# Beyond this there may be land that the layer does not cover.
_COAST_SOUGHT_KM = 30.0
_MARINE = re.compile(
    r"(?i)\b(?:off[- ]?shore|at sea|depth|deep|fathoms?|fms?|dredg\w+|trawl\w*|subtidal|scuba|pelagic|plankton|reef"
    r"|seamount|(?:mi|miles?|km|nm|nmi)\.?(?: \w{1,9})? off|profundidade?|mar adentro|au large"
    r"|(?:pacific|atlantic|indian|arctic|southern|open) ocean|open sea|oc[eé]ano (?:pac|atl)\w+|alta mar"
    r"|profondeur|wassertiefe)\b|^off\b"
)


def may_be_marine(description: str) -> bool:
    """Whether the words allow that the specimen was taken at sea."""
    return bool(_MARINE.search(description))


def _log_ratio(outside_km: Array, scale_km: float) -> Array:
    return np.log(_WRONG_RATE + (1 - _WRONG_RATE) / (1 + (outside_km / scale_km) ** 2) ** 2)


@dataclass(frozen=True, eq=False)
class OutlineEvidence:
    """The likelihood is a ratio: 1 inside the outline, and falling away outside it."""

    areas: Areas
    numbers: Array
    """The area of each statement, or -1."""

    def log_likelihood(self, statements: Array, points: Array) -> Array:
        return _log_ratio(self.outside_km(statements, points), _PAST_THE_BORDER_KM)

    def outside_km(self, statements: Array, points: Array) -> Array:
        return self.areas.distance_km(self.numbers[statements], *from_cartesian(points))


@dataclass(frozen=True, eq=False)
class LandEvidence:
    """The same, for all the land together."""

    areas: Areas
    is_of_land: Array
    """False for a statement whose specimen may be marine."""

    def log_likelihood(self, statements: Array, points: Array) -> Array:
        return _log_ratio(self.outside_km(statements, points), _PAST_THE_SHORE_KM)

    def outside_km(self, statements: Array, points: Array) -> Array:
        """How far out at sea each point is. NaN where the specimen may be marine, or no coast is near."""
        km, asked = np.full(len(statements), np.nan), np.flatnonzero(self.is_of_land[statements])
        position = from_cartesian(points[asked])
        km[asked] = self.areas.distance_km(self.areas.holding(LAND, *position, _COAST_SOUGHT_KM), *position)
        # Where a layer of land has been clipped, its edge is no coast.
        wet = np.flatnonzero(km > 0)
        km[wet[self.areas.holding(COUNTY, *from_cartesian(points[wet])) >= 0]] = 0
        return km
