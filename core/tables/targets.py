"""Decides whether an output may go where the user has sent it, before any work is done."""

import os
import sqlite3
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..errors import RelatumError

FORMATS_THAT_WORK = "GeoPackage (.gpkg) and CSV hold everything"
RESULT_LAYERS = ("places", "mentions", "nearby", "groups")
_SQLITE_START = b"SQLite format 3"


class Contents(NamedTuple):
    """What an SQLite file holds."""

    kind: str = ""
    """Which of Relatum's own files it is, if any."""
    layers: Collection[str] = ()


@dataclass
class Targets:
    """The outputs of one job. Each is checked against the job's inputs and its other outputs."""

    inputs: dict[Path, str] = field(default_factory=dict)
    """Each file or folder that must stay as it is, with the name by which the user knows it."""
    input_layers: list[tuple[Path, str]] = field(default_factory=list)
    """The layers that are read from GeoPackages. "" stands for whichever the file has."""
    _claimed: list[tuple[Path, str]] = field(default_factory=list)

    def claim_file(self, output: str, path: Path, own_layers: Collection[str] = (), is_result: bool = False) -> None:
        """For an output that replaces a whole file.

        A GeoPackage there may hold just one layer, named as in `own_layers`; an earlier result for review, all of them.
        """
        self.require_replaceable(path, output)
        self._claim(path, "")
        contents, own = contents_of(path), {name.casefold() for name in own_layers}
        layers = [name for name in contents.layers if name != "layer_styles"]
        may_have_several = is_result and contents.kind == "result"
        is_earlier_output = may_have_several or (len(layers) == 1 and not is_result)
        if others := [name for name in layers if name.casefold() not in own or not is_earlier_output]:
            raise RelatumError(
                f"{output} would overwrite {path.name}, which holds other layers ({', '.join(others[:5])}). "
                "Choose another file."
            )
        journal = Path(f"{path.resolve()}-wal")
        if journal.exists() and journal.stat().st_size:
            raise RelatumError(f"{path.name} is being edited. Close it, or choose another file.")

    def claim_layer(self, output: str, path: Path, layer: str) -> None:
        """For an output that is one layer of a GeoPackage, whose other layers stay."""
        _require_writable(path)
        self._claim(path, layer.casefold())
        contents = contents_of(path)
        if contents.kind:
            raise RelatumError(f"{output} would change {path.name}, which is a {contents.kind} file. Choose another.")
        is_there = layer.casefold() in map(str.casefold, contents.layers)
        for source, read in self.input_layers:
            if is_there and _is_same(source, path) and read.casefold() in ("", layer.casefold()):
                raise RelatumError(
                    f"{output} would overwrite the layer {layer}, which is an input. Choose another name."
                )

    def claim_folder(self, output: str, path: Path) -> None:
        """The files that go into it are not known yet, so each is checked when it has been drafted."""
        if path.exists() and not path.is_dir():
            raise RelatumError(f"{output} must be a folder, and {path.name} is a file.")
        self._require_no_input(path, output)
        self._claim(path, "")

    def require_replaceable(self, path: Path, output: str = "An output") -> None:
        """Refuses an input, a decisions file, and whatever is not an ordinary file that can be written."""
        self._require_no_input(path, output)
        _require_writable(path)
        if contents_of(path).kind == "decisions":
            raise RelatumError(
                f"{output} would overwrite {path.name}, which holds review decisions. Choose another file."
            )

    def _require_no_input(self, path: Path, output: str) -> None:
        for source, name in self.inputs.items():
            if _is_same(source, path):
                raise RelatumError(f"{output} would overwrite {path.name}, which is an input ({name}). Choose another.")
            if source.resolve() in path.resolve().parents:
                raise RelatumError(
                    f"{path.name} would become a part of the input {source.name}. Choose another folder."
                )

    def _claim(self, path: Path, layer: str) -> None:
        for other_path, other_layer in self._claimed:
            if _is_same(path, other_path) and (layer == other_layer or not layer or not other_layer):
                raise RelatumError(f"Two outputs would overwrite each other in {path.name}. Give each its own file.")
        self._claimed.append((path, layer))


def _is_same(one: Path, other: Path) -> bool:
    """By the files themselves where they exist, so that no link or spelling hides it."""
    if one.exists() and other.exists():
        return one.samefile(other)
    return str(one.resolve()).casefold() == str(other.resolve()).casefold()


def _require_writable(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise RelatumError(f"{path} is not an ordinary file, so it cannot be written whole. Choose another.")
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise RelatumError(f"{path.name} is read-only. Choose another file.")


def contents_of(path: Path) -> Contents:
    """Empty for a file that is missing, or is not a database."""
    if not path.is_file():
        return Contents()
    with path.open("rb") as file:
        if file.read(len(_SQLITE_START)) != _SQLITE_START:
            return Contents()
    try:
        with closing(sqlite3.connect(path, timeout=2)) as connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            listing = "SELECT table_name FROM gpkg_contents"
            layers = [name for (name,) in connection.execute(listing)] if "gpkg_contents" in tables else []
            is_ours = "relatum" in tables and "relatum" not in layers
            kinds = connection.execute("SELECT value FROM relatum WHERE key = 'kind'").fetchall() if is_ours else []
    except sqlite3.Error as error:
        raise RelatumError(f"{path.name} is not replaced, since what it holds cannot be read ({error}).") from error
    return Contents(kinds[0][0] if kinds else "", layers)
