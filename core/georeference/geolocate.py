"""The paper's other baseline: GEOLocate's web service. Requests are paced, and answers kept."""

import json
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlencode

from ..errors import RelatumError
from ..progress import Progress
from ..records.coordinates import checked_position, parse_number
from ..records.record_set import Keys, Records, Specimen
from ..web import Fetch, Unreachable, checked_address
from .answers import Answers
from .results import GEOLOCATE_PAUSE_S, GEOLOCATE_SERVER, GEOREFERENCED, REFUSED, Alternative, Georeference

_FAILURES_IN_A_ROW = 3
_SOURCE = "GEOLocate"


@dataclass(frozen=True)
class GeolocateService:
    method: ClassVar[str] = "geolocate"
    protocol: ClassVar[str] = "GEOLocate web service, first result"

    fetch: Fetch
    cache: Path
    server: str = GEOLOCATE_SERVER
    pause_s: float = GEOLOCATE_PAUSE_S

    def georeference(self, records: Records, progress: Progress, own_rows: Keys | None = None) -> Answers:
        server, results, failures, free_at = checked_address(self.server), [], 0, 0.0
        progress.inform(f"Sending up to {len(records):,} descriptions to {server}, one every {self.pause_s:g} s.")
        self.cache.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.cache, isolation_level=None)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS replies (address TEXT PRIMARY KEY, body BLOB)")
            for record, part in progress.shares(list(records)):
                if record.withheld or not record.country:
                    reason = "Withheld records are not sent." if record.withheld else "GEOLocate needs a country."
                    results.append(Georeference(REFUSED, reason))
                    continue
                address = f"{server}?{_query(record)}"
                if kept := store.execute("SELECT body FROM replies WHERE address = ?", (address,)).fetchone():
                    results.append(_read(kept[0]))
                    continue
                while (wait := free_at - time.monotonic()) > 0:
                    part.check()
                    time.sleep(min(wait, 0.1))
                try:
                    results.append(_read(body := self._request(address, part)))
                    store.execute("INSERT INTO replies VALUES (?, ?)", (address, body))
                    failures = 0
                except Unreachable as error:
                    results.append(Georeference(REFUSED, f"GEOLocate was not reached: {error}."))
                    if (failures := failures + 1) >= _FAILURES_IN_A_ROW:
                        raise RelatumError(
                            f"GEOLocate keeps failing: {error}. The answers so far are kept for a rerun."
                        ) from error
                free_at = time.monotonic() + self.pause_s
        return Answers.of(results)

    def _request(self, address: str, progress: Progress) -> bytes:
        reply = self.fetch(address, progress)
        if reply.status != 200:
            raise Unreachable(f"HTTP {reply.status}")
        return reply.body


def _query(record: Specimen) -> str:
    place = {"country": record.country, "state": record.state, "county": record.county, "locality": record.description}
    return urlencode(
        place | {"doUncert": "true", "doPoly": "false", "hwyX": "true", "enableH2O": "true", "fmt": "json"}
    )


def _read(body: bytes) -> Georeference:
    try:
        options = [_option(feature) for feature in json.loads(body)["resultSet"]["features"][:4]]
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise Unreachable("the answer was not GEOLocate's") from error
    if not options:
        return Georeference(REFUSED, "GEOLocate found nothing.")
    latitude, longitude, radius_km, account, sources, _ = options[0]
    return Georeference(GEOREFERENCED, account, latitude, longitude, radius_km, None, sources, options[1:])


def _option(feature: dict[str, Any]) -> Alternative:
    longitude, latitude = feature["geometry"]["coordinates"][:2]
    about = feature["properties"]
    metres = parse_number(about.get("uncertaintyRadiusMeters"))
    pattern, precision, score = map(about.get, ("parsePattern", "precision", "score"))
    account = f"GEOLocate matched '{pattern}' with precision {precision} and score {score}."
    return Alternative(*checked_position(latitude, longitude), metres / 1000 if metres else None, account, [_SOURCE])
