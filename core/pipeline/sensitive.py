"""Generalises the records of sensitive taxa for sharing. Coordinates are rounded, never randomised."""

import math
import re
from collections.abc import Sequence

from ..errors import RelatumError
from ..georeference.calculator import coordinate_doubt
from ..names.folding import fold
from ..records.columns import Roles, describe_header, find_columns
from ..records.coordinates import parse_number
from ..records.table import Table, cell_text

TAXON_ROLES: Roles = {
    "name": ("scientificName", "taxon", "taxonName", "taxonName_C1", "name", "nombreCientifico"),
    "species": ("species", "especie"),
    "accepted": ("acceptedNameUsage", "acceptedScientificName", "preferredName_C1"),
    "verbatim": ("verbatimScientificName",),
    "genus": ("genus", "genero"),
    "epithet": ("specificEpithet",),
    "family": ("family", "familia", "family_C1"),
}
LIST_ROLES: Roles = {
    **TAXON_ROLES,
    "precision": ("precision", "degrees", "generalisation", "generalization"),
    "category": ("category",),
}
# Everything else is withheld, since any free text or any other coordinate column may give the site away.
_SHAREABLE_TERMS = """occurrenceID id gbifID recordId catalogNumber otherCatalogNumbers accessionNumber institutionCode
collectionCode basisOfRecord kingdom phylum class order taxonRank scientificNameAuthorship infraspecificEpithet
identifiedBy typeStatus recordedBy recordNumber eventDate year month day country countryCode stateProvince
geodeticDatum georeferencedBy georeferencedDate georeferenceVerificationStatus"""
SHAREABLE: Roles = {**TAXON_ROLES, **{term: (term,) for term in _SHAREABLE_TERMS.split()}}
_CATEGORY_DEGREES = {1: 1.0, 2: 0.1, 3: 0.01, 4: 0.001}
_RANK_WORDS = frozenset({"var", "subsp", "ssp", "f", "forma", "cf", "aff", "x"})


def _words(name: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"[^\W\d_]+", fold(name)) if word not in _RANK_WORDS)


def _latin(name: str) -> tuple[str, ...]:
    """Without the authors, who start with a capital or a bracket where the name is in the usual case."""
    words = re.sub(r"\([^)]*\)", " ", name).split()
    if name.isupper() or (name.istitle() and len(words) == 2 and "." not in name):
        return _words(" ".join(words[:2]))
    return _words(
        " ".join([*words[:1], *(word for word in words[1:] if word[0].islower() and word not in ("ex", "et"))])
    )


class SensitiveTaxa:
    """A listed genus covers its species, and a listed species its varieties."""

    def __init__(self, table: Table, default_degrees: float) -> None:
        columns = find_columns(table.header, LIST_ROLES)
        if not columns.keys() & TAXON_ROLES.keys():
            raise RelatumError(f"{table.name} has no scientificName column. {describe_header(table.header)}")
        self._degrees: dict[tuple[str, ...], float] = {}
        for row in table.rows:
            cells = {role: text for role, at in columns.items() if (text := cell_text(row.cells[at]))}
            degrees = default_degrees
            if "precision" in cells or "category" in cells:
                by_category = _CATEGORY_DEGREES.get(int(parse_number(cells.get("category")) or 0))
                degrees = parse_number(cells.get("precision", "").rstrip("° ")) or by_category or 0
            names = _names(cells)
            if row.fault or not names or not 0 < degrees <= 10:
                raise RelatumError(
                    f"{table.name}, row {row.number}: it needs a name, and a precision up to 10 degrees or a "
                    "category from 1 to 4."
                )
            # Matching on the species errs toward hiding: a variety is often filed under its species alone.
            name = _latin(names[0])[:2]
            self._degrees[name] = max(degrees, self._degrees.get(name, 0))

    def degrees_for(self, cells: Sequence[object], columns: dict[str, int]) -> float | None:
        names = _names({role: cell_text(cells[at]) for role, at in columns.items()})
        prefixes = (words[:length] for name in names for words in (_words(name), _latin(name)) for length in (1, 2))
        return max((self._degrees[prefix] for prefix in prefixes if prefix in self._degrees), default=None)


def _names(cells: dict[str, str]) -> list[str]:
    binomial = f"{cells.get('genus', '')} {cells.get('epithet', '')}".strip()
    return list(
        filter(
            None,
            [*(cells.get(role) for role in ("name", "species", "accepted", "verbatim")), binomial, cells.get("family")],
        )
    )


def generalised(latitude: float, longitude: float, uncertainty_m: float | None, degrees: float) -> dict[str, object]:
    """The radius grows by the cell's diagonal and is rounded up, so that it tells nothing of where in the cell."""
    latitude, longitude = (round(round(value / degrees) * degrees, 6) for value in (latitude, longitude))
    diagonal = coordinate_doubt(min(abs(latitude), 89.9), degrees) * 1000
    return {
        "decimalLatitude": latitude,
        "decimalLongitude": longitude,
        "coordinateUncertaintyInMeters": math.ceil(diagonal * math.ceil((uncertainty_m or 0) / diagonal + 0.5)),
        "coordinatePrecision": degrees,
    }
