"""A saved gazetteer. Lines and polygons go in a column, so that one layer holds every kind of place."""

import shapely

from ..tables.marks import MARK_COLUMNS
from ..tables.outputs import Column, Output
from .entries import Entry
from .importing import attribution


def _variants(entry: Entry) -> str:
    joined = " | ".join(entry.variants)
    # Without a bar, a reader would take the comma for the separator.
    return f"{joined} |" if len(entry.variants) == 1 and {",", ";"} & set(joined) else joined


def _footprint(entry: Entry) -> str | None:
    return None if entry.shape is None else shapely.to_wkt(entry.shape, rounding_precision=6)


SAVED_GAZETTEER = Output(
    "gazetteer",
    [
        Column("name", str, lambda entry: entry.name, "The official or usual name."),
        Column("variants", str, _variants, "Alternate and historical names."),
        Column("featureType", str, lambda entry: entry.feature_type, "What the source says that it is."),
        Column("country", str, lambda entry: entry.country, "As the source gives it."),
        Column("stateProvince", str, lambda entry: entry.state, "The state, province or land district."),
        Column("county", str, lambda entry: entry.county, "The second level of administrative area."),
        Column("footprintWKT", str, _footprint, "Its line or polygon in WGS 84, where it has one."),
        Column("source", str, lambda entry: entry.source, "The gazetteer that it came from."),
        Column("sourceID", str, lambda entry: entry.source_id, "Its identifier there."),
        Column("attribution", str, attribution, "The credit and licence of that gazetteer."),
        *MARK_COLUMNS,
    ],
    "Point",
    lambda entries: shapely.points([(entry.longitude, entry.latitude) for entry in entries]),
)
