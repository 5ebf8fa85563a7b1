"""The paper's deterministic method: the approximate location region (ALR) where all constraints hold."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import shapely
from scipy.spatial import KDTree

from ...geodesy import Array, from_plane, median_position, to_plane
from ...language.mentions import Mention
from ...progress import Progress
from ...settings import DeterministicSettings
from ..places import CLASH, LOCATED, Place, Places
from .estimates import Estimate, Estimates
from .published import PAPER, Constraints, constraints, too_few

_CARDINAL_SINE = np.sin(np.radians(11.25))
_SMALLEST_AREA_KM2 = 1e-8
_MOST_NAMED = 5


@dataclass(frozen=True)
class DeterministicLocator(DeterministicSettings):
    method: ClassVar[str] = "deterministic"
    protocol: ClassVar[str] = f"Deterministic method of {PAPER}, as implemented in Relatum"

    def locate(self, places: Places, progress: Progress) -> Estimates:
        return Estimates.of(map(self._estimate, progress.track(places, every=16)))

    def log_likelihood(self, place: Place, latitudes: Array, longitudes: Array) -> Array:
        origin, context, regions = self._regions(constraints(place.mentions, self.drop_duplicates))
        alr = shapely.intersection_all([context, *regions])
        return np.where(shapely.contains_xy(alr, *to_plane(*origin, latitudes, longitudes)), 0.0, -np.inf)

    def _estimate(self, place: Place) -> Estimate:
        used = constraints(place.mentions, self.drop_duplicates)
        count = len(used.indices)
        if count < max(self.min_relations, 1):
            return too_few(place, count, self.min_relations)
        weights = used.spread_over(place, [1.0] * count, 0.0)
        origin, alr, regions = self._regions(used)
        context = alr
        for position, region in enumerate(regions):
            alr = shapely.intersection(alr, region)
            if alr.area < _SMALLEST_AREA_KM2:
                clashing = _smallest_clash(context, regions[: position + 1])
                agreement = used.spread_over(place, [False if at in clashing else None for at in range(count)], None)
                remarks = _describe_clash([place.mentions[used.indices[at]] for at in clashing])
                return Estimate(CLASH, remarks, weights=weights, agreement=agreement)
        centre = shapely.get_coordinates(alr.centroid)[0]
        latitude, longitude = from_plane(*origin, *centre)
        # Through the globe, because north turns between the two planes.
        about_centre = shapely.transform(
            alr, lambda points: np.column_stack(to_plane(latitude, longitude, *from_plane(*origin, *points.T)))
        )
        radius = float(np.hypot(*shapely.get_coordinates(about_centre).T).max())
        agreement = used.spread_over(place, [True] * count, None)
        return Estimate(
            LOCATED, "", float(latitude), float(longitude), radius, {"ALR": about_centre}, None, weights, agreement
        )

    def _regions(self, used: Constraints) -> tuple[tuple[float, float], Any, list[Any]]:
        origin = median_position(used.latitudes, used.longitudes)
        points = np.column_stack(to_plane(*origin, used.latitudes, used.longitudes))
        # One point has no spacing, and says no more than that the place is within the widest radius.
        spacing = np.median(KDTree(points).query(points, k=2)[0][:, 1]) if len(points) > 1 else self.max_radius_km
        proximity, margin = np.clip(
            [spacing * self.proximity_factor, spacing * self.context_factor], self.min_radius_km, self.max_radius_km
        )
        reaches = used.distances_km * self.distance_factor
        margin = np.nanmax([margin, *reaches])
        context = shapely.box(*(points.min(axis=0) - margin), *(points.max(axis=0) + margin))
        regions = []
        for point, bearing, reach in zip(points, used.bearings, reaches, strict=True):
            region = context if np.isnan(bearing) else _half_planes(point, bearing, context)
            if np.isnan(bearing) or not np.isnan(reach):
                region = region & shapely.Point(point).buffer(proximity if np.isnan(reach) else reach, quad_segs=16)
            regions.append(region)
        return origin, context, regions


def _half_planes(point: Array, bearing: float, context: Any) -> Any:
    """One half-plane for a cardinal bearing, and the quadrant that two make for any other."""
    low, high = np.array(context.bounds[:2]), np.array(context.bounds[2:])
    heading = np.array([np.sin(np.radians(bearing)), np.cos(np.radians(bearing))])
    return shapely.box(
        *np.where(heading > _CARDINAL_SINE, point, low), *np.where(heading < -_CARDINAL_SINE, point, high)
    )


def _smallest_clash(context: Any, regions: list[Any]) -> list[int]:
    """Constraints that cannot all hold, and of which none can be spared. The last region is known to be one."""
    clashing = [len(regions) - 1]
    while (core := shapely.intersection_all([context, *(regions[at] for at in clashing)])).area >= _SMALLEST_AREA_KM2:
        for position, region in enumerate(regions[: clashing[-1]]):
            core = core & region
            if core.area < _SMALLEST_AREA_KM2:
                clashing.append(position)
                break
        else:
            break
    return sorted(clashing)


def _describe_clash(mentions: list[Mention]) -> str:
    named = [f"'{mention.reading.phrase}' (record {mention.specimen.record_id})" for mention in mentions[:_MOST_NAMED]]
    more = f" and {len(mentions) - _MOST_NAMED} more" if len(mentions) > _MOST_NAMED else ""
    return f"The ALR is empty. These constraints clash: {'; '.join(named)}{more}."
