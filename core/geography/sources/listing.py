"""What every source gives."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...progress import Progress
from ...tables.table import Row, Table, cell_text


class Listing(NamedTuple):
    """A row under the headers that `read_entries` recognises."""

    name: str
    variants: str
    latitude: str
    longitude: str
    featureType: str
    country: str
    stateProvince: str
    county: str
    source: str
    sourceID: str
    footprintWKT: str = ""


class Download(NamedTuple):
    path: str
    """Under the source's address."""
    extra: str = ""
    """What is lost without this file, if the gazetteer can do without it."""


class Source(NamedTuple):
    name: str
    attribution: str
    address: str
    downloads: Callable[[str], list[Download]]
    """The files of a region, with the main one first."""
    recognises: Callable[[Table], bool]
    rows: Callable[[Table, Sequence[Table], Progress], Iterator[Row]]
    """From the main table and any extra ones."""


def has_columns(table: Table, *names: str) -> bool:
    return {name.lower() for name in names} <= {name.lower() for name in table.header}


def named_rows(table: Table, progress: Progress) -> Iterator[tuple[Row, dict[str, str]]]:
    """Each row with its cells by their headers in lower case."""
    header = [name.lower() for name in table.header]
    for row in progress.track(table.rows, table.size):
        yield row, dict(zip(header, map(cell_text, row.cells), strict=False))


def joined_variants(name: str, others: Iterable[str]) -> str:
    """With a bar at the end, so that a lone name with a comma stays whole."""
    return "".join(f"{other}|" for other in dict.fromkeys(others) if other and other != name)
