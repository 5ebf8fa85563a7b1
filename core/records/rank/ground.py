"""What the areas and the terrain have to say about a batch of questions."""

from dataclasses import dataclass

import numpy as np

from ...evidence.elevation import ElevationEvidence
from ...evidence.outline import LandEvidence, OutlineEvidence, may_be_marine
from ...geodesy import Array, from_cartesian
from ...geography.maps.areas import LAND, Areas
from ...geography.maps.maps import Maps
from ...geography.maps.terrain import Terrain
from ...tables.elevations import UNDER_WATER
from ...tables.record_set import Records
from .clauses import Clauses
from .questions import Questions

# "Above" a place is at least this much higher than it.
_CLEARLY_M = 40.0
_HAS_SLOPES = ("mountain", "ridge", "range")


@dataclass(frozen=True, eq=False)
class Ground:
    """The statements are the questions', but for those of `relief`. A kind of evidence that has no map is None."""

    county: OutlineEvidence
    land: LandEvidence | None
    height: ElevationEvidence | None
    relief: ElevationEvidence | None
    """A statement for each candidate: what "above", "below" or "north slope" says, if the name means that anchor."""

    @classmethod
    def of(cls, questions: Questions, clauses: Clauses, maps: Maps, county_outlines: Array) -> "Ground":
        records, terrain = questions.records, maps.terrain
        county, land = OutlineEvidence(maps.areas, county_outlines), land_evidence(is_of_land(records), maps.areas)
        if terrain is None:
            return cls(county, land, None, None)
        return cls(county, land, height_evidence(records, terrain), _relief(clauses, terrain))


def is_of_land(records: Records) -> Array:
    """False for the records whose words or depth allow that they were taken at sea."""
    has_depth = records.stated_elevation.compact().is_in(UNDER_WATER) | (records.elevation.highest_m < 0)
    return ~(records.description.compact().each(may_be_marine, bool) | has_depth)


def land_evidence(are_of_land: Array, areas: Areas) -> LandEvidence | None:
    return LandEvidence(areas, are_of_land) if len(areas.of_kind(LAND)) else None


def height_evidence(records: Records, terrain: Terrain) -> ElevationEvidence:
    lowest_m, highest_m, precision_m = records.elevation
    return ElevationEvidence(terrain, lowest_m - precision_m, highest_m + precision_m, np.full(len(records), np.nan))


def _relief(clauses: Clauses, terrain: Terrain) -> ElevationEvidence:
    candidates, reading = clauses.candidates, clauses.reading.take(clauses.by_clause.owner)
    is_above, is_below = reading.has_relation("above"), reading.has_relation("below")
    is_slope = reading.has_relation("side") & candidates.kind.is_in(*_HAS_SLOPES)
    # A stream or a road has no one height to be above.
    asked = np.flatnonzero((is_above | is_below) & ~candidates.is_extended)
    own_m = np.full(len(is_above), np.nan)
    own_m[asked] = terrain.heights(*from_cartesian(candidates.point[asked]))
    lowest_m = own_m + np.where(is_above, _CLEARLY_M, -np.inf)
    highest_m = own_m + np.where(is_above, np.inf, -_CLEARLY_M)
    return ElevationEvidence(terrain, lowest_m, highest_m, np.where(is_slope, reading.bearing, np.nan))
