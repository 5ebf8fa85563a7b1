"""Turns a gazetteer's own files, from disk or from its site, into entries."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..errors import RelatumError
from ..progress import Progress
from ..tables.readers.files import read_table
from ..tables.table import Row, SkippedRow, Table
from ..web import Fetch, Unreachable, checked_address
from .entries import GAZETTEER_ROLES, Entry, read_entries
from .sources import geonames, gnis, nzgb, openstreetmap
from .sources.gnis_files import streamed
from .sources.listing import Listing, Source

SOURCES = {source.name: source for source in (geonames.SOURCE, nzgb.SOURCE, gnis.SOURCE)}
_ATTRIBUTIONS = {name: source.attribution for name, source in SOURCES.items()} | {
    openstreetmap.NAME: openstreetmap.ATTRIBUTION
}

_ROWS_AT_ONCE = 20_000


class Imported(NamedTuple):
    entries: Iterable[Entry]
    """A published gazetteer's are made as they are asked for, once only."""
    skipped: list[SkippedRow]
    """Complete when the entries are."""
    credits: list[str]


def attribution(entry: Entry) -> str:
    return _ATTRIBUTIONS.get(entry.source.partition(" ")[0], "")


def import_tables(main: Table, extras: Sequence[Table], name_column: str, progress: Progress) -> Imported:
    """A published gazetteer is known by its columns. Any other table needs only names and positions."""
    source = next((source for source in SOURCES.values() if source.recognises(main)), None)
    if source is not None:
        skipped: list[SkippedRow] = []
        return Imported(
            _entries(main.name, source.rows(main, extras, progress), skipped), skipped, [source.attribution]
        )
    if extras:
        raise RelatumError(f"Extra files go with a GeoNames or GNIS file, and {main.name} is neither.")
    entries, skipped = read_entries(main, name_column, progress)
    return Imported(entries, skipped, sorted(set(map(attribution, progress.watch(entries))) - {""}))


def _entries(name: str, rows: Iterator[Row], skipped: list[SkippedRow]) -> Iterator[Entry]:
    """A batch at a time. The last few rows join the batch before, lest a few bad ones pass for a file of no use."""
    ahead = list(islice(rows, _ROWS_AT_ONCE))
    while True:
        batch, ahead = ahead, list(islice(rows, _ROWS_AT_ONCE))
        is_last = len(ahead) < _ROWS_AT_ONCE
        entries, unusable = read_entries(Table(name, Listing._fields, chain(batch, ahead) if is_last else batch))
        skipped += unusable
        yield from entries
        if is_last:
            return


@contextmanager
def downloaded(source: Source, region: str, server: str, fetch: Fetch, progress: Progress) -> Iterator[Imported]:
    """The files last as long as the `with` block.

    `server` is a mirror laid out like the source's own site, or "" for that site.
    """
    base, files, tables = checked_address(server or source.address), source.downloads(region), []
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for file, part in progress.part(0, 0.6).shares(files):
            address = f"{base}/{file.path}"
            progress.inform(f"Downloading {address}")
            try:
                reply = fetch(address, part)
            except Unreachable as error:
                raise RelatumError(
                    f"{address} could not be downloaded: {error}. Any earlier copy is unchanged. Check the connection, "
                    "or fetch the file in a browser and use 'Import a gazetteer'."
                ) from error
            if reply.status == 404 and file.extra:
                progress.warn(f"The site has no {file.path}, so the gazetteer lacks {file.extra}.")
                continue
            if reply.status != 200:
                advice = f"Is {region} the right code?" if region and reply.status in (403, 404) else "Try again later."
                raise RelatumError(
                    f"{address} answered with HTTP {reply.status}. {advice} Any earlier copy is unchanged."
                )
            path = Path(folder, file.path.replace("/", "-"))
            path.write_bytes(reply.body)
            tables.append(progress.wait_for(partial(_opened, path)))
        if not source.recognises(tables[0]):
            raise RelatumError(f"{base}/{files[0].path} is not a file of {source.name}. Any earlier copy is unchanged.")
        yield import_tables(tables[0], tables[1:], "", progress.part(0.6, 1))


def _opened(path: Path) -> Table:
    return streamed(path) or read_table(path, GAZETTEER_ROLES)
