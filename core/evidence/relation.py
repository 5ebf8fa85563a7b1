"""Evidence from a relation to a place: "2 km north of Cabstand", "near Cabstand", or just "Cabstand".

A `RelationModel` turns the words of each statement into a mixture of heavy-tailed densities on the plane. These are
the `Likelihoods`. The locator's search, whose mentions already lie on planes, calls them directly.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..geodesy import EARTH_RADIUS_KM, Array

FLOOR_DENSITY = 1e-9
BANDS = {"broad": 3, "close": 1, "exact": 0}
"""The first component of each band. A mixture lists its sharpest components first."""
_EACH = slice(None)


class Likelihoods(NamedTuple):
    """The mixtures of many mentions. The first axes index mentions; the last four arrays add one for components."""

    position: Array
    heading: Array
    is_ring: Array
    offset: Array
    along_scale: Array
    across_scale: Array
    weight: Array

    def take(self, rows: Array) -> "Likelihoods":
        return Likelihoods(*(values.take(rows, axis=0) for values in self))

    def heights(self) -> Array:
        return self.weight * np.sqrt(self.along_scale * self.across_scale) * np.float32(2 / np.pi)

    def log_density(self, places: Array, mentions: Array | slice = _EACH) -> Array:
        """`places` has one more axis than `position`, which lists the positions to try.

        Its rows are for each mention in turn, or else for those that `mentions` numbers.
        """
        (density,) = self._sums(places, self.heights(), 3, mentions)
        return np.log(density)

    def log_densities_by_band(self, places: Array) -> Iterator[Array]:
        """The log density of the broad components alone, then with the close ones, and then with them all."""
        return map(np.log, self._sums(places, self.heights(), 3, _EACH, tuple(BANDS.values())))

    def surprise_odds(self, places: Array) -> Array:
        """The chance that a specimen would lie at least this far out in its components' tails."""
        (odds,) = self._sums(places, self.weight, 2, _EACH)
        return odds

    def _sums(
        self, places: Array, factors: Array, power: int, mentions: Array | slice, firsts: tuple[int, ...] = (0,)
    ) -> Iterator[Array]:
        """Over the components from each of the `firsts` on, each one's factor divided by a power of its spread.

        This is where locating spends its time, so the arithmetic is done in place.
        """

        def of(values: Array, component: int) -> Array:
            return values[..., component][mentions][..., None]

        turned = (self.position[mentions][..., None] - places) * self.heading.conj()[mentions][..., None]
        along, across = turned.real.copy(), turned.imag**2
        if (is_ring := self.is_ring[mentions]).any():
            along[is_ring], across[is_ring] = np.abs(turned[is_ring]), 0
        # The spread is 1 + along_scale·(along - offset)² + across_scale·across², here divided by along_scale.
        width = 1 / np.where(self.along_scale > 0, self.along_scale, 1)
        aspect, factors = self.across_scale * width, factors * width**power
        is_round = (self.offset == 0) & (self.along_scale == self.across_scale)
        squared, total = along**2 + across, np.full_like(along, FLOOR_DENSITY)
        spread, term = np.empty_like(along), np.empty_like(along)
        for component in reversed(range(self.offset.shape[-1])):
            if is_round[..., component].all():
                np.add(squared, of(width, component), out=spread)
            else:
                np.square(np.subtract(along, of(self.offset, component), out=spread), out=spread)
                spread += np.multiply(across, of(aspect, component), out=term)
                spread += of(width, component)
            np.square(spread, out=term)
            for _ in range(power - 2):
                term *= spread
            total += np.divide(of(factors, component), term, out=term)
            if component in firsts:
                yield total


class RelationEvidence:
    def __init__(self, likelihoods: Likelihoods, known_points: Array, place_is_sought: bool = False) -> None:
        """`known_points` has each statement's place; or its specimen, if it is the place that is sought."""
        self._likelihoods = likelihoods._replace(position=np.zeros_like(likelihoods.position))
        self._known_points = known_points.astype(np.float32)
        east = np.cross([0, 0, 1.0], known_points) + 1e-9
        east /= np.linalg.norm(east, axis=1, keepdims=True)
        axes = east + 1j * np.cross(known_points / EARTH_RADIUS_KM, east)
        # The likelihoods ask where the place lies from the specimen, which is the reverse of the step to a specimen.
        self._axes = (axes if place_is_sought else -axes).astype(np.complex64)

    def log_likelihood(self, statements: Array, points: Array) -> Array:
        steps = points.astype(np.float32, copy=False) - self._known_points.take(statements, axis=0)
        planar = np.einsum("pa,pa->p", steps, self._axes.take(statements, axis=0)) + np.float32(1e-9)
        # At the chord's length, or a point on the far side of the earth would seem near.
        planar *= np.sqrt(np.einsum("pa,pa->p", steps, steps)) / np.abs(planar)
        return self._likelihoods.log_density(planar[:, None], statements)[:, 0]
