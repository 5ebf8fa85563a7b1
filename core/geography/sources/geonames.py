"""GeoNames' country files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...errors import RelatumError
from ...progress import Progress
from ...tables.readers.headerless import GEONAMES, GEONAMES_ALTERNATES, GEONAMES_AREAS
from ...tables.table import Row, Table
from .listing import Download, Listing, Source, has_columns, joined_variants, named_rows

_NOT_LANGUAGES = frozenset({"link", "post", "iata", "icao", "faac", "wkdt", "unlc", "tcid"})
# In GNIS's words, so that one vocabulary serves both. Any other code stays as it is.
_CLASSES = {"P": "Populated Place", "A": "Civil"}
_CODES_OF_TYPES = {
    "Stream": "STM STMA STMC STMD STMI STMIX STMQ STMS STMSB STMX",
    "Lake": "LK LKC LKI LKN LKNI LKO LKOI LKS LKSB LKSC LKSI LKSN LKSNI LKX",
    "Reservoir": "RSV RSVI",
    "Range": "MTS HLLS",
    "Summit": "MT PK PKS HLL",
    "Ridge": "RDGE",
    "Valley": "VAL VALG VALS VALX CNYN",
    "Gap": "PASS",
    "Island": "ISL ISLET ISLF ISLM ISLS ISLT ISLX",
    "Bay": "BAY BAYS",
    "Beach": "BCH BCHS",
    "Cape": "CAPE PT PTS",
    "Spring": "SPNG",
    "Falls": "FLLS FLLSX",
}
_TYPES = {code: feature_type for feature_type, codes in _CODES_OF_TYPES.items() for code in codes.split()}


def _downloads(country: str) -> list[Download]:
    if not re.fullmatch("[A-Z]{2}", country):
        raise RelatumError("GeoNames needs a country's two-letter code as the region, such as NZ, MX or AU.")
    return [
        Download(f"{country}.zip"),
        Download(f"alternatenames/{country}.zip", "some historical names"),
        Download("admin1CodesASCII.txt", "the names of states"),
        Download("admin2Codes.txt", "the names of counties"),
    ]


def _rows(main: Table, extras: Sequence[Table], progress: Progress) -> Iterator[Row]:
    areas: dict[str, str] = {}
    names: dict[str, list[str]] = defaultdict(list)
    codes: dict[str, set[str]] = defaultdict(set)
    for table in extras:
        if table.header not in (GEONAMES_AREAS, GEONAMES_ALTERNATES):
            raise RelatumError(f"{table.name} is neither GeoNames' alternate names nor its admin codes.")
        for _, cells in named_rows(table, progress.part(0, 0)):
            if "areacode" in cells:
                areas[cells["areacode"]] = cells["areaname"]
            elif cells["language"] in _NOT_LANGUAGES:
                codes[cells["geonameid"]].add(cells["alternatename"])
            else:
                names[cells["geonameid"]].append(cells["alternatename"])
    for row, cells in named_rows(main, progress):
        key, code, state = cells["geonameid"], cells["featurecode"], f"{cells['countrycode']}.{cells['admin1']}"
        listed = (name for name in cells["alternatenames"].split(",") if name not in codes.get(key, ()))
        yield row._replace(
            cells=Listing(
                cells["name"],
                joined_variants(cells["name"], [*listed, *names.get(key, ())]),
                cells["latitude"],
                cells["longitude"],
                _CLASSES.get(cells["class"]) or _TYPES.get(code, code),
                cells["countrycode"],
                areas.get(state, ""),
                areas.get(f"{state}.{cells['admin2']}", ""),
                "GeoNames",
                key,
            )
        )


SOURCE = Source(
    "GeoNames",
    "GeoNames (geonames.org), CC BY 4.0",
    "https://download.geonames.org/export/dump/",
    _downloads,
    lambda table: has_columns(table, *GEONAMES),
    _rows,
)
