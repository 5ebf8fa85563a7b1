"""Tells whether a table of records holds anything of the user's that the table to replace it does not.

Rows are matched by their cells, in any order. Relatum's own estimates and findings may change from run to run.
"""

import math
import struct
from collections.abc import Collection, Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..records.darwin_core import DATUM, LATITUDE, LONGITUDE, RADIUS, REMARKS, STATUS
from ..specimens.layout import find_terms
from ..specimens.taxa import NAME_ROLES
from ..tables.columns import find_columns
from ..tables.coordinates import parse_number
from ..tables.steps import CHECK, GEOREFERENCE, own_columns, steps_taken
from .entered import ENTERED_NOTE, Entered, checksum
from .entering import ACCOUNT, ENTERED, TAXON_CODES, WITHHELD_NOTE
from .public_copy import PUBLIC_NOTE, SHAREABLE
from .target_columns import is_placeholder
from .written_tables import GEOMETRY, ROLES, Columns

_FINDINGS = {*GEOREFERENCE.columns, *CHECK.columns, "importRemarks", "hasRecordID", "relatumImport"}
_TERM_OF_ROLE = {"latitude": LATITUDE, "longitude": LONGITUDE, "uncertainty": RADIUS, "datum": DATUM}
_POSITION = (LATITUDE, LONGITUDE, RADIUS)
_EMPTY_POINT = struct.pack("<BI2d", 1, 1, math.nan, math.nan)  # Release 0.1 gave it to a row with no position.
_BETWEEN_CELLS = pa.scalar(b"\x1f", pa.large_binary())


def loses_work(old: Columns, new: Columns) -> bool:
    working = {name for step in steps_taken(list(old)) for name in step.columns}
    ours = (_FINDINGS & working) | {ACCOUNT, TAXON_CODES, ENTERED_NOTE}
    if _length(old) > _length(new):
        return True
    if not _length(old) or all(
        name in new and cells.equals(new[name]) for name, cells in old.items() if name not in ours
    ):
        return False
    terms = _georeference_columns(list(old))
    own = [name for name in old if name not in ours and name not in terms]
    old_keys, new_keys = _row_keys(old, new, own)
    if old_keys.null_count:
        return True

    def is_kept(name: str) -> Any:
        return pc.is_in(_joined([old_keys, _cells(old, name)]), _joined([new_keys, _cells(new, name)]))

    notes, is_same_estimate = _cells(old, ENTERED_NOTE), is_kept(ENTERED_NOTE)
    for name, term in terms.items():
        is_changed = pc.and_not(pc.not_equal(old[name], b""), is_kept(name))
        rows = (cells.filter(is_changed).to_pylist() for cells in (old[name], notes, is_same_estimate))
        if not all(_is_dispensable(term, *row) for row in set(zip(*rows, strict=True))):
            return True
    return False


def loses_public_rows(old: Columns, new: Columns) -> bool:
    """For two public copies, of which the later may rightly hide more."""
    header = list(old)
    shown = [header[at] for at in find_columns(header, SHAREABLE).values()]
    old_keys, _ = _row_keys(old, new, set(shown) - _georeference_columns(header).keys())
    if _length(old) > _length(new) or old_keys.null_count:
        return True
    is_hidden = pc.or_(_is_generalised(old), _is_hidden_in(old, new))
    return loses_work({name: cells.filter(pc.invert(is_hidden)) for name, cells in old.items()}, new)


def shows_what_is_now_hidden(old: Columns, new: Columns) -> bool:
    """Whether an earlier public copy has the exact row of a record that the later one generalises."""
    return bool(pc.any(pc.and_not(_is_hidden_in(old, new), _is_generalised(old))).as_py())


def _is_hidden_in(old: Columns, new: Columns) -> Any:
    """Which old rows are generalised in the new table, going by their identifiers or else their taxa."""
    header = list(old)
    roles = find_columns(header, ROLES)
    names = [header[roles[role]] for role in roles.keys() & {"id", "other id"} or roles.keys() & NAME_ROLES.keys()]
    old_rows, new_rows = (_rows(table, names) for table in (old, new))
    return pc.is_in(old_rows, new_rows.filter(_is_generalised(new)))


def _is_generalised(table: Columns) -> Any:
    names = [name for name, term in _georeference_columns(list(table)).items() if term == WITHHELD_NOTE]
    return pc.equal(_cells(table, names[0] if names else ""), PUBLIC_NOTE.encode())


def _georeference_columns(header: list[str]) -> dict[str, str]:
    """The columns that an estimate may go to, each with its term. An imported layer has the user's and its own."""
    own = own_columns(header)
    terms = {GEOMETRY: GEOMETRY} if GEOMETRY in header else {}
    for names in (header, [own.get(at, "") for at in range(len(header))]):
        roles = find_columns(names, ROLES)
        terms |= {header[roles[role]]: term for role, term in _TERM_OF_ROLE.items() if role in roles}
        terms |= {header[at]: term for term, at in find_terms(names, ENTERED).items()}
    return {name: term for name, term in terms.items() if term not in (ACCOUNT, TAXON_CODES, ENTERED_NOTE)}


def _is_dispensable(term: str, cell: bytes, written_note: bytes, is_same_estimate: bool) -> bool:
    """Whether a cell that would change is a placeholder, or is still as Relatum entered it."""
    text, note = cell.decode(errors="replace").strip(), Entered.read(written_note.decode()) or Entered()
    if is_placeholder(text) or cell == _EMPTY_POINT:
        return True
    if term == STATUS:
        return text == note.status
    if term == REMARKS:
        return checksum(text) == note.remarks
    if not note.position or (is_same_estimate and term != "georeferencedDate"):
        return False
    if term in _POSITION:
        return parse_number(text) == dict(zip(_POSITION, note.position, strict=False)).get(term)
    if term in ("georeferenceProtocol", "georeferenceSources"):
        return "Relatum" in text
    return term != "georeferencedBy" or text == note.by


def _row_keys(old: Columns, new: Columns, names: Collection[str]) -> tuple[Any, Any]:
    """A key for each row, the same for those that agree in these columns. Null for an old row that has no match."""
    old_rows, new_rows = (_rows(table, names) for table in (old, new))
    old_keys, new_keys = (pc.index_in(rows, new_rows).cast(pa.string()) for rows in (old_rows, new_rows))
    return old_keys.cast(pa.large_binary()), new_keys.cast(pa.large_binary())


def _rows(table: Columns, names: Collection[str]) -> Any:
    """Each row's cells in these columns, as one value."""
    return _joined(_cells(table, name) for name in names or [""])


def _joined(columns: Iterable[Any]) -> Any:
    return pc.binary_join_element_wise(*columns, _BETWEEN_CELLS)


def _cells(table: Columns, name: str) -> Any:
    """A column that the table lacks is empty."""
    return table[name] if name in table else pa.repeat(pa.scalar(b"", pa.large_binary()), _length(table))


def _length(table: Columns) -> int:
    return len(next(iter(table.values())))
