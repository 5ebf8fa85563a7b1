"""What a locator gives: one `Estimate` at a time, or `Estimates` in columns."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Protocol

import numpy as np
import shapely

from ...geodesy import Array, to_plane
from ...groups import Groups, objects
from ...progress import Progress
from ..places import Place, Places
from .sampling import as_pairs

REGION_NAMES = ("50%", "95%", "ALR")
"""From the inside out."""


@dataclass(slots=True)
class Estimate:
    """Where one place is, or why that is not known."""

    status: str
    remarks: str = ""
    latitude: float | None = None
    longitude: float | None = None
    radius_km: float | None = None
    regions: Mapping[str, Any] = field(default_factory=dict)
    """Shapely polygons by name, in km on the plane about the estimate."""
    footprint: Any = None
    """A line or polygon on the same plane, for an extended feature."""
    weights: Sequence[float] = ()
    """For each mention, how much it counted; 0 if it was not used."""
    agreement: Sequence[bool | None] = ()
    """For each mention, whether it fits the estimate; None if it was not judged."""

    def as_saved(
        self, latitude: float | None, longitude: float | None, radius_km: float | None, remarks: str
    ) -> "Estimate":
        """Moved and sized to the position that a run saved, which may rest on maps or a model that are not at hand."""
        if self.latitude is None or self.longitude is None or not self.radius_km:
            return self
        if latitude is None or longitude is None or not radius_km:
            return self
        growth, shift = radius_km / self.radius_km, to_plane(latitude, longitude, self.latitude, self.longitude)
        regions = {name: shapely.transform(shape, lambda xy: xy * growth) for name, shape in self.regions.items()}
        footprint = shapely.transform(self.footprint, lambda xy: xy + np.ravel(shift))
        position: dict[str, Any] = {"latitude": latitude, "longitude": longitude, "radius_km": radius_km}
        return replace(self, **position, remarks=remarks or self.remarks, regions=regions, footprint=footprint)


def without_estimate(place: Place, status: str, remarks: str) -> Estimate:
    return Estimate(status, remarks, weights=[0.0] * len(place.mentions), agreement=[None] * len(place.mentions))


@dataclass(frozen=True, eq=False)
class Outlines:
    """Polygons with no holes, held as their corners: as shapely objects they would take four times the memory."""

    corners: Array
    """East + north·i in km."""
    groups: Groups
    """Which corners are each polygon's. One with none is missing."""

    @classmethod
    def of(cls, polygons: Sequence[Any]) -> "Outlines":
        shapes = objects(polygons)
        east, north = shapely.get_coordinates(shapes).T
        return cls(east + 1j * north, Groups.of_sizes(shapely.get_num_coordinates(shapes)))

    @classmethod
    def missing(cls, count: int) -> "Outlines":
        return cls(np.zeros(0, np.complex64), Groups(np.zeros(count, np.intp)))

    @classmethod
    def joined(cls, parts: Sequence["Outlines"]) -> "Outlines":
        corners = np.concatenate([part.corners for part in parts if len(part.corners)] or [np.zeros(0, np.complex64)])
        return cls(corners, Groups.joined([part.groups for part in parts]))

    def take(self, keys: Array) -> "Outlines":
        groups, rows = self.groups.take(keys)
        return Outlines(self.corners[rows], groups)

    def polygons(self) -> Array:
        """With None for those that are missing."""
        polygons, is_present = np.full(len(self.groups), None), self.groups.sizes > 0
        if is_present.any():
            owner = Groups(self.groups.sizes[is_present]).owner
            polygons[is_present] = shapely.polygons(shapely.linearrings(as_pairs(self.corners), indices=owner))
        return polygons


@dataclass(frozen=True, eq=False)
class Estimates:
    """The fields of `Estimate`, as columns. A number that is not known is NaN."""

    status: Array
    remarks: Array
    latitude: Array
    longitude: Array
    radius_km: Array
    footprint: Array
    regions: dict[str, Outlines]
    """Under each of the `REGION_NAMES`."""
    weights: Array
    agreement: Array
    """1, 0 or NaN. This and `weights` have a row for each mention."""
    groups: Groups
    """Which of those rows are each place's."""

    @classmethod
    def of(cls, estimates: Iterable[Estimate]) -> "Estimates":
        own = list(estimates)
        return cls(
            objects([one.status for one in own]),
            objects([one.remarks for one in own]),
            np.array([one.latitude for one in own], float),
            np.array([one.longitude for one in own], float),
            np.array([one.radius_km for one in own], float),
            objects([one.footprint for one in own]),
            {name: Outlines.of([one.regions.get(name) for one in own]) for name in REGION_NAMES},
            np.array([weight for one in own for weight in one.weights], float),
            np.array([agrees for one in own for agrees in one.agreement], np.float32),
            Groups.of_sizes([len(one.weights) for one in own]),
        )

    @classmethod
    def joined(cls, parts: Sequence["Estimates"]) -> "Estimates":
        """The estimates of all the parts, one part after another."""
        parts = parts or [cls.of([])]
        columns: list[Any] = [np.concatenate(same) for same in zip(*(one._by_place() for one in parts), strict=True)]
        columns.append({name: Outlines.joined([part.regions[name] for part in parts]) for name in REGION_NAMES})
        columns.append(np.concatenate([part.weights for part in parts]))
        columns.append(np.concatenate([part.agreement for part in parts]))
        columns.append(Groups.joined([part.groups for part in parts]))
        return cls(*columns)

    def __len__(self) -> int:
        return len(self.status)

    def __iter__(self) -> Iterator[Estimate]:
        polygons = {name: outlines.polygons() for name, outlines in self.regions.items()}
        for key, (status, remarks, *numbers, footprint) in enumerate(zip(*self._by_place(), strict=True)):
            latitude, longitude, radius_km = (None if math.isnan(number) else float(number) for number in numbers)
            regions = {name: shapes[key] for name, shapes in polygons.items() if shapes[key] is not None}
            rows = self.groups.span(key)
            agreement = [None if math.isnan(agrees) else bool(agrees) for agrees in self.agreement[rows].tolist()]
            weights = self.weights[rows].tolist()
            yield Estimate(status, remarks, latitude, longitude, radius_km, regions, footprint, weights, agreement)

    def take(self, keys: Array) -> "Estimates":
        groups, rows = self.groups.take(keys)
        columns: list[Any] = [column[keys] for column in self._by_place()]
        columns.append({name: outlines.take(keys) for name, outlines in self.regions.items()})
        columns += [self.weights[rows], self.agreement[rows], groups]
        return Estimates(*columns)

    @property
    def is_located(self) -> Array:
        return ~np.isnan(self.latitude)

    def _by_place(self) -> list[Array]:
        return [self.status, self.remarks, self.latitude, self.longitude, self.radius_km, self.footprint]


class Locator(Protocol):
    """Works out where places are from their mentions."""

    method: ClassVar[str]
    protocol: ClassVar[str]

    def locate(self, places: Places, progress: Progress) -> Estimates:
        """An estimate for each place, in order."""

    def log_likelihood(self, place: Place, latitudes: Array, longitudes: Array) -> Array:
        """How well each position suits the place, up to a constant."""
