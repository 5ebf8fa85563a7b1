"""Finds the sets of columns from which a table's positions may be read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .columns import POSITION_ROLES, find_columns

PARTS = ("minutes", "seconds", "hemisphere")
_VERBATIM_ROLES = {"y": ("verbatimLatitude",), "x": ("verbatimLongitude",), "pair": ("verbatimCoordinates",)}


class Source(NamedTuple):
    """Columns that hold a position."""

    y: int
    x: int
    """The same as `y`, where one cell holds both."""
    datums: tuple[int, ...]
    """The columns that may state its system. The first that is filled does."""
    is_grid: bool = False
    has_parts: bool = False
    """Whether the table's columns of minutes, seconds and hemispheres are this pair's."""
    is_only_for_metres: bool = False
    is_label: bool = False
    """Whether it has a label's own words. They stand in where the others are empty, and need not be readable."""


def sources_of(header: Sequence[str], columns: Mapping[str, int], has_geometry: bool, is_chosen: bool) -> list[Source]:
    """Best first: the degrees, any other pair such as those in parts, a grid, one cell, and the label's own.

    `is_chosen` is true where the user has named the columns of degrees.
    """
    rest = ["" if at in columns.values() else name for at, name in enumerate(header)]
    others = find_columns(rest, {role: POSITION_ROLES[role] for role in ("latitude", "longitude", "datum")})
    has_other_pair = others.keys() >= {"latitude", "longitude"} and not _is_verbatim(header[others["latitude"]])
    has_grid = columns.keys() >= {"northing", "easting"}
    has_parts = any(role.endswith(PARTS) for role in columns)
    datum, other_datum, verbatim_datum = (
        () if at is None else (at,) for at in (columns.get("datum"), others.get("datum"), columns.get("verbatim datum"))
    )
    is_plane = has_other_pair and header[others["latitude"]].strip().lower() == "y"
    other_has_parts = has_parts and has_other_pair and not is_plane

    sources = []
    verbatim = [_is_verbatim(header[columns[axis]]) for axis in ("latitude", "longitude") if axis in columns]
    if verbatim == [False, False] or (len(verbatim) == 2 and is_chosen):
        # A second datum column goes with the second source, where there is one.
        datums = datum if has_other_pair or has_grid else (*datum, *other_datum)
        y, x = columns["latitude"], columns["longitude"]
        sources.append(Source(y, x, datums, has_parts=has_parts and not other_has_parts))
    if has_other_pair:
        y, x = others["latitude"], others["longitude"]
        sources.append(Source(y, x, (*other_datum, *datum), has_parts=other_has_parts, is_only_for_metres=is_plane))
    if has_grid:
        sources.append(Source(columns["northing"], columns["easting"], (*other_datum, *datum), is_grid=True))
    if (at := columns.get("pair")) is not None and not _is_verbatim(header[at]):
        sources.append(Source(at, at, (*other_datum, *datum), is_label=bool(sources) or has_geometry))

    label = find_columns(header, _VERBATIM_ROLES)
    if verbatim == [True, True]:
        label |= {"y": columns["latitude"], "x": columns["longitude"]}
    for y_role, x_role in ("yx", ("pair", "pair")):
        if y_role in label and x_role in label:
            sources.append(Source(label[y_role], label[x_role], (*verbatim_datum, *datum), is_label=True))
    return sources


def _is_verbatim(name: str) -> bool:
    return "verbatim" in name.lower()
