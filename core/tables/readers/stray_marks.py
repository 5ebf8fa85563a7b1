"""Tells a cell of several lines from rows that stray quotation marks, such as two ditto marks, would run together."""

import re
from collections.abc import Sequence


def cells_as_seen(line: str, separator: str) -> list[str]:
    """One line by itself. A mark that stands alone, or has no partner on the line, is a part of the text."""
    mark = re.escape(separator)
    cell = rf'(?:^|{mark})(?: *"(?! *{mark})((?:[^"]|"")*)"(?={mark}|$)|([^{mark}]*))'
    return [quoted.replace('""', '"') or plain for quoted, plain in re.findall(cell, line.rstrip("\r\n"))]


def is_row_of_dittos(line: str, separator: str, width: int) -> bool:
    cells = cells_as_seen(line, separator)
    return len(cells) == width > 1 and bool(_ditto_columns(cells))


def are_paired_dittos(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether the marks that hold these lines together are dittos. Rows typed by hand may stop short."""
    first, last = (cells_as_seen(line, separator) for line in (lines[0], lines[-1]))
    above, below = _ditto_columns(first), _ditto_columns(last)
    return bool(above and below and len(first) == len(last) == width > 1) or bool(above & below - {0})


def may_be_rows(lines: Sequence[str], separator: str, width: int, is_spaced: bool = False) -> bool:
    """Whether the lines in which a cell opens and closes would each be a whole row, were the marks only text."""
    first, last = (cells_as_seen(line, separator) for line in (lines[0], lines[-1]))
    # A comma in a sentence has a space after it, and in most files one between cells has none.
    is_prose = not is_spaced and any(cell.startswith(" ") for cell in (*first[1:], *last[1:]))
    return len(first) == len(last) == width > 1 and not is_prose


def _ditto_columns(cells: Sequence[str]) -> set[int]:
    return {at for at, cell in enumerate(cells) if cell.strip() == '"'}
