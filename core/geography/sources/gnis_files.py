"""Reads GNIS's text files a few thousand lines at a time. The national ones have millions."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from ...batches import batched
from ...tables.readers.delimited import MAX_FILE_BYTES, delimited_rows
from ...tables.readers.zips import opened_zip
from ...tables.table import Row, Table

_START = "feature_id|"
_LINES_AT_ONCE = 10_000
_LONGEST_HEADER = 2_000


def streamed(path: Path) -> Table | None:
    """None unless the file is as GNIS publishes it: UTF-8 with bars, alone or as the one text file in a ZIP."""
    try:
        with _opened(path) as text:
            first = text.readline(_LONGEST_HEADER)
            if not first.lower().startswith(_START):
                return None
            header = first.rstrip("\r\n").split("|")
            return Table(path.name, header, _Rows(path, header), sum(1 for _ in text))
    except UnicodeDecodeError:
        return None


@dataclass(frozen=True)
class _Rows:
    """Each pass over them reads the file again."""

    path: Path
    header: list[str]

    def __iter__(self) -> Iterator[Row]:
        with _opened(self.path) as text:
            text.readline()
            for number, lines in enumerate(batched(text, _LINES_AT_ONCE)):
                yield from delimited_rows(self.path.name, lines, 1 + number * _LINES_AT_ONCE, "|", self.header)


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    """The file's text.

    It is empty for a file that is the general reader's to explain, such as one that is too large.
    """
    if path.suffix.lower() == ".zip":
        with opened_zip(path) as archive:
            members = [one for one in archive.infolist() if one.filename.lower().endswith(".txt")]
            is_plain = len(members) == 1 and members[0].file_size <= MAX_FILE_BYTES
            content = archive.open(members[0]) if is_plain else io.BytesIO()
            with io.TextIOWrapper(content, "utf-8-sig", newline="") as text:
                yield text
    elif path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
        with path.open(encoding="utf-8-sig", newline="") as text:
            yield text
    else:
        yield io.StringIO()
