"""Delimited text files, as databases export them and people save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ...errors import RelatumError
from ..columns import Roles, find_columns, with_chosen
from ..table import MAX_COLUMNS, TOO_MANY_CELLS, Block, Row, Table, TextRows
from .encodings import decode
from .headerless import implied_header
from .regular import regular_blocks
from .stray_marks import are_paired_dittos, cells_as_seen, is_row_of_dittos, may_be_rows

MAX_FILE_BYTES = 2 * 1024**3
_SEPARATORS = ",\t;|"
LINES_ABOVE_HEADER = 30
_MAX_LINES_IN_ROW = 200
_MAX_CELL_CHARACTERS = 10_000_000


class EmptyFile(RelatumError):
    """It has not even a header."""


def read_delimited(path: Path, roles: Roles, also_wanted: Iterable[str] = (), encoding: str = "") -> Table:
    """The header is the early line, and the separator the one, that shows most of the wanted columns."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise RelatumError(f"{path.name} is larger than 2 GB. Split it, or load it into a GeoPackage.")
        return parse_delimited(path.name, decode(path.name, path.read_bytes(), encoding), roles, also_wanted)
    except OSError as error:
        raise RelatumError(f"{path.name} cannot be read: {error.strerror}.") from error


def text_lines(text: str) -> list[str]:
    return list(_lines_of(text.encode()))


def _lines_of(content: bytes) -> Iterator[str]:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARACTERS))
    # StringIO takes four bytes a letter. The line endings are kept, since some are inside cells.
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def parse_delimited(name: str, text: str, roles: Roles, also_wanted: Iterable[str] = ()) -> Table:
    content, size = text.encode(), text.count("\n") or text.count("\r")
    lines = list(islice(_lines_of(content), LINES_ABOVE_HEADER + _MAX_LINES_IN_ROW))
    wanted = with_chosen(roles, also_wanted)
    options = [
        (len(find_columns(cells, wanted)), sum(map(bool, cells)), -number, separator, cells)
        for number, line in enumerate(islice(lines, LINES_ABOVE_HEADER), start=1)
        for separator in _SEPARATORS
        if line.strip()
        and (cells := next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))[:MAX_COLUMNS])
    ]
    if not options:
        raise EmptyFile(f"{name} is empty.")
    # With nothing recognised, the first line is the likeliest header to show in the message.
    recognised, _, negated, separator, _ = max(options, key=lambda o: (o[0], o[2], o[1]))
    for *_, other_separator, cells in options if recognised < 3 else ():
        if implied := implied_header(cells):
            return Table(name, implied, delimited_rows(name, text_lines(text), 0, other_separator, implied), size)
    above = -negated - 1
    header, header_lines, is_spaced = _header(name, lines[above : above + _MAX_LINES_IN_ROW], separator)
    start = above + header_lines
    titles = [cell for line in lines[:above] for cell in line.strip().split(separator) if cell]

    def one_by_one() -> Iterator[Row]:
        return delimited_rows(
            name, list(islice(_lines_of(content), start, None)), start, separator, header, True, is_spaced
        )

    def in_blocks() -> Iterator[Block]:
        return regular_blocks(memoryview(content)[len("".join(lines[:start]).encode()) :], start, separator, header)

    return Table(name, header, one_by_one() if is_spaced else TextRows(one_by_one, in_blocks), size, above=titles)


def _header(name: str, lines: list[str], separator: str) -> tuple[list[str], int, bool]:
    """Its names, how many lines they take, and whether a space follows each separator, as in "id, locality"."""
    first = lines[0].rstrip("\r\n")
    is_spaced = separator in first and first.count(separator) == first.count(f"{separator} ")
    for taken, is_strict in ((lines, True), ([first], False)):
        reader = csv.reader(taken, delimiter=separator, skipinitialspace=is_spaced, strict=is_strict)
        with suppress(csv.Error):
            return next(reader), reader.line_num, is_spaced
    raise RelatumError(f"{name} has a header that cannot be read.")


def delimited_rows(
    name: str,
    lines: list[str],
    before: int,
    separator: str,
    header: list[str],
    is_quoted: bool = True,
    is_spaced: bool = False,
) -> Iterator[Row]:
    """`before` counts the file's lines above these."""
    if not is_quoted:
        split = (line.rstrip("\r\n").split(separator) for line in lines)
        return fitted_rows(enumerate(split, start=before + 1), header)
    if separator in "\t|":
        return fitted_rows(_split_mostly_unquoted(lines, before, separator, len(header)), header)
    return fitted_rows(_split_quoted(name, lines, before, separator, len(header), is_spaced), header)


