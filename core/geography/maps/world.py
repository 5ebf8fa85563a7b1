"""Countries and states, from the world map that comes with QGIS."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...progress import SILENT
from ...tables.record_set import combined
from .area_layers import read_areas
from .areas import COUNTRY, STATE, Areas
from .layer import MapLayer
from .layer_files import read_layers

WORLD_MAP = "QGIS's world map"
_ATTRIBUTION = "Natural Earth"
_LAYERS = {COUNTRY: ("countries", ("iso_a2", "ISO_A3")), STATE: ("states_provinces", ("woe_name", "gn_name"))}


def world_areas(path: Path, countries: Collection[str] | None = None) -> Areas:
    """All the countries and their states, or those with some two-letter codes. Their `country` is that code.

    Borders and coasts may be 10 km out, and small islands are missing.
    """
    return _world_areas(path, None if countries is None else frozenset(countries))


@lru_cache(maxsize=2)
def _world_areas(path: Path, countries: frozenset[str] | None) -> Areas:
    layers = []
    for kind, (layer_name, other_names) in _LAYERS.items():
        (layer,) = read_layers(f"{path}|layername={layer_name}")
        cells = layer.texts({name: (name,) for name in ("name", "iso_a2", *other_names)})
        columns = {
            "name": cells["name"],
            "variants": combined([cells[name] for name in other_names], lambda *names: "|".join(filter(None, names))),
            "featureType": layer.same_for_all(kind),
            "country": cells["iso_a2"],
        }
        rows = np.arange(len(layer)) if countries is None else np.flatnonzero(cells["iso_a2"].is_in(*countries))
        wanted = MapLayer.of(WORLD_MAP, {name: cells.take(rows) for name, cells in columns.items()}, layer.shapes[rows])
        layers.append(read_areas(replace(wanted, attribution=_ATTRIBUTION), SILENT))
    return Areas.joined(layers)
