"""A place's likelihood as a grid in longitude and latitude."""

from typing import NamedTuple

import numpy as np
import shapely

from ...geodesy import Array, to_plane, travel, wrap_degrees
from ..places import Place
from .estimates import Estimate, Locator

CELLS = 160
_MARGIN = 1.15


class Surface(NamedTuple):
    values: Array
    """Rows run from north to south. Each is the likelihood relative to the highest, from 0 to 1."""
    west: float
    north: float
    cell_width: float
    cell_height: float


def surface(locator: Locator, place: Place, estimate: Estimate, cells: int = CELLS) -> Surface | None:
    """Covers the place's radius.

    Across the 180th meridian the longitudes run on past it, so that the grid stays whole.
    """
    if estimate.latitude is None or estimate.longitude is None or estimate.radius_km is None:
        return None
    latitudes, longitudes = travel(
        estimate.latitude, estimate.longitude, np.arange(0, 360, 15), estimate.radius_km * _MARGIN
    )
    turns = wrap_degrees(longitudes - estimate.longitude)
    south, north = latitudes.min(), latitudes.max()
    west, east = estimate.longitude + turns.min(), estimate.longitude + turns.max()
    if np.abs(turns).max() > 90:  # It holds a pole.
        west, east = -180.0, 180.0
        south, north = (south, 90.0) if estimate.latitude > 0 else (-90.0, north)
    width, height = (east - west) / cells, (north - south) / cells
    steps = np.arange(cells) + 0.5
    grid_longitudes, grid_latitudes = np.meshgrid(west + steps * width, north - steps * height)
    scores = locator.log_likelihood(place, grid_latitudes, grid_longitudes)
    values = np.zeros_like(scores)
    if np.isfinite(scores.max()):
        scores = scores - scores.max()
        inner = estimate.regions.get("50%")
        planar = to_plane(estimate.latitude, estimate.longitude, grid_latitudes, grid_longitudes)
        values = np.exp(scores * (_flattening(scores, shapely.contains_xy(inner, *planar)) if inner else 1))
    return Surface(values.astype(np.float32), float(west), float(north), float(width), float(height))


def _flattening(scores: Array, is_inner: Array) -> float:
    """The power that leaves half the mass in the 50% region, so that the surface claims no more than the regions do."""
    from scipy.optimize import brentq  # Here, because it is slow to import and most runs make no surface.

    def excess(power: float) -> float:
        masses = np.exp(scores * power)
        return masses[is_inner].sum() / masses.sum() - 0.5

    return brentq(excess, 0, 1, rtol=0.01) if excess(0) < 0 < excess(1) else 1.0
