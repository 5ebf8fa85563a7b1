"""The rest of a record's label, which a person needs and the engine does not."""

import re
from typing import NamedTuple

from ..specimens.taxa import NAME_ROLES
from ..tables.cells import Cells
from ..tables.columns import Roles, find_columns
from ..tables.record_set import Keys, Texts, combined
from ..tables.table import cell_text

# Where several columns may say it, the first that is filled is taken.
_COLUMNS = {
    "catalogue_number": ("catalogNumber", "catalogueNumber", "accessionNumber", "barcode", "numeroCatalogo"),
    "number": ("recordNumber", "collectorNumber", "collectionNumber", "fieldNumber", "numeroColecta"),
    "verbatim_date": ("verbatimEventDate",),
    "taxon": (*NAME_ROLES["taxon"], *NAME_ROLES["species"], *NAME_ROLES["verbatim taxon"], *NAME_ROLES["genus"]),
    "verbatim_elevation": ("verbatimElevation", "verbatimAltitude"),
    "link": ("references", "occurrenceDetails", "recordURL", "url", "link", "occurrenceID"),
}
# And here all are.
_JOINED = {
    "habitat": ("habitat", "substrate", "ambiente", "vegetacion", "vegetation"),
    "verbatim_coordinates": ("verbatimCoordinates", "verbatimLatitude", "verbatimLongitude", "verbatimSRS"),
}
_ROLES: Roles = {heading: (heading,) for headings in (_COLUMNS | _JOINED).values() for heading in headings}
_WEB_ADDRESS = re.compile(r"(?i)https?://\S+")
YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?=\d{4}$|\D|$)")


class Label(NamedTuple):
    record_id: str
    catalogue_number: str = ""
    collector: str = ""
    number: str = ""
    date: str = ""
    year: str = ""
    taxon: str = ""
    elevation: str = ""
    habitat: str = ""
    verbatim_coordinates: str = ""
    link: str = ""
    """A web address, or ""."""
    country: str = ""
    state: str = ""
    county: str = ""
    municipality: str = ""
    island: str = ""


def label_columns(cells: Cells, keys: Keys) -> dict[str, Texts]:
    """What some rows' cells add to their records. The keys are in order."""
    found = find_columns(cells.header, _ROLES)

    def columns(headings: tuple[str, ...]) -> list[Texts]:
        present = [found[heading] for heading in headings if found.get(heading) in cells.columns]
        written = [Texts.of(cells.take(at, keys).to_pylist()).changed(cell_text) for at in present]
        return written or [Texts.empty(len(keys))]

    written = {field: columns(headings) for field, headings in _COLUMNS.items()}
    written["link"] = [column.without(lambda text: not _WEB_ADDRESS.fullmatch(text)) for column in written["link"]]
    return {field: Texts.first_filled(own) for field, own in written.items()} | {
        field: combined(columns(headings), lambda *texts: "; ".join(filter(None, texts)))
        for field, headings in _JOINED.items()
    }


def label_in(row: dict[str, str]) -> Label:
    """From a record's columns, with its `label_columns`."""
    date = row["date"] or row["verbatim_date"]
    year, elevation = YEAR.search(date), row["verbatim_elevation"] or row["stated_elevation"]
    cells = row | {"date": date, "year": year[0] if year else "", "elevation": elevation}
    return Label._make(cells[field] for field in Label._fields)
