"""The sixteen points of the compass, built from a language's four."""

import math
from collections.abc import Iterable

POINTS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")


def point_name(bearing: float) -> str:
    return POINTS[round(bearing / 22.5) % 16]


def mean_bearing(bearings: Iterable[float]) -> float | None:
    """None where the bearings cancel out."""
    angles = [math.radians(bearing) for bearing in bearings]
    east, north = sum(map(math.sin, angles)), sum(map(math.cos, angles))
    return round(math.degrees(math.atan2(east, north)), 6) % 360 if math.hypot(east, north) > 1e-6 else None


def turned(start: float, toward: float, degrees: float) -> float:
    """The bearing this many degrees from one point toward another."""
    return (start + math.copysign(degrees, (toward - start + 180) % 360 - 180)) % 360


def spell_compass(simple: dict[str, float]) -> dict[str, float]:
    """Adds the one-word compounds: "north" and "east" give "northeast", "northnortheast" and "eastnortheast"."""
    cardinal = {word: bearing for word, bearing in simple.items() if bearing % 90 == 0}
    diagonal = {word: bearing for word, bearing in simple.items() if bearing % 90}
    diagonal |= _compounds({word: bearing for word, bearing in cardinal.items() if bearing % 180 == 0}, cardinal, 90)
    return cardinal | diagonal | _compounds(cardinal, diagonal, 45)


def _compounds(firsts: dict[str, float], seconds: dict[str, float], apart: float) -> dict[str, float]:
    return {
        first + second: mean_bearing([one, other]) or 0.0
        for first, one in firsts.items()
        for second, other in seconds.items()
        if (one - other) % 360 in (apart, 360 - apart)
    }
