"""States and counties, from geoBoundaries."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pycountry

from ....errors import RelatumError
from ....progress import Progress
from ..area_layers import read_areas
from ..areas import COUNTY, STATE, Areas
from ..layer import MapLayer
from ..layer_files import read_layers
from .region import Region
from .web import NotFetched, NotThere, Web

_API = "https://www.geoboundaries.org/api/current/gbOpen"
_LEVELS = {"ADM1": STATE, "ADM2": COUNTY}


class Boundaries(NamedTuple):
    """One level of one country."""

    country: str
    kind: str
    address: str
    attribution: str


def boundaries_for(region: Region, web: Web, progress: Progress) -> Iterator[Boundaries]:
    for country in filter(None, (pycountry.countries.get(alpha_2=code) for code in region.countries)):
        for level, kind in _LEVELS.items():
            try:
                facts = web.json(f"{_API}/{country.alpha_3}/{level}/", progress)
            except NotThere:
                progress.warn(f"geoBoundaries has no {kind} boundaries for {country.name}.")
                continue
            if not (address := facts.get("simplifiedGeometryGeoJSON") or facts.get("gjDownloadURL")):
                raise NotFetched(f"geoBoundaries gave no address for the {kind} boundaries of {country.name}.")
            licence = facts.get("boundaryLicense") or "licence not stated"
            yield Boundaries(country.alpha_2, kind, str(address), f"geoBoundaries, {licence}")


def fetch_boundaries(boundaries: Boundaries, web: Web, progress: Progress) -> Areas:
    path = web.download(boundaries.address, web.scratch / f"{boundaries.country}-{boundaries.kind}.geojson", progress)
    try:
        (layer,) = read_layers(path, driver="GeoJSON")
        columns = {
            "name": layer.texts({"name": ("shapeName",)})["name"],
            "featureType": layer.same_for_all(boundaries.kind),
            "country": layer.same_for_all(boundaries.country),
        }
        credited = replace(MapLayer.of(layer.name, columns, layer.shapes), attribution=boundaries.attribution)
        return read_areas(credited, progress)
    except RelatumError as error:
        raise NotFetched(f"{boundaries.address} did not give boundaries: {error}") from error
