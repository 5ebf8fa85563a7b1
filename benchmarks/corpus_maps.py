"""The gazetteers and maps that each corpus is georeferenced with. They lie in `maps`, beside the corpora's folder."""

import sys
from functools import cache
from pathlib import Path

from relatum.core.geography.entries import GAZETTEER_ROLES, Entry, read_entries
from relatum.core.geography.maps.loading import load_maps
from relatum.core.geography.maps.maps import Maps
from relatum.core.jobs.sources import Sources
from relatum.core.tables.readers.delimited import read_delimited
from relatum.standalone.transforms import to_wgs84

from corpora import DATA, entries, region_of

FOLDER = DATA.parent / "maps"
KINDS = ("roads", "waterways", "areas", "dem")

_WORLD_MAP = Path(sys.prefix) / "share/qgis/resources/data/world_map.gpkg"
_COARSE = {"roads": ("highways",), "waterways": ("rivers",), "areas": ("counties", "land")}


def _fine(region: str) -> dict[str, tuple[str, ...]]:
    areas = (f"{region}-areas", *_COARSE["areas"])
    return {"roads": (f"{region}-roads",), "waterways": (f"{region}-waterways",), "areas": areas}


_VECTORS = {"california": _fine("california"), "new-zealand": _fine("new-zealand")}
_VECTORS |= dict.fromkeys(("great-basin", "kansas", "mexico"), _COARSE)
_RASTERS = {"yosemite": "dem-90m-sierra-nevada", "bolivia": "dem-500m-andes"}
_RASTERS |= dict.fromkeys(("california", "great-basin"), "dem-500m-western-us")


@cache
def _listed(region: str) -> list[Entry]:
    """The entries of the region's own gazetteer, and for California those of the maps' list of names."""
    if region != "california":
        return entries(region)
    return entries(region) + read_entries(read_delimited(FOLDER / "california-names.csv", GAZETTEER_ROLES))[0]


def sources_of(corpus: str, kinds: tuple[str, ...] = KINDS) -> Sources:
    """What a job in QGIS would be given, with those kinds of map."""
    maps = _maps_of(corpus, kinds)
    return Sources(_listed(region_of(corpus)), transform=to_wgs84, maps=maps, world_map=_WORLD_MAP)


def _maps_of(corpus: str, kinds: tuple[str, ...]) -> Maps | None:
    vectors, raster = _VECTORS.get(region_of(corpus), {}), _RASTERS.get(corpus) or _RASTERS.get(region_of(corpus))
    layers = [vectors.get(kind, ()) if kind in kinds else () for kind in ("roads", "waterways", "areas")]
    dem = FOLDER / f"{raster}.tif" if raster and "dem" in kinds else None
    return _loaded(*layers, dem) if dem or any(layers) else None


@cache
def _loaded(roads: tuple[str, ...], waterways: tuple[str, ...], areas: tuple[str, ...], dem: Path | None) -> Maps:
    def paths(names: tuple[str, ...]) -> list[Path]:
        return [FOLDER / f"{name}.gpkg.zip" for name in names]

    return load_maps(roads=paths(roads), waterways=paths(waterways), areas=paths(areas), dem=dem)
