"""Says in plain words how an option stands to the areas and the terrain, and which maps it therefore rests on."""

import math
from typing import NamedTuple

import numpy as np

from ...geography.maps.areas import LAND, Areas
from ...geography.maps.places import credited
from ...per_group import looked_up
from .ground import Ground
from .options import Ranking

_ON_THE_BORDER_KM = 1.0
# The label's height is said not to fit when it is out by this many times the usual doubt.
_DOUBTS_ALLOWED = 2.0


class _Standing(NamedTuple):
    """What does not apply is NaN."""

    county: float
    outside_km: float
    moved_km: float
    at_sea_km: float
    height_m: float
    misfit_m: float
    relief_m: float
    """The height, where the clause that gave the position speaks of the terrain."""


class GroundAccounts:
    """What is kept of one batch's options."""

    def __init__(self, ranking: Ranking, ground: Ground) -> None:
        chosen, points = ranking.options.proposal, ranking.options.point
        question, candidate = ranking.proposals.question[chosen], ranking.proposals.candidate[chosen]
        self._areas, self._terrain = ground.county.areas, ground.height and ground.height.terrain
        at_sea_km, height_m, misfit_m, relief_m = np.full((4, len(chosen)), np.nan)
        if ground.land:
            at_sea_km = ground.land.outside_km(question, points)
        if ground.height and ground.relief:
            height_m = ground.height.heights_m(question, points)
            misfit_m = ground.height.misfit_m(question, height_m)
            misfit_m[np.abs(misfit_m) < _DOUBTS_ALLOWED * ground.height.doubt_m] = 0
            relief_m[candidate >= 0] = ground.relief.heights_m(candidate[candidate >= 0], points[candidate >= 0])
        in_county = looked_up(ground.county.numbers, question), ground.county.outside_km(question, points)
        columns = [*in_county, ranking.proposals.moved_km[chosen], at_sea_km, height_m, misfit_m, relief_m]
        self._standings = np.column_stack(columns).astype(np.float32)

    def remarks(self, number: int) -> str:
        standing, said = _Standing(*self._standings[number].tolist()), []
        if standing.moved_km:
            said.append(f"Moved {standing.moved_km:.2g} km to fit the maps.")
        if standing.county >= 0:
            name = self._areas.name[int(standing.county)]
            is_inside = standing.outside_km < _ON_THE_BORDER_KM
            said.append(f"Lies in {name}." if is_inside else f"Lies {standing.outside_km:.0f} km outside {name}.")
        if standing.at_sea_km > _ON_THE_BORDER_KM:
            said.append(f"Lies {standing.at_sea_km:.0f} km out at sea.")
        if standing.misfit_m == 0:
            said.append(f"The terrain is at {standing.height_m:.0f} m, which fits the stated elevation.")
        elif not math.isnan(standing.misfit_m):
            way = "above" if standing.misfit_m > 0 else "below"
            by_m = abs(standing.misfit_m)
            said.append(f"The terrain is at {standing.height_m:.0f} m, {by_m:.0f} m {way} the stated elevation.")
        elif not math.isnan(standing.relief_m):
            said.append(f"The terrain is at {standing.relief_m:.0f} m.")
        return "".join(f" {sentence}" for sentence in said)

    def contradiction(self, number: int) -> str:
        standing = _Standing(*self._standings[number].tolist())
        name = self._areas.name[int(standing.county)]
        return f"The label contradicts itself: its best match lies {standing.outside_km:.0f} km outside {name}."

    def sources(self, number: int) -> list[str]:
        standing = _Standing(*self._standings[number].tolist())
        areas = [int(standing.county)] if standing.county >= 0 else []
        if standing.moved_km and not math.isnan(standing.at_sea_km):
            areas.append(self._areas.of_kind(LAND)[0])
        sources = [source_of(self._areas, area) for area in areas]
        if self._terrain and not (math.isnan(standing.height_m) and math.isnan(standing.relief_m)):
            sources.append(credited(self._terrain.name, self._terrain.attribution))
        return sources


def source_of(areas: Areas, area: int) -> str:
    return credited(areas.source[area], areas.attribution[area])
