"""Reads the body of a regular delimited file straight into columns, several times faster than row by row.

A file is regular if its quotation marks pair up and each row has the header's number of cells, as in any export.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..table import Block, NotRegular
from .stray_marks import are_paired_dittos, may_be_rows

_BYTES_AT_ONCE = 2**22


def regular_blocks(body: Any, before: int, separator: str, header: Sequence[str]) -> Iterator[Block]:
    """Without empty rows and repeats of the header. `body` is UTF-8, and `before` counts the file's lines above it."""
    if not _is_well_quoted(body, separator):
        raise NotRegular
    above, starts = before, None
    for batch in _batches(body, separator, len(header)):
        whole_rows = pc.binary_join_element_wise(*batch.columns, " ")
        lines = 1 + pc.count_substring(whole_rows, "\n").to_numpy().astype(np.int64)
        numbers = before + 1 + lines.cumsum() - lines
        before += int(lines.sum())
        for at in _suspect_rows(whole_rows, lines, separator, len(header)):
            starts = _line_starts(body) if starts is None else starts
            first = numbers[at] - above - 1
            own = [bytes(body[starts[n] : starts[n + 1]]).decode() for n in (first, first + lines[at] - 1)]
            if are_paired_dittos(own, separator, len(header)) or may_be_rows(own, separator, len(header)):
                raise NotRegular

        is_kept = pc.and_(
            pc.not_equal(pc.utf8_trim_whitespace(whole_rows), ""), pc.not_equal(whole_rows, " ".join(header))
        )
        if is_kept.false_count:
            batch, numbers = batch.filter(is_kept), numbers[is_kept.to_numpy(zero_copy_only=False)]
        yield Block(numbers, batch.columns)


def _suspect_rows(whole_rows: Any, lines: Any, separator: str, width: int) -> Any:
    """The rows of several lines whose cells hold a row's worth of separators, or open as a ditto mark would."""
    several = np.flatnonzero(lines > 1)
    texts = whole_rows.take(several)
    is_suspect = pc.or_(
        pc.greater_equal(pc.count_substring(texts, separator), width - 1),
        pc.match_substring_regex(texts, rf"(?:^| )[{separator}\r\n]"),
    )
    return several[is_suspect.to_numpy(zero_copy_only=False)]


def _line_starts(body: Any) -> Any:
    """Where each line starts, and the last one ends."""
    return np.concatenate([[0], np.flatnonzero(np.frombuffer(body, np.uint8) == ord("\n")) + 1, [len(body)]])


def _is_well_quoted(body: Any, separator: str) -> bool:
    """Whether each cell that opens with a quotation mark ends with its partner."""
    # Files with tabs are often written without quoting, so there a mark may not reach over lines.
    line_break = "" if separator in "\t|" else r"|\r?\n"
    mark = re.escape(separator)
    cell = rf'(?:"(?:[^"\r\n]|""{line_break})*"|[^"{mark}\r\n][^{mark}\r\n]*|)'
    bounds = pa.py_buffer(np.array([0, len(body)], np.int64))
    text = pa.Array.from_buffers(pa.large_binary(), 1, [None, bounds, pa.py_buffer(body)])
    return bool(pc.match_substring_regex(text, rf"^{cell}(?:(?:{mark}|\r?\n){cell})*$")[0].as_py())


def _batches(body: Any, separator: str, width: int) -> Iterator[Any]:
    names = list(map(str, range(width)))
    try:
        yield from pyarrow.csv.open_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BYTES_AT_ONCE, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        raise NotRegular from error