def fitted_rows(numbered: Iterable[tuple[int, list[str]]], header: list[str]) -> Iterator[Row]:
    """Without empty rows and repeats of the header, and none shorter than it."""
    width = len(header)
    for number, cells in numbered:
        if not any(map(str.strip, cells)) or cells == header:
            continue
        if len(cells) == width:
            yield Row(number, cells)
        elif any(map(str.strip, cells[width:])):
            yield Row(number, cells, fault=TOO_MANY_CELLS)
        else:
            yield Row(number, (cells + [""] * (width - len(cells)))[:width])


def _split_mostly_unquoted(
    lines: list[str], before: int, separator: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    """GBIF and the gazetteers do not quote, so a stray quotation mark must not swallow the lines after it.

    Spreadsheets do, so marks count where they pair up round lines that are not whole rows by themselves.
    """
    at = 0
    while at < len(lines):
        cells, taken = lines[at].rstrip("\r\n").split(separator), 1
        if '"' in lines[at]:
            cells = [_unquoted(cell) for cell in cells]
            if len(cells) != width or cells[-1].startswith('"'):
                reader = csv.reader(lines[at : at + _MAX_LINES_IN_ROW], delimiter=separator, strict=True)
                with suppress(csv.Error):
                    quoted = next(reader)
                    swallowed = lines[at + 1 : at + reader.line_num]
                    are_dittos = len(quoted) < len(cells) == width
                    swallows_rows = any(line.count(separator) >= width - 1 for line in swallowed)
                    if len(cells) < width or not (are_dittos or swallows_rows):
                        cells, taken = quoted, reader.line_num
        yield before + at + 1, cells
        at += taken


def _split_quoted(
    name: str, lines: list[str], before: int, separator: str, width: int, is_spaced: bool
) -> Iterator[tuple[int, list[str]]]:
    def read_from(start: int) -> Any:
        rest = map(lines.__getitem__, range(start, len(lines)))
        return csv.reader(rest, delimiter=separator, skipinitialspace=is_spaced)

    reader, start, skipped = read_from(0), 0, 0
    while start < len(lines):
        line, where = lines[start], before + start + 1
        try:
            cells, end = next(reader), skipped + reader.line_num
        except csv.Error as error:
            raise _not_closed(name, where) from error
        if '"' not in line:
            pass
        elif _has_dittos(name, where, lines[start:end], len(cells), separator, width, is_spaced):
            cells = [cell.lstrip(" " * is_spaced) for cell in cells_as_seen(line, separator)]
            end = skipped = start + 1
            reader = read_from(end)
        elif end == start + 1 and len(cells) > width and f'{separator} "' in line:
            # A row typed by hand, with a space before a quoted cell.
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        elif end == start + 1:
            cells = _with_own_marks(cells, line, separator, is_spaced)
        yield where, cells
        start = end


def _has_dittos(
    name: str, where: int, lines: list[str], cell_count: int, separator: str, width: int, is_spaced: bool
) -> bool:
    """For the lines that the csv module takes as one row. Refuses those that can be neither one row nor several."""
    if len(lines) == 1:
        is_unsound = cell_count != width or lines[0].count('"') % 2 == 1
        return is_unsound and is_row_of_dittos(lines[0], separator, width)
    if are_paired_dittos(lines, separator, width):
        return True
    try:
        # A cell may hold line breaks, but only between properly paired quotation marks.
        list(csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced, strict=True))
    except csv.Error as error:
        if is_row_of_dittos(lines[0], separator, width):
            return True
        raise _not_closed(name, where) from error
    if may_be_rows(lines, separator, width, is_spaced):
        raise RelatumError(
            f"{name}, line {where}: a quotation mark opens and is not closed until line {where + len(lines) - 1}, "
            "though these look like separate rows. Close it, or if they are one cell, take out its line breaks."
        )
    return False


def _not_closed(name: str, line: int) -> RelatumError:
    return RelatumError(f"{name}, line {line}: a quotation mark opens and is not closed.")


def _with_own_marks(cells: list[str], line: str, separator: str, is_spaced: bool) -> list[str]:
    """In `"Big Rock" trail` the marks are part of the text, though the csv module takes them for quoting."""
    cell = rf'(?:^|{separator}){" *" * is_spaced}("(?:[^"]|"")*"(?!")|)([^{separator}]*)'
    written = re.findall(cell, line.rstrip("\r\n"))
    if len(written) != len(cells):
        return cells
    return [
        quoted + rest if quoted and rest.strip() else read for (quoted, rest), read in zip(written, cells, strict=True)
    ]


def _unquoted(cell: str) -> str:
    inner = cell[1:-1]
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if is_quoted else cell
