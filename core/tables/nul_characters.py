"""A GeoPackage or a QGIS layer ends a text at its first NUL character, which some databases leave in their exports."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import RelatumError
from .steps import is_made_by_relatum

_SHOWN_AS = "\N{SYMBOL FOR NULL}"


def without_nul(columns: Sequence[Any], names: Sequence[str], rows_before: int) -> list[Any]:
    """A batch's columns, with a symbol for each NUL. The user's own table must not change, so there it is refused."""
    kept = list(columns)
    for at, column in enumerate(columns):
        if not _may_have_nul(column):
            continue
        array = pa.array(column) if isinstance(column, list) else column
        if (row := pc.index(pc.match_substring(array, "\0"), True).as_py()) < 0:
            continue
        if is_made_by_relatum(names):
            shown = array[row].as_py().replace("\0", _SHOWN_AS)[:60]
            raise RelatumError(
                f"Record {rows_before + row + 1:,} has a NUL character in the column '{names[at]}' ({shown}), where a "
                "layer would cut the text short. Take it out, or write a CSV file. Nothing was written."
            )
        array = pc.replace_substring(array, "\0", _SHOWN_AS)
        kept[at] = array.to_pylist() if isinstance(column, list) else array
    return kept


def _may_have_nul(column: Any) -> bool:
    """A quick look at all the text of a list or an Arrow array."""
    if isinstance(column, list):
        return isinstance(next(filter(None, column), None), str) and "\0" in "".join(filter(None, column))
    text = column.buffers()[2] if pa.types.is_string(column.type) else None
    return text is not None and not np.frombuffer(text, np.uint8).all()
