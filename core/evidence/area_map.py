"""Countries, states and counties, known only by the points that have been labelled with them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz, process
from scipy.spatial import KDTree

from ..geodesy import Array
from ..language.area_names import (
    are_apart,
    area_codes,
    area_key,
    country_code,
    country_of_state,
    standard_key,
    state_keys,
)
from ..progress import Progress
from ..tables.placeholders import is_placeholder
from ..tables.record_set import Texts, combined, distinct_rows
from .scatter import Scatters, cells_of

_FEW_NEAREST = 12
AMONG_KM = 25.0
"""A position this near to an area's points may well lie in it."""
_ANYWHERE = "*"
# One point of an area is kept in each cell of this width.
_CELLS_KM = {"country": 8.0, "state": 4.0, "county": 2.0}
# An area that ISO does not list, such as a former province, is recognised once this many cells are labelled with it.
_WELL_MAPPED = 20
_OUTSIDE_KM = 250.0


class Level:
    """One administrative level. Areas are numbered; -1 stands for none, or for one that no point is labelled with."""

    def __init__(self, level: str, keys: Texts, points: Array, parents: Texts | None = None) -> None:
        """Each point has the standard key of its area, and perhaps that of the area above."""
        self._level = level
        self._numbers: dict[tuple[str, str], int] = {}
        self._keys_within: dict[str, list[str]] = defaultdict(list)
        self._found: dict[tuple[str, str, str], int] = {}
        anywhere = Texts(np.zeros(len(keys), np.int32), [_ANYWHERE])
        # A county is listed under its state, and again for the records that give no state.
        listed = [self._listed(scopes, keys, points) for scopes in [anywhere, *([parents] if parents else [])]]
        areas, rows = map(np.concatenate, zip(*listed, strict=True))
        self.points = Scatters(areas, points[rows], _CELLS_KM[level])
        self._area_of_point = areas.astype(np.int32)
        self.sizes = np.bincount(areas, minlength=len(self._numbers))
        """How many cells each area has a point in."""

    def canonical(self, name: str) -> str:
        """The same for every way of writing an area."""
        return key_of(self._level, name)

    def find(self, name: str, parent: str = "", country: str = "") -> int:
        """The number of the area with this name, however it is written. `country` is a code."""
        if (asked := (parent, name, country)) not in self._found:
            scopes = (parent, "") if parent else (_ANYWHERE,)
            keys = ((scope, self._closest(name, self._keys_within.get(scope, []), country)) for scope in scopes)
            self._found[asked] = next((self._numbers[key] for key in keys if key[1]), -1)
        return self._found[asked]

    def known_as(self, name: str, country: str = "") -> str:
        """The key under which the map has this area, or else the area's own."""
        number = self.find(name, country=country)
        return self.keys[number] if number >= 0 else key_of(self._level, name, country)

    def is_among(self, name: str, others: Iterable[str]) -> bool:
        """Whether a name, however it is written, is one of the others."""
        return bool(self._closest(name, list(dict.fromkeys(map(self.canonical, others)))))

    def distance_km(self, areas: Array, points: Array) -> Array:
        """From each point to the nearest that is labelled with its area; NaN where the area is unknown."""
        return self.points.distance_km(areas, points)

    def strangers_near(self, own: Array, points: Array, listings: int = 1) -> Array:
        """How many of the nearest few points are not of each point's own area. Each may be listed several times."""
        _, rows = self._any.query(points, range(1, _FEW_NEAREST * listings + 1), distance_upper_bound=AMONG_KM)
        is_own = (np.r_[self._area_of_point, -1][rows] == own[:, None]) & (own[:, None] >= 0)
        return (rows < self._any.n).sum(axis=1) / listings - np.maximum(is_own.sum(axis=1), 1)

    def is_among_others(self, names: Texts, countries: Texts, points: Array, witnesses: int = 1) -> Array:
        """Whether each point lies among those of areas that are surely not the one named. `countries` are codes.

        That takes two recognised areas. A name that is not recognised may be another name for the same ground.
        """
        _, rows = self._any.query(points, range(1, witnesses + 2), distance_upper_bound=AMONG_KM)
        theirs = np.r_[self._area_of_point, -1][rows]
        is_other = np.zeros(theirs.shape, bool)
        distinct, numbers = distinct_rows([names, countries])
        for number, (name, country) in enumerate(distinct):
            near = theirs[numbers == number]
            others = [area for area in np.unique(near[near >= 0]).tolist() if self._is_apart(name, country, area)]
            is_other[numbers == number] = np.isin(near, others)
        return is_other[:, 0] if witnesses == 1 else is_other.sum(axis=1) >= witnesses

    def _is_apart(self, name: str, country: str, other: int) -> bool:
        own = self.find(name, country=country)
        codes, other_codes = area_codes(self._level, name, country), self._codes(self.keys[other], country)
        if own == other or codes or other_codes:
            return own != other and are_apart(codes, other_codes)
        return own >= 0 and min(self.sizes[own], self.sizes[other]) >= _WELL_MAPPED

    def _codes(self, key: str, country: str) -> tuple[str, ...]:
        return area_codes(self._level, key, country) or area_codes(self._level, key)

    @cached_property
    def keys(self) -> list[str]:
        """Of each area, by its number."""
        return [key for _, key in self._numbers]

    @cached_property
    def _any(self) -> KDTree:
        return KDTree(self.points.points, balanced_tree=False)

    def _listed(self, scopes: Texts, keys: Texts, points: Array) -> tuple[Array, Array]:
        """Numbers the areas within each scope. Gives the area and the row of one point in each small cell."""
        pairs = scopes.codes.astype(np.int64) * len(keys.values) + keys.codes
        _, firsts, pair_of = np.unique(pairs, return_index=True, return_inverse=True)
        numbers = np.full(len(firsts), -1)
        for pair, row in enumerate(firsts.tolist()):
            if keys[row]:
                numbers[pair] = self._numbers[scopes[row], keys[row]] = len(self._numbers)
                self._keys_within[scopes[row]].append(keys[row])
        areas = numbers[pair_of]
        rows = np.flatnonzero(areas >= 0)
        rows = rows[np.unique(cells_of(areas[rows], points[rows], _CELLS_KM[self._level]), return_index=True)[1]]
        return areas[rows], rows

    def _closest(self, name: str, names: list[str], country: str = "") -> str:
        if not names or not (standard := key_of(self._level, name, country)):
            return ""
        key = area_key(name)
        spellings = [standard, *(state_keys(name, country) if self._level == "state" else ()), key]
        if exact := next((spelling for spelling in spellings if spelling in names), ""):
            return exact
        if codes := area_codes(self._level, name, country):
            # The map may have only a code that several share, as WA is. Niger is no slip for Nigeria.
            if same := next((other for other in names if set(codes) & set(self._codes(other, country))), ""):
                return same
            names = [other for other in names if not self._codes(other, country)]
        # "Calif." is cut short; "Veracruz de Ignacio de la Llave" is at full length.
        partial = [other for other in names if (len(key) > 2 and other.startswith(key)) or key.startswith(other + " ")]
        close = process.extractOne(key, names, scorer=fuzz.ratio, score_cutoff=86)
        return partial[0] if len(partial) == 1 else close[0] if close else ""


