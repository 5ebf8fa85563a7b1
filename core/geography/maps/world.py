"""Countries and states, from the world map that comes with QGIS."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...progress import SILENT
from ...tables.record_set import Texts, combined
from .area_layers import read_areas
from .areas import COUNTRY, STATE, Areas
from .layer import MapLayer
from .layer_files import read_layers

WORLD_MAP = "QGIS's world map"
_ATTRIBUTION = "Natural Earth"


def world_areas(path: Path, countries: Collection[str] | None = None, states: bool = True) -> Areas:
    """All the countries and their states, or those with some two-letter codes. Their `country` is that code.

    Borders and coasts may be 10 km out, and small islands are missing.
    """
    return _world_areas(path, None if countries is None else frozenset(countries), states)


@lru_cache(maxsize=2)
def _world_areas(path: Path, wanted: frozenset[str] | None, with_states: bool) -> Areas:
    (countries,), (states,) = (read_layers(f"{path}|layername={name}") for name in ("countries", "states_provinces"))
    listed, of_state = _cells(countries, "iso_a2"), _cells(states, "iso_a2")
    # Some territories, such as French Guiana, are drawn only as states. They come first, to be found before France.
    territory = _cells(states, "gu_a3").changed(lambda code: _unlisted_code(code, listed.values))
    layers = [(states, COUNTRY, territory, ()), (countries, COUNTRY, listed, ("iso_a2", "ISO_A3"))]
    if with_states:
        layers.append((states, STATE, Texts.first_filled([territory, of_state]), ("woe_name", "gn_name")))
    return Areas.joined([_areas(*layer, wanted) for layer in layers])


def _areas(
    layer: MapLayer, kind: str, country: Texts, other_names: tuple[str, ...], wanted: frozenset[str] | None
) -> Areas:
    variants = [_cells(layer, column) for column in other_names] or [country]
    columns = {
        "name": _cells(layer, "name"),
        "variants": combined(variants, lambda *names: "|".join(filter(None, names))),
        "featureType": layer.same_for_all(kind),
        "country": country,
    }
    rows = np.flatnonzero(country.is_filled() if wanted is None else country.is_in(*wanted))
    chosen = MapLayer.of(WORLD_MAP, {name: cells.take(rows) for name, cells in columns.items()}, layer.shapes[rows])
    return read_areas(replace(chosen, attribution=_ATTRIBUTION), SILENT)


def _cells(layer: MapLayer, name: str) -> Texts:
    """As they are written: "NA" is Namibia here, and no placeholder."""
    header = [column.lower() for column in layer.header]
    return layer.column(header.index(name.lower())) if name.lower() in header else layer.same_for_all("")


def _unlisted_code(three_letters: str, listed: Collection[str]) -> str:
    import pycountry

    country = pycountry.countries.get(alpha_3=three_letters)
    return country.alpha_2 if country and country.alpha_2 not in listed else ""
