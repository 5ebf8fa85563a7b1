"""A job's input files, and how each is read. A folder of files stands for one table in parts."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import RelatumError
from ..core.jobs.reading import Reader
from ..core.jobs.regions.workers import Workers
from ..core.jobs.sources import Sources
from ..core.places.locate.relation_model import load_model
from ..core.progress import Progress
from ..core.review.log import DecisionLog
from ..core.settings import AUTO_LANGUAGE, PUBLIC_DEGREES, language_choices
from ..core.specimens.options import SPECIMEN_ROLES, ReadOptions
from ..core.specimens.sensitive import LIST_ROLES, read_sensitive
from ..core.tables.columns import Roles
from ..core.tables.table import DELIMITED_SUFFIXES, Table
from .formats import PARQUET_SUFFIXES, open_table
from .transforms import check_crs, to_wgs84

if TYPE_CHECKING:
    from ..core.geography.maps.maps import Maps

FilePath = str | PathLike[str]
FilePaths = FilePath | Iterable[FilePath]
_PART_SUFFIXES = (DELIMITED_SUFFIXES - {".txt"}) | PARQUET_SUFFIXES


@dataclass(frozen=True)
class InputOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """The specimens' header for a role such as "locality", where it is not recognised by its name."""
    crs: str = ""
    """Of the specimens' coordinate columns, for rows that do not state their own. Empty is WGS 84."""
    use_withheld: bool = False
    gazetteer_name_column: str = ""
    sensitive: FilePath | None = None
    """A list of taxa whose records count as withheld."""
    language: str = AUTO_LANGUAGE
    """Of the descriptions: a code such as "pt", or "auto" to choose for each."""

    def __post_init__(self) -> None:
        if self.language not in language_choices():
            raise RelatumError(f"'{self.language}' is not a language. Choose from: {', '.join(language_choices())}.")
        if unknown := sorted(self.columns.keys() - SPECIMEN_ROLES.keys()):
            raise RelatumError(f"'{unknown[0]}' is not a column's role. Choose from: {', '.join(SPECIMEN_ROLES)}.")
        if self.crs:
            check_crs(self.crs)

    def for_reading(self, precision: float) -> ReadOptions:
        sensitive = (
            read_sensitive(open_table(existing(self.sensitive), LIST_ROLES), precision) if self.sensitive else None
        )
        return ReadOptions(self.columns, self.use_withheld, sensitive, self.language)


@dataclass(frozen=True)
class FileSource:
    path: Path
    name: str = ""
    """For messages, where the file's own name does not tell it from the other parts of a table."""
    crs: str = ""

    def table(self, roles: Roles, chosen: Iterable[str] = ()) -> Table:
        table = open_table(self.path, roles, chosen, self.crs)
        table.name = self.name or table.name
        return table


def parts_of(location: FilePath, crs: str = "") -> list[FileSource]:
    """A file, or the files of a folder that stands for one table."""
    path = existing(location)
    if not path.is_dir():
        return [FileSource(path, crs=crs)]
    files = [
        file
        for file in path.rglob("*")
        if file.suffix.lower() in _PART_SUFFIXES
        and file.is_file()
        and not any(name.startswith((".", "_")) for name in file.relative_to(path).parts)
    ]
    if not files:
        raise RelatumError(f"The folder {path.name} holds no CSV or Parquet file.")
    return [FileSource(file, file.relative_to(path).as_posix(), crs) for file in sorted(files, key=_by_number)]


def _by_number(path: Path) -> tuple[str, str]:
    """Puts part.2 before part.10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix()), path.as_posix()


def existing(location: FilePath) -> Path:
    path = Path(location).resolve()
    if not path.exists():
        raise RelatumError(f"There is no file or folder {location}.")
    return path


def _workers(client: Any) -> Workers:
    if client is None:
        return Workers()
    from .cluster import DaskWorkers  # Only those who have a client have Dask.

    return DaskWorkers(client)


def _as_list(given: FilePaths | None) -> list[FilePath]:
    return [given] if isinstance(given, str | PathLike) else list(given or ())


class Inputs:
    """The files of one job. It reads them, and remembers them, so that no output takes the place of one."""

    def __init__(self, options: InputOptions | None, precision: float = PUBLIC_DEGREES) -> None:
        self._options = options = options or InputOptions()
        self.reader = Reader(options.for_reading(precision))
        self.paths = [existing(options.sensitive)] if options.sensitive else []
        self._parameters: dict[str, Any] = {
            "SENSITIVE": list(map(str, self.paths)),
            "USE_WITHHELD": options.use_withheld,
            "LANGUAGE": options.language,
            "GAZETTEER_NAME_FIELD": options.gazetteer_name_column,
        }
        """As Processing would be given them, for the dock."""

    def specimens(self, location: FilePath) -> list[FileSource]:
        return parts_of(self._noted(location), self._options.crs)

    def reference(self, location: FilePath | None) -> list[FileSource]:
        """The chosen CRS is the specimens' own."""
        return parts_of(self._noted(location)) if location else []

    def sources(
        self,
        gazetteers: FilePaths,
        model: FilePath | None,
        decisions: FilePath | None,
        collection: str,
        progress: Progress,
        client: Any = None,
        maps: "Maps | None" = None,
    ) -> Sources:
        files = [FileSource(self._noted(path)) for path in _as_list(gazetteers)]
        self._parameters |= {"GAZETTEERS": [str(one.path) for one in files], "MODEL": model and [str(existing(model))]}
        return Sources(
            entries=self.reader.entries(files, self._options.gazetteer_name_column, progress),
            options=self.reader.options,
            decisions=DecisionLog(self._noted(decisions) if decisions else None),
            collection_name=collection,
            withheld=self.reader.withheld,
            model=load_model(self._noted(model)) if model else None,
            transform=to_wgs84,
            workers=_workers(client),
            maps=maps,
            parameters=self._parameters,
        )

    def maps(
        self, roads: FilePaths, waterways: FilePaths, areas: FilePaths, dem: FilePath | None, progress: Progress
    ) -> "Maps | None":
        """None if there are none. A file's name may end in "|layername=" and one of its layers."""
        if not (roads or waterways or areas or dem):
            return None
        from ..core.geography.maps.loading import load_maps

        def noted(given: FilePaths) -> list[str]:
            parts = (str(one).partition("|") for one in _as_list(given))
            return [f"{self._noted(path)}{bar}{layer}" for path, bar, layer in parts]

        layers, raster = [noted(roads), noted(waterways), noted(areas)], self._noted(dem) if dem else None
        self._parameters |= dict(zip(("ROADS", "WATERWAYS", "AREAS"), layers, strict=True), DEM=dem and [str(raster)])
        return load_maps(layers[0], layers[1], layers[2], raster, progress)

    def _noted(self, location: FilePath) -> Path:
        self.paths.append(existing(location))
        return self.paths[-1]
