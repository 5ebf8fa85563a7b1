"""Reads the corpora. RELATUM_DATA names their folder; each has specimens.csv, gazetteer.csv and places.csv."""

import csv
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from relatum.core.folding import fold
from relatum.core.geography.entries import GAZETTEER_ROLES, Entry, read_entries
from relatum.core.specimens.options import SPECIMEN_ROLES, ReadOptions
from relatum.core.specimens.whole import read_whole
from relatum.core.tables.readers.delimited import read_delimited
from relatum.core.tables.record_set import Specimen

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("RELATUM_DATA", ROOT.parent / "shared" / "data"))
LARGER = ("california", "great-basin", "new-zealand", "mexico")
ALL = (*LARGER, "kansas", "yosemite")
MAIN = ("california", "california-full", "great-basin", "new-zealand", "mexico")
UNMAPPED = ("brazil-east", "bolivia", "french-guiana", "silesia")
TWELVE = (*MAIN, "california-birds", "yosemite", "kansas", *UNMAPPED)

Result = TypeVar("Result")


class Truth(NamedTuple):
    name: str
    latitude: float
    longitude: float

    @property
    def is_held_out(self) -> bool:
        """Design choices may look at half of the places. The other half is only ever reported."""
        return hashlib.sha256(self.name.encode()).digest()[0] % 2 == 1


@cache
def specimens(corpus: str) -> list[Specimen]:
    table = read_whole(read_delimited(DATA / corpus / "specimens.csv", SPECIMEN_ROLES), ReadOptions(), also_kept=())
    return list(table.records.take(table.is_evidence))


def entries(corpus: str) -> list[Entry]:
    return read_entries(read_delimited(DATA / corpus / "gazetteer.csv", GAZETTEER_ROLES))[0]


def rows(path: Path) -> list[dict[str, str]]:
    csv.field_size_limit(10**7)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def truths(corpus: str) -> list[Truth]:
    return [
        Truth(row["name"], float(row["latitude"]), float(row["longitude"]))
        for row in rows(DATA / corpus / "places.csv")
    ]


def by_name(results: Iterable[tuple[int, Iterable[str], Result]]) -> dict[str, Result]:
    """From each result's record count and names: under each name, the namesake with the most records."""
    return {fold(name): result for _, names, result in sorted(results, key=lambda one: one[0]) for name in names}


def print_table(header: Iterable[str], lines: Iterable[Iterable[object]]) -> None:
    header = list(header)
    for line in chain([header, ["---"] * len(header)], lines):
        print("| " + " | ".join(map(str, line)) + " |", flush=True)
    print()


def region_of(corpus: str) -> str:
    """The Californian corpora share places and records, so they are one region."""
    return "california" if corpus.startswith("california") or corpus == "yosemite" else corpus


@cache
def split_rows(corpus: str) -> dict[str, list[dict[str, str]]]:
    found = defaultdict(list)
    for row in rows(DATA / corpus / "specimens.csv"):
        found[row["split"]].append(row)
    return found


def split(corpus: str, name: str) -> list[Specimen]:
    chosen = {row["occurrenceID"] for row in split_rows(corpus)[name]}
    return [specimen for specimen in specimens(corpus) if specimen.record_id in chosen]
