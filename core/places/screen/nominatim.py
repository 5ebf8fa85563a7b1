"""Asks a Nominatim server what it has of a name in an area, and keeps to the public server's usage policy."""

import json
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import shapely

from ...errors import RelatumError
from ...geography.entries import Entry
from ...geography.sources.openstreetmap import NAME, names_in
from ...paced_service import PacedService, Unanswered
from ...progress import Progress
from ...tables.coordinates import checked_position
from ...web import Fetch, checked_address
from .nominatim_policy import DAILY_LIMIT, POLICY, SECONDS_BETWEEN

_CACHE_DAYS = 90
_PUBLIC_DOMAINS = ("openstreetmap.org", "osm.org")


@dataclass
class Nominatim:
    """One job's look-ups. Only the public server is paced and limited."""

    server: str
    accepts_policy: bool
    cache: Path
    fetch: Fetch
    clock: Callable[[], float] = time.time
    sleep: Callable[[float], None] = time.sleep

    def __post_init__(self) -> None:
        self.server = checked_address(self.server).removesuffix("/search")
        host = (urlsplit(self.server).hostname or "").rstrip(".")
        self.is_public = any(f".{host}".endswith(f".{domain}") for domain in _PUBLIC_DOMAINS)
        if self.is_public and not self.accepts_policy:
            raise RelatumError(f"{POLICY} To go on, tick 'I accept the public Nominatim server's usage policy'.")
        pause_s, daily_limit = (SECONDS_BETWEEN, DAILY_LIMIT) if self.is_public else (0, math.inf)
        self._service = PacedService(
            "Nominatim", self.fetch, self.cache, pause_s, daily_limit, _CACHE_DAYS, self.clock, self.sleep
        )

    def search(self, name: str, latitude: float, longitude: float, progress: Progress) -> list[Entry]:
        """What the server has of a name around a position. Raises `Unanswered` if it could not be asked."""
        common = {"format": "jsonv2", "bounded": 1, "limit": 40, "dedupe": 0, "namedetails": 1, "polygon_geojson": 1,
                  "polygon_threshold": 0.002}  # fmt: skip
        addresses = (
            f"{self.server}/search?{urlencode({'q': name, 'viewbox': box, **common})}"
            for box in _boxes(latitude, longitude)
        )
        return [entry for address in addresses for entry in self._service.ask(address, _entries, progress)]


def _boxes(latitude: float, longitude: float) -> Iterator[str]:
    """Three degrees square, on whole degrees, so that the server learns no site. A box cannot cross 180°."""
    south, west = math.floor(latitude) - 1, math.floor(longitude) - 1
    for turn in (0, -360, 360):
        left, right = max(west + turn, -180), min(west + 3 + turn, 180)
        if left < right:
            yield f"{left},{max(south, -90)},{right},{min(south + 3, 90)}"


def _entries(body: bytes) -> list[Entry]:
    try:
        if not isinstance(results := json.loads(body), list):
            raise TypeError
        return [entry for result in results if (entry := _entry(result))]
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise Unanswered("the server's answer was not Nominatim's") from error


def _entry(result: dict[str, Any]) -> Entry | None:
    latitude, longitude = checked_position(float(result["lat"]), float(result["lon"]))
    names = [name for name in (result.get("name"), *names_in(result.get("namedetails") or {})) if name]
    shape = shapely.from_geojson(json.dumps(result["geojson"]), on_invalid="ignore") if result.get("geojson") else None
    shape = shape if shape and shapely.get_dimensions(shape) else None
    kind = result.get("type", "")
    return Entry(names[0], latitude, longitude, NAME, kind, variants=tuple(names[1:]), shape=shape) if names else None
