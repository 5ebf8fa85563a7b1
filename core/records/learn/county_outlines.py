"""Finds the polygon of the county that a record names."""

from collections import defaultdict

import numpy as np
import shapely

from ...evidence.area_map import AreaMap, code_of_country
from ...geodesy import cartesian
from ...geography.enclosing import enclose
from ...geography.maps.areas import COUNTY, Areas
from ...progress import SILENT


class CountyOutlines:
    def __init__(self, areas: Areas) -> None:
        self.areas, counties = areas, areas.of_kind(COUNTY)
        self._middles = np.full((len(areas), 2), np.nan)
        self._middles[counties] = shapely.get_coordinates(shapely.point_on_surface(areas.shapes[counties]))[:, ::-1]
        labels = areas.country.take(counties), areas.state.take(counties), areas.name.take(counties)
        self._names = AreaMap(*labels, cartesian(*self._middles[counties].T), SILENT)
        # Each is filed under its state, and again for the records that give no state.
        self._named: dict[int, list[int]] = defaultdict(list)
        for area, country, state, name in zip(counties.tolist(), *(one.tolist() for one in labels), strict=True):
            for number in {self._names.find(country, state, name)[2], self._names.counties.find(name)}:
                self._named[number].append(area)
        self._named.pop(-1, None)
        self._circles: dict[int, tuple[float, float, float]] = {}

    @classmethod
    def of(cls, areas: Areas) -> "CountyOutlines | None":
        """None if no area is a county."""
        return cls(areas) if len(areas.of_kind(COUNTY)) else None

    def circle(self, area: int) -> tuple[float, float, float]:
        """The county's centre, and the radius in km that holds all of it."""
        if area not in self._circles:
            self._circles[area] = enclose(self.areas.shapes[area])[:3]
        return self._circles[area]

    def find(self, country: str, state: str, county: str) -> int:
        """The area's number, or -1 unless just one county of the record's country has that name."""
        areas, code = self.areas, code_of_country(country, state)
        named = [
            area
            for area in self._named.get(self._names.find(country, state, county)[2], ())
            if not code or code_of_country(areas.country[area], areas.state[area]) in ("", code)
        ]
        # Two layers may both have the county, and then the first's is taken.
        return named[0] if named and areas.holds(named[0], *self._middles[named].T).all() else -1
