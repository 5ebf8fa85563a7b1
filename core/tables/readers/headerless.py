"""GeoNames' files have no header, so they are known by the shape of their rows."""

import re

GEONAMES = ["geonameid", "name", "asciiname", "alternatenames", "latitude", "longitude", "class", "featureCode",
            "countryCode", "cc2", "admin1", "admin2", "admin3", "admin4", "population", "elevation", "dem",
            "timezone", "modified"]  # fmt: skip
GEONAMES_ALTERNATES = ["alternateNameId", "geonameid", "language", "alternateName", "preferred", "short",
                       "colloquial", "historic", "from", "to"]  # fmt: skip
GEONAMES_AREAS = ["areaCode", "areaName", "asciiAreaName", "geonameid"]

_SHAPES = (
    (re.compile(r"[\d.,]+\t(?:[^\t]*\t){5}[A-Z]\t[A-Z\d]{2,6}\t[A-Z]{2}(?:\t[^\t]*){10}\t*"), GEONAMES),
    (re.compile(r"\d+\t\d+\t[^\t]*\t[^\t]+(?:\t1?){4}(?:\t[^\t]*){0,2}"), GEONAMES_ALTERNATES),
    (re.compile(r"[A-Z]{2}\.[^\t]+\t[^\t]*\t[^\t]*\t\d+"), GEONAMES_AREAS),
)


def implied_header(cells: list[str]) -> list[str] | None:
    if any("\t" in cell for cell in cells):  # Split at the wrong separator.
        return None
    return next((header for shape, header in _SHAPES if shape.fullmatch("\t".join(cells))), None)
