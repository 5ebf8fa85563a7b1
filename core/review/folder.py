"""The names of a collection's files. They all start with its name, so that they can be told apart anywhere."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import count
from pathlib import Path

PLACES_FILE, RECORDS_FILE, FLAGGED_FILE = "places", "georeferences", "checks"
RESULT_OF_JOB = {"georeferencelocalities": RECORDS_FILE, "checkcoordinates": FLAGGED_FILE, "findplaces": PLACES_FILE}
_MOST_LETTERS = 50
_RESERVED_ON_WINDOWS = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")


def file_stem(name: str) -> str:
    """The name's letters and digits, in any script, with hyphens between its words."""
    kept = (one if unicodedata.category(one)[0] in "LMN" else " " for one in unicodedata.normalize("NFC", name))
    stem = "-".join("".join(kept).split())[:_MOST_LETTERS].rstrip("-")
    return f"collection-{stem}".rstrip("-") if not stem or _RESERVED_ON_WINDOWS.fullmatch(stem) else stem


@dataclass(frozen=True)
class CollectionFolder:
    path: Path
    name: str

    @classmethod
    def within(cls, parent: Path, name: str) -> "CollectionFolder":
        return cls(parent.resolve() / file_stem(name), " ".join(name.split()))

    def file(self, ending: str) -> Path:
        return self.path / f"{file_stem(self.name)}{ending}"

    @property
    def project(self) -> Path:
        return self.file(".qgz")

    @property
    def decisions(self) -> Path:
        return self.file("-decisions.gpkg")

    def table(self, layer: str) -> str:
        """The address of one of the jobs' tables. As layers of one file they can be replaced while QGIS shows them."""
        return f"{self.file('-tables.gpkg')}|layername={layer}"

    def new_result(self, what: str) -> Path:
        """A rerun gets the next number, and leaves the earlier result to whoever has it open."""
        paths = (self.file(f"-{what}{f'-{number}' if number > 1 else ''}.gpkg") for number in count(1))
        return next(path for path in paths if not path.exists())

    def results(self, what: str) -> list[Path]:
        """The earliest first."""
        name = re.compile(rf"{file_stem(self.name)}-{what}(?:-(\d+))?\.gpkg", re.IGNORECASE)
        found = ((name.fullmatch(path.name), path) for path in self.path.glob("*.gpkg"))
        return [path for _, path in sorted((int(match[1] or 1), path) for match, path in found if match)]
