"""Fits the maps' areas to the countries, states and counties that the records state."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...language.area_names import area_key, country_code, country_of_state
from ...tables.record_set import Records, Texts
from .area_layers import nested
from .areas import COUNTRY, COUNTY, OTHER, STATE, Areas
from .maps import Maps
from .world import world_areas


def with_stated_areas(maps: Maps | None, world_map: Path | None, tables: Sequence[Records]) -> Maps | None:
    """The maps, with the world map's polygons for the records' countries after the user's own."""
    stated = {
        level: {name for records in tables for name in getattr(records, level).compact().values if name}
        for level in (COUNTRY, STATE, COUNTY)
    }
    layers = [_with_levels(maps.areas, stated)] if maps and len(maps.areas) else []
    if world_map and (codes := {*map(country_code, stated[COUNTRY]), *map(country_of_state, stated[STATE])} - {""}):
        layers.append(world_areas(world_map, codes))
    return replace(maps or Maps(), areas=nested(layers)) if layers else maps


def _with_levels(areas: Areas, stated: dict[str, set[str]]) -> Areas:
    """A layer that does not say what it holds is one of counties if it has most of the records' counties, and so on."""
    kind = areas.kind
    for source in areas.source.values:
        rows = np.flatnonzero(areas.source.is_in(source) & areas.kind.is_in(OTHER))
        own = set(map(area_key, areas.name.take(rows).tolist()))
        for level, names in stated.items():
            keys = set(map(area_key, names)) if own else set()
            if len(own & keys) > min(len(own), len(keys)) / 2:
                kind = kind.replaced(rows, Texts.of([level] * len(rows)))
                break
    return replace(areas, kind=kind)
