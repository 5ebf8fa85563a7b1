"""The tables of saved maps. They are ordinary layers, laid out so that they load quickly."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

import numpy as np
import shapely

from ...geodesy import Array, cartesian
from ...groups import first_rows, numbered, objects
from ...tables.outputs import Column, Output
from ...tables.record_set import Texts
from .areas import Areas
from .lines import Lines
from .runs import runs_of, whole_runs

_STREETS = ("residential", "service", "footway")
# Shorter ones are a town's streets, which outnumber all other roads and which labels seldom cite.
_SHORTEST_STREET_KM = 2.0


def saved_table(name: str, geometry_type: str, *columns: str) -> Output:
    """For rows that are tuples of the columns' text, and last a geometry."""
    return Output(
        name,
        [Column(column, str, itemgetter(at), "") for at, column in enumerate(columns)],
        geometry_type,
        lambda rows: objects([row[-1] for row in rows]),
    )


def saved_lines(name: str, lines: Lines) -> tuple[Output, list[tuple]]:
    """One row for each run of lines that are alike, with its pieces joined end to end. Short streets are left out."""
    output = saved_table(name, "MultiLineString", "name", "variants", "ref", "class", "attribution")
    if not len(lines):
        return output, []
    is_street = lines.line_class.is_in(*_STREETS) & ~lines.route.is_filled()
    by_name = runs_of(lines.name.codes, lines.shapes)
    rows = np.flatnonzero(
        ~is_street | (np.bincount(by_name, _lengths_km(lines.shapes))[by_name] >= _SHORTEST_STREET_KM)
    )
    if not len(rows):
        return output, []
    columns = [column.take(rows) for column in (lines.name, lines.variants, lines.route, lines.line_class)]
    runs = runs_of(numbered(*(column.codes for column in columns)), lines.shapes[rows])
    merged = shapely.line_merge(whole_runs(lines.shapes[rows], runs), directed=True)
    firsts = first_rows(runs)
    cells = (column.take(firsts) for column in (*columns, lines.attribution.take(rows)))
    return output, _rows(cells, whole_runs(*shapely.get_parts(merged, return_index=True)))


def saved_areas(areas: Areas) -> tuple[Output, list[tuple]]:
    header = "name", "variants", "featureType", "country", "stateProvince", "county", "attribution"
    columns = areas.name, areas.variants, areas.kind, areas.country, areas.state, areas.county, areas.attribution
    return saved_table("areas", "MultiPolygon", *header), _rows(columns, areas.shapes)


def _rows(columns: Iterable[Texts], shapes: Array) -> list[tuple[Any, ...]]:
    return list(zip(*(column.tolist() for column in columns), shapes, strict=True))


def _lengths_km(shapes: Array) -> Array:
    degrees, owners = shapely.get_coordinates(shapes, return_index=True)
    steps = np.linalg.norm(np.diff(cartesian(degrees[:, 1], degrees[:, 0]), axis=0), axis=1)
    return np.bincount(owners[1:], steps * (np.diff(owners) == 0), len(shapes))