def key_of(level: str, name: str, country: str = "") -> str:
    """The standard key of an area, and "" for a placeholder such as "unknown"."""
    return "" if is_placeholder(name) else standard_key(level, name, country)


def code_of_country(country: str, state: str) -> str:
    """The ISO code of a record's country, or of its state's where it names none."""
    return country_code(country) if country else country_of_state(state)


class AreaMap:
    def __init__(self, country: Texts, state: Texts, county: Texts, points: Array, progress: Progress) -> None:
        """From earth-centred points, and the areas that each is labelled with, as they are written."""
        distinct, numbers = progress.wait_for(lambda: distinct_rows([country, state]))
        labels = [(own, state, code_of_country(own, state)) for own, state in progress.watch(distinct)]
        countries = Texts.of(key_of("country", code or own) for own, _, code in labels).take(numbers)
        states = Texts.of(key_of("state", state, code) for _, state, code in labels).take(numbers)
        counties = county.changed(lambda name: key_of("county", name))
        self.countries = progress.wait_for(lambda: Level("country", countries, points))
        self.states = progress.wait_for(lambda: Level("state", states, points))
        self.counties = progress.wait_for(lambda: Level("county", counties, points, states))

    def find(self, country: str, state: str, county: str) -> tuple[int, int, int]:
        """The numbers of a record's three areas."""
        code = code_of_country(country, state)
        parent = self.states.known_as(state, code)
        return (
            self.countries.find(code or country),
            self.states.find(state, "", code),
            self.counties.find(county, parent),
        )

    def lies_outside(self, country: Texts, state: Texts, numbers: Array, points: Array) -> tuple[Array, Array]:
        """Whether each point lies among another country's points and far from its own country's. And so for states.

        Each has its record's country and state as written, and a row of the `numbers` that `find` gives.
        """
        own_country, own_state, own_county = numbers.T
        is_abroad, is_out_of_state = np.zeros((2, len(points)), bool)
        is_asked = (country.is_filled() | state.is_filled()) & ~(
            self.counties.distance_km(own_county, points) < AMONG_KM
        )
        asked = np.flatnonzero(is_asked)
        from_state = self.states.distance_km(own_state[asked], points[asked])
        far = asked[~(from_state < _OUTSIDE_KM)]
        codes = combined([country.take(far), state.take(far)], code_of_country)
        is_out_of_state[far] = self.states.is_among_others(state.take(far), codes, points[far])

        is_far = ~(self.countries.distance_km(own_country[far], points[far]) < _OUTSIDE_KM)
        is_abroad[far[is_far]] = self.countries.is_among_others(
            codes.take(is_far), codes.take(is_far), points[far[is_far]]
        )
        return is_abroad & country.is_filled(), is_out_of_state | is_abroad
