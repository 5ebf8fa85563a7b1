"""Coordinates in a model's reply."""

import re
from typing import NamedTuple

from ..places.places import REFUSED
from .questions import Fields, Reply, Unusable, text_of, values_of

POINT: Fields = {"latitude": {"type": ["number", "null"]}, "longitude": {"type": ["number", "null"]}}
REASONED_POINT: Fields = {"reasoning": {"type": "string"}, **POINT}
"""The reasoning comes first, so that the point can follow from it."""

_PAIR = re.compile(r"(-?\d{1,2}\.\d+), *(-?\d{1,3}\.\d+)")


class Point(NamedTuple):
    latitude: float
    longitude: float
    reasoning: str = ""


def point_in(reply: Reply, fields: Fields | None) -> Point:
    """With no fields, the reply must be a pair as `written` gives it."""
    if fields:
        values = values_of(reply, fields)
        reasoning = values["reasoning"].encode(errors="replace").decode().strip() if "reasoning" in fields else ""
        if values["latitude"] is None or values["longitude"] is None:
            raise Unusable(REFUSED, f"The model gave no coordinates. {reasoning}".strip())
        latitude, longitude = values["latitude"], values["longitude"]
    elif pair := _PAIR.fullmatch(text_of(reply)):
        latitude, longitude, reasoning = float(pair[1]), float(pair[2]), ""
    else:
        raise Unusable.unreadable(reply.text)
    # Models write 0, 0 for "unknown", and follow New Zealand's records past 180.
    if not (abs(latitude) <= 90 and -180 <= longitude <= 360) or latitude == longitude == 0:
        raise Unusable.unreadable(reply.text)
    return Point(float(latitude), float(longitude - 360 if longitude > 180 else longitude), reasoning)


def written(latitude: float, longitude: float) -> str:
    return f"{latitude:.4f}, {longitude:.4f}"
