"""Looks coordinate systems up in the database that PROJ ships. It is read directly, which is safe in any thread."""

import os
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..folding import fold

_IDLE_WORDS = frozenset({"datum", "d", "gcs", "of", "de", "the"})


def name_words(name: str) -> list[str]:
    """The words that tell a system's name from others. "NAD 1927" and "nad27" have the same."""
    words = re.findall(r"[a-z]+|[0-9]+", fold(name))
    return [word.removeprefix("19") if len(word) == 4 else word for word in words if word not in _IDLE_WORDS]


@cache
def datums_by_name() -> dict[str, int]:
    """The code of the system of degrees for each name, with its words joined. Of namesakes, the oldest wins."""
    rows = _query("""
        WITH crs AS (SELECT * FROM geodetic_crs
            WHERE auth_name = 'EPSG' AND type = 'geographic 2D' AND NOT deprecated)
        SELECT name, code, 0 FROM crs
        UNION SELECT datum.name, crs.code, 1
            FROM crs JOIN geodetic_datum datum ON datum.auth_name = 'EPSG' AND datum.code = datum_code
        UNION SELECT alt_name, crs.code, 2 FROM alias_name JOIN crs USING (auth_name, code)
            WHERE table_name = 'geodetic_crs'
        UNION SELECT alt_name, crs.code, 2 FROM alias_name alias JOIN crs ON alias.code = datum_code
            WHERE table_name = 'geodetic_datum' AND alias.auth_name = 'EPSG'
        ORDER BY 3, 2""")
    # "Ocotepeque" is enough, where it has only one year.
    by_stem = defaultdict(set)
    for name, code in _by_name([row for row in rows if row[2] == 0]).items():
        by_stem[name.rstrip("0123456789")].add(code)
    return {stem: min(same) for stem, same in by_stem.items() if len(same) == 1 and len(stem) > 4} | _by_name(rows)


@cache
def grids_by_name() -> dict[str, int]:
    """The same for projected systems."""
    return _by_name(
        _query("""
        WITH crs AS (SELECT * FROM projected_crs WHERE auth_name = 'EPSG' AND NOT deprecated)
        SELECT name, code, 0 FROM crs
        UNION SELECT alt_name, code, 1 FROM alias_name JOIN crs USING (auth_name, code)
            WHERE table_name = 'projected_crs'
        ORDER BY 3, 2""")
    )


def _by_name(rows: list[Any]) -> dict[str, int]:
    named = (("".join(name_words(name)), int(code)) for name, code, *_ in reversed(rows))
    return {name: code for name, code in named if len(name) > 2 and not name.isdecimal()}


@lru_cache(maxsize=1024)
def degrees_for_code(code: int) -> int | None:
    """The system of degrees that has this code, or whose datum has."""
    rows = _query(
        """SELECT code FROM geodetic_crs WHERE auth_name = 'EPSG' AND type LIKE 'geographic%'
        AND ? IN (code + 0, datum_code + 0) ORDER BY code != ?, deprecated, type, code""",
        code,
        code,
    )
    return int(rows[0][0]) if rows else None


@lru_cache(maxsize=1024)
def grid_unit_m(code: int) -> float | None:
    """The length of a projected system's unit, or None if no such system has the code."""
    rows = _query(
        """SELECT conv_factor FROM projected_crs crs
        JOIN axis USING (coordinate_system_auth_name, coordinate_system_code)
        JOIN unit_of_measure unit ON unit.auth_name = uom_auth_name AND unit.code = uom_code
        WHERE crs.auth_name = 'EPSG' AND crs.code = ?""",
        code,
    )
    return float(rows[0][0]) if rows else None


@lru_cache(maxsize=256)
def utm_zones(degrees_code: int) -> dict[tuple[int, str], int]:
    """The codes of the UTM zones that a datum has, by number and "N" or "S". Australia's go by other names."""
    rows = _query(
        """SELECT name, code FROM projected_crs
        WHERE auth_name = 'EPSG' AND geodetic_crs_code = ? AND NOT deprecated""",
        degrees_code,
    )
    zones = ((re.search(r"/ (?:UTM|AMG|MGA) zone (\d+)([NS]?)$", name), code) for name, code in rows)
    return {(int(zone[1]), zone[2] or "S"): int(code) for zone, code in zones if zone}


def country_boxes() -> list[tuple[str, float, float, float, float]]:
    """Each country's name, and the south, north, west and east of the box round it and, for most, its waters."""
    return _query("""
        SELECT name, south_lat, north_lat, west_lon, east_lon FROM extent
        WHERE auth_name = 'EPSG' AND code BETWEEN 1024 AND 1261 AND NOT deprecated""")


def _query(sql: str, *values: int) -> list[Any]:
    with closing(sqlite3.connect(_path())) as database:
        return database.execute(sql, values).fetchall()


@cache
def _path() -> Path:
    if find_spec("osgeo"):  # Always so in QGIS, where pyproj is best left alone.
        from osgeo import osr

        folders = osr.GetPROJSearchPaths()
    else:
        from pyproj.datadir import get_data_dir

        folders = get_data_dir().split(os.pathsep)
    return next(path.resolve() for folder in folders if (path := Path(folder, "proj.db")).is_file())
