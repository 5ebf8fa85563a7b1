"""Reads polygon layers as areas: their names, their kinds, and what each lies in."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from ...errors import RelatumError
from ...folding import fold
from ...progress import Progress
from ...tables.columns import Roles, describe_header
from ...tables.record_set import Texts
from .areas import COUNTRY, COUNTY, ISLAND, LAKE, LAND, OTHER, PARK, STATE, Areas
from .layer import MapLayer
from .shapes import POLYGONS, usable_parts

_ROLES: Roles = {
    "name": ("name", "shapeName", "gnis_name", "nomgeo", "nombre", "nome", "nom", "unit_name", "unit_nm", "forestName",
             "areaName", "park_name", "lake_name", "island_name", "fullName", "name_en", "name_ascii", "label"),
    "variants": ("variants", "alt_name", "name_alt", "varname_2", "varname_1", "name_long"),
    "type": ("featureType", "kind", "fclass", "shapeType", "featurecla", "mtfcc", "unit_type", "des_tp", "ftype",
             "leisure", "natural", "place", "boundary", "class", "type", "tipo"),
}  # fmt: skip
_LEVEL_ROLES: Roles = {
    COUNTRY: ("country", "name_0", "admin", "adm0_name", "adm0_en", "adm0_es", "pais", "shapeGroup"),
    STATE: ("stateProvince", "state_name", "name_1", "adm1_name", "adm1_en", "adm1_es", "nom_ent", "nm_uf", "state",
            "province", "estado", "provincia", "departamento", "landDistrict"),
    COUNTY: ("county", "county_name", "name_2", "adm2_name", "adm2_en", "adm2_es", "nom_mun", "nm_mun", "municipio",
             "district"),
}  # fmt: skip
# The first kind that a feature's type, or else its layer's name, has a word for.
_WORDS_OF_KIND = {
    LAKE: r"lakes?|reservoirs?|water(?:bod(?:y|ies))?|\w*waterbody|lakepond|ponds?|lagoons?|playa|lagos?|lagunas?|lacs?"
    r"|h20[34]\d",
    PARK: r"parks?|reserves?|preserves?|protected|forests?|wilderness|monuments?|refuges?|conservation|sanctuary"
    r"|parques?|reservas?|parcs?|nps|padus|wdpa",
    ISLAND: r"islands?|islets?|islas?|ilhas?|iles?",
    COUNTY: r"county|counties|adm(?:in)? ?2|(?<!land )districts?|municip\w+|mun|parish(?:es)?|territorial|g4020",
    STATE: r"states?|provinces?|adm(?:in)? ?1|land districts?|estados?|provincias?|departamentos?|entidad(?:es)?|ent"
    r"|g4000",
    COUNTRY: r"country|countries|adm(?:in)? ?0|nations?|pais(?:es)?",
    LAND: r"land|coast(?:lines?)?|gshhs",
}
_PATTERN_OF_KIND = {kind: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])") for kind, words in _WORDS_OF_KIND.items()}
_KIND_OF_ADMIN_LEVEL = {"2": COUNTRY, "4": STATE, "6": COUNTY}


def read_areas(layer: MapLayer, progress: Progress) -> Areas:
    """The layer's areas, the smallest first. Those with no name are left out, unless they are land."""
    parts, features = usable_parts(layer, POLYGONS, "areas", progress)
    texts, levels = layer.texts(_ROLES), layer.texts(_LEVEL_ROLES)
    name, layer_kind = texts["name"], _kind_in(layer.name)
    if not layer.has_any(*_ROLES["name"]):
        # Layers such as GADM's have a column for each level, and the last is the area's own name.
        level = next((level for level in (COUNTY, STATE, COUNTRY) if layer.has_any(*_LEVEL_ROLES[level])), "")
        if level and layer_kind != LAND:
            name, layer_kind = levels[level], level
        elif len(parts) and layer_kind != LAND:
            raise RelatumError(
                f"The areas in {layer.name} have no name column. Call one 'name'. {describe_header(layer.header)}"
            )
    admin_level = layer.texts({"level": ("admin_level",)})["level"]
    kind = Texts.first_filled(
        [
            Texts.of(admin_level.each(lambda level: _KIND_OF_ADMIN_LEVEL.get(level, ""))),
            Texts.of(texts["type"].each(_kind_in)),
            layer.same_for_all(layer_kind or OTHER),
        ]
    )
    is_kept = (name.is_filled() | kind.is_in(LAND, ISLAND))[features]
    rows, owners = np.unique(features[is_kept], return_inverse=True)
    shapes = shapely.multipolygons(parts[is_kept], indices=owners) if len(rows) else np.empty(0, object)
    order = shapely.area(shapes).argsort(kind="stable")
    feature_type = Texts.first_filled([texts["type"], kind])
    source = layer.same_for_all(layer.name)
    columns = [name, texts["variants"], kind, feature_type, *levels.values(), source, layer.credits()]
    return Areas(shapes[order], *(column.take(rows[order]) for column in columns))


def _kind_in(text: str) -> str:
    words = fold(text).replace("_", " ")
    return next((kind for kind, pattern in _PATTERN_OF_KIND.items() if pattern.search(words)), "")


def nested(layers: Sequence[Areas]) -> Areas:
    """The areas of all the layers, each with the country, state and county that it lies in or is."""
    areas = Areas.joined(layers)
    longitude, latitude = shapely.get_coordinates(shapely.point_on_surface(areas.shapes)).T
    levels = {COUNTRY: areas.country, STATE: areas.state, COUNTY: areas.county}
    above: list[str] = []
    for level in (COUNTRY, STATE, COUNTY):
        holder = areas.holding(level, latitude, longitude)
        holder = np.where(areas.kind.is_in(level), np.arange(len(areas)), holder)
        holder[areas.kind.is_in(*above, LAND)] = -1
        levels[level] = Texts.first_filled([levels[level], at_rows(areas.name, holder)])
        for higher in above:
            levels[higher] = Texts.first_filled([levels[higher], at_rows(levels[higher], holder)])
        above.append(level)
    return replace(areas, country=levels[COUNTRY], state=levels[STATE], county=levels[COUNTY])


def at_rows(column: Texts, rows: np.ndarray) -> Texts:
    """The column's text in those rows, and "" for row -1."""
    return Texts.joined([column, Texts.of([""])]).take(rows)
