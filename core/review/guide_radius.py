"""The radius of a position that a reviewer chose, by the Georeferencing Quick Reference Guide (2020)."""

from typing import NamedTuple

from ..errors import RelatumError
from ..records import calculator
from ..records.calculator import Doubts, half_precision
from .typed import UNITS_KM, Length

FEATURE, AT_HEADING, ALONG_PATH, ORTHOGONAL, DISTANCE_ONLY = (
    "feature only",
    "distance at a heading",
    "distance along a path",
    "orthogonal distances",
    "distance only",
)
_POINTS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")
HEADINGS = {point: 22.5 * step for step, point in enumerate(_POINTS)}


class Terms(NamedTuple):
    """What the Guide needs to know of a locality."""

    locality_type: str
    extent: Length
    """From the feature's centre to its farthest edge."""
    map_error: Length
    """Of the source, and of measuring on it."""
    distance: Length | None = None
    """As the label writes it, which gives its precision."""
    bearing: float | None = None

    @property
    def radius_km(self) -> float:
        doubts = Doubts(self.extent.km, self.map_error.km, distance=self._half_precision.km)
        if self.locality_type == FEATURE:
            return doubts.fixed
        if self.distance is None:
            raise RelatumError("Give the distance, as the label writes it.")
        if self.locality_type == AT_HEADING:
            return calculator.at_heading(self.distance.km, self._half_angle, doubts)
        if self.locality_type == DISTANCE_ONLY:
            return calculator.distance_only(self.distance.km, doubts)
        return calculator.orthogonal(doubts) if self.locality_type == ORTHOGONAL else calculator.along_path(doubts)

    @property
    def account(self) -> str:
        """Enough for someone to repeat the calculation."""
        terms = [f"feature's extent {self.extent}"]
        if self.locality_type != FEATURE:
            terms.append(f"distance {self.distance} ± {self._half_precision}")
        if self.locality_type == AT_HEADING:
            terms.append(f"heading {self.bearing:g}° ± {self._half_angle:g}°")
        return f"Radius for {self.locality_type}: {', '.join(terms)}, map error {self.map_error}."

    @property
    def _half_precision(self) -> Length:
        if self.locality_type == FEATURE or self.distance is None:
            return Length(0, "m")
        return Length(half_precision(self.distance.amount), self.distance.unit)

    @property
    def _half_angle(self) -> float:
        if self.bearing is None:
            raise RelatumError("Give the heading, as a compass point or in degrees.")
        return calculator.half_angle(self.bearing)


def as_written(km: float) -> Length:
    """A distance in the unit that makes it a round number, which is how its label will have had it."""
    for unit in ("mi", "km") if km >= 1 else ("mi", "m", "ft", "km"):
        amount = round(km / UNITS_KM[unit], 3)
        if amount and round(amount * (1 if unit in ("m", "ft") else 20), 2).is_integer():
            return Length(amount, unit)
    return Length(round(km, 2), "km")


def read_bearing(text: str) -> float | None:
    """From a compass point, or degrees."""
    text = text.strip().upper().removesuffix("°")
    return float(text) % 360 if text.replace(".", "", 1).isdecimal() else HEADINGS.get(text)
