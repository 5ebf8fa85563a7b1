"""Keeps an output from taking the place of a table that may be the user's only copy.

A job's input may be a layer that was made from that table long ago, so no path leads back to it. The file's own columns
tell instead: a table of records or places is replaced only by a later output of its own kind.
"""

import filecmp
import mmap
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from ..errors import RelatumError
from ..specimens.options import SPECIMEN_ROLES
from ..specimens.taxa import NAME_ROLES
from ..tables.columns import find_columns
from ..tables.readers.delimited import decode, parse_delimited
from ..tables.readers.files import read_table
from ..tables.steps import is_made_by_relatum
from ..tables.table import DELIMITED_SUFFIXES, WORKBOOK_SUFFIXES
from ..tables.targets import contents_of
from .entered import ENTERED_NOTE
from .entering import ACCOUNT, ENTERED, TAXON_CODES
from .public_copy import GENERALISATIONS, PUBLIC_NOTE

_ROLES = {**SPECIMEN_ROLES, **NAME_ROLES}
_ROLES_OF_DATA = {"locality", "verbatim", "latitude", "northing", "pair", "id", "other id", *NAME_ROLES}
_NOTES = {ACCOUNT, ENTERED_NOTE}
_IN_EVERY_EXPORT = {name: (name,) for name, *_ in (*ENTERED, GENERALISATIONS) if name not in {*_NOTES, TAXON_CODES}}
# Outputs whose columns are all Relatum's may gain some in a later release, but start in the same way.
_FIRST_COLUMNS = 4
_HEAD_BYTES = 1_000_000


def require_same_kind(draft: Path, target: Path, other_formats: Callable[[Path], Sequence[str]] | None = None) -> None:
    """Refuses to put the draft in the place of a table of another kind. `other_formats` gives their headers."""
    if not target.is_file() or not _holds_data(old := header_of(target, other_formats=other_formats)):
        return
    new = header_of(draft, other_formats=other_formats)
    if not _is_export(new) or is_made_by_relatum(old):
        require_same_columns(target.name, old, new)
    elif _is_public(draft) and not _NOTES.isdisjoint(old):
        raise RelatumError(
            f"The public copy would overwrite {target.name}, which holds the exact positions. Choose another file."
        )
    # A table that has every Darwin Core column gains none in an export, and only its text can tell.
    elif not (_shows_export(old) or _is_public(target) or filecmp.cmp(draft, target, shallow=False)):
        raise _refusal(target.name)


def require_same_columns(name: str, old: Sequence[str], new: Sequence[str]) -> None:
    """The same, for the headers of any output but an export, and of the table that it would replace."""
    if is_made_by_relatum(old) or is_made_by_relatum(new):
        is_same_kind = is_made_by_relatum(old) and is_made_by_relatum(new)
    else:
        starts_alike = list(old[:_FIRST_COLUMNS]) == list(new[:_FIRST_COLUMNS])
        is_same_kind = not _is_export(old) and (starts_alike or TAXON_CODES in old)
    if _holds_data(old) and not is_same_kind:
        raise _refusal(name)


def _refusal(name: str) -> RelatumError:
    return RelatumError(
        f"An output would overwrite {name}, which is not an earlier output of the same kind, and may be the only copy "
        "of your table. Choose another name, or delete it first. Nothing was written."
    )


def _holds_data(header: Sequence[str]) -> bool:
    return not _ROLES_OF_DATA.isdisjoint(find_columns(header, _ROLES))


def _is_export(header: Sequence[str]) -> bool:
    """Whether it has the columns of one. So may a portal's download."""
    return not is_made_by_relatum(header) and len(find_columns(header, _IN_EVERY_EXPORT)) == len(_IN_EVERY_EXPORT)


def _shows_export(header: Sequence[str]) -> bool:
    """Whether it has Relatum's notes, or ends with columns that an export adds."""
    return not _NOTES.isdisjoint(header) or (_is_export(header) and header[-1] in _IN_EVERY_EXPORT)


def _is_public(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(PUBLIC_NOTE.encode()) >= 0


def header_of(path: Path, layer: str = "", other_formats: Callable[[Path], Sequence[str]] | None = None) -> list[str]:
    """The names of a file's columns. There are none if it is no table, or is a GeoPackage of several."""
    suffix = path.suffix.lower()
    if layers := [name for name in contents_of(path).layers if name != "layer_styles"]:
        return _layer_header(path, layer or layers[0]) if layer or len(layers) == 1 else []
    with suppress(RelatumError):
        if suffix in DELIMITED_SUFFIXES:
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
            head = head.rpartition(b"\n")[0] or head if len(head) == _HEAD_BYTES else head  # No letter is cut in two.
            return list(parse_delimited(path.name, decode(path.name, head), _ROLES).header)
        if suffix in (*WORKBOOK_SUFFIXES, ".zip"):
            return list(read_table(path, _ROLES).header)
    return list(other_formats(path)) if other_formats else []


def _layer_header(path: Path, layer: str) -> list[str]:
    """Without GeoPackage's own two columns."""
    columns = "SELECT name FROM pragma_table_info(?) WHERE NOT pk AND name NOT IN ('geom', 'geom_')"
    with closing(sqlite3.connect(path, timeout=2)) as connection:
        return [name for (name,) in connection.execute(columns, [layer])]
