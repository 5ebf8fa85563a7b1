"""The region to fetch maps for. It is made of whole states or countries, so it shows no specimen's site."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ....errors import RelatumError
from ....geodesy import Array
from ....language.area_names import country_code, country_of_state, standard_key, state_codes
from ....progress import Progress
from ....tables.record_set import Records, distinct_rows
from ..areas import COUNTRY, STATE, Areas

# The world map is coarse, and a label's road may run just over the border.
_MARGIN_DEGREES = 0.2
_LEEWAY_KM = 25.0
# States with so few of the records, all together, are most often slips of the pen.
_STRAY_SHARE = 0.02
# A country is taken whole if more of its records than this show no state.
_MOST_WITHOUT_STATE = 0.2
_NAMES_SHOWN = 6


@dataclass(frozen=True, eq=False)
class Region:
    world: Areas
    rows: list[int]
    """Its states and countries among the world's."""

    @property
    def names(self) -> list[str]:
        return [self.world.name[row] for row in self.rows]

    @property
    def name(self) -> str:
        names = self.names
        return ", ".join(names[:_NAMES_SHOWN]) + f" and {len(names) - _NAMES_SHOWN} more" * (len(names) > _NAMES_SHOWN)

    @property
    def countries(self) -> list[str]:
        """Their two-letter codes."""
        return sorted({self.world.country[row] for row in self.rows} - {""})

    @property
    def shapes(self) -> Array:
        return self.world.shapes[self.rows]

    @cached_property
    def outline(self) -> Any:
        """All of it, with a margin."""
        outline = shapely.union_all(shapely.buffer(self.shapes, _MARGIN_DEGREES, quad_segs=2))
        shapely.prepare(outline)
        return outline

    def states_in(self, country: str) -> list[str]:
        """The ISO codes, such as US-CA, of its states in one country."""
        world = self.world
        is_whole = any(world.kind[row] == COUNTRY and world.country[row] == country for row in self.rows)
        rows = [row for row in (world.of_kind(STATE) if is_whole else self.rows) if world.country[row] == country]
        return sorted({code for row in rows for code in state_codes(world.name[row], country)})


class _Finder:
    """Finds the world's rows by name. -1 is none."""

    def __init__(self, world: Areas) -> None:
        self._world = world
        self._countries = {world.country[row]: row for row in world.of_kind(COUNTRY).tolist()}
        self._states: dict[str, dict[str, int]] = {}

    def country(self, code: str) -> int:
        return self._countries.get(code, -1) if code else -1

    def state(self, name: str, country: str) -> int:
        if not name or not country:
            return -1
        if country not in self._states:
            world = self._world
            rows = np.flatnonzero(world.kind.is_in(STATE) & world.country.is_in(country)).tolist()
            names = [(other, row) for row in rows for other in world.variants[row].split("|") if other]
            names += [(world.name[row], row) for row in rows]
            self._states[country] = {standard_key(STATE, other, country): row for other, row in names}
        return self._states[country].get(standard_key(STATE, name, country), -1)


def named_region(text: str, world: Areas) -> Region:
    """From the names or ISO codes of countries and states, with commas between them."""
    finder, rows = _Finder(world), []
    for name in filter(None, map(str.strip, re.split("[,;]", text))):
        row = finder.country(country_code(name))
        codes = state_codes(name)
        if row < 0 and (country := country_of_state(name) or (len(codes) == 1 and codes[0][:2])):
            row = finder.state(name, country)
        if row < 0:
            advice = f"It may be {' or '.join(codes[:5])}." if len(codes) > 1 else "Give a code such as NZ or US-CA."
            raise RelatumError(f"'{name}' is not one country or state on QGIS's world map. {advice}")
        rows.append(row)
    return _region(world, rows)


def region_of(records: Records, world: Areas, progress: Progress) -> Region:
    """Where the records say that they are from, or else where they lie. Withheld ones have no part in it."""
    records = records.take(~records.withheld)
    rows = _area_of_each(records, world)
    counts = Counter(rows[rows >= 0].tolist())
    if not counts:
        raise RelatumError(
            "No record that is not withheld has coordinates on land, or a country or state that is recognised. "
            "Name the region instead."
        )
    in_country = Counter(world.country.take(rows[rows >= 0]).tolist())
    kept, left_out = [], 0
    for row, count in sorted(counts.items(), key=lambda item: (item[1], item[0])):
        if world.kind[row] == COUNTRY and count <= _MOST_WITHOUT_STATE * in_country[world.country[row]]:
            continue
        if left_out + count <= _STRAY_SHARE * counts.total():
            left_out += count
        else:
            kept.append(row)
    region = _region(world, kept[::-1])
    whole = {world.country[row] for row in region.rows if world.kind[row] == COUNTRY}
    if outside := sum(count for row, count in counts.items() if row not in kept and world.country[row] not in whole):
        progress.inform(f"{outside:,} records lie elsewhere or give no state. To include them, name the region.")
    return region


def _area_of_each(records: Records, world: Areas) -> Array:
    """Each record's state, or else its country, or else -1."""
    finder = _Finder(world)
    distinct, numbers = distinct_rows([records.country, records.state])
    stated = [(country_code(country) or country_of_state(state), state) for country, state in distinct]
    found = np.array([(finder.state(state, code), finder.country(code)) for code, state in stated], int)
    states, countries = found.reshape(-1, 2)[numbers].T
    asked = np.flatnonzero(states < 0)
    lie_in = world.holding(STATE, records.latitude[asked], records.longitude[asked], _LEEWAY_KM)
    # Coordinates in another country than the stated one are likelier to be wrong than it is.
    codes = world.country.codes
    states[asked] = np.where((countries[asked] < 0) | (codes[lie_in] == codes[countries[asked]]), lie_in, -1)
    return np.asarray(np.where(states < 0, countries, states))


def _region(world: Areas, rows: list[int]) -> Region:
    """Without the states of countries that are there whole."""
    if not rows:
        raise RelatumError("The region names no country or state.")
    whole = {world.country[row] for row in rows if world.kind[row] == COUNTRY}
    rows = [row for row in dict.fromkeys(rows) if world.kind[row] == COUNTRY or world.country[row] not in whole]
    return Region(world, rows)
