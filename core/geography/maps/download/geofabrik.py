"""OpenStreetMap's extracts, from Geofabrik."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from ....progress import Progress
from .region import Region
from .web import NotFetched, Web

_INDEX = "https://download.geofabrik.de/index-v1.json"
# The world map's borders are coarse, so no extract need hold quite all of an area.
_ENOUGH = 0.9
# Smaller islands are not worth another extract.
_LEAST_SHARE = 0.05


class Offer(NamedTuple):
    name: str
    address: str
    outline: Any


def extracts_for(region: Region, web: Web, progress: Progress) -> list[Offer]:
    """The smallest extract that covers each of the region's states or countries."""
    offers = sorted(_offers(web.json(_INDEX, progress)), key=lambda offer: offer.outline.area)
    chosen: dict[str, Offer] = {}
    for row, whole in zip(region.rows, region.shapes, strict=True):
        parts = shapely.get_parts(whole)
        for part in parts[shapely.area(parts) >= _LEAST_SHARE * shapely.area(parts).max()]:
            progress.check()
            if not (offer := next((offer for offer in offers if _covers(offer, part)), None)):
                raise NotFetched(f"Geofabrik has no extract that covers {region.world.name[row]}.")
            chosen[offer.name] = offer
    kept: list[Offer] = []
    for offer in sorted(chosen.values(), key=lambda offer: -offer.outline.area):
        if not any(_covers(larger, offer.outline, 0.999) for larger in kept):
            kept.append(offer)
    return kept


def _covers(offer: Offer, part: Any, share: float = _ENOUGH) -> bool:
    return bool(offer.outline.intersects(part) and offer.outline.intersection(part).area >= share * part.area)


def _offers(index: dict[str, Any]) -> Iterator[Offer]:
    for feature in index.get("features") or ():
        with suppress(KeyError, TypeError, AttributeError, ValueError, ShapelyError):  # The planet has no outline.
            facts = feature["properties"]
            yield Offer(str(facts["id"]), str(facts["urls"]["pbf"]), shapely.make_valid(shape(feature["geometry"])))
