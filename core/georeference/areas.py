"""Countries, states and counties, known only by the points that have been labelled with them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from rapidfuzz import fuzz, process
from scipy.spatial import KDTree

from ..geodesy import Array
from ..names.area_names import aliases, area_key
from ..progress import Progress

_APART = 1e5
_CELL_KM = 2.0
FAR_KM = 1000.0


class GroupedPoints:
    """Nearest-neighbour searches within many groups of points at once: a fourth axis keeps the groups apart."""

    def __init__(self, groups: Array, points: Array) -> None:
        self._tree = KDTree(np.column_stack([groups * _APART, points.reshape(-1, 3)]), balanced_tree=False)

    def nearest(self, groups: Array, points: Array, ranks: list[int]) -> tuple[Array, Array]:
        """Distances, capped at `FAR_KM`, and indices, with a last axis for the `ranks`. Group -1 has no points."""
        queries = np.empty((*points.shape[:-1], 4))
        queries[..., 0], queries[..., 1:] = groups * _APART, points
        distances, indices = self._tree.query(queries, k=ranks, distance_upper_bound=FAR_KM)
        return np.minimum(distances, FAR_KM), indices


class Level:
    """One administrative level. Areas are numbered; -1 stands for none, or for one that no point is labelled with."""

    def __init__(self, level: str, labels: Iterable[tuple[str, str, Array]], points: Array) -> None:
        """Each label is the key of the area above, the area's name as written, and the rows of points that have it."""
        self._level = level
        self._numbers: dict[tuple[str, str], int] = {}
        self._names: dict[str, list[str]] = defaultdict(list)
        self._found: dict[tuple[str, str], int] = {}
        groups, rows = [], []
        for parent, name, members in labels:
            key = self.canonical(name)
            for above in (parent, "*") if key else ():
                if (above, key) not in self._numbers:
                    self._names[above].append(key)
                rows.append(members)
                groups.append(np.full(len(members), self._numbers.setdefault((above, key), len(self._numbers))))
        chosen = np.concatenate(rows) if rows else np.zeros(0, dtype=int)
        self._points = GroupedPoints(np.concatenate(groups) if groups else chosen, points[chosen])
        self._any = KDTree(points[chosen], balanced_tree=False)

    def canonical(self, name: str) -> str:
        key = area_key(name)
        meanings = aliases(self._level).get(key, [])
        return meanings[0] if len(meanings) == 1 else key

    def find(self, above: str, name: str) -> int:
        if (above, name) not in self._found:
            scopes = (above, "") if above else ("*",)
            keys = ((scope, self._closest(name, self._names.get(scope, []))) for scope in scopes)
            self._found[above, name] = next((self._numbers[key] for key in keys if key[1]), -1)
        return self._found[above, name]

    def known_as(self, name: str) -> str:
        return self._closest(name, self._names.get("*", [])) or self.canonical(name)

    def is_among(self, name: str, others: Iterable[str]) -> bool:
        """Whether a name, however it is written, is one of the others."""
        return bool(self._closest(name, list(dict.fromkeys(map(self.canonical, others)))))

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

    def distance_km(self, areas: Array, points: Array, rank: int = 1) -> Array:
        """From each point to the nearest, or the `rank`th, labelled with its area; NaN where the area is unknown."""
        return np.where(areas < 0, np.nan, self._points.nearest(areas, points, [rank])[0][..., 0])

    def distance_to_any_km(self, points: Array) -> Array:
        return self._any.query(points, distance_upper_bound=FAR_KM)[0]


def _thinned(
    rows_of: Iterable[tuple[tuple[str, str], list[int]]], points: Array, progress: Progress
) -> Iterator[tuple[str, str, Array]]:
    """Each label once, with one of its rows for each small cell."""
    merged: dict[tuple[str, str], list[int]] = defaultdict(list)
    for label, rows in rows_of:
        merged[label] += rows
    for label, rows in merged.items():
        progress.check()
        members = np.sort(rows)
        cells = np.round(points[members] / _CELL_KM) @ (1e8, 1e4, 1)
        yield *label, members[np.unique(cells, return_index=True)[1]]


class Areas:
    def __init__(self, labels: Iterable[tuple[str, str, str]], points: Array, progress: Progress) -> None:
        """`labels` are the country, state and county of each earth-centred point."""
        rows_of = defaultdict(list)
        for row, label in enumerate(progress.track(labels, len(points))):
            rows_of[label].append(row)

        def level(name: str, label_of: Callable[[tuple[str, str, str]], tuple[str, str]]) -> Level:
            labelled = ((label_of(label), rows) for label, rows in rows_of.items())
            return progress.wait_for(partial(Level, name, list(_thinned(labelled, points, progress)), points))

        self.countries = level("country", lambda label: ("", label[0]))
        self.states = level("state", lambda label: ("", label[1]))
        self.counties = level("county", lambda label: (self.states.canonical(label[1]), label[2]))
        self._found: dict[tuple[str, str, str], tuple[int, int, int]] = {}

    def find(self, country: str, state: str, county: str) -> tuple[int, int, int]:
        if (country, state, county) not in self._found:
            numbers = self.countries.find("", country), self.states.find("", state)
            self._found[country, state, county] = (*numbers, self.counties.find(self.states.known_as(state), county))
        return self._found[country, state, county]
