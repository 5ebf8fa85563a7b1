"""A job's output tables, to iterate over or to write as CSV or GeoPackage."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..core.bulk import collection_paused
from ..core.drafts import written_whole
from ..core.errors import RelatumError
from ..core.outputs import Feature, Output
from ..core.records.datums import WGS84
from ..core.records.formulas import defused
from .inputs import FilePath

_FEATURES_AT_ONCE = 20_000
_DTYPES: dict[type, Any] = {str: object, float: np.float64, int: np.int64, bool: np.bool_}


def features_of(output: Output, rows: Sequence[Any]) -> Iterator[Feature]:
    return chain.from_iterable(output.features(rows))


@dataclass(frozen=True)
class ResultTable:
    """Iterating gives each row as a dict, with a shapely `geometry` in longitude and latitude if it has one."""

    _output: Output
    _features: Callable[[], Iterable[Feature]]
    _inputs: Sequence[Path]

    @classmethod
    def of(cls, output: Output, results: Any, inputs: Sequence[Path]) -> "ResultTable":
        return cls(output, partial(features_of, output, results), inputs)

    @property
    def columns(self) -> dict[str, type]:
        return {column.name: column.type for column in self._output.columns}

    def __iter__(self) -> Iterator[dict[str, Any]]:
        names = list(self.columns)
        for cells, wkb in self._features():
            row = dict(zip(names, cells, strict=True))
            yield row | {"geometry": shapely.from_wkb(wkb)} if self._output.geometry_type else row

    def write(self, path: FilePath, overwrite: bool = False) -> None:
        """As .csv or .gpkg. The file appears whole or not at all, and never in place of an input."""
        target = checked_target(path, self._inputs, overwrite)
        with written_whole(target) as draft, collection_paused():
            _WRITERS[target.suffix.lower()](draft, self._output, iter(self._features()))


def checked_target(path: FilePath, inputs: Iterable[Path], overwrite: bool) -> Path:
    target = Path(path).resolve()
    if target.suffix.lower() not in _WRITERS:
        raise RelatumError(f"{target.name} must end in {' or '.join(_WRITERS)}.")
    if not target.parent.is_dir():
        raise RelatumError(f"There is no folder {target.parent} to write {target.name} in.")
    for source in inputs:
        if target.exists() and target.samefile(source):
            raise RelatumError(f"{target.name} is an input, and would be overwritten. Choose another file.")
        if source in target.parents:
            raise RelatumError(f"{target.name} would become a part of the input {source.name}. Choose another folder.")
    if target.exists() and not overwrite:
        raise RelatumError(f"{target.name} already exists. Choose another file, or ask to overwrite it.")
    return target


def _write_csv(path: Path, output: Output, features: Iterator[Feature]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(defused(column.name) for column in output.columns)
        writer.writerows(map(_csv_cell, cells) for cells, _ in features)


def _csv_cell(cell: Any) -> Any:
    if isinstance(cell, str):
        return defused(cell)
    return int(cell) if isinstance(cell, bool) else cell


def _write_geopackage(path: Path, output: Output, features: Iterator[Feature]) -> None:
    from pyogrio import raw
    from pyogrio.errors import DataLayerError, DataSourceError

    names = [column.name for column in output.columns]
    own_columns = {"FID": _unused("fid", names), "GEOMETRY_NAME": _unused("geom", names)}
    # The first pass makes the layer, even with no rows.
    while (batch := list(islice(features, _FEATURES_AT_ONCE))) or not path.exists():
        columns = [[cells[at] for cells, _ in batch] for at in range(len(names))]
        try:
            raw.write(
                str(path),
                np.array([wkb for _, wkb in batch], dtype=object) if output.geometry_type else None,
                [_array(cells, column.type) for cells, column in zip(columns, output.columns, strict=True)],
                names,
                field_mask=[np.array([cell is None for cell in cells], dtype=bool) for cells in columns],
                layer=output.name,
                driver="GPKG",
                geometry_type=output.geometry_type or None,
                crs=WGS84 if output.geometry_type else None,
                promote_to_multi=output.geometry_type.startswith("Multi"),
                append=path.exists(),
                layer_options=own_columns,
            )
        except (DataSourceError, DataLayerError) as error:
            raise RelatumError(f"{path.name} cannot be written: {error}") from error


def _array(cells: list[Any], kind: type) -> Any:
    return np.array([kind() if cell is None else cell for cell in cells], dtype=_DTYPES[kind])


def _unused(name: str, taken: Sequence[str]) -> str:
    return _unused(f"{name}_", taken) if name in map(str.lower, taken) else name


_WRITERS = {".csv": _write_csv, ".gpkg": _write_geopackage}
