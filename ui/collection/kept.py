"""What a QGIS project remembers of a review. Paths within the project's folder are relative, so that it can move."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsProject

from ...core.review.folder import CollectionFolder

LAST_PROJECT_SETTING = "relatum/lastProject"
_SCOPE, _KEY = "relatum", "review"
_NOT_PATHS = ("name", "queue", "row", "status", "REGION", "LOCALITY_FIELD", "MIRROR")


@dataclass
class Kept:
    name: str = ""
    path: str = ""
    """The collection's folder, if the start dialog made it."""
    decisions_path: str = ""
    results: dict[str, str] = field(default_factory=dict)
    """By their kinds."""
    chosen: dict[str, Any] = field(default_factory=dict)
    """What the start dialog was given."""
    table: str = ""
    """The table to export."""
    queue: str = ""
    row: str = ""
    status: str = ""
    """The queue and the row that were in view, and the row's status at the time."""

    @property
    def folder(self) -> CollectionFolder | None:
        return CollectionFolder(Path(self.path).resolve(), self.name) if self.path else None

    @property
    def decisions(self) -> Path | None:
        return Path(self.decisions_path) if self.decisions_path else None

    def parameters_for(self, algorithm: str) -> dict[str, Any]:
        """What an algorithm's dialog is filled in with for this collection."""
        if (folder := self.folder) is None:
            return {}
        own: dict[str, Any] = {"COLLECTION": self.name, "DECISIONS": self.decisions_path}
        export = {"INPUT": self.table, "LOCALITY_FIELD": self.chosen.get("LOCALITY_FIELD")}
        return {
            "exportrecords": own | export | {"OUTPUT": str(folder.file("-export.csv"))},
            "reportprogress": own | {"OUTPUT": str(folder.file("-progress.html"))},
        }.get(algorithm, {})

    @classmethod
    def read(cls, project: QgsProject) -> "Kept":
        try:
            saved = _with_paths(json.loads(project.readEntry(_SCOPE, _KEY, "{}")[0]), project.readPath)
            return cls(**{name: value for name, value in saved.items() if name in cls.__dataclass_fields__})
        except (ValueError, TypeError, AttributeError):
            return cls()

    @classmethod
    def in_project(cls, path: Path) -> "Kept":
        """From a project that is not open."""
        project, flag = QgsProject(), Qgis.ProjectReadFlag
        is_read = path.is_file() and project.read(str(path), flag.DontResolveLayers | flag.DontLoadLayouts)
        return cls.read(project) if is_read else cls()

    def write(self, project: QgsProject) -> None:
        # A mirror is left out: whoever opens the project must not be sent to a site of its author's choosing.
        chosen = {name: value for name, value in self.chosen.items() if name != "MIRROR"}
        home = Path(project.absolutePath()).resolve()
        saved = _with_paths(
            asdict(self) | {"chosen": chosen},
            lambda path: project.writePath(path) if Path(path).resolve().is_relative_to(home) else path,
        )
        project.writeEntry(_SCOPE, _KEY, json.dumps(saved, ensure_ascii=False))


def _with_paths(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: one if name in _NOT_PATHS else _with_paths(one, change) for name, one in value.items()}
    if isinstance(value, list):
        return [_with_paths(one, change) for one in value]
    file, bar, layer = value.partition("|")
    return value and change(file) + bar + layer
