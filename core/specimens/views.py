"""An imported layer shows what was read in columns of its own, the *views*, beside the user's untouched ones.

Each row has a fingerprint of every view as it was imported. A view that no longer fits its fingerprint has been
changed, by Relatum or by hand, and the export carries that change into the user's own column.
"""

from dataclasses import replace
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..tables.cells import Cells
from ..tables.coordinates import parse_number
from ..tables.record_set import Records, Texts

FINGERPRINT = "relatumImport"
TEXT_VIEWS = {
    "recordID": "id",
    "locality": "locality",
    "country": "country",
    "stateProvince": "state",
    "county": "county",
    "recordedBy": "collector",
    "eventDate": "date",
}
"""With the role of the user's column that each shows."""
NUMBER_VIEWS = ("decimalLatitude", "decimalLongitude", "coordinateUncertaintyInMeters")
_VIEWS = (*TEXT_VIEWS, *NUMBER_VIEWS)
_BYTES = 3


def text_views(records: Records) -> dict[str, Texts]:
    columns = records.record_id, records.description, records.country, records.state, records.county, records.collector
    return dict(zip(TEXT_VIEWS, (*columns, records.date), strict=True))


def number_views(records: Records) -> dict[str, NDArray[np.float64]]:
    return dict(zip(NUMBER_VIEWS, (records.latitude, records.longitude, records.uncertainty_m), strict=True))


def fingerprints(records: Records) -> list[str]:
    """One for each record. It starts with a letter, so that no program takes it for a number."""
    hashes = [_of_texts(texts.compact()) for texts in text_views(records).values()]
    hashes += map(_of_numbers, number_views(records).values())
    return [f"v{row.tobytes().hex()}" for row in np.hstack(hashes)]


def changed_views(cells: Cells) -> dict[str, NDArray[np.bool_]]:
    """For each view that the table still has, the rows in which it has changed."""
    stored = np.frombuffer(b"".join(map(_bytes_of, cells.named(FINGERPRINT).tolist())), np.uint8)
    stored = stored.reshape(len(cells), len(_VIEWS), _BYTES)
    changed = {}
    for at, name in enumerate(_VIEWS):
        if name in cells.header:
            texts = cells.named(name)
            now = _of_texts(texts) if name in TEXT_VIEWS else _of_numbers(texts.each(_number, float))
            changed[name] = (now != stored[:, at]).any(axis=1)
    return changed


def emptied_views(cells: Cells, rows_by_view: dict[str, NDArray[np.bool_]]) -> Cells:
    """The cells as they would be had the import left some rows of these views empty."""
    columns, prints = dict(cells.columns), cells.named(FINGERPRINT).tolist()
    for name, rows in rows_by_view.items():
        if name in cells.header:
            at = cells.header.index(name)
            columns[at] = pc.if_else(rows, None, columns[at])
        if name in _VIEWS:
            start = _VIEWS.index(name) * _BYTES
            for row in np.flatnonzero(rows).tolist():
                stored = _bytes_of(prints[row])
                prints[row] = f"v{(stored[:start] + bytes(_BYTES) + stored[start + _BYTES :]).hex()}"
    columns[cells.header.index(FINGERPRINT)] = pa.chunked_array([[one or None for one in prints]], pa.string())
    return replace(cells, columns=columns)


def _bytes_of(fingerprint: str) -> bytes:
    """A row that was added by hand has none, and counts as having been empty."""
    try:
        stored = bytes.fromhex(fingerprint[1:])
    except ValueError:
        stored = b""
    return stored if len(stored) == len(_VIEWS) * _BYTES else bytes(len(_VIEWS) * _BYTES)


def _number(text: str) -> float:
    return np.nan if (number := parse_number(text)) is None else number


def _of_texts(texts: Texts) -> NDArray[np.uint8]:
    """Spaces and formula guards do not count, since a file format may change them."""
    return _low_bytes(texts.each(lambda text: crc32(" ".join(text.lstrip("'").split()).encode()), np.uint64))


def _of_numbers(numbers: NDArray[np.float64]) -> NDArray[np.uint8]:
    whole = np.where(np.isnan(numbers), 0, np.round(numbers * 1e7) % 2**48 + 1).astype(np.uint64)
    return _low_bytes((whole * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(40))


def _low_bytes(hashes: NDArray[np.uint64]) -> NDArray[np.uint8]:
    return hashes.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :_BYTES]
