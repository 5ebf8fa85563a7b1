"""The US Geographic Names Information System. Mines, schools, camps and the like are only in its archive of 2021."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from ...errors import RelatumError
from ...progress import Progress
from ...tables.coordinates import parse_number
from ...tables.table import Row, Table, cell_text
from .listing import Download, Listing, Source, has_columns, joined_variants, named_rows


def _downloads(state: str) -> list[Download]:
    if not re.fullmatch("[A-Z]{2}", state):
        raise RelatumError("GNIS needs a state's two-letter code as the region, such as CA or KS.")
    return [
        Download(f"DomesticNames/DomesticNames_{state}_Text.zip"),
        Download(f"Archive/MainDomestic/{state}_Features_20210825.txt", "the names dropped in 2021"),
        Download("Topical/AllNames_National_Text.zip", "variant names"),
    ]


def _has_places(table: Table) -> bool:
    return has_columns(table, "feature_id", "feature_name", "prim_lat_dec", "prim_long_dec")


def _rows(main: Table, extras: Sequence[Table], progress: Progress) -> Iterator[Row]:
    for table in extras:
        if not has_columns(table, "feature_id", "feature_name"):
            raise RelatumError(f"{table.name} is neither GNIS's archive nor its list of all names.")
    # Today's file is read first, whichever was given first, so that its names and positions prevail.
    tables = sorted([main, *extras], key=lambda table: (not _has_places(table), not has_columns(table, "state_name")))
    tables = [replace(one, rows=list(one.rows)) if isinstance(one.rows, Iterator) else one for one in tables]
    unwritten, variants = _names(tables, progress.part(0, 0.2))
    states: dict[str, str] = {}
    for table, part in progress.part(0.2, 1).shares(list(filter(_has_places, tables))):
        for row, cells in named_rows(table, part):
            key = cells["feature_id"]
            if not key or unwritten.pop(key, None) is not None:
                yield row._replace(cells=_listing(cells, variants.get(key, ()), states))


def _names(tables: Sequence[Table], progress: Progress) -> tuple[dict[str, str], dict[str, list[str]]]:
    """By feature ID, each place's name, and its other names. Nothing else of the files is held in memory."""
    names: dict[str, str] = {}
    variants: dict[str, list[str]] = defaultdict(list)
    for table, part in progress.shares(tables):
        header, has_places = [name.lower() for name in table.header], _has_places(table)
        id_and_name = itemgetter(header.index("feature_id"), header.index("feature_name"))
        for row in part.track(table.rows, table.size):
            key, name = map(cell_text, id_and_name(row.cells))
            if has_places and key:
                names.setdefault(key, name)
            if names.get(key, name) != name:
                variants[key].append(name)
    return names, variants


def _listing(cells: dict[str, str], variants: Sequence[str], states: dict[str, str]) -> Listing:
    """The archive has only a state's codes, so `states` learns their names from today's file."""
    number = cells.get("state_numeric", "")
    state = cells.get("state_name") or states.get(number) or cells.get("state_alpha", "")
    states.setdefault(number, state)
    ends = [parse_number(cells.get(f"{end}_{axis}_dec")) for end in ("prim", "source") for axis in ("long", "lat")]
    return Listing(
        cells["feature_name"],
        joined_variants(cells["feature_name"], variants),
        cells["prim_lat_dec"],
        cells["prim_long_dec"],
        cells.get("feature_class", ""),
        "US",
        state,
        cells.get("county_name", ""),
        "GNIS" if "state_name" in cells else "GNIS 2021 archive",
        cells["feature_id"],
        # A stream's or valley's point is its mouth. The line to its head stands in for its course.
        "LINESTRING ({} {}, {} {})".format(*ends) if all(ends) and ends[:2] != ends[2:] else "",
    )


SOURCE = Source(
    "GNIS",
    "Geographic Names Information System, U.S. Geological Survey, public domain",
    "https://prd-tnm.s3.amazonaws.com/StagedProducts/GeographicNames/",
    _downloads,
    _has_places,
    _rows,
)
