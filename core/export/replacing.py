"""Keeps an output from taking the place of a table that may be the user's only copy.

A job's input may be a layer that was made from that table long ago, so no path leads back to it. The file itself tells
instead. A table of records or places is replaced only by a later output of its own kind, and a table of records stays
beside that output if anything of the user's in it would be lost.
"""

import filecmp
import mmap
from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow as pa

from ..errors import RelatumError
from ..records.darwin_core import DATUM, LATITUDE, LONGITUDE, RADIUS
from ..specimens.taxa import NAME_ROLES
from ..tables.columns import find_columns
from ..tables.steps import is_working_table
from ..tables.table import DELIMITED_SUFFIXES
from .entered import ENTERED_NOTE
from .entering import ACCOUNT, ENTERED, TAXON_CODES
from .lost_work import loses_public_rows, loses_work, shows_what_is_now_hidden
from .public_copy import GENERALISATIONS, PUBLIC_NOTE
from .upload_formats import is_upload
from .written_tables import ROLES, SHEET_SUFFIXES, columns_of, header_of

_ROLES_OF_DATA = {"locality", "verbatim", "latitude", "northing", "pair", "id", "other id", *NAME_ROLES}
_NOTES = {ACCOUNT, ENTERED_NOTE}
# A position and a radius may be in the user's own columns, under any name.
_IN_SOME_EXPORTS = {*_NOTES, TAXON_CODES, LATITUDE, LONGITUDE, DATUM, RADIUS}
_IN_EVERY_EXPORT = {name: (name,) for name, *_ in (*ENTERED, GENERALISATIONS) if name not in _IN_SOME_EXPORTS}
# Outputs whose columns are all Relatum's may gain some in a later release, but start in the same way.
_FIRST_COLUMNS = 4

HeaderReader = Callable[[Path], Sequence[str]]


def must_be_kept(draft: Path, target: Path, other_formats: HeaderReader | None = None) -> bool:
    """Whether the file that a draft replaces must stay beside it. Refuses where even that would not do.

    `other_formats` gives the headers of the files that only QGIS reads.
    """
    if not target.is_file() or filecmp.cmp(draft, target, shallow=False):
        return False
    if (old := _earlier_header(target, other_formats)) is None:
        return True
    if len(old) < 2 and not _holds_data(old):
        return False
    new = header_of(draft, other_formats=other_formats)
    if _is_export(new) or is_upload(new):
        _require_earlier_export(target, old)
    else:
        require_same_columns(target.name, old, new)
    if _is_export(new) and _is_public(draft):
        return _must_be_kept_beside_public_copy(draft, target, old)
    if is_working_table(old) or _is_export(old) or is_upload(old):
        return would_lose_work(draft, target)
    # A sheet whose columns mean nothing to Relatum may still be someone's table.
    return target.suffix.lower() in SHEET_SUFFIXES and not _holds_data(old) and not _start_alike(old, new)


def foresee_table(target: Path, layer: str, new: Sequence[str], other_formats: HeaderReader) -> None:
    """Makes at once the refusal that a table with this header would meet when it is written."""
    if layer:
        require_same_columns(f"the layer {layer}", header_of(target, layer), new)
    else:
        require_same_columns(target.name, _earlier_header(target, other_formats) or [], new)


def foresee_export(target: Path, is_public: bool, other_formats: HeaderReader) -> None:
    """The same for an export, as far as it does not depend on the rows."""
    old = _earlier_header(target, other_formats) or []
    _require_earlier_export(target, old)
    if is_public and not _NOTES.isdisjoint(old):
        raise _refusal_of_public_copy(target.name)


def _earlier_header(target: Path, other_formats: HeaderReader | None) -> list[str] | None:
    """None if the file cannot be read."""
    try:
        return header_of(target, other_formats=other_formats)
    except RelatumError as error:
        if target.suffix.lower() in DELIMITED_SUFFIXES:  # Relatum writes none that it cannot read.
            raise _refusal(target.name) from error
        return None


def _require_earlier_export(target: Path, header: Sequence[str]) -> None:
    if _holds_data(header) and (is_working_table(header) or not (_shows_export(header) or _is_public(target))):
        raise _refusal(target.name)


def would_lose_work(draft: Path, target: Path, layer: str = "") -> bool:
    """For two tables of records. Whatever cannot be compared counts as lost."""
    try:
        return loses_work(columns_of(target, layer), columns_of(draft, layer))
    except (RelatumError, RuntimeError, pa.ArrowException):
        return True


def _must_be_kept_beside_public_copy(draft: Path, target: Path, header: Sequence[str]) -> bool:
    """Only an earlier public copy may stay there, and only if it gives away nothing that is now protected."""
    if _NOTES.isdisjoint(header) and _is_public(target):
        old, new = columns_of(target), columns_of(draft)
        if not loses_public_rows(old, new):
            return False
        if not shows_what_is_now_hidden(old, new):
            return True
    elif _NOTES.isdisjoint(header) and not would_lose_work(draft, target):
        return False
    raise _refusal_of_public_copy(target.name)


def _refusal_of_public_copy(name: str) -> RelatumError:
    return RelatumError(
        f"The public copy would overwrite {name}, which holds the exact positions. Choose another file."
    )


def require_same_columns(name: str, old: Sequence[str], new: Sequence[str]) -> None:
    """Refuses to put any output but an export in the place of a table of another kind, going by their headers."""
    if is_working_table(old) or is_working_table(new):
        is_same_kind = is_working_table(old) and is_working_table(new)
    else:
        is_same_kind = not _is_export(old) and (_start_alike(old, new) or TAXON_CODES in old)
    if _holds_data(old) and not is_same_kind:
        raise _refusal(name)


def _start_alike(old: Sequence[str], new: Sequence[str]) -> bool:
    return list(old[:_FIRST_COLUMNS]) == list(new[:_FIRST_COLUMNS])


def _refusal(name: str) -> RelatumError:
    return RelatumError(
        f"An output would overwrite {name}, which is not an earlier output of the same kind, and may be the only copy "
        "of your table. Choose another name, or delete it first. Nothing was written."
    )


def _holds_data(header: Sequence[str]) -> bool:
    return not _ROLES_OF_DATA.isdisjoint(find_columns(header, ROLES))


def _is_export(header: Sequence[str]) -> bool:
    """Whether it has the columns of one. So may a portal's download."""
    return not is_working_table(header) and len(find_columns(header, _IN_EVERY_EXPORT)) == len(_IN_EVERY_EXPORT)


def _shows_export(header: Sequence[str]) -> bool:
    """Whether it has Relatum's notes, or ends with columns that an export adds, or those of an upload."""
    return is_upload(header) or not _NOTES.isdisjoint(header) or (_is_export(header) and header[-1] in _IN_EVERY_EXPORT)


def _is_public(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(PUBLIC_NOTE.encode()) >= 0
