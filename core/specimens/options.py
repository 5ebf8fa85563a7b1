"""The columns of a table of specimens, the user's choices in reading it, and the summary of rows passed over."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from ..settings import AUTO_LANGUAGE
from ..tables.columns import ADMIN_ROLES, POSITION_ROLES, Roles
from ..tables.marks import Marked
from ..tables.table import SkippedRow
from .exclusions import EXCLUSION_ROLES
from .sensitive import SensitiveTaxa

MAX_DESCRIPTION_CHARACTERS = 5_000

OTHER_AREA_ROLES: Roles = {
    "higher geography": ("higherGeography", "geography", "higherGeog", "higher_geog", "geografiaSuperior"),
    "other country": ("countryCode", "verbatimCountry", "countryName", "pays", "land", "staat", "nation"),
    "other state": ("verbatimStateProvince", "provinceState", "stateOrProvince", "stateTerritory", "estadoProvincia",
                    "uf", "departamento", "department", "departement", "bundesland", "kanton", "admin1", "majorArea"),
    "other county": ("verbatimCounty", "countyParish", "parish", "condado", "kreis", "landkreis", "admin2",
                     "minorArea"),
}  # fmt: skip
"""These fill in a country, state or county that is not stated. Decisions are keyed by the `ADMIN_ROLES` alone."""
DEPTH_ROLES: Roles = {
    "depth": ("minimumDepthInMeters", "minimumDepth", "minDepth", "depth", "depthInMeters", "verbatimDepth",
              "profundidad", "profundidade", "profondeur", "tiefe"),
    "greatest depth": ("maximumDepthInMeters", "maximumDepth", "maxDepth"),
}  # fmt: skip
ELEVATION_ROLES: Roles = {
    "elevation": ("minimumElevationInMeters", "minimumElevation", "minElevation", "minElev", "elevMin", "elevationMin",
                  "minimumAltitude", "minAltitude", "altMin", "altitudeMin", "altitudMinima", "altitudeMinima",
                  "elevation", "elevationInMeters", "elevationInFeet", "elevationM", "elevationFt", "elev", "elevM",
                  "elevFt", "altitude", "altitudeM", "altitudeFt", "alt", "altM", "altitud", "elevacion", "elevacao",
                  "hohe", "hoehe", "meereshohe", "lowestElevationInMeters"),
    "highest elevation": ("maximumElevationInMeters", "maximumElevation", "maxElevation", "maxElev", "elevMax",
                          "elevationMax", "maximumAltitude", "maxAltitude", "altMax", "altitudeMax", "altitudMaxima",
                          "altitudeMaxima", "highestElevationInMeters"),
    "verbatim elevation": ("verbatimElevation", "verbatimAltitude"),
    "elevation precision": ("elevationAccuracy", "elevationPrecisionInMeters"),
    "elevation unit": ("elevationUnit", "elevationUnits", "elevUnit", "elevUnits", "altitudeUnit", "altitudeUnits",
                       "altUnit", "originalElevationUnit", "orig_elev_units"),
}  # fmt: skip
SPECIMEN_ROLES: Roles = {
    "locality": ("locality", "localidad", "localityDescription", "specificLocality", "spec_locality", "localityName",
                 "descripcionLocalidad"),
    "verbatim": ("verbatimLocality", "standardLocality", "location", "description", "descripcion"),
    "remarks": ("occurrenceRemarks",),  # Claims the name that a shapefile would share with occurrenceID.
    "id": ("occurrenceID", "recordID"),
    "other id": ("gbifID", "catalogNumber", "accessionNumber", "id", "coreid", "idEjemplar"),
    "has id": ("hasRecordID",),
    **POSITION_ROLES,
    "uncertainty": ("coordinateUncertaintyInMeters", "coordinateUncertainty", "uncertainty", "incertidumbre"),
    **ADMIN_ROLES,
    "municipality": ("municipality", "municipalidad", "town", "city", "nearestTown", "ciudad", "cidade", "commune",
                     "comuna", "ville", "gemeinde"),
    "island": ("island", "islandName", "isla", "ilha", "ile", "insel"),
    **OTHER_AREA_ROLES,
    **ELEVATION_ROLES,
    **DEPTH_ROLES,
    "collector": ("recordedBy", "collector", "collectors", "colector"),
    "date": ("eventDate", "collectionDateISO", "collectionDate", "date", "fechaColecta", "fecha", "year",
             "anioColecta"),
    **EXCLUSION_ROLES,
    "taxon codes": ("taxonCodes",),
}  # fmt: skip


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """The user's choice of header for any of the roles in `SPECIMEN_ROLES`."""
    use_withheld: bool = False
    sensitive: SensitiveTaxa | None = None
    """Records of these taxa, and whatever rests on them, count as withheld."""
    language: str = AUTO_LANGUAGE
    """Of the descriptions."""

    def is_protected(self, marked: Marked) -> bool:
        return marked.withheld or bool(self.sensitive and self.sensitive.may_cover(marked.taxa))


def summarise(skipped: list[SkippedRow]) -> str:
    return f"Skipped {len(skipped):,} {'row' if len(skipped) == 1 else 'rows'}; {reasons(skipped)}."


def reasons(skipped: list[SkippedRow]) -> str:
    """The count, and the first few rows, for each reason."""
    parts = []
    for reason, count in Counter(row.reason for row in skipped).most_common():
        known = (row for row in skipped if row.reason == reason and (row.record_id or row.number is not None))
        examples = ", ".join(islice((row.record_id or f"row {row.number}" for row in known), 5))
        parts.append(f"{reason}: {count:,}" + (f" ({examples}{', …' if count > 5 else ''})" if examples else ""))
    return "; ".join(parts)
