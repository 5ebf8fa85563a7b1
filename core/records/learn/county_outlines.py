"""Finds the polygon of the county that a record names."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import shapely

from ...evidence.area_map import AreaMap, code_of_country
from ...geodesy import cartesian
from ...geography.enclosing import enclose
from ...geography.maps.areas import COUNTY, Areas
from ...language.area_names import area_key
from ...progress import SILENT

_BETWEEN_NAMES = re.compile(r"(?i)[/;,&|–-]|\s(?:and|or|y|e|et)\s")
_ADJOINING_DEGREES = 0.02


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
        self._circles: dict[tuple[int, ...], tuple[float, float, float]] = {}
        self._several: dict[tuple[str, str, str], tuple[int, ...]] = {}

    @classmethod
    def of(cls, areas: Areas) -> "CountyOutlines | None":
        """None if no area is a county."""
        return cls(areas) if len(areas.of_kind(COUNTY)) else None

    def shape(self, counties: tuple[int, ...]) -> Any:
        shapes = self.areas.shapes[list(counties)]
        return shapes[0] if len(shapes) == 1 else shapely.union_all(shapely.make_valid(shapes))

    def circle(self, counties: tuple[int, ...]) -> tuple[float, float, float]:
        """The centre of the counties together, and the radius in km that holds all of them."""
        if counties not in self._circles:
            self._circles[counties] = enclose(self.shape(counties))[:3]
        return self._circles[counties]

    def several(self, country: str, state: str, county: str) -> tuple[int, ...]:
        """The neighbouring counties that a cell such as "Alder/Birch" lists. "Lewis and Clark" lists none."""
        if (label := (country, state, county)) not in self._several:
            self._several[label] = self._listed(*label)
        return self._several[label]

    def _listed(self, country: str, state: str, county: str) -> tuple[int, ...]:
        if len(names := _BETWEEN_NAMES.split(county)) < 2:
            return ()
        whole = self._one(country, state, county)
        if whole >= 0 and area_key(self.areas.name[whole]) == area_key(county):
            return ()
        found = list(dict.fromkeys(self._one(country, state, name.strip()) for name in names))
        if len(found) < 2 or min(found) < 0:
            return ()
        shapes = self.areas.shapes[found]
        return tuple(found) if (shapely.distance(shapes[:-1], shapes[1:]) < _ADJOINING_DEGREES).all() else ()

    def find(self, country: str, state: str, county: str) -> int:
        """The area's number, or -1 unless just one county of the record's country has that name."""
        return -1 if self.several(country, state, county) else self._one(country, state, county)

    def _one(self, country: str, state: str, county: str) -> int:
        areas, code = self.areas, code_of_country(country, state)
        named = [
            area
            for area in self._named.get(self._names.find(country, state, county)[2], ())
            if not code or code_of_country(areas.country[area], areas.state[area]) in ("", code)
        ]
        # Two layers may both have the county, and then the first's is taken.
        return named[0] if named and areas.holds(named[0], *self._middles[named].T).all() else -1
