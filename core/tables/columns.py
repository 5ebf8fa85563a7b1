"""Recognises columns by their names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from ..errors import RelatumError
from ..folding import fold
from .position_headings import standard_headings

Roles = Mapping[str, Sequence[str]]
"""For each role, the headers that can fill it, best first."""

POSITION_ROLES: Roles = {
    "latitude": ("decimalLatitude", "latitude", "lat", "latitud", "latitudDecimal", "latDD", "decLat", "latitudeDD",
                 "latDec", "prim_lat_dec", "crd_latitude", "latitude1", "latitudeWGS84", "latDeg", "latDegrees",
                 "latitudeDegrees", "latitudGrados", "anyLatitude", "y", "verbatimLatitude"),
    "longitude": ("decimalLongitude", "longitude", "lon", "long", "lng", "longitud", "longitudDecimal", "lonDD",
                  "longDD", "decLong", "longitudeDD", "longDec", "lonDec", "prim_long_dec", "crd_longitude",
                  "longitude1", "longitudeWGS84", "longDeg", "lonDeg", "longDegrees", "longitudeDegrees",
                  "longitudGrados", "anyLongitude", "x", "verbatimLongitude"),
    "latitude minutes": ("latMin", "latMinutes", "latitudeMin", "latitudeMinutes", "latitudMinutos"),
    "latitude seconds": ("latSec", "latSeconds", "latitudeSec", "latitudeSeconds", "latitudSegundos"),
    "latitude hemisphere": ("latNS", "NS", "latDir", "latitudeHemisphere"),
    "longitude minutes": ("longMin", "lonMin", "longMinutes", "longitudeMin", "longitudeMinutes", "longitudMinutos"),
    "longitude seconds": ("longSec", "lonSec", "longSeconds", "longitudeSec", "longitudeSeconds", "longitudSegundos"),
    "longitude hemisphere": ("longEW", "lonEW", "EW", "longDir", "lonDir", "longitudeHemisphere"),
    "northing": ("northing", "utmNorthing", "utmN", "utmY", "nztmN", "nztmNorthing", "nzmgN", "coordenadaY", "norte"),
    "easting": ("easting", "utmEasting", "utmE", "utmX", "nztmE", "nztmEasting", "nzmgE", "coordenadaX", "este"),
    "zone": ("utmZone", "zonaUTM", "zone", "zona", "huso", "fuso", "fuseau", "mgaZone", "amgZone", "gridZone"),
    "pair": ("latLong", "latLon", "coordinates", "coordenadas", "coordonnees", "koordinaten", "coords", "lonLat",
             "longLat", "latitudeLongitude", "geoPoint", "wkt", "gridReference", "gridRef", "mapReference", "osgr",
             "mgrs", "utm", "utmCoordinates", "verbatimCoordinates"),
    "datum": ("geodeticDatum", "datum", "crs", "srs", "epsg"),
    "verbatim datum": ("verbatimSRS",),
}  # fmt: skip
ADMIN_ROLES: Roles = {
    "country": ("country", "pais", "countryCode"),
    "state": ("stateProvince", "state", "province", "estado", "provincia", "entidad", "state_name", "landDistrict"),
    "county": ("county", "municipio", "county_name", "district"),
}

# A namespace ("dwc:", a URL), brackets that do not say minutes or seconds, or the suffix of a first collection event.
_DECORATION = re.compile(r"^(?:https?:.*[/#]|.*:)(?=\w)|\s*[(\[](?!min|se[cg]).*$|_ce1$")
_SHAPEFILE_LIMIT = 10


@lru_cache(maxsize=4096)
def plain_heading(header: str) -> str:
    return re.sub(r"[\W_]", "", _DECORATION.sub("", fold(header.strip())))


def find_columns(header: Sequence[str], roles: Roles, chosen: Mapping[str, str] | None = None) -> dict[str, int]:
    """The position of each role's column. `chosen` gives the user's own choice of header for a role."""
    first: dict[str, int] = {}
    # "latitude" is preferred to "latitude (verbatim)", wherever it stands.
    standard = standard_headings(header) if "latitude" in roles else {}
    for at in sorted(range(len(header)), key=lambda at: "(" in header[at] or "[" in header[at]):
        is_part = standard.get(at, "").endswith(("minutes", "seconds", "hemisphere"))
        first.setdefault(standard[at] if is_part else plain_heading(header[at]), at)
    for at, name in standard.items():
        first.setdefault(name if name not in ("latitude", "longitude") else f"any{name}", at)
    found = {}
    for role, aliases in roles.items():
        if choice := (chosen or {}).get(role):
            found[role] = _chosen_column(header, choice)
            continue
        names = [plain_heading(alias) for alias in aliases]
        for name in (*names, names[0][:_SHAPEFILE_LIMIT]):
            if name in first and first[name] not in found.values():
                found[role] = first[name]
                break
    return found


def with_chosen(roles: Roles, headers: Iterable[str]) -> Roles:
    return {**roles, **{header: (header,) for header in headers}}


def _chosen_column(header: Sequence[str], choice: str) -> int:
    names = [name.strip().casefold() for name in header]
    if choice.strip().casefold() not in names:
        raise RelatumError(f"There is no column called '{choice}'. {describe_header(header)}")
    return names.index(choice.strip().casefold())


def describe_header(header: Sequence[str]) -> str:
    shown = ", ".join(name[:40] for name in header[:20])
    return f"The columns are: {shown}{', …' if len(header) > 20 else ''}."
