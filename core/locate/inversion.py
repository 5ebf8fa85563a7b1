"""Turns "the specimen is 2 km north of X" into "X is 2 km south of the specimen"."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from ..geodesy import Array, positions_of, travel
from ..text.mentions import Mention


def specimen_positions(mentions: Sequence[Mention]) -> tuple[Array, Array]:
    return positions_of(map(attrgetter("specimen"), mentions))


def inverse_bearing(bearing: float) -> float:
    return (bearing + 180) % 360


def implied_positions(mentions: Sequence[Mention]) -> tuple[Array, Array]:
    """Where each mention alone would put its place: the end of the inverted offset, or else the specimen."""
    latitudes, longitudes = specimen_positions(mentions)
    offsets = [
        (index, inverse_bearing(reading.bearing), reading.distance_km)
        for index, mention in enumerate(mentions)
        if (reading := mention.reading).distance_km and reading.bearing is not None
    ]
    if offsets:
        rows, bearings, distances = np.transpose(offsets)
        moved = rows.astype(int)
        latitudes[moved], longitudes[moved] = travel(latitudes[moved], longitudes[moved], bearings, distances)
    return latitudes, longitudes
