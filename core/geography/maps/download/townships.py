"""The townships of the United States' land survey, from the Bureau of Land Management."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from ....progress import Progress
from ..saved import saved_table
from .web import NotFetched, Web

ATTRIBUTION = "US Bureau of Land Management, CadNSDI, public domain"
TOWNSHIPS = saved_table("townships", "MultiPolygon", "township", "range", "PLSSID", "attribution")
STATE_BYTES = 20_000_000
"""A guess: the service does not tell a size."""
_QUERY = "https://gis.blm.gov/arcgis/rest/services/Cadastral/BLM_Natl_PLSS_CadNSDI/MapServer/1/query"
# The state and meridian, then the township and the range, each with a digit for its fraction. Whole ones have 0.
_WHOLE_TOWNSHIP = re.compile(r"[A-Z]{2}\d\d(\d{3})0([NS])(\d{3})0([EW])")
_MOST_PAGES = 200


def fetch_townships(state: str, web: Web, progress: Progress) -> list[tuple]:
    """The rows of `TOWNSHIPS` for a state such as US-KS. To ask for single townships would give sites away."""
    rows = []
    for feature in _features(state.removeprefix("US-"), web, progress):
        with suppress(KeyError, TypeError, AttributeError, ValueError, ShapelyError):
            identifier = feature["properties"]["PLSSID"]
            if numbers := _WHOLE_TOWNSHIP.match(identifier):
                outline = shapely.multipolygons(shapely.get_parts(shape(feature["geometry"])))
                township, range_ = f"{int(numbers[1])}{numbers[2]}", f"{int(numbers[3])}{numbers[4]}"
                rows.append((township, range_, identifier, ATTRIBUTION, outline))
    return rows


def _features(state: str, web: Web, progress: Progress) -> Iterator[Any]:
    query = {"where": f"PLSSID LIKE '{state}%'", "outFields": "PLSSID", "orderByFields": "PLSSID", "outSR": "4326"}
    offset = 0
    for _ in range(_MOST_PAGES):
        page = web.json(
            f"{_QUERY}?{urlencode({**query, 'resultOffset': offset, 'f': 'geojson'}, quote_via=quote)}", progress
        )
        if not isinstance(features := page.get("features"), list):  # The service reports its errors with HTTP 200.
            raise NotFetched(f"The land survey's service answered: {str(page.get('error'))[:200]}.")
        yield from features
        offset += len(features)
        if not features or not (page | (page.get("properties") or {})).get("exceededTransferLimit"):
            return
    raise NotFetched(f"The land survey's service gave townships of {state} without end.")
