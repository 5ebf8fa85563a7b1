"""The point-radius method of the Georeferencing Calculator (Georeferencing Best Practices, 2020). Lengths are in km."""

import math
from dataclasses import dataclass

from ..geodesy import distance_km
from ..language.lexicon import language
from ..language.mentions import Reading
from ..language.parser.cues import parse
from ..language.parser.measures import read_amount
from ..language.parser.word_classes import InCue


@dataclass(frozen=True)
class Doubts:
    radial: float = 0.0
    other: float = 0.0
    """The sum of the datum, source and measurement errors."""
    coordinates: float = 0.0
    """From `coordinate_doubt`."""
    distance: float = 0.0
    """Half the precision of the distance."""

    @property
    def fixed(self) -> float:
        return self.radial + self.other + self.coordinates


def coordinate_doubt(latitude: float, precision_degrees: float) -> float:
    step = 1e-4
    along = (distance_km(latitude - step, 0, latitude, 0), distance_km(latitude, 0, latitude, step))
    return precision_degrees / step * math.hypot(*along)


def distance_only(km: float, doubts: Doubts) -> float:
    return km + doubts.distance + doubts.fixed


def orthogonal(doubts: Doubts) -> float:
    return math.sqrt(2) * doubts.distance + doubts.fixed


def at_heading(km: float, half_angle: float, doubts: Doubts) -> float:
    reach, angle = km + doubts.radial + doubts.other + doubts.distance, math.radians(half_angle)
    return math.hypot(reach - km * math.cos(angle), km * math.sin(angle)) + doubts.coordinates


def heading_only(km: float, half_angle: float, doubts: Doubts) -> float:
    """About a point `km` along the heading, for a cone that runs out to the next like feature: two radials away."""
    reach, angle = max(2 * doubts.radial, km), math.radians(half_angle)
    return (
        max(km, math.hypot(reach * math.cos(angle) - km, reach * math.sin(angle))) + doubts.other + doubts.coordinates
    )


def along_path(doubts: Doubts) -> float:
    return doubts.distance + doubts.fixed


def half_precision(amount: float) -> float:
    """In the amount's own unit."""
    fraction = round(amount % 1, 6)
    if not fraction:
        return next((step / 2 for step in (100, 10) if amount >= 10 * step and amount % step == 0), 0.5)
    for denominator in (2, 3, 4, 8, 10, 100):
        if abs(fraction * denominator - round(fraction * denominator)) < 1e-4:
            return 0.5 / denominator
    return 0.0005


def radius_for(
    reading: Reading, description: str, radial_km: float, away_km: float = 0.0, is_traced: bool = False
) -> float:
    """For one relation to a feature, about a point that is `away_km` from it, or was traced along a road or stream."""
    if not reading.distance_km:
        if reading.relation == "direction" and reading.bearing is not None:
            return heading_only(away_km, half_angle(reading.bearing), Doubts(radial_km))
        return max(radial_km, away_km) if reading.relation == "side" else radial_km + away_km
    words = parse(description[slice(*reading.relation_span or (0, 0))], language(reading.language)).tokens.words
    unit = next((at for at, word in enumerate(words) if word.cue in InCue.UNIT), None)
    unit_km = 1.0 if unit is None else words[unit].unit_km
    amount = reading.distance_km if unit is None else read_amount(words[:unit], unit_km)
    unit_km = reading.distance_km / amount if reading.legs == 1 and amount else unit_km  # "m" may have been miles.
    doubts = Doubts(radial_km, distance=half_precision(amount) * unit_km)
    if is_traced:
        return along_path(doubts)
    if reading.bearing is None:
        return distance_only(reading.distance_km, doubts)
    if reading.legs > 1:
        return orthogonal(doubts)
    in_degrees = any(word.cue == InCue.DEGREES for word in words)
    return at_heading(reading.distance_km, 1 if in_degrees else half_angle(reading.bearing), doubts)


def half_angle(bearing: float) -> float:
    """Of the compass point with that bearing."""
    return next((step / 2 for step in (90, 45, 22.5, 11.25) if bearing % step == 0), 1)
