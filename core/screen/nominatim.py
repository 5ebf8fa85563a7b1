"""Asks a Nominatim server what it has of a name in an area, and keeps to the public server's usage policy."""

import json
import math
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import shapely

from ..errors import RelatumError
from ..gazetteer.entries import Entry
from ..gazetteer.sources.openstreetmap import NAME, names_in
from ..progress import Progress
from ..records.coordinates import checked_position
from ..web import Fetch, Unreachable, checked_address
from .nominatim_policy import DAILY_LIMIT, POLICY, SECONDS_BETWEEN

_DAY = 24 * 3600
_CACHE_DAYS = 90
_FAILURES_IN_A_ROW = 3
_PUBLIC_DOMAINS = ("openstreetmap.org", "osm.org")
# One request at a time to the public server, however many jobs are running.
_public_turn = threading.Lock()


class NotChecked(Exception):
    """The message says why the server gave no answer for a name."""


@dataclass
class Nominatim:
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
        self._failures, self._stopped = 0, ""

    def search(self, name: str, latitude: float, longitude: float, progress: Progress) -> list[Entry]:
        common = {"format": "jsonv2", "bounded": 1, "limit": 40, "dedupe": 0, "namedetails": 1, "polygon_geojson": 1,
                  "polygon_threshold": 0.002}  # fmt: skip
        addresses = (
            f"{self.server}/search?{urlencode({'q': name, 'viewbox': box, **common})}"
            for box in _boxes(latitude, longitude)
        )
        try:
            self.cache.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.cache, isolation_level=None)) as store:
                store.execute("CREATE TABLE IF NOT EXISTS replies (address TEXT PRIMARY KEY, at REAL, body BLOB)")
                store.execute("CREATE TABLE IF NOT EXISTS public_requests (at REAL)")
                return [entry for address in addresses for entry in self._answer(store, address, progress)]
        except sqlite3.Error as error:
            raise RelatumError(f"The Nominatim cache cannot be used ({error}). Delete {self.cache}.") from error

    def _answer(self, store: sqlite3.Connection, address: str, progress: Progress) -> list[Entry]:
        fresh = self.clock() - _CACHE_DAYS * _DAY
        if kept := store.execute("SELECT body FROM replies WHERE address = ? AND at > ?", (address, fresh)).fetchone():
            return _entries(kept[0])
        if self._stopped:
            raise NotChecked(self._stopped)
        try:
            entries = _entries(body := self._request(store, address, progress))
        except NotChecked as failure:
            self._failures += 1
            self._stopped = self._stopped or (str(failure) if self._failures >= _FAILURES_IN_A_ROW else "")
            raise
        self._failures = 0
        store.execute("REPLACE INTO replies VALUES (?, ?, ?)", (address, self.clock(), body))
        return entries

    def _request(self, store: sqlite3.Connection, address: str, progress: Progress) -> bytes:
        try:
            if self.is_public:
                with _public_turn:
                    self._wait_for_turn(store)
                    reply = self.fetch(address, progress)
            else:
                reply = self.fetch(address, progress)
        except Unreachable as error:
            raise NotChecked(f"the server could not be reached: {error}") from error
        if reply.status in (403, 429):
            self._stopped = f"the server refused (HTTP {reply.status})"
        if reply.status != 200:
            raise NotChecked(self._stopped or f"the server failed (HTTP {reply.status})")
        return reply.body

    def _wait_for_turn(self, store: sqlite3.Connection) -> None:
        """The log is on disk, so the limits hold from one run to the next."""
        store.execute("DELETE FROM public_requests WHERE at < ?", (self.clock() - _DAY,))
        count, last = store.execute("SELECT count(*), coalesce(max(at), 0) FROM public_requests").fetchone()
        if count >= DAILY_LIMIT:
            self._stopped = f"the limit of {DAILY_LIMIT} look-ups a day on the public server was reached"
            raise NotChecked(self._stopped)
        self.sleep(min(max(last + SECONDS_BETWEEN - self.clock(), 0), SECONDS_BETWEEN))
        store.execute("INSERT INTO public_requests VALUES (?)", (self.clock(),))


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
        raise NotChecked("the server's answer was not Nominatim's") from error


def _entry(result: dict[str, Any]) -> Entry | None:
    latitude, longitude = checked_position(float(result["lat"]), float(result["lon"]))
    names = [name for name in (result.get("name"), *names_in(result.get("namedetails") or {})) if name]
    shape = shapely.from_geojson(json.dumps(result["geojson"]), on_invalid="ignore") if result.get("geojson") else None
    shape = shape if shape and shapely.get_dimensions(shape) else None
    kind = result.get("type", "")
    return Entry(names[0], latitude, longitude, NAME, kind, variants=tuple(names[1:]), shape=shape) if names else None
