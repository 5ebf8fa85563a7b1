"""Countries, states and counties, known only by the points that have been labelled with them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz, process
from scipy.spatial import KDTree

from ..geodesy import Array
from ..language.area_names import aliases, area_key
from ..progress import Progress
from ..tables.record_set import Texts
from .scatter import FAR_KM, Scatters, cells_of

_ANYWHERE = "*"
# One point of an area is kept in each cell of this width.
_CELLS_KM = {"country": 8.0, "state": 4.0, "county": 2.0}


class Level:
    """One administrative level. Areas are numbered; -1 stands for none, or for one that no point is labelled with."""

    def __init__(self, level: str, names: Texts, points: Array, parents: Texts | None = None) -> None:
        """Each point has its area's name as written, and perhaps the key of the area above."""
        self._level = level
        self._numbers: dict[tuple[str, str], int] = {}
        self._keys_within: dict[str, list[str]] = defaultdict(list)
        self._found: dict[tuple[str, str], int] = {}
        keys = names.changed(self.canonical)
        anywhere = Texts(np.zeros(len(keys), np.int32), [_ANYWHERE])
        # A county is listed under its state, and again for the records that give no state.
        listed = [self._listed(scopes, keys, points) for scopes in [anywhere, *([parents] if parents else [])]]
        areas, rows = map(np.concatenate, zip(*listed, strict=True))
        self.points = Scatters(areas, points[rows], _CELLS_KM[level])

    def canonical(self, name: str) -> str:
        key = area_key(name)
        meanings = aliases(self._level).get(key, [])
        return meanings[0] if len(meanings) == 1 else key

    def find(self, name: str, parent: str = "") -> int:
        """The number of the area with this name, however it is written."""
        if (parent, name) not in self._found:
            scopes = (parent, "") if parent else (_ANYWHERE,)
            keys = ((scope, self._closest(name, self._keys_within.get(scope, []))) for scope in scopes)
            self._found[parent, name] = next((self._numbers[key] for key in keys if key[1]), -1)
        return self._found[parent, name]

    def known_as(self, name: str) -> str:
        return self._closest(name, self._keys_within.get(_ANYWHERE, [])) or self.canonical(name)

    def is_among(self, name: str, others: Iterable[str]) -> bool:
        """Whether a name, however it is written, is one of the others."""
        return bool(self._closest(name, list(dict.fromkeys(map(self.canonical, others)))))

    def distance_km(self, areas: Array, points: Array) -> Array:
        """From each point to the nearest that is labelled with its area; NaN where the area is unknown."""
        return self.points.distance_km(areas, points)

    def distance_to_any_km(self, points: Array) -> Array:
        return self._any.query(points, distance_upper_bound=FAR_KM)[0]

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

    def _closest(self, name: str, names: list[str]) -> str:
        key = area_key(name)
        if not key:
            return ""
        spellings = [self.canonical(name), *aliases(self._level).get(key, [])]
        if exact := next((spelling for spelling in spellings if spelling in names), ""):
            return exact
        # "Calif." is cut short; "Veracruz de Ignacio de la Llave" is at full length.
        partial = [other for other in names if (len(key) > 2 and other.startswith(key)) or key.startswith(other + " ")]
        close = process.extractOne(key, names, scorer=fuzz.ratio, score_cutoff=86)
        return partial[0] if len(partial) == 1 else close[0] if close else ""


class AreaMap:
    def __init__(self, country: Texts, state: Texts, county: Texts, points: Array, progress: Progress) -> None:
        """From earth-centred points, and the areas that each is labelled with."""
        self.countries = progress.wait_for(lambda: Level("country", country, points))
        self.states = progress.wait_for(lambda: Level("state", state, points))
        parents = state.changed(self.states.canonical)
        self.counties = progress.wait_for(lambda: Level("county", county, points, parents))

    def find(self, country: str, state: str, county: str) -> tuple[int, int, int]:
        """The numbers of a record's three areas."""
        parent = self.states.known_as(state)
        return self.countries.find(country), self.states.find(state), self.counties.find(county, parent)
