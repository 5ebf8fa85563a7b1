"""The job that saves a region's maps as layers that load quickly."""

import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..errors import RelatumError
from ..geodesy import Array, positions_of
from ..geography.gazetteer_table import SAVED_GAZETTEER
from ..geography.maps.area_layers import nested, read_areas
from ..geography.maps.areas import Areas
from ..geography.maps.download import elevation, townships
from ..geography.maps.download.boundaries import Boundaries, boundaries_for, fetch_boundaries
from ..geography.maps.download.geofabrik import Offer, extracts_for
from ..geography.maps.download.region import Region
from ..geography.maps.download.web import NotFetched, Web
from ..geography.maps.layer import AREAS, ROADS, WATERWAYS, rows_of
from ..geography.maps.layer_files import read_layers
from ..geography.maps.lines import read_lines
from ..geography.maps.osm_layers import NAMES, read_extracts
from ..geography.maps.saved import saved_areas, saved_lines
from ..geography.sources import openstreetmap
from ..progress import Progress
from ..settings import MAP_FILES
from ..tables.outputs import Output
from ..tables.writer import Layer, write_geopackage

_MEGABYTE = 1_000_000


@dataclass
class Plan:
    """What is to be fetched."""

    extracts: list[Offer] = field(default_factory=list)
    boundaries: list[Boundaries] = field(default_factory=list)
    tiles: list[str] = field(default_factory=list)
    survey_states: list[str] = field(default_factory=list)
    megabytes: float = 0.0
    is_size_stated: bool = True
    """False if some source did not say, so that the download is larger."""


def plan_download(region: Region, sources: Collection[str], web: Web, progress: Progress) -> Plan:
    """Finds what some of the `MAP_SOURCES` have for the region, and states its size. Only their lists are fetched."""
    plan, quiet = Plan(), progress.part(0, 0)
    sizes: dict[str, int | None] = {}
    if "openstreetmap" in sources:
        plan.extracts = extracts_for(region, web, quiet)
        sizes |= {f"OpenStreetMap's {offer.name}": web.size(offer.address, quiet) for offer in plan.extracts}
    if "boundaries" in sources:
        with _doing_without("boundaries", progress):
            plan.boundaries = list(boundaries_for(region, web, quiet))
        sizes |= {f"{one.country} {one.kind} boundaries": web.size(one.address, quiet) for one in plan.boundaries}
    if "elevation" in sources:
        plan.tiles = elevation.tiles_for(region)
        sizes[f"elevation in up to {len(plan.tiles):,} tiles"] = len(plan.tiles) * elevation.TILE_BYTES
    if "land survey" in sources and (states := region.states_in("US")):
        plan.survey_states = states
        sizes["the land survey"] = len(states) * townships.STATE_BYTES
    plan.megabytes = sum(filter(None, sizes.values())) / _MEGABYTE
    parts = (f"{what}, {f'{size / _MEGABYTE:,.1f} MB' if size else 'size not stated'}" for what, size in sizes.items())
    plan.is_size_stated = all(sizes.values())
    least = "about" if plan.is_size_stated else "more than"
    if sizes:
        progress.inform(f"The maps of {region.name} are {least} {plan.megabytes:,.0f} MB: {'; '.join(parts)}.")
    else:
        progress.inform(f"Nothing is to be downloaded for {region.name}.")
    return plan


