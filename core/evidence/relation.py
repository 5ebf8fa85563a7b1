"""Evidence from a relation to a place: "2 km north of Cabstand", "near Cabstand", or just "Cabstand"."""

from typing import Protocol

import numpy as np

from ..geodesy import EARTH_RADIUS_KM, Array


class Mixtures(Protocol):
    """What a `RelationModel` makes of many statements: for each, a density on the plane."""

    def take(self, rows: Array) -> "Mixtures": ...

    def log_density(self, places: Array) -> Array: ...


class RelationEvidence:
    """Statements whose places are known, and whose specimens are sought."""

    def __init__(self, mixtures: Mixtures, places: Array) -> None:
        """`places` has the earth-centred point of each statement's place."""
        self._mixtures, self._places = mixtures, places.astype(np.float32)
        east = np.cross([0, 0, 1.0], places) + 1e-9
        east /= np.linalg.norm(east, axis=1, keepdims=True)
        self._axes = (east + 1j * np.cross(places / EARTH_RADIUS_KM, east)).astype(np.complex64)

    def log_likelihood(self, statements: Array, points: Array) -> Array:
        steps = points.astype(np.float32, copy=False) - self._places.take(statements, axis=0)
        planar = np.einsum("pa,pa->p", steps, self._axes.take(statements, axis=0)) + np.float32(1e-9)
        # At the chord's length, or a point on the far side of the earth would seem near.
        planar *= np.sqrt(np.einsum("pa,pa->p", steps, steps)) / np.abs(planar)
        return self._mixtures.take(statements).log_density(-planar[:, None])[:, 0]
