"""A job's input files, and how each is read. A folder of files stands for one table in parts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from os import PathLike
from pathlib import Path

from ..core.errors import RelatumError
from ..core.gazetteer.entries import GAZETTEER_ROLES
from ..core.gazetteer.index import Gazetteer
from ..core.pipeline.find_places import read_gazetteers
from ..core.pipeline.whole_tables import WholeTable, read_part
from ..core.progress import SILENT, Progress
from ..core.records.sensitive import LIST_ROLES, read_sensitive
from ..core.records.specimens import SPECIMEN_ROLES, ReadOptions, Specimen, SpecimenReader, summarise
from ..core.records.table import DELIMITED_SUFFIXES, SkippedRow, Table
from .formats import PARQUET_SUFFIXES, open_table
from .transforms import check_crs

FilePath = str | PathLike[str]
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

    def __post_init__(self) -> None:
        if unknown := sorted(self.columns.keys() - SPECIMEN_ROLES.keys()):
            raise RelatumError(f"'{unknown[0]}' is not a column's role. Choose from: {', '.join(SPECIMEN_ROLES)}.")
        if self.crs:
            check_crs(self.crs)

    def for_reading(self) -> ReadOptions:
        sensitive = read_sensitive(open_table(existing(self.sensitive), LIST_ROLES)) if self.sensitive else None
        return ReadOptions(self.columns, self.use_withheld, sensitive)


@dataclass(frozen=True)
class Source:
    """A table of specimens, as one file or several."""

    path: Path
    parts: Sequence[Path]
    options: InputOptions

    @classmethod
    def at(cls, location: FilePath, options: InputOptions) -> "Source":
        path = existing(location)
        if not path.is_dir():
            return cls(path, [path], options)
        parts = [
            file
            for file in path.rglob("*")
            if file.suffix.lower() in _PART_SUFFIXES
            and file.is_file()
            and not any(name.startswith((".", "_")) for name in file.relative_to(path).parts)
        ]
        if not parts:
            raise RelatumError(f"The folder {path.name} holds no CSV or Parquet file.")
        return cls(path, sorted(parts, key=_by_number), options)

    def specimens_in(self, part: Path, progress: Progress = SILENT) -> tuple[list[Specimen], list[SkippedRow]]:
        """One part may have no usable row; `require_usable` judges the whole."""
        reader = SpecimenReader(*self._open(part))
        return [specimen for _, specimen in reader.read(progress)], reader.skipped

    def records_in(self, part: Path, progress: Progress = SILENT) -> WholeTable:
        return read_part(*self._open(part), progress)

    def require_usable(self, count: int) -> None:
        if not count:
            raise RelatumError(f"{self.path.name} has no record with usable coordinates and text.")

    def require_alike(self, layouts: Sequence[tuple[list[str], list[type], int]]) -> None:
        """From each part's header, types and number of rows. Rows are written back whole, under one header."""
        if not any(count for *_, count in layouts):
            raise RelatumError(f"{self.path.name} is empty: it has no records.")
        for part, layout in zip(self.parts, layouts, strict=True):
            if layout[:2] != layouts[0][:2]:
                raise RelatumError(f"{part.name} and {self.parts[0].name} differ in their columns or column types.")

    def _open(self, part: Path) -> tuple[Table, ReadOptions]:
        table = open_table(part, SPECIMEN_ROLES, self.options.columns.values(), self.options.crs)
        if part != self.path:
            table.name = part.relative_to(self.path).as_posix()
        return table, self.options.for_reading()


def _by_number(path: Path) -> tuple[str, str]:
    """Puts part.2 before part.10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix()), path.as_posix()


def existing(location: FilePath) -> Path:
    path = Path(location).resolve()
    if not path.exists():
        raise RelatumError(f"There is no file or folder {location}.")
    return path


def load_gazetteer(
    paths: Sequence[Path], options: InputOptions, progress: Progress = SILENT
) -> tuple[Gazetteer, list[SkippedRow]]:
    name_column = options.gazetteer_name_column
    tables = [open_table(path, GAZETTEER_ROLES, filter(None, [name_column])) for path in paths]
    return read_gazetteers(tables, name_column, options.for_reading(), progress)


def skip_warnings(skipped: Iterable[SkippedRow]) -> list[str]:
    return [f"{table}: {summarise(list(rows))}" for table, rows in groupby(skipped, lambda row: row.table)]
