"""Reads a gazetteer table."""

import re
from dataclasses import dataclass
from typing import Any

import shapely

from ..errors import RelatumError
from ..progress import SILENT, Progress
from ..specimens.exclusions import is_set
from ..specimens.options import OTHER_AREA_ROLES, summarise
from ..tables.columns import ADMIN_ROLES, POSITION_ROLES, Roles, describe_header, find_columns
from ..tables.coordinates import BadCoordinates, parse_metres
from ..tables.positions import PositionReader
from ..tables.table import SkippedRow, Table, cell_text

GAZETTEER_ROLES: Roles = {
    "name": ("name", "placeName", "feature_name", "nombre", "nom_loc", "toponym", "asciiname", "locality", "place",
             "gaz_name", "label", "title"),
    "variants": ("variants", "alternateNames", "alternativeNames", "alt_name", "otherNames"),
    "type": ("featureType", "feature_class", "feat_type", "featureCode", "fclass", "type", "tipo"),
    "source": ("source",),
    "source id": ("sourceID",),
    "footprint": ("footprintWKT",),
    "radial": ("radial", "radialInMeters", "radialMeters", "coordinateUncertaintyInMeters"),
    "withheld": ("informationWithheld", "withheld"),
    "taxon codes": ("taxonCodes",),
    **POSITION_ROLES,
    **{level: (*ADMIN_ROLES[level], *OTHER_AREA_ROLES[f"other {level}"]) for level in ADMIN_ROLES},
}  # fmt: skip

_LOOSE_SEPARATOR = re.compile("[;,]")


@dataclass(slots=True, eq=False)
class Entry:
    name: str
    latitude: float
    longitude: float
    source: str = ""
    feature_type: str = ""
    state: str = ""
    county: str = ""
    variants: tuple[str, ...] = ()
    shape: Any = None
    """A shapely line or polygon, where the gazetteer has one."""
    country: str = ""
    source_id: str = ""
    radial_km: float | None = None
    """From the point to the feature's farthest edge, where the gazetteer says."""
    withheld: bool = False
    """This and `taxa` are the marks of a place that was located from specimens."""
    taxa: str = ""


def read_entries(
    table: Table, name_column: str = "", progress: Progress = SILENT
) -> tuple[list[Entry], list[SkippedRow]]:
    """`name_column` is used where the table has it, so that one choice can serve several gazetteers."""
    roles = {**GAZETTEER_ROLES, "name": (name_column, *GAZETTEER_ROLES["name"])} if name_column else GAZETTEER_ROLES
    columns = find_columns(table.header, roles)
    if "name" not in columns:
        raise RelatumError(f"The gazetteer {table.name} has no name column. {describe_header(table.header)}")
    positions = PositionReader(table, columns)
    if not positions.has_source:
        raise RelatumError(
            f"The gazetteer {table.name} has no geometry, and no latitude and longitude columns. "
            + describe_header(table.header)
        )
    wanted = [
        columns.get(role)
        for role in ("name", "variants", "footprint", "source id", "source", "type", "state", "county", "country")
    ]
    entries, skipped = [], []
    shared: dict[str, str] = {}
    for row in progress.track(table.rows, table.size):
        name, variants, footprint, source_id, source, *details = [
            "" if column is None else cell_text(row.cells[column]) for column in wanted
        ]
        reason = row.fault or ("" if name else "no name")
        if not reason:
            try:
                latitude, longitude = positions.read(row)
            except BadCoordinates as error:
                reason = str(error)
        if reason:
            skipped.append(SkippedRow(table.name, row.number, "", reason, name))
            continue
        source, feature_type, state, county, country = [
            shared.setdefault(text, text) for text in (source or table.name, *details)
        ]
        others = tuple(
            filter(None, map(str.strip, variants.split("|") if "|" in variants else _LOOSE_SEPARATOR.split(variants)))
        )
        shape = _footprint(footprint) if footprint and row.shape is None else row.shape
        entries.append(
            Entry(name, latitude, longitude, source, feature_type, state, county, others, shape, country, source_id)
        )
        if "radial" in columns:
            has_comma = "latitude" in columns and "," in cell_text(row.cells[columns["latitude"]])
            metres = parse_metres(row.cells[columns["radial"]], has_comma) or 0
            entries[-1].radial_km = metres / 1000 if metres > 0 else None
        if "withheld" in columns:
            entries[-1].withheld = is_set(cell_text(row.cells[columns["withheld"]]))
        if "taxon codes" in columns:
            entries[-1].taxa = cell_text(row.cells[columns["taxon codes"]])
    if not entries:
        raise RelatumError(f"The gazetteer {table.name} has no usable row. {summarise(skipped) if skipped else ''}")
    return entries, skipped


def _footprint(text: str) -> Any:
    """None unless it is a line or polygon in degrees; the entry's point then serves."""
    shape = shapely.from_wkt(text, on_invalid="ignore")
    is_usable = shape is not None and not shape.is_empty and shapely.get_dimensions(shape) > 0
    return shapely.force_2d(shape) if is_usable and max(map(abs, shape.bounds)) <= 360 else None


def middle_of(shape: Any) -> tuple[float, float]:
    """The latitude and longitude of a point that lies on the shape."""
    is_line = shapely.get_dimensions(shape) == 1
    middle = shape.interpolate(0.5, normalized=True) if is_line else shapely.make_valid(shape).point_on_surface()
    return middle.y, middle.x