class MapFolder:
    """The folder that the maps are written to. Only what lies in the region is kept, if there is one."""

    def __init__(self, path: Path, earlier: Path, region: Region | None) -> None:
        """`earlier` is the folder that its files are to go to, which may have maps already."""
        self._path, self._earlier, self._region = path, earlier, region
        self.saved: dict[str, str] = {}
        """The credit for each of the `MAP_FILES` that was written."""

    def fill(self, plan: Plan, own_extract: Path | None, web: Web, progress: Progress) -> None:
        """A source other than OpenStreetMap that fails costs only its own layer."""
        part = progress.part
        extracts = [own_extract] if own_extract else []
        for number, (offer, share) in enumerate(part(0, 0.3).shares(plan.extracts)):
            progress.inform(f"Downloading {offer.address}")
            extracts.append(web.download(offer.address, web.scratch / f"extract-{number}.osm.pbf", share))
        boundaries, others = self._earlier_areas(progress)
        for one, share in part(0.3, 0.35).shares(plan.boundaries):
            with _doing_without(f"{one.kind} boundaries", progress):
                is_outdated = boundaries.country.is_in(one.country) & boundaries.kind.is_in(one.kind)
                boundaries = Areas.joined([rows_of(boundaries, ~is_outdated), fetch_boundaries(one, web, share)])
        if extracts:
            progress.inform("Indexing OpenStreetMap's roads, waterways, areas and names.")
            others = self._save_extracts(extracts, part(0.35, 0.7))
        if extracts or plan.boundaries:
            self._save_areas(boundaries, others, part(0.7, 0.72))
        if plan.survey_states:
            with _doing_without("land survey", progress):
                states = part(0.72, 0.75).shares(plan.survey_states)
                rows = [row for state, share in states for row in townships.fetch_townships(state, web, share)]
                self._save("PLSS", townships.TOWNSHIPS, rows, townships.ATTRIBUTION, part(0.75, 0.75))
        if plan.tiles:
            with _doing_without("elevation", progress):
                self._save_elevation(plan.tiles, web, part(0.75, 1))
        if not self.saved:
            raise RelatumError("No maps were found for the region. Any earlier ones are unchanged.")

    def _earlier_areas(self, progress: Progress) -> tuple[Areas, Areas]:
        """Those from geoBoundaries and from OpenStreetMap. They share a file, and only one may be fetched anew."""
        path = self._earlier / MAP_FILES["AREAS"]
        areas = Areas.none()
        with suppress(RelatumError):  # There are none, or the file is damaged and is about to be replaced.
            areas = read_areas(read_layers(path)[0], progress)
        is_osm = areas.attribution.is_in(openstreetmap.ATTRIBUTION)
        return rows_of(areas, ~is_osm), rows_of(areas, is_osm)

    def _save_extracts(self, paths: Sequence[Path], progress: Progress) -> Areas:
        """Saves the lines and the names, and gives the areas."""
        layers, places = read_extracts(paths, (ROADS, WATERWAYS, AREAS, NAMES), progress)
        for role, part in progress.part(0.7, 0.95).shares((ROADS, WATERWAYS)):
            lines = progress.wait_for(partial(read_lines, layers.pop(role), role, progress))
            output, rows = progress.wait_for(partial(saved_lines, role, rows_of(lines, self._holds(lines.shapes))))
            self._save(role.upper(), output, rows, openstreetmap.ATTRIBUTION, part)
        is_held = self._holds(shapely.points(*positions_of(places)[::-1]))
        places = [place for place, is_kept in zip(places, is_held, strict=True) if is_kept]
        self._save("GAZETTEERS", SAVED_GAZETTEER, places, openstreetmap.ATTRIBUTION, progress.part(0.95, 1))
        return progress.wait_for(partial(read_areas, layers[AREAS], progress))

    def _save_areas(self, boundaries: Areas, others: Areas, progress: Progress) -> None:
        """OpenStreetMap's levels differ from country to country, so its states and counties are second best."""
        others = rows_of(others, ~others.kind.is_in(*boundaries.kind.compact().values))
        areas = progress.wait_for(partial(nested, [boundaries, others]))
        areas = rows_of(areas, self._holds(areas.shapes))
        self._save("AREAS", *saved_areas(areas), "; ".join(areas.attribution.compact().values), progress)

    def _save_elevation(self, tiles: list[str], web: Web, progress: Progress) -> None:
        progress.inform(f"Downloading up to {len(tiles):,} tiles of elevation.")
        mosaic = self._path / MAP_FILES["DEM"]
        try:
            elevation.fetch_elevation(tiles, mosaic, web, progress)
        except NotFetched:
            shutil.rmtree(mosaic.with_suffix(""))
            raise
        self.saved["DEM"] = elevation.ATTRIBUTION

    def _save(self, parameter: str, output: Output, rows: Sequence[Any], credit: str, progress: Progress) -> None:
        if rows:
            write_geopackage(self._path / MAP_FILES[parameter], [Layer(output.name, output, rows, credit)], progress)
            self.saved[parameter] = credit

    def _holds(self, shapes: Array) -> Array:
        return shapely.intersects(self._region.outline, shapes) if self._region else np.ones(len(shapes), bool)


@contextmanager
def _doing_without(what: str, progress: Progress) -> Iterator[None]:
    try:
        yield
    except NotFetched as error:
        progress.warn(f"The maps have no new {what}. {error} Run this again later to add them.")
