"""Opens a table in any of the file formats that the engine reads itself."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from ...errors import RelatumError
from ..columns import Roles
from ..table import DELIMITED_SUFFIXES, WORKBOOK_SUFFIXES, Table
from .darwin_core import read_darwin_core
from .delimited import parse_delimited, read_delimited
from .encodings import decode
from .workbooks import read_workbook
from .zips import member_bytes, opened_zip

_NOT_DATA = re.compile(r"(?i)(^|/)(\.|__macosx/|(readme|citations?|rights|headings|licen[cs]e|doi)\.\w+$)")


def read_table(path: Path, roles: Roles, also_wanted: Iterable[str] = (), part: str = "", encoding: str = "") -> Table:
    """`part` names a sheet of a workbook, or a file in a ZIP."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return read_workbook(path, roles, also_wanted, part)
    if path.suffix.lower() != ".zip":
        return read_delimited(path, roles, also_wanted, encoding)
    with opened_zip(path) as archive:
        members = [member for member in archive.namelist() if not _NOT_DATA.search(member)]
        if descriptors := [member for member in members if PurePosixPath(member).name == "meta.xml"]:
            return read_darwin_core(path.name, archive, min(descriptors, key=len))
        tables = [member for member in members if PurePosixPath(member).suffix.lower() in DELIMITED_SUFFIXES]
        tables = [part] if part in tables else tables
        if len(tables) != 1:
            held = f"several tables ({', '.join(tables[:5])})" if tables else "no CSV or text table"
            raise RelatumError(f"{path.name} holds {held}. Unzip it, and choose the file that you want.")
        return parse_delimited(path.name, decode(tables[0], member_bytes(archive, tables[0])), roles, also_wanted)
