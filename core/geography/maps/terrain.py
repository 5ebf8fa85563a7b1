"""Heights from an elevation raster, which is read a tile at a time."""

from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...errors import RelatumError
from ...geodesy import Array, distance_km
from ...groups import gather
from ...tables.datums import WGS84
from .projection import Projection, projection
from .raster_files import grid_of, read_windows

_TILE = 256
_TILES_KEPT = 400  # About 100 MB.
_TILES_AT_ONCE = 64
# Anything beyond these stands for a gap, whatever the file calls it.
_LOWEST_M, _HIGHEST_M = -9000.0, 9000.0
_METRES_IN = {"ft": 0.3048, "foot": 0.3048, "feet": 0.3048, "us survey foot": 1200 / 3937}


class Terrain:
    """`cell_km` is the longer side of a cell, in the middle of the raster."""

    def __init__(self, path: str, name: str, attribution: str = "", crs: str = "") -> None:
        """`crs` is used in the place of the file's own."""
        self.path, self.name = path, name
        try:
            grid = grid_of(path)
            self._grid = grid = grid._replace(crs=crs or grid.crs)
            if not grid.crs:
                raise RelatumError(f"The elevation raster {name} has no CRS.")
            to_degrees = projection(grid.crs, WGS84)
        except (RuntimeError, OSError) as error:
            raise RelatumError(f"{name} cannot be read as an elevation raster: {error}") from error
        if grid.bands >= 3:
            raise RelatumError(f"{name} has {grid.bands} bands, as a picture has. An elevation raster has one.")
        self.attribution = attribution or grid.copyright
        origin, steps = np.split(np.reshape(grid.geotransform, (2, 3)), [1], axis=1)
        self._origin, self._cells_per_unit = origin.ravel(), np.linalg.inv(steps)
        middle = (np.array([(0, 0), (1, 0), (0, 1)]) + np.array([grid.width, grid.height]) / 2) @ steps.T + self._origin
        longitude, latitude = (to_degrees(middle) if to_degrees else middle).T
        self.cell_km = float(distance_km(latitude[0], longitude[0], latitude[1:], longitude[1:]).max())
        # A raster in degrees may run past the 180th meridian, or from 0 to 360.
        self._middle_longitude = middle[0, 0] if np.abs(middle[0] - (longitude[0], latitude[0])).max() < 0.1 else None
        self._tiles: dict[int, Array] = {}
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Terrain, (self.path, self.name, self.attribution, self._grid.crs)

    def heights(self, latitude: ArrayLike, longitude: ArrayLike) -> Array:
        """Metres at each point, between the four nearest cells. NaN off the raster and in its gaps."""
        latitude, longitude = np.broadcast_arrays(np.asarray(latitude, float), np.asarray(longitude, float))
        metres = np.full(latitude.size, np.nan)
        size = np.array([self._grid.width, self._grid.height])
        with self._lock, np.errstate(invalid="ignore"):
            cells = self._cells_at(np.column_stack([longitude.ravel(), latitude.ravel()]))
            on_raster = np.flatnonzero(((cells >= 0) & (cells <= size)).all(axis=1))
            # A cell's height is that of its middle.
            metres[on_raster] = self._between_cells((cells[on_raster] - 0.5).clip(0, size - 1))
        return metres.reshape(latitude.shape)

    @cached_property
    def _to_raster(self) -> Projection | None:
        return projection(WGS84, self._grid.crs)

    def _cells_at(self, points: Array) -> Array:
        """Columns and rows, with fractions."""
        if self._to_raster:
            points = self._to_raster(points)
        if self._middle_longitude is not None:
            points[:, 0] -= 360 * np.round((points[:, 0] - self._middle_longitude) / 360)
        return np.asarray((points - self._origin) @ self._cells_per_unit.T)

    def _between_cells(self, cells: Array) -> Array:
        whole = cells.astype(np.int64)
        tile, within = np.divmod(whole, _TILE)
        keys, labels = np.unique(tile[:, 1] * self._grid.width + tile[:, 0], return_inverse=True)
        by_tile, order = gather(labels)
        corners = np.empty((len(cells), 4), np.float32)
        places: Array = (within[:, 1] * (_TILE + 1) + within[:, 0])[:, None] + (0, 1, _TILE + 1, _TILE + 2)
        for start in range(0, len(keys), _TILES_AT_ONCE):
            for group, heights in enumerate(self._fetched(keys[start : start + _TILES_AT_ONCE].tolist()), start):
                rows = order[by_tile.span(group)]
                corners[rows] = heights.take(places[rows])
        x, y = (cells - whole).T
        weights = np.column_stack([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y])
        is_in_gap = np.isnan(corners[np.arange(len(cells)), weights.argmax(axis=1)])
        weights[np.isnan(corners)] = 0
        return np.where(is_in_gap, np.nan, (np.nan_to_num(corners) * weights).sum(axis=1) / weights.sum(axis=1))

    def _fetched(self, keys: list[int]) -> list[Array]:
        """Each tile has one more row and column, so that it holds all four cells round any of its points."""
        grid, tiles = self._grid, self._tiles
        if missing := [key for key in keys if key not in tiles]:
            firsts = [(key % grid.width * _TILE, key // grid.width * _TILE) for key in missing]
            windows = [(x, y, min(_TILE + 1, grid.width - x), min(_TILE + 1, grid.height - y)) for x, y in firsts]
            tiles.update(zip(missing, map(self._in_metres, read_windows(self.path, windows)), strict=True))
        found = [tiles.pop(key) for key in keys]
        tiles.update(zip(keys, found, strict=True))  # The ones that were used last are dropped last.
        for key in list(tiles)[:-_TILES_KEPT]:
            del tiles[key]
        return found

    def _in_metres(self, cells: Array | None) -> Array:
        grid, tile = self._grid, np.full((_TILE + 1, _TILE + 1), np.nan, np.float32)
        if cells is not None:
            metres = (cells.astype(float) * grid.scale + grid.offset) * _METRES_IN.get(grid.unit.lower(), 1.0)
            is_height = (metres > _LOWEST_M) & (metres < _HIGHEST_M) & (cells != grid.no_data)
            tile[: len(cells), : cells.shape[1]] = np.where(is_height, metres, np.nan)
        return tile
