"""Reads a gazetteer table."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from ..errors import RelatumError
from ..progress import SILENT, Progress
from ..specimens.exclusions import is_set
from ..specimens.location_columns import with_unit
from ..specimens.options import OTHER_AREA_ROLES, summarise
from ..tables.cells import gather
from ..tables.columns import ADMIN_ROLES, POSITION_ROLES, Roles, describe_header, find_columns
from ..tables.elevations import elevation_in_cell
from ..tables.position_columns import radii_m, row_positions
from ..tables.positions import PositionReader
from ..tables.record_set import Texts
from ..tables.table import Row, SkippedRow, Table, TextRows

GAZETTEER_ROLES: Roles = {
    "name": ("name", "placeName", "feature_name", "nombre", "nom_loc", "toponym", "asciiname", "locality", "place",
             "gaz_name", "label", "title"),
    "variants": ("variants", "alternateNames", "alternativeNames", "alt_name", "otherNames"),
    "type": ("featureType", "feature_class", "feat_type", "featureCode", "fclass", "type", "tipo"),
    "source": ("source",),
    "source id": ("sourceID",),
    "footprint": ("footprintWKT",),
    "radial": ("radial", "radialInMeters", "radialMeters", "coordinateUncertaintyInMeters"),
    "elevation": ("elevation", "elevationInMeters", "elev_in_m", "ele"),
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
    elevation_m: float | None = None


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
    shapes: dict[int, Any] = {}
    if not isinstance(table.rows, TextRows):
        table = replace(table, rows=_noting_shapes(table.rows, shapes))
    cells = gather(table, progress.part(0, 0.6), {*columns.values(), *positions.used})
    points, unplaced = row_positions(cells, positions, progress.part(0.6, 0.8))
    names = cells.texts(columns["name"])
    reasons = Texts.first_filled([cells.faults, Texts.where(~names.is_filled(), "no name"), unplaced])
    is_bad = reasons.is_filled()
    skipped = [
        SkippedRow(table.name, cells.numbers.item(row), "", reasons[row], names[row])
        for row in np.flatnonzero(is_bad).tolist()
    ]
    if is_bad.all():
        raise RelatumError(f"The gazetteer {table.name} has no usable row. {summarise(skipped) if skipped else ''}")

    def column(role: str, reading: Callable[[str], Any] = str) -> list[Any]:
        progress.check()
        return list(cells.texts(columns.get(role)).each(reading)[~is_bad].tolist())

    drawn = map(shapes.get, np.flatnonzero(~is_bad).tolist())
    in_order_of_fields = (
        names.take(~is_bad).tolist(),
        *points[~is_bad].T.tolist(),
        column("source", lambda source: source or table.name),
        column("type"),
        column("state"),
        column("county"),
        column("variants", _variants),
        [
            own if own is not None else written
            for own, written in zip(drawn, column("footprint", _footprint), strict=True)
        ],
        column("country"),
        column("source id"),
        [metres / 1000 if metres > 0 else None for metres in radii_m(cells, columns, "radial")[~is_bad].tolist()],
        column("withheld", is_set),
        column("taxon codes"),
        column("elevation", _elevation_m),
    )
    return list(progress.watch(map(Entry, *in_order_of_fields))), skipped


def _noting_shapes(rows: Iterable[Row], shapes: dict[int, Any]) -> Iterator[Row]:
    """The same rows. The lines and polygons among them go into `shapes`, by their place in the table."""
    for at, row in enumerate(rows):
        if row.shape is not None:
            shapes[at] = row.shape
        yield row


def _elevation_m(text: str) -> float | None:
    elevation = elevation_in_cell(with_unit(text, "m"))
    return elevation.highest_m if elevation else None


def _variants(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split("|") if "|" in text else _LOOSE_SEPARATOR.split(text))))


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
