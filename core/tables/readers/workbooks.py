"""Excel workbooks."""

import io
import re
from collections.abc import Iterable
from datetime import date, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from ...errors import RelatumError
from ..columns import Roles, find_columns, with_chosen
from ..table import Table, own_name
from .delimited import LINES_ABOVE_HEADER, MAX_FILE_BYTES, EmptyFile, fitted_rows
from .number_formats import shown_date, shown_number, shown_time
from .zips import ZIP_FAULTS, damaged, opened_zip

# XML cannot hold a carriage return or other control character, so a workbook spells it out, as in "_x000D_".
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")


def read_workbook(path: Path, roles: Roles, also_wanted: Iterable[str] = (), sheet: str = "") -> Table:
    """The header is the early row, on any sheet or the one named, that shows most of the wanted columns."""
    from openpyxl import load_workbook  # type: ignore[import-untyped, unused-ignore]

    with opened_zip(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise RelatumError(f"{path.name} unpacks to more than 2 GB. Split it.")
    wanted = with_chosen(roles, also_wanted)
    try:
        # From memory, because Windows would keep the file locked for as long as the rows are read.
        book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        options = [
            (len(find_columns(cells, wanted)), page.title, number, cells)
            for page in book.worksheets
            if page.title == sheet or (sheet not in book.sheetnames and page.sheet_state == "visible")
            for number, cells in islice(_numbered(page), LINES_ABOVE_HEADER)
            if any(cells)
        ]
    except (*ZIP_FAULTS, KeyError, ValueError, SyntaxError, OSError) as error:
        raise damaged(path.name, error) from error
    if not options:
        raise EmptyFile(f"{path.name} is empty.")
    score, title, header_row, header = max(options, key=lambda option: option[0])
    twins = list(dict.fromkeys(option[1] for option in options if option[0] == score > 1))
    if len(twins) > 1:
        raise RelatumError(
            f"{path.name} has records on several sheets: {', '.join(twins)}. "
            "Drag the workbook onto the map, add the sheet that you want, and choose that layer."
        )
    while not header[-1]:  # Cells that have only a format.
        header.pop()
    rows = fitted_rows(_rows_below(path.name, book[title], header_row), header)
    titles = [
        cell for _, page, number, cells in options if page == title and number < header_row for cell in cells if cell
    ]
    others = list(dict.fromkeys(page for _, page, _, _ in options if page != title))
    return Table(path.name, list(map(own_name, header)), rows, above=titles, other_sheets=others)


def _numbered(page: Any) -> Iterable[tuple[int, list[str]]]:
    page.reset_dimensions()  # Some programs state too small a range, which would cut rows off.
    return ((number, [_shown(cell) for cell in cells]) for number, cells in enumerate(page.rows, start=1))


def _rows_below(name: str, page: Any, header_row: int) -> Iterable[tuple[int, list[str]]]:
    try:
        yield from islice(_numbered(page), header_row, None)
    except (*ZIP_FAULTS, ValueError, SyntaxError) as error:
        raise damaged(name, error) from error


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value) if "_x" in value else value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date):
        return shown_date(value, cell.number_format)
    if isinstance(value, time | timedelta):
        return shown_time(value, cell.number_format)
    return "" if value is None else shown_number(value, cell.number_format)


def escaped(text: str) -> str:
    """Text as a workbook stores it."""
    return _CONTROL.sub(lambda control: f"_x{ord(control[0]):04X}_", text)
