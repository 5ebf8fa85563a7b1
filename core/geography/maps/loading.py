"""Gathers a job's maps from its layers or files."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from ...progress import SILENT, Progress
from .area_layers import nested, read_areas
from .layer import MapLayer
from .layer_files import read_layers
from .lines import Lines, read_lines
from .maps import Maps
from .terrain import Terrain

FilePath = str | PathLike[str]


def load_maps(
    roads: Iterable[FilePath] = (),
    waterways: Iterable[FilePath] = (),
    areas: Iterable[FilePath] = (),
    dem: FilePath | None = None,
    progress: Progress = SILENT,
) -> Maps:
    """The maps in some files."""
    layers = [[layer for path in paths for layer in read_layers(Path(path))] for paths in (roads, waterways, areas)]
    terrain = Terrain(str(dem), Path(dem).name) if dem else None
    return maps_of(layers[0], layers[1], layers[2], terrain, progress)


def maps_of(
    roads: Sequence[MapLayer],
    waterways: Sequence[MapLayer],
    areas: Sequence[MapLayer],
    terrain: Terrain | None,
    progress: Progress,
) -> Maps:
    return Maps(
        Lines.joined([read_lines(layer, "roads", progress) for layer in roads]),
        Lines.joined([read_lines(layer, "waterways", progress) for layer in waterways]),
        nested([read_areas(layer, progress) for layer in areas]),
        terrain,
    )
