"""The US Geographic Names Information System. Mines, schools, camps and the like are only in its archive of 2021."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...errors import RelatumError
from ...progress import Progress
from ...tables.coordinates import parse_number
from ...tables.table import Row, Table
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
    places: dict[str, Row] = {}
    names: dict[str, list[str]] = defaultdict(list)
    states: dict[str, str] = {}
    # Today's file is read first, whichever was given first, so that its names and positions prevail.
    tables = sorted([main, *extras], key=lambda table: (not _has_places(table), not has_columns(table, "state_name")))
    for table, part in progress.shares(tables):
        has_places = _has_places(table)
        for row, cells in named_rows(table, part):
            key = cells["feature_id"] or f"{table.name} {row.number}"
            if key in places:
                names[key].append(cells["feature_name"])
            elif has_places:
                places[key] = row._replace(cells=_listing(cells, states))
    for key, row in places.items():
        listing = Listing(*row.cells)
        yield row._replace(cells=listing._replace(variants=joined_variants(listing.name, names.get(key, ()))))


def _listing(cells: dict[str, str], states: dict[str, str]) -> Listing:
    """The archive has only a state's codes, so `states` learns their names from today's file."""
    number = cells.get("state_numeric", "")
    state = cells.get("state_name") or states.get(number) or cells.get("state_alpha", "")
    states.setdefault(number, state)
    ends = [parse_number(cells.get(f"{end}_{axis}_dec")) for end in ("prim", "source") for axis in ("long", "lat")]
    return Listing(
        cells["feature_name"],
        "",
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
