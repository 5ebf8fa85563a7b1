"""The outline of the smallest area that a record states, for a reviewer to work within."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import shapely

from ..evidence.area_map import code_of_country, key_of
from ..geodesy import cartesian, cut_at_antimeridian, positions_of, shape_to_plane, wrap_degrees
from ..geography.entries import Entry
from ..geography.maps.areas import COUNTRY, COUNTY, STATE, Areas
from ..records.learn.county_outlines import CountyOutlines
from ..records.learn.knowledge import Knowledge
from ..tables.record_set import Records, Texts, distinct_rows

if TYPE_CHECKING:
    from ..geography.maps.maps import Maps

# An outline is kept to about this share of its width.
_DETAIL = 1 / 2000
_MARGIN_DEGREES = 0.05
_STRAY_TIMES_THE_MEDIAN = 4


class StatedArea(NamedTuple):
    name: str
    shape: Any
    """In longitude and latitude."""
    is_outline: bool
    """False where no map has the area, and the shape only encloses the places that are known to be in it."""

    def outside_km(self, latitude: float, longitude: float) -> float:
        if shapely.intersects_xy(self.shape, wrap_degrees(longitude), latitude):
            return 0.0
        return float(shape_to_plane(latitude, longitude, self.shape).distance(shapely.Point(0, 0)))


class StatedAreas:
    def __init__(
        self, maps: "Maps | None", entries: Sequence[Entry], reference: Records, knowledge: Knowledge | None
    ) -> None:
        """Any `knowledge` has the counties of these maps ready."""
        self._areas, self._entries, self._reference = maps.areas if maps else Areas.none(), entries, reference
        self._outlines = knowledge.county_outlines if knowledge else CountyOutlines.of(self._areas)

    def of(self, records: Records) -> Iterator[tuple[tuple[str, ...], StatedArea]]:
        """Each country, state and county that the records write, with the smallest of the three that can be drawn."""
        for written in distinct_rows([records.country, records.state, records.county])[0]:
            if found := self.find(*written):
                yield written, found

    def find(self, country: str, state: str, county: str) -> StatedArea | None:
        code = code_of_country(country, state)
        if county and self._outlines and (area := self._outlines.find(country, state, county)) >= 0:
            return self._outline(area)
        if county and (hull := self._hull(key_of(STATE, state, code), key_of(COUNTY, county), code)) is not None:
            return StatedArea(county, hull, False)
        wider = self._wider.get((code, key_of(STATE, state, code)), self._wider.get((code, "")))
        return None if wider is None else self._outline(wider)

    def _outline(self, area: int) -> StatedArea:
        shape = self._areas.shapes[area]
        return StatedArea(self._areas.name[area], shapely.simplify(shape, shape.area**0.5 * _DETAIL), True)

    @cached_property
    def _wider(self) -> dict[tuple[str, str], int]:
        """The states by their countries' codes and their keys, and the countries with no key. The first layer's."""
        areas, found = self._areas, {}
        for area in areas.of_kind(STATE)[::-1].tolist():
            code = code_of_country(areas.country[area], areas.name[area])
            found[code, key_of(STATE, areas.name[area], code)] = area
        for area in areas.of_kind(COUNTRY)[::-1].tolist():
            found[code_of_country(areas.name[area], ""), ""] = area
        found.pop(("", ""), None)
        return found

    def _hull(self, state: str, county: str, code: str) -> Any:
        states, counties, positions = self._labelled
        if not county or county not in counties.values:
            return None
        rows = np.flatnonzero(counties.codes == counties.values.index(county))
        rows = rows[
            states.take(rows).compact().each(lambda name: key_of(STATE, name, code) in ("", state), bool) | (not state)
        ]
        if not len(rows):
            return None
        latitude, longitude = positions[rows].T
        km = np.linalg.norm((points := cartesian(latitude, longitude)) - np.median(points, axis=0), axis=1)
        is_kept = km <= _STRAY_TIMES_THE_MEDIAN * np.median(km)
        longitude = longitude[km.argmin()] + wrap_degrees(longitude - longitude[km.argmin()])
        hull = shapely.multipoints(np.column_stack([longitude, latitude])[is_kept]).convex_hull
        return cut_at_antimeridian(hull.buffer(_MARGIN_DEGREES, 2))

    @cached_property
    def _labelled(self) -> tuple[Texts, Texts, Any]:
        """The state, the county's key and the position of every entry and reference record."""
        reference = self._reference.take(~self._reference.withheld).compact()
        states, counties = (
            Texts.joined([getattr(reference, level), Texts.of(map(attrgetter(level), self._entries))])
            for level in (STATE, COUNTY)
        )
        positions = np.hstack([(reference.latitude, reference.longitude), positions_of(self._entries)]).T
        return states, counties.changed(lambda name: key_of(COUNTY, name)), positions
