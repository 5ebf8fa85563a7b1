"""Reads polygon layers as areas: their names, their kinds, and what each lies in."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from ...geodesy import Array
from ...progress import Progress
from ...tables.columns import Roles
from ...tables.record_set import Texts
from .area_kinds import kind_in, kind_of_name
from .areas import COUNTRY, COUNTY, ISLAND, LAND, OTHER, STATE, Areas
from .layer import MapLayer
from .shapes import POLYGONS, usable_parts

LEVELS = (COUNTRY, STATE, COUNTY)
_NAMES = ("name", "shapeName", "gnis_name", "nomgeo", "nombre", "nome", "nom", "unit_name", "unit_nm", "fullName",
          "name_en", "name_ascii", "label")  # fmt: skip
_ROLES: Roles = {
    "variants": ("variants", "alt_name", "name_alt", "varname_2", "varname_1", "name_long"),
    "type": ("featureType", "kind", "fclass", "shapeType", "featurecla", "mtfcc", "unit_type", "des_tp", "ftype",
             "leisure", "natural", "place", "boundary", "class", "type", "tipo"),
    "admin level": ("admin_level",),
    COUNTRY: ("country", "name_0", "admin", "adm0_name", "adm0_en", "adm0_es", "pais", "shapeGroup"),
    STATE: ("stateProvince", "state_name", "name_1", "adm1_name", "adm1_en", "adm1_es", "nom_ent", "nm_uf", "state",
            "province", "estado", "provincia", "departamento", "landDistrict"),
    COUNTY: ("county", "county_name", "name_2", "adm2_name", "adm2_en", "adm2_es", "nom_mun", "nm_mun", "municipio",
             "district"),
}  # fmt: skip
KIND_OF_ADMIN_LEVEL = {"2": COUNTRY, "4": STATE, "6": COUNTY}
# A town on the shore often lies just outside the polygons, the more so the coarser they are.
_LEEWAY_KM = {COUNTRY: 10.0, STATE: 10.0, COUNTY: 2.0}


def read_areas(layer: MapLayer, progress: Progress) -> Areas:
    """The layer's areas, the smallest first. Those with no name are left out, unless they show where land is."""
    parts, features = usable_parts(layer, POLYGONS, "areas", progress)
    if not len(parts):
        return Areas.none()
    texts = layer.texts(_ROLES)
    name, layer_kind = _names_and_kind(layer, texts)
    kinds = [
        texts["admin level"].changed(lambda level: KIND_OF_ADMIN_LEVEL.get(level, "")),
        texts["type"].changed(kind_in),
        layer.same_for_all(layer_kind).emptied(name.is_filled() & (layer_kind == LAND)),
    ]
    if not (kind := Texts.first_filled(kinds)).is_filled().all():
        kind = Texts.first_filled([kind, name.changed(kind_of_name), layer.same_for_all(OTHER)])
    is_kept = (name.is_filled() | kind.is_in(LAND, ISLAND))[features]
    rows, owners = np.unique(features[is_kept], return_inverse=True)
    if not len(rows):
        progress.warn(f"{layer.name} was passed over, because none of its areas has a name.")
        return Areas.none()
    shapes = shapely.multipolygons(parts[is_kept], indices=owners)
    order = shapely.area(shapes).argsort(kind="stable")
    what = name, texts["variants"], kind, Texts.first_filled([texts["type"], kind])
    columns = [*what, *(texts[level] for level in LEVELS), layer.same_for_all(layer.name), layer.credits()]
    return Areas(shapes[order], *(column.take(rows[order]) for column in columns))


def _names_and_kind(layer: MapLayer, texts: dict[str, Texts]) -> tuple[Texts, str]:
    """Each feature's name, and the kind that the layer as a whole seems to hold."""
    layer_kind = kind_in(layer.name)
    if (name := layer.names(_NAMES, _ROLES)) is not None:
        return name, layer_kind
    if layer_kind == LAND:
        return layer.same_for_all(""), LAND
    # Layers such as GADM's have a column for each level, and the last is the area's own name.
    level = next((level for level in LEVELS[::-1] if layer.has_any(*_ROLES[level])), "")
    if not level or layer_kind not in ("", *LEVELS):
        raise layer.no_names("areas")
    return texts[level], level


def nested(layers: Sequence[Areas]) -> Areas:
    """The areas of all the layers, each with the country, state and county that it lies in or is."""
    areas = Areas.joined(layers)
    own = {
        level: Texts.first_filled([getattr(areas, level), areas.name.emptied(~areas.kind.is_in(level))])
        for level in LEVELS
    }
    areas = replace(areas, country=own[COUNTRY], state=own[STATE], county=own[COUNTY])
    rows = np.flatnonzero(~areas.kind.is_in(LAND))
    longitude, latitude = areas.centres(rows).T
    places = np.full(len(areas), -1)
    places[rows] = np.arange(len(rows))
    for depth, (level, found) in enumerate(levels_at(areas, latitude, longitude).items()):
        is_wider = areas.kind.is_in(*LEVELS[:depth])
        own[level] = Texts.first_filled([own[level], at_rows(found, places).emptied(is_wider)])
    return replace(areas, country=own[COUNTRY], state=own[STATE], county=own[COUNTY])


def levels_at(areas: Areas, latitude: Array, longitude: Array) -> dict[str, Texts]:
    """The country, state and county at each point, or "". What a county says that it lies in is believed first."""
    found = {level: Texts.empty(len(latitude)) for level in LEVELS}
    for depth, level in reversed(list(enumerate(LEVELS))):
        asked = np.flatnonzero(~found[level].is_filled())
        holder = np.full(len(latitude), -1)
        holder[asked] = areas.holding(level, latitude[asked], longitude[asked], _LEEWAY_KM[level])
        for wider in LEVELS[: depth + 1]:
            found[wider] = Texts.first_filled([found[wider], at_rows(getattr(areas, wider), holder)])
    return found


def at_rows(column: Texts, rows: Array) -> Texts:
    """The column's text in those rows, and "" for row -1."""
    return Texts.joined([column, Texts.of([""])]).take(rows)
