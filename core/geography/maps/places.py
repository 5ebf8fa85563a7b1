"""What the maps add to the gazetteers: the areas that each place lies in, and places with shapes."""

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter

import numpy as np
import shapely

from ...geodesy import Array, positions_of
from ...groups import least_rows, numbered
from ...language.keys import name_key, name_parts
from ...tables.record_set import Texts
from ..entries import Entry
from ..map_entry import MapEntry
from .area_layers import at_rows, levels_at
from .areas import COUNTY, ISLAND, LAKE, OTHER, PARK, STATE, Areas
from .lines import Lines
from .maps import Maps
from .runs import runs_of, whole_runs

_SEPARATOR = re.compile(r"\s*[;|]\s*")
_FEWEST_VOTES = 5


def with_maps(entries: Sequence[Entry], maps: Maps | None, with_lines: bool = False) -> Sequence[Entry]:
    """The entries, followed by one for each named park, lake, island or other such area.

    Entries that lack a country, state or county are given them. Roads and waterways are entries only for screening,
    since a georeferencer follows the lines themselves.
    """
    if maps is None:
        return entries
    lines = [*_line_entries(maps.roads, "road"), *_line_entries(maps.waterways, "stream")] if with_lines else []
    _label([*entries, *lines], maps.areas)
    return [*entries, *_area_entries(maps.areas), *lines]


def credited(source: str, attribution: str) -> str:
    """A map's name as an answer cites it."""
    return f"{source} ({attribution})" if attribution else source


def _label(entries: Sequence[Entry], areas: Areas) -> None:
    lacking = [entry for entry in entries if not (entry.country and entry.state and entry.county)]
    if not lacking or not len(areas):
        return
    found = levels_at(areas, *positions_of(lacking))
    for level, on_map in found.items():
        stated = Texts.of(map(attrgetter(level), lacking))
        rows = np.flatnonzero(on_map.is_filled() & ~stated.is_filled())
        if len(rows):
            # Counties of one name in several states are several areas.
            names = _as_stated(on_map, stated, numbered(on_map.codes, found[STATE].codes * (level == COUNTY)))
            for row, name in zip(rows.tolist(), names.take(rows).tolist(), strict=True):
                setattr(lacking[row], level, name)


def _as_stated(on_map: Texts, stated: Texts, area: Array) -> Texts:
    """The map's name for each entry's area, unless most of the entries there that state one agree on another.

    Otherwise "Beni" and "El Beni" would be two areas, each known by only some of its places.
    """
    rows = np.flatnonzero(stated.is_filled())
    pairs = numbered(area[rows], stated.codes[rows])
    votes, voters = np.bincount(pairs)[pairs], np.bincount(area[rows])[area[rows]]
    winners = rows[(votes >= _FEWEST_VOTES) & (votes > voters / 2)]
    spokesman = np.full(area.max() + 1, -1)
    spokesman[area[winners]] = winners
    return Texts.first_filled([at_rows(stated, spokesman[area]), on_map])


def _area_entries(areas: Areas) -> Iterator[Entry]:
    rows = np.flatnonzero(areas.kind.is_in(PARK, LAKE, ISLAND, OTHER) & areas.name.is_filled())
    for row, (longitude, latitude) in zip(rows.tolist(), areas.centres(rows).tolist(), strict=True):
        yield MapEntry(
            areas.name[row],
            latitude,
            longitude,
            credited(areas.source[row], areas.attribution[row]),
            areas.feature_type[row] if areas.kind[row] == OTHER else areas.kind[row],
            areas.state[row],
            areas.county[row],
            _split(areas.variants[row]),
            areas.shapes[row],
            areas.country[row],
        )


def _line_entries(lines: Lines, feature_type: str) -> Iterator[Entry]:
    """One for each run of lines that have the same name, and one for each that has the same route number."""
    routes = {route: [_route_name(one) for one in _split(route)] for route in lines.route.values}
    numbered_rows = [(row, name) for row, route in enumerate(lines.route.tolist()) for name in routes[route]]
    name = lines.name.changed(_road_name if feature_type == "road" else _stream_name)
    named = np.flatnonzero(name.is_filled())
    rows = np.r_[named, [row for row, _ in numbered_rows]].astype(int)
    if not len(rows):
        return
    names = Texts.joined([name.take(named), Texts.of(route for _, route in numbered_rows)])
    shapes = lines.shapes[rows]
    runs = runs_of(names.codes, shapes)
    wholes = whole_runs(shapes, runs)
    # A run's point is the middle of the line that is nearest to its centre.
    middles = shapely.get_coordinates(shapely.line_interpolate_point(shapes, 0.5, normalized=True))
    off_centre = middles - shapely.get_coordinates(shapely.centroid(wholes))[runs]
    central = least_rows(runs, np.hypot(*off_centre.T))
    for at, row, (longitude, latitude), whole in zip(
        central.tolist(), rows[central].tolist(), middles[central].tolist(), wholes, strict=True
    ):
        source, variants = credited(lines.source[row], lines.attribution[row]), _split(lines.variants[row])
        yield MapEntry(
            names[at], latitude, longitude, source, feature_type, variants=variants * (at < len(named)), shape=whole
        )


def _road_name(name: str) -> str:
    """ "" for one with no word for a road: a track called "Kelby" leads to the place, and does not list it."""
    return name if name_parts(name_key(name)).kind in ("road", "route") else ""


def _stream_name(name: str) -> str:
    """Some layers leave out the word for a river, and "San Pedro" would then list a town."""
    return f"{name} River" if name and not name_parts(name_key(name)).kind else name


def _route_name(route: str) -> str:
    return f"Route {route}" if route[0].isdigit() else route


def _split(names: str) -> tuple[str, ...]:
    return tuple(filter(None, _SEPARATOR.split(names))) if names else ()
