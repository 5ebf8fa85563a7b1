"""The files that the engine reads better than QGIS's providers do."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from ..core.tables.columns import Roles
from ..core.tables.table import DELIMITED_SUFFIXES, WORKBOOK_SUFFIXES, Table, Transform

_ZIPPED_LAYERS = (".shp", ".gpkg", ".gdbtable", ".geojson", ".kml", ".gml", ".map", ".mif")


@dataclass
class FileInput:
    path: Path
    part: str = ""
    """A workbook's sheet, or a file in a ZIP."""
    encoding: str = ""
    """Where the user has told QGIS what it is."""
    transform: Transform | None = None
    crs: str = ""
    source: str = ""

    @property
    def files(self) -> list[Path]:
        return [self.path]

    def table(self, roles: Roles, chosen: Iterable[str] = ()) -> Table:
        if self.path.suffix.lower() == ".json":
            from ..core.places.place_json import read_place_json

            return read_place_json(self.path)
        if _is_osm_file(self.path):
            from .osm import read_osm

            return read_osm(self.path)
        from ..core.tables.readers.files import read_table

        table = read_table(self.path, roles, chosen, self.part, self.encoding)
        return replace(table, transform=self.transform, crs=self.crs)

    def close(self) -> None:
        """Nothing of the file is held open."""


def is_table_file(value: Any) -> bool:
    if not isinstance(value, str | Path) or len(str(value)) > 1000:
        return False
    path = Path(value)
    if path.suffix.lower() == ".json" and path.is_file():
        with path.open("rb") as file:
            return b'"place_data' in file.read(4096)
    if path.suffix.lower() == ".zip" and path.is_file():
        return not _holds_layers(path)
    return (path.suffix.lower() in DELIMITED_SUFFIXES | WORKBOOK_SUFFIXES or _is_osm_file(path)) and path.is_file()


def _is_osm_file(path: Path) -> bool:
    return path.suffix.lower() in (".osm", ".pbf")


def _holds_layers(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return any(name.lower().endswith(_ZIPPED_LAYERS) for name in archive.namelist())
    except (BadZipFile, NotImplementedError, OSError):
        return False  # The engine's reader says what is wrong.
