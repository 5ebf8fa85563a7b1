"""Gathers a job's maps from its layers or files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Protocol

from ...progress import SILENT, Progress
from .area_layers import nested, read_areas
from .layer import AREAS, ROADS, ROLES, WATERWAYS, MapLayer
from .layer_files import read_layers
from .lines import Lines, read_lines
from .maps import Maps
from .osm_layers import read_extracts
from .terrain import Terrain

FilePath = str | PathLike[str]
_LAYER_NAMES = {
    ROADS: re.compile(r"(?i)road|highway|street|track|trail|route|carretera|camino|vial"),
    WATERWAYS: re.compile(r"(?i)water|river|stream|creek|flowline|hydro|rios?\b"),
    AREAS: re.compile(""),
}


class MapSource(Protocol):
    """A file, or a layer in QGIS."""

    def layers(self, role: str, progress: Progress) -> list[MapLayer]:
        """What it holds for one of the `ROLES`."""


class MapFile:
    def __init__(self, source: FilePath) -> None:
        """`source` may end in "|layername=" and a layer's name."""
        self.source = source

    def layers(self, role: str, progress: Progress) -> list[MapLayer]:
        if Path(self.source).suffix.lower() in (".osm", ".pbf"):
            return [read_extracts([Path(self.source)], [role], progress).layers[role]]
        return progress.wait_for(partial(read_layers, self.source, partial(_suited, role)))


def _suited(role: str, kinds: dict[str, str]) -> list[str]:
    """Of a file with several layers, those whose geometries suit the role, and whose names do if any do."""
    wanted = ("Polygon", "Surface") if role == AREAS else ("Line", "Curve")
    suited = [name for name, kind in kinds.items() if any(word in kind for word in wanted)]
    suited = suited or [name for name, kind in kinds.items() if "Unknown" in kind] or list(kinds)[:1]
    return [name for name in suited if _LAYER_NAMES[role].search(name)] or suited


def load_maps(
    roads: Iterable[FilePath] = (),
    waterways: Iterable[FilePath] = (),
    areas: Iterable[FilePath] = (),
    dem: FilePath | None = None,
    progress: Progress = SILENT,
) -> Maps:
    """The maps in some files."""
    files = {role: list(map(MapFile, paths)) for role, paths in zip(ROLES, (roads, waterways, areas), strict=True)}
    return read_maps(files, Terrain(str(dem), Path(dem).name) if dem else None, progress)


def read_maps(sources: Mapping[str, Sequence[MapSource]], terrain: Terrain | None, progress: Progress) -> Maps:
    """`sources` has those of each of the `ROLES`."""

    def layers(role: str) -> list[MapLayer]:
        return [layer for source in sources[role] for layer in source.layers(role, progress)]

    def lines(role: str) -> Lines:
        return Lines.joined([progress.wait_for(partial(read_lines, layer, role, progress)) for layer in layers(role)])

    areas = [progress.wait_for(partial(read_areas, layer, progress)) for layer in layers(AREAS)]
    return Maps(lines(ROADS), lines(WATERWAYS), progress.wait_for(partial(nested, areas)), terrain)
