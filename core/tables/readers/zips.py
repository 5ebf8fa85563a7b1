"""Opens ZIP files, which workbooks are too, and refuses those that are damaged or hostile. Nothing is extracted."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile, ZipFile

from ...errors import RelatumError
from .delimited import MAX_FILE_BYTES

ZIP_FAULTS = (BadZipFile, zlib.error, EOFError, NotImplementedError)
MAX_MEMBERS = 100_000
# Real tables shrink some 5 to 30 times.
MAX_RATIO = 200
_HARMLESS_BYTES = 20 * 1024**2


@contextmanager
def opened_zip(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            _check(path.name, archive)
            yield archive
    except ZIP_FAULTS as error:
        raise damaged(path.name, error) from error


def damaged(name: str, error: Exception) -> RelatumError:
    return RelatumError(f"{name} is damaged, or is not what its name says ({error}). Download or save it again.")


def _check(name: str, archive: ZipFile) -> None:
    if len(archive.infolist()) > MAX_MEMBERS:
        raise RelatumError(f"{name} holds more than {MAX_MEMBERS:,} files.")
    for member in archive.infolist():
        inside = PureWindowsPath(member.filename)  # It takes either slash as a separator.
        if inside.anchor or ".." in inside.parts:
            raise RelatumError(f"{name} is refused: the path '{member.filename[:80]}' leads out of the archive.")
        if member.flag_bits & 1:
            raise RelatumError(f"{name} is locked with a password. Unzip it, and choose the table inside.")
        if member.file_size > max(_HARMLESS_BYTES, MAX_RATIO * member.compress_size):
            raise RelatumError(f"{name} is refused: {member.filename[:80]} unpacks to over {MAX_RATIO} times its size.")


def member_bytes(archive: ZipFile, member: str, limit: int = MAX_FILE_BYTES) -> bytes:
    name = Path(archive.filename or "").name
    if member not in archive.namelist():
        raise RelatumError(f"{name} is incomplete: it lacks {member[:80]}.")
    if (size := archive.getinfo(member).file_size) > limit:
        raise RelatumError(f"{name} is too large: {member} unpacks to more than {limit // 1024**2:,} MB.")
    with archive.open(member) as file:
        return file.read(size + 1)  # A size that lies then fails the checksum, and fills no memory.
