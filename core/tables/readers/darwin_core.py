"""Darwin Core Archives.

python-dwca-reader is not used: it fails on iDigBio's archives, which can have no core, and on Specify's line endings.
"""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple
from xml.etree import ElementTree  # nosec B405: see _descriptor
from zipfile import ZipFile

from ...errors import RelatumError
from ..columns import POSITION_ROLES, find_columns
from ..table import MAX_COLUMNS, Row, Table, require_width
from .delimited import delimited_rows, text_lines
from .encodings import decode
from .zips import damaged, member_bytes

_MAX_DESCRIPTOR_BYTES = 5 * 1024**2


class _Field(NamedTuple):
    name: str
    column: int | None
    default: str


def read_darwin_core(name: str, archive: ZipFile, descriptor: str) -> Table:
    """The occurrences. Where they extend events or taxa, each also gets the columns of its event or taxon."""
    root = _descriptor(name, archive, descriptor)
    core = root.find("{*}core")
    sections = [*root.findall("{*}core"), *root.findall("{*}extension")]
    occurrences = [section for section in sections if _term(section.get("rowType", "")) == "Occurrence"]
    if not occurrences and core is None:
        raise RelatumError(f"{name} has no table of occurrences: its meta.xml lists none.")
    # iDigBio's first table is in lower case and lacks the coordinate columns and the marks on withheld records.
    section = max(occurrences or [core], key=lambda section: _has_latitude(name, section))
    table = _table(name, archive, posixpath.dirname(descriptor), section)
    if core is None or section is core or core in occurrences:
        return table
    return _joined(table, _table(name, archive, posixpath.dirname(descriptor), core))


def _descriptor(name: str, archive: ZipFile, member: str) -> Any:
    text = decode(f"{member} in {name}", member_bytes(archive, member, _MAX_DESCRIPTOR_BYTES))
    if "<!ENTITY" in text:
        raise RelatumError(f"{name} is refused: its meta.xml defines XML entities.")
    try:
        return ElementTree.fromstring(text)  # nosec B314
    except ElementTree.ParseError as error:
        raise damaged(f"{member} in {name}", error) from error


def _term(uri: str) -> str:
    return re.split("[/#:]", uri.strip())[-1]


def _fields(name: str, section: Any) -> list[_Field]:
    """The column that links tables comes first, as `id` or `coreid`."""
    fields: list[_Field] = []
    for element in section:
        tag, index = element.tag.rpartition("}")[2].lower(), element.get("index", "").strip()
        if tag not in ("id", "coreid", "field"):
            continue
        if index and not (index.isdecimal() and int(index[:9]) < MAX_COLUMNS):
            raise RelatumError(f"{name} is damaged: its meta.xml gives '{index[:20]}' as a column's index.")
        field = _Field(_term(element.get("term", tag)), int(index) if index else None, element.get("default", ""))
        fields.insert(len(fields) if tag == "field" else 0, field)
    return fields


def _has_latitude(name: str, section: Any) -> bool:
    return "latitude" in find_columns([field.name for field in _fields(name, section)], POSITION_ROLES)


def _table(name: str, archive: ZipFile, folder: str, section: Any) -> Table:
    fields = _fields(name, section)
    separator = section.get("fieldsTerminatedBy", ",").replace("\\t", "\t")
    skipped = section.get("ignoreHeaderLines", "0")
    if len(separator) != 1 or not skipped.isdecimal():
        raise RelatumError(f"{name} is damaged: its meta.xml gives no usable separator or count of header lines.")
    above, is_quoted = int(skipped), section.get("fieldsEnclosedBy") != ""
    locations = [(location.text or "").strip() for location in section.findall("{*}files/{*}location")]
    members = [posixpath.normpath(posixpath.join(folder, location)) for location in locations]
    files = [text_lines(_text(one, member_bytes(archive, one), section.get("encoding", ""))) for one in members]
    headings = files[0][0].rstrip("\r\n").split(separator) if above and files and files[0] else []
    width = max([len(headings), *((field.column or 0) + 1 for field in fields)])
    require_width(name, width)
    # A file may have columns that meta.xml leaves out.
    mapped = {field.column for field in fields}
    fields += [_Field(heading.strip('"'), at, "") for at, heading in enumerate(headings) if at not in mapped]
    parts = [
        delimited_rows(member, lines[above:], above, separator, [""] * width, is_quoted)
        for member, lines in zip(members, files, strict=True)
    ]
    rows = _mapped(chain(*parts), fields, width)
    return Table(name, [field.name for field in fields], rows, sum(map(len, files)))


def _text(member: str, content: bytes, declared: str) -> str:
    """Symbiota declares Latin-1 for files in UTF-8 and others the reverse, so only a rarer encoding is believed."""
    if re.fullmatch(r"(?i)|utf.*|iso.?8859.1|latin.?1|(windows|cp).?1252", declared):
        return decode(member, content)
    try:
        return content.decode(declared)
    except (LookupError, UnicodeError) as error:
        raise damaged(member, error) from error


def _mapped(rows: Iterator[Row], fields: list[_Field], width: int) -> Iterator[Row]:
    for row in rows:
        cells = [default if at is None else row.cells[at] or default for _, at, default in fields]
        yield row._replace(cells=[*cells, *row.cells[width:]])


def _joined(extension: Table, core: Table) -> Table:
    header = [*extension.header, *(name for name in core.header[1:] if name not in extension.header)]
    targets = [header.index(name) for name in core.header[1:]]

    def rows() -> Iterator[Row]:
        parents = {row.cells[0]: row for row in core.rows}
        for row in extension.rows:
            own = len(extension.header)
            cells, parent = [*row.cells[:own], *[""] * (len(header) - own), *row.cells[own:]], parents.get(row.cells[0])
            for target, cell in zip(targets, parent.cells[1:] if parent else (), strict=False):
                cells[target] = cells[target] or cell
            yield row._replace(cells=cells, fault=row.fault or (parent.fault if parent else ""))

    return Table(extension.name, header, rows(), extension.size)
