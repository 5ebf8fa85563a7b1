"""Which of OpenStreetMap's features are places, and what they are called."""

import re
from collections.abc import Mapping

from .listing import Listing, joined_variants

NAME = "OpenStreetMap"
ATTRIBUTION = "© OpenStreetMap contributors, ODbL 1.0"

# Shops, offices and bus routes are left out: they borrow the names of the places that are sought.
_PLACE_KEYS = ("place", "natural", "waterway", "mountain_pass", "boundary", "leisure", "landuse", "historic",
               "tourism", "man_made", "aeroway", "railway", "highway", "amenity")  # fmt: skip
_LANDMARK_AMENITIES = frozenset({"school", "university", "college", "place_of_worship", "grave_yard", "shelter",
                                 "ranger_station", "post_office", "hospital", "research_institute"})  # fmt: skip
_NAME_KEY = re.compile(r"(?:(?:alt|old|loc|official|short|int|nat|reg)_)?name(?::[a-z]{2,3}(?:[-_]\w+)?|:[\d-]+)?")


def names_in(tags: Mapping[str, str]) -> list[str]:
    """The usual name first, then alternate, local, former and translated ones."""
    keys = sorted(filter(_NAME_KEY.fullmatch, tags), key=lambda key: key != "name")
    return [name.strip() for key in keys for name in str(tags[key]).split(";") if name.strip()]


def listing(tags: Mapping[str, str], element: str) -> Listing | None:
    """Without a position, which the geometry gives. `element` is such as "way/42"."""
    key = next((key for key in _PLACE_KEYS if key in tags), None)
    if key is None or (key == "amenity" and tags[key] not in _LANDMARK_AMENITIES) or tags[key] == "bus_stop":
        return None
    if not (names := names_in(tags)):
        return None
    kind = key if tags[key] == "yes" or key == "highway" else tags[key]
    return Listing(names[0], joined_variants(names[0], names), "", "", kind, "", "", "", NAME, element)
