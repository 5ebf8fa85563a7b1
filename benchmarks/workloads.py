"""The inputs that are timed, each written when it is first needed."""

import csv
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path

from corpora import ALL, DATA, rows
from timing import processed
from varied import varied_gazetteer, varied_specimens

MILLION = "million"
SIZES = ["100", *ALL, MILLION]
_VARIED = {"50,000": 50_000, "500,000": 500_000, MILLION: 1_000_000}
MAIN_JOBS = ("findplaces", "georeferencelocalities", "checkcoordinates")


def write_rows(path: Path, records: Iterable[dict[str, str]]) -> Path:
    first = next(records := iter(records))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(first))
        writer.writeheader()
        writer.writerows(chain([first], records))
    return path


def blanked(row: dict[str, str]) -> dict[str, str]:
    return row | {"decimalLatitude": "", "decimalLongitude": ""}


class Workload:
    def __init__(self, size: str, folder: Path) -> None:
        self.size, self.folder = size, folder
        self._is_corpus = size[0].isalpha() and size != MILLION
        self.label = size if self._is_corpus else "a million" if size == MILLION else f"{size} records"
        self._corpus = DATA / (size if self._is_corpus else "california")
        folder.mkdir(exist_ok=True)

    @staticmethod
    @cache
    def shared(size: str, parent: Path) -> "Workload":
        """The same for every part that asks, so that its files are written once."""
        return Workload(size, parent / size)

    def records(self) -> Iterator[dict[str, str]]:
        if self.size in _VARIED:
            return varied_specimens(_VARIED[self.size])
        return islice(rows(self._corpus / "specimens.csv"), None if self._is_corpus else int(self.size))

    @cached_property
    def specimens(self) -> Path:
        return write_rows(self.folder / "specimens.csv", self.records())

    @cached_property
    def unplaced(self) -> Path:
        """With no coordinates on the test split, which is 15% of the rows."""
        records = (blanked(row) if row["split"] == "test" else row for row in self.records())
        return write_rows(self.folder / "unplaced.csv", records)

    @cached_property
    def gazetteer(self) -> Path:
        if self.size in _VARIED:
            return write_rows(self.folder / "gazetteer.csv", varied_gazetteer(_VARIED[self.size]))
        return self._corpus / "gazetteer.csv"

    @property
    def inputs(self) -> dict[str, object]:
        return {"INPUT": self.specimens, "GAZETTEERS": self.gazetteer}

    @property
    def finding(self) -> dict[str, object]:
        """The parameters of the main job."""
        return self.inputs | {name: self.folder / f"{name}.gpkg" for name in ("PLACES", "REGIONS", "EVIDENCE")}

    def parameters(self, algorithm: str) -> dict[str, object]:
        """For one of the main jobs, with its defaults."""
        if algorithm == "findplaces":
            return self.finding
        source = self.unplaced if algorithm == "georeferencelocalities" else self.specimens
        return self.inputs | {"INPUT": source, "OUTPUT": self.folder / f"{algorithm}.gpkg"}

    @property
    def result(self) -> Path:
        if not (path := self.folder / "result.gpkg").exists():
            processed("findplaces", self.inputs | {"PLACES": self.folder / "places.csv", "RESULT": path})
        return path
