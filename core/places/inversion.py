"""Turns "the specimen is 2 km north of X" into "X is 2 km south of the specimen"."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from ..geodesy import Array, cartesian, positions_of, travel
from ..language.mentions import Mention, Mentions


def inverse_bearing(bearing: Any) -> Any:
    return (bearing + 180) % 360


def inverted(latitudes: Array, longitudes: Array, bearings: Array, distances_km: Array) -> tuple[Array, Array]:
    """Where each specimen alone would put its place: the end of the inverted offset, or else the specimen itself."""
    moved = (distances_km > 0) & ~np.isnan(bearings)
    latitudes, longitudes = latitudes.copy(), longitudes.copy()
    latitudes[moved], longitudes[moved] = travel(
        latitudes[moved], longitudes[moved], inverse_bearing(bearings[moved]), distances_km[moved]
    )
    return latitudes, longitudes


def implied_points(mentions: Mentions) -> Array:
    """The earth-centred point at which each mention alone would put its place."""
    specimen, reading = mentions.specimen, mentions.reading
    return cartesian(*inverted(specimen.latitude, specimen.longitude, reading.bearing, reading.distance_km))


def specimen_positions(mentions: Sequence[Mention]) -> tuple[Array, Array]:
    """The latitudes and longitudes of one place's specimens."""
    return positions_of(map(attrgetter("specimen"), mentions))


def implied_positions(mentions: Sequence[Mention]) -> tuple[Array, Array]:
    """The latitudes and longitudes at which its mentions would each put one place."""
    bearings = np.array([mention.reading.bearing for mention in mentions], float)
    distances_km = np.array([mention.reading.distance_km for mention in mentions], float)
    return inverted(*specimen_positions(mentions), bearings, distances_km)
