"""Reads a gazetteer table."""

import re
from dataclasses import dataclass
from typing import Any

from ..errors import RelatumError
from ..progress import SILENT, Progress
from ..records.columns import ADMIN_ROLES, POSITION_ROLES, Roles, describe_header, find_columns
from ..records.coordinates import BadCoordinates, row_position
from ..records.specimens import summarise
from ..records.table import SkippedRow, Table, cell_text

GAZETTEER_ROLES: Roles = {
    "name": ("name", "placeName", "feature_name", "nombre", "nom_loc", "toponym", "asciiname", "locality", "place",
             "gaz_name", "label", "title"),
    "variants": ("variants", "alternateNames", "alternativeNames", "alt_name", "otherNames"),
    "type": ("featureType", "feature_class", "feat_type", "featureCode", "fclass", "type", "tipo"),
    "source": ("source",),
    **POSITION_ROLES,
    **ADMIN_ROLES,
}  # fmt: skip

_VARIANT_SEPARATOR = re.compile(r"\s*[|;,]\s*")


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


def read_entries(
    table: Table, name_column: str = "", progress: Progress = SILENT
) -> tuple[list[Entry], list[SkippedRow]]:
    """`name_column` is used where the table has it, so that one choice can serve several gazetteers."""
    roles = {**GAZETTEER_ROLES, "name": (name_column, *GAZETTEER_ROLES["name"])} if name_column else GAZETTEER_ROLES
    columns = find_columns(table.header, roles)
    if "name" not in columns:
        raise RelatumError(f"The gazetteer {table.name} has no name column. {describe_header(table.header)}")
    if not table.has_geometry and not columns.keys() >= {"latitude", "longitude"}:
        raise RelatumError(
            f"The gazetteer {table.name} has no geometry, and no latitude and longitude columns. "
            + describe_header(table.header)
        )
    wanted = [columns.get(role) for role in ("name", "variants", "source", "type", "state", "county")]
    entries, skipped = [], []
    shared: dict[str, str] = {}
    for row in progress.track(table.rows, table.size):
        name, variants, source, *details = ["" if column is None else cell_text(row.cells[column]) for column in wanted]
        reason = row.fault or ("" if name else "no name")
        if not reason:
            try:
                latitude, longitude = row_position(row, columns)
            except BadCoordinates as error:
                reason = str(error)
        if reason:
            skipped.append(SkippedRow(table.name, row.number, "", reason, name))
            continue
        source, feature_type, state, county = [
            shared.setdefault(text, text) for text in (source or table.name, *details)
        ]
        others = tuple(filter(None, _VARIANT_SEPARATOR.split(variants))) if variants else ()
        entries.append(Entry(name, latitude, longitude, source, feature_type, state, county, others, row.shape))
    if not entries:
        raise RelatumError(f"The gazetteer {table.name} has no usable row. {summarise(skipped) if skipped else ''}")
    return entries, skipped
