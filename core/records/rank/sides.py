"""Finds the shore, side or end of a feature whose outline is known: "north shore of Lake Orin"."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import shapely

from ...geodesy import Array, cartesian, from_cartesian
from ...language.keys import name_key
from ..learn.knowledge import Knowledge
from ..learn.meanings import RELATED
from .clauses import Clauses
from .proposals import NAMED, Proposals

# A gazetteer's point for a feature may lie a little outside the feature's outline.
_SAME_FEATURE_DEGREES = 0.02
_FEWEST_CORNERS = 200
# A corner counts for less by this share of how far it is to one side of the heading.
_ASIDE = 0.5
# The side of a park or an island is within it, by this share of the way to its middle.
_INWARD = 0.1


def on_their_sides(proposals: Proposals, clauses: Clauses, knowledge: Knowledge) -> Proposals:
    """Puts each proposal for a side of a polygon on that side. The trees judge it first, by the feature as a whole."""
    if not len(knowledge.extents.polygons):
        return proposals
    candidates, reading = clauses.candidates, clauses.reading
    candidate, clause, named = proposals.candidate, proposals.clause, np.flatnonzero(proposals.source == NAMED)
    is_side = reading.has_relation("side") & ~np.isnan(reading.bearing) & ~(reading.distance_km > 0)

    @cache
    def side_of(anchor: int, bearing: float, is_lake: bool) -> Array | None:
        outline = _outline(anchor, knowledge)
        return None if outline is None else _side(outline, bearing, is_lake)

    points, moved_km = proposals.point.copy(), proposals.moved_km.copy()
    for at in named[is_side[clause[named]] & (candidates.match[candidate[named]] != RELATED)].tolist():
        anchor, kind = candidates.anchor.item(candidate[at]), candidates.kind[candidate.item(at)]
        # The terrain has already found the slope of a summit or an island.
        if moved_km[at] and kind != "lake":
            continue
        if (point := side_of(anchor, reading.bearing.item(clause[at]), kind == "lake")) is not None:
            points[at], moved_km[at] = point, 0
    return replace(proposals, point=points, moved_km=moved_km)


def _outline(anchor: int, knowledge: Knowledge) -> Any:
    """The anchor's own polygon, or that of a namesake which lies on the same ground; or None."""
    anchors, extents = knowledge.anchors, knowledge.extents
    namesakes = (anchors.learned + at for at in knowledge.gazetteer.by_key.get(name_key(anchors.name(anchor)), ()))
    polygons = extents.polygons[[one for one in (anchor, *namesakes) if extents.is_polygon[one]]]
    latitude, longitude = from_cartesian(anchors.points[anchor : anchor + 1])
    is_same = shapely.distance(polygons, shapely.points(longitude, latitude)) < _SAME_FEATURE_DEGREES
    return next(iter(polygons[is_same]), None)


def _side(outline: Any, bearing: float, is_lake: bool) -> Array:
    largest = max(shapely.get_parts(outline), key=shapely.area)
    corners = shapely.get_coordinates(shapely.segmentize(largest.exterior, largest.length / _FEWEST_CORNERS))
    middle = shapely.get_coordinates(largest.centroid)[0]
    east, north = ((corners - middle) * (np.cos(np.radians(middle[1])), 1)).T
    ahead = (north + 1j * east) * np.exp(-1j * np.radians(bearing))
    edge = corners[(ahead.real - _ASIDE * np.abs(ahead.imag)).argmax()]
    within = edge + _INWARD * (middle - edge)
    longitude, latitude = within if not is_lake and shapely.intersects_xy(largest, *within) else edge
    return np.asarray(cartesian([latitude], [longitude])[0])
