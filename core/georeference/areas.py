"""Countries, states and counties, known only by the points that have been labelled with them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from configparser import ConfigParser
from functools import cache

import numpy as np
from rapidfuzz import fuzz, process
from scipy.spatial import KDTree

from ..geodesy import Array
from ..names.folding import fold
from ..resources import RESOURCES

_LEVEL_WORDS = re.compile(
    r"\b(county|counties|co|cnty|parish|land district|district|dist|province|state|region"
    r"|municipio|mpio|edo|of|de|the)\b"
)
_SHORT_WORDS = {"st": "saint", "ste": "sainte", "sta": "santa", "mt": "mount", "n": "north", "s": "south"}
_APART = 1e5
_CELL_KM = 2.0
FAR_KM = 1000.0


class GroupedPoints:
    """Nearest-neighbour searches within many groups of points at once: a fourth axis keeps the groups apart."""

    def __init__(self, groups: Array, points: Array) -> None:
        self._tree = KDTree(np.column_stack([groups * _APART, points.reshape(-1, 3)]), balanced_tree=False)

    def nearest(self, groups: Array, points: Array, count: int = 1) -> tuple[Array, Array]:
        """Distances, capped at `FAR_KM`, and indices, with a last axis of `count`. Group -1 has no points."""
        queries = np.concatenate(
            [np.broadcast_to(groups[..., None] * _APART, (*points.shape[:-1], 1)), points], axis=-1
        )
        distances, indices = self._tree.query(queries, k=list(range(1, count + 1)), distance_upper_bound=FAR_KM)
        return np.minimum(distances, FAR_KM), indices


@cache
def area_key(name: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", fold(name)))
    words = _LEVEL_WORDS.sub("", words).strip() or words
    if len(words) <= 3 or all(len(word) == 1 for word in words.split()):
        return words.replace(" ", "")
    return " ".join(_SHORT_WORDS.get(word, word) for word in words.split())


@cache
def _aliases(level: str) -> dict[str, list[str]]:
    listed = ConfigParser()
    listed.read(RESOURCES / "areas.ini", encoding="utf-8")
    aliases = defaultdict(list)
    for name, others in listed[level].items() if level in listed else ():
        for other in others.split(","):
            aliases[area_key(other)].append(name)
    return aliases


class Level:
    """One administrative level. Areas are numbered; -1 stands for none, or for one that no point is labelled with."""

    def __init__(self, level: str, labels: Sequence[tuple[str, str]], points: Array) -> None:
        """Each label is the key of the area above, and the area's name as written."""
        self._level = level
        self._numbers: dict[tuple[str, str], int] = {}
        self._names: dict[str, list[str]] = defaultdict(list)
        self._found: dict[tuple[str, str], int] = {}
        groups, rows = [], []
        for label, members in _rows_by_label(labels).items():
            key = self.canonical(label[1])
            for above in (label[0], "*") if key else ():
                if (above, key) not in self._numbers:
                    self._names[above].append(key)
                distinct = np.unique(np.round(points[members] / _CELL_KM), axis=0, return_index=True)[1]
                rows.append(np.array(members)[distinct])
                groups.append(np.full(len(distinct), self._numbers.setdefault((above, key), len(self._numbers))))
        chosen = np.concatenate(rows) if rows else np.zeros(0, dtype=int)
        self._points = GroupedPoints(np.concatenate(groups) if groups else chosen, points[chosen])
        self._any = KDTree(points[chosen], balanced_tree=False)

    def canonical(self, name: str) -> str:
        key = area_key(name)
        meanings = _aliases(self._level).get(key, [])
        return meanings[0] if len(meanings) == 1 else key

    def find(self, above: str, name: str) -> int:
        if (above, name) not in self._found:
            scopes = (above, "") if above else ("*",)
            keys = ((scope, self._closest(name, self._names.get(scope, []))) for scope in scopes)
            self._found[above, name] = next((self._numbers[key] for key in keys if key[1]), -1)
        return self._found[above, name]

    def known_as(self, name: str) -> str:
        return self._closest(name, self._names.get("*", [])) or self.canonical(name)

    def _closest(self, name: str, names: list[str]) -> str:
        key = area_key(name)
        if not key:
            return ""
        spellings = [self.canonical(name), *_aliases(self._level).get(key, [])]
        if exact := next((spelling for spelling in spellings if spelling in names), ""):
            return exact
        # "Calif." is cut short; "Veracruz de Ignacio de la Llave" is at full length.
        partial = [other for other in names if (len(key) > 2 and other.startswith(key)) or key.startswith(other + " ")]
        close = process.extractOne(key, names, scorer=fuzz.ratio, score_cutoff=86)
        return partial[0] if len(partial) == 1 else close[0] if close else ""

    def distance_km(self, areas: Array, points: Array, rank: int = 1) -> Array:
        """From each point to the nearest, or the `rank`th, labelled with its area; NaN where the area is unknown."""
        return np.where(areas < 0, np.nan, self._points.nearest(areas, points, rank)[0][..., -1])

    def distance_to_any_km(self, points: Array) -> Array:
        return self._any.query(points)[0]


def _rows_by_label(labels: Iterable[tuple[str, str]]) -> dict[tuple[str, str], list[int]]:
    rows = defaultdict(list)
    for row, label in enumerate(labels):
        rows[label].append(row)
    return rows


class Areas:
    def __init__(self, labels: Sequence[tuple[str, str, str]], points: Array) -> None:
        """`labels` are the country, state and county of each earth-centred point."""
        self.countries = Level("country", [("", country) for country, _, _ in labels], points)
        self.states = Level("state", [("", state) for _, state, _ in labels], points)
        state_keys = {state: self.states.canonical(state) for state in {state for _, state, _ in labels}}
        self.counties = Level("county", [(state_keys[state], county) for _, state, county in labels], points)
        self._found: dict[tuple[str, str, str], tuple[int, int, int]] = {}

    def find(self, country: str, state: str, county: str) -> tuple[int, int, int]:
        if (country, state, county) not in self._found:
            numbers = self.countries.find("", country), self.states.find("", state)
            self._found[country, state, county] = (*numbers, self.counties.find(self.states.known_as(state), county))
        return self._found[country, state, county]
