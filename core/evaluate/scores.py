"""Figures of merit for estimates whose true positions are known."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..geodesy import Array, distance_km

_RESAMPLES = 1000


@dataclass(frozen=True)
class Errors:
    """One value for each case. A case with no estimate has an infinite error and a NaN radius."""

    km: Array
    radii_km: Array

    def __len__(self) -> int:
        return len(self.km)

    def where(self, chosen: Array) -> "Errors":
        return Errors(self.km[chosen], self.radii_km[chosen])

    @classmethod
    def between(cls, estimates: Iterable[Any], truths: Iterable[Any]) -> "Errors":
        """Both have a latitude and a longitude. An estimate's may be None, and it states a radius."""
        cells = [
            (one.latitude, one.longitude, truth.latitude, truth.longitude, one.radius_km)
            for one, truth in zip(estimates, truths, strict=True)
        ]
        *ends, radii = np.array(cells, dtype=float).reshape(-1, 5).T
        return cls(np.nan_to_num(distance_km(*ends), nan=np.inf), radii)

    @classmethod
    def pooled(cls, parts: "list[Errors]") -> "Errors":
        return cls(np.concatenate([part.km for part in parts]), np.concatenate([part.radii_km for part in parts]))

    @property
    def answered(self) -> "Errors":
        return self.where(np.isfinite(self.km))

    def misses(self) -> int:
        return len(self) - len(self.answered)

    def median(self) -> float:
        """A miss counts as infinitely wrong."""
        return _over(np.median, self.km)

    def mean(self) -> float:
        """Misses are left out."""
        return _over(np.mean, self.answered.km)

    def share_within(self, km: float) -> float:
        return _over(np.mean, self.km <= km)

    @property
    def with_radius(self) -> "Errors":
        return self.where(np.isfinite(self.km) & np.isfinite(self.radii_km))

    def coverage(self) -> float:
        """The share of stated radii that hold the true position."""
        stated = self.with_radius
        return _over(np.mean, stated.km <= stated.radii_km)

    def median_radius(self) -> float:
        return _over(np.median, self.with_radius.radii_km)

    def fixed_radius(self) -> float:
        """The one radius that, given to every answer, would hold as many as the stated radii do."""
        return _over(lambda km: np.quantile(km, self.coverage()), self.with_radius.km)

    def interval(self, figure: "Callable[[Errors], float]", seed: int) -> tuple[float, float]:
        """The 95% bootstrap interval."""
        if not len(self):
            return np.nan, np.nan
        random = np.random.default_rng(seed)
        figures = np.sort([figure(self.where(random.integers(len(self), size=len(self)))) for _ in range(_RESAMPLES)])
        return float(figures[int(0.025 * _RESAMPLES)]), float(figures[int(0.975 * _RESAMPLES)])


def _over(summary: Callable[[Array], float], values: Array) -> float:
    return float(summary(values)) if len(values) else np.nan
