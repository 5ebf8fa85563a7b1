"""Where specimens have been collected at each name: the only map there is of a road or a canyon."""

import numpy as np

from ...evidence.scatter import Scatters
from ...geodesy import Array
from ...language.mentions import Mentions

SITE_REACH_KM = 100.0
_AT_THE_SITE_KM = 3.0


def is_at_site(distances_km: Array) -> Array:
    """A record with a long offset says little of where its place runs."""
    return ~(distances_km >= _AT_THE_SITE_KM)


class Sites:
    def __init__(self, mentions: Mentions, points: Array) -> None:
        """From the mentions of the reference records, and those records' points."""
        readings = mentions.readings
        mentions = mentions.take(is_at_site(readings.distance_km[mentions.reading_keys]))
        names = readings.key.codes[mentions.reading_keys]
        self.counts = np.bincount(names, minlength=len(readings.key.values))
        self._points = Scatters(names, points[mentions.record_keys])
        self._rows = np.append(mentions.record_keys, np.int32(-2))

    def nearest_km(self, names: Array, points: Array, own_rows: Array) -> tuple[Array, Array]:
        """From each point to the nearest and the third nearest site of its name, leaving out the record's own."""
        distances, found = self._points.nearest_to_repeated(names, points, [1, 2, 3, 4], SITE_REACH_KM)
        distances[self._rows[found] == own_rows[:, None]] = SITE_REACH_KM
        distances.sort(axis=1)
        return distances[:, 0], distances[:, 2]
