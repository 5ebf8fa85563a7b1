"""The centre and radius of a shape, such as a county or one that a reviewer has drawn."""

from typing import Any

import numpy as np
import shapely

from ..errors import RelatumError
from ..geodesy import distance_km, from_plane, median_position, shape_to_plane, shapes_from_plane


def enclose(drawn: Any) -> tuple[float, float, float, Any]:
    """Latitude, longitude, radius in km, and the shape made valid and cut at the 180th meridian.

    The centre is the smallest enclosing circle's, moved onto the shape if it falls outside: Best Practices'
    corrected centre.
    """
    longitudes, latitudes = shapely.get_coordinates(drawn).T
    origin = median_position(latitudes, longitudes)
    parts = shapely.get_parts(shapely.make_valid(shape_to_plane(*origin, drawn)))
    parts = parts[(shapely.get_dimensions(parts) == shapely.get_dimensions(drawn)) & (shapely.length(parts) > 0)]
    if not len(parts):
        raise RelatumError("The shape has no extent. Draw it again.")
    planar = shapely.union_all(parts)
    centre = shapely.minimum_bounding_circle(planar).centroid
    latitude, longitude = (
        round(float(value), 6) for value in from_plane(*origin, *shapely.shortest_line(planar, centre).coords[0])
    )
    shape = shapes_from_plane(*origin, [planar])[0]
    return latitude, longitude, farthest_km(latitude, longitude, shape), shape


def farthest_km(latitude: float, longitude: float, shape: Any) -> float:
    longitudes, latitudes = shapely.get_coordinates(shape).T
    return float(np.max(distance_km(latitude, longitude, latitudes, longitudes))) + 0.001
