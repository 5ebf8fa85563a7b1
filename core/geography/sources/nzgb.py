"""The New Zealand Gazetteer, which has a row for each name of a place."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...errors import RelatumError
from ...progress import Progress
from ...tables.table import Row, Table
from .listing import Download, Listing, Source, has_columns, joined_variants, named_rows


def _standing(status: str) -> int:
    """Lower for the name that a place should go by. Replaced names are kept, because old labels use them."""
    if status.endswith(("Replaced", "Discontinued")):
        return 2
    return 0 if status.startswith("Official") else 1


def _rows(main: Table, extras: Sequence[Table], progress: Progress) -> Iterator[Row]:
    if extras:
        raise RelatumError("The NZGB Gazetteer is one file, and takes no extra files.")
    places = defaultdict(list)
    for row, cells in named_rows(main, progress):
        is_whole = cells["feat_id"] and cells["name"] and not row.fault
        places[cells["feat_id"] if is_whole else row.number].append((row, cells))
    for names in places.values():
        row, cells = min(names, key=lambda name: (not name[1]["crd_latitude"], _standing(name[1].get("status", ""))))
        district = cells.get("land_district", "")
        yield row._replace(
            cells=Listing(
                cells["name"],
                joined_variants(cells["name"], (other["name"] for _, other in names)),
                cells["crd_latitude"],
                cells["crd_longitude"],
                cells.get("feat_type", ""),
                "NZ" if district else "",  # Antarctic and undersea names have no district.
                district,
                "",
                "NZGB",
                cells["feat_id"],
            )
        )


SOURCE = Source(
    "NZGB",
    "New Zealand Gazetteer, New Zealand Geographic Board Ngā Pou Taunaha o Aotearoa, CC BY 4.0",
    "https://gazetteer.linz.govt.nz/",
    lambda region: [Download("gaz.csv")],
    lambda table: has_columns(table, "feat_id", "name", "crd_latitude", "crd_longitude"),
    _rows,
)
