"""Finds the states that the gazetteers do not cover, and says which download would mend that."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from ...geodesy import Array, from_cartesian, wrap_degrees
from ...geography.index import Gazetteer
from ...groups import objects
from ...language.area_names import state_codes
from ...tables.record_set import Records
from .verdicts import Candidates

# Gazetteers that are cut to a state still have a few entries over its borders.
_STRAY_SHARE = 1 / 200
_FEWEST_EXPECTED = 50
_ENTRIES_TRIED = 1000
_MOST_NAMED = 5
_VAGUE_KM = (3.0, 10.0)
# The bytes of a GeoPackage's geometry that come before its WKB, by the kind of envelope.
_HEADER_BYTES = (8, 40, 56, 56, 72)


class Gaps(NamedTuple):
    """States in which the gazetteers have next to nothing."""

    names: Array = objects([])
    """Such as "Arizona, US"."""
    shapes: Array = objects([])

    @classmethod
    def around(cls, records: Records, gazetteer: Gazetteer, world_map: Path | None) -> "Gaps":
        """Those within a degree or so of the records. None is known without the world map, or with no gazetteer."""
        if world_map is None or not world_map.is_file() or not len(gazetteer):
            return cls()
        names, shapes = _states_near(world_map, records.latitude, records.longitude)
        if not len(names):
            return cls()
        positions = from_cartesian(gazetteer.points)
        counts, areas = np.array([_count_inside(shape, *positions) for shape in shapes]), shapely.area(shapes)
        # Each is compared with the state that has the most entries.
        expected = areas * counts.max() / areas[counts.argmax()]
        is_gap = (expected >= _FEWEST_EXPECTED) & (counts < _STRAY_SHARE * expected) | (counts.max() == 0)
        return cls(names[is_gap], shapes[is_gap])

    def mark(self, candidates: Candidates) -> None:
        """Gives each place that is to be located the name of the gap that it lies in."""
        if not len(self.names):
            return
        keys = candidates.to_locate()
        latitude, longitude = from_cartesian(candidates.places.centre[keys])
        # Long offsets may put a town that lies just over the border on this side of it.
        spread_km = candidates.places.spread_km[keys]
        vague = np.flatnonzero((spread_km > _VAGUE_KM[0]) & ~candidates.places.kind.take(keys).is_filled())
        for name, shape in zip(self.names, self.shapes, strict=True):
            is_inside = shapely.contains_xy(shape, longitude, latitude)
            near = vague[_in_bounds(shape.envelope.buffer(_VAGUE_KM[1] / 100), latitude[vague], longitude[vague])]
            apart_km = 100 * shapely.distance(shape, shapely.points(longitude[near], latitude[near]))
            is_inside[near] |= apart_km < np.minimum(2 * spread_km[near], _VAGUE_KM[1])
            candidates.verdicts.gap[keys[is_inside]] = name


def cover_notice(gaps: Iterable[str]) -> str:
    """From the gap of each place, what to tell the user; or "" if there is none."""
    counts = Counter(filter(None, gaps))
    if not counts:
        return ""
    named = counts.most_common(_MOST_NAMED)
    states = "; ".join(f"{gap}: {count:,}" for gap, count in named) + "; and others" * (len(counts) > len(named))
    downloads = "; ".join(dict.fromkeys(_download(gap) for gap, _ in named))
    return (
        f"Some places lie where the gazetteers have no cover, and may be well known ({states}). "
        f"To screen them, run 'Download a gazetteer' for {downloads}."
    )


def _download(gap: str) -> str:
    state, _, country = gap.rpartition(", ")
    if country == "US" and (codes := state_codes(state, country)):
        return f"GNIS, {codes[0][-2:]}"
    return "NZGB" if country == "NZ" else f"GeoNames, {country}"


def _states_near(world_map: Path, latitude: Array, longitude: Array) -> tuple[Array, Array]:
    """Their names and shapes. Only these are read, since the whole map would take longer than the screening."""
    is_placed = np.isfinite(latitude + longitude)
    cells = np.unique(np.round(wrap_degrees(longitude[is_placed])) + 1j * np.round(latitude[is_placed]))
    query = """SELECT name || ', ' || iso_a2, geom FROM states_provinces
        WHERE name <> '' AND iso_a2 GLOB '[A-Z][A-Z]' AND fid IN (
            SELECT box.id FROM json_each(?) AS cell CROSS JOIN rtree_states_provinces_geom AS box
            WHERE maxx > json_extract(value, '$[0]') - 1.5 AND minx < json_extract(value, '$[0]') + 1.5
            AND maxy > json_extract(value, '$[1]') - 1.5 AND miny < json_extract(value, '$[1]') + 1.5)"""
    with closing(sqlite3.connect(world_map)) as connection:
        rows = connection.execute(query, [str(np.column_stack([cells.real, cells.imag]).tolist())]).fetchall()
    shapes = shapely.from_wkb(objects([blob[_HEADER_BYTES[blob[3] >> 1 & 7] :] for _, blob in rows]))
    shapely.prepare(shapes)
    return objects([name for name, _ in rows]), shapes


def _in_bounds(shape: shapely.Geometry, latitude: Array, longitude: Array) -> Array:
    west, south, east, north = shape.bounds
    return np.flatnonzero((longitude >= west) & (longitude <= east) & (latitude >= south) & (latitude <= north))


def _count_inside(shape: shapely.Geometry, latitude: Array, longitude: Array) -> float:
    """About how many of the positions the shape holds."""
    rows = _in_bounds(shape, latitude, longitude)
    step = len(rows) // _ENTRIES_TRIED + 1
    return step * float(shapely.contains_xy(shape, longitude[rows[::step]], latitude[rows[::step]]).sum())
