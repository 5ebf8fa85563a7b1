"""Roads or waterways, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...geodesy import Array
from ...progress import Progress
from ...tables.columns import Roles
from ...tables.record_set import Texts
from .layer import MapLayer, joined_columns
from .shapes import LINES, usable_parts

_NAMES = ("name", "fullName", "gnis_name", "full_road_name", "road_name", "river_name", "stream_name", "street_name",
          "nombre", "nomvial", "nomgeo", "nome", "nom", "name_en", "name_ascii", "label")  # fmt: skip
_ROLES: Roles = {
    "variants": ("variants", "alt_name", "old_name", "name_alt", "altName"),
    "route": ("ref", "route", "routeNumber", "route_num", "rte_num", "hway_num", "highway_number", "codigo", "numero"),
    "class": ("class", "fclass", "highway", "waterway", "featureType", "type", "mtfcc", "ftype", "tipo_vial", "tipo",
              "featurecla"),
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Lines:
    """A row is one line string as it was drawn. A feature of several parts has a row for each."""

    shapes: Array
    """Shapely line strings in longitude and latitude. Each has a length, and none crosses the 180th meridian."""
    name: Texts
    variants: Texts
    """Other names, with ";" or "|" between them."""
    route: Texts
    """Route numbers as the layer writes them, such as "CA 120;CA 49"."""
    line_class: Texts
    """As the layer writes it, such as "motorway", "S1200" or "stream"."""
    source: Texts
    """The layer's name."""
    attribution: Texts

    def __len__(self) -> int:
        return len(self.shapes)

    def compact(self) -> "Lines":
        """Without the text of any rows that were not taken."""
        return Lines(*(one.compact() if isinstance(one, Texts) else one for one in vars(self).values()))  # type: ignore[arg-type]

    @classmethod
    def joined(cls, parts: Sequence["Lines"]) -> "Lines":
        return parts[0] if len(parts) == 1 else joined_columns(cls, parts)

    @classmethod
    def none(cls) -> "Lines":
        return cls.joined([])


def read_lines(layer: MapLayer, role: str, progress: Progress) -> Lines:
    """`role` is "roads" or "waterways", for messages. Lines with no name are kept, because they join the others."""
    shapes, features = usable_parts(layer, LINES, role, progress)
    texts, name = layer.texts(_ROLES), layer.names(_NAMES, _ROLES)
    if name is None:
        if len(shapes) and not layer.has_any(*_ROLES["route"]):
            raise layer.no_names(role)
        name = layer.same_for_all("")
    # Some layers, such as Natural Earth's, give a route's number as its name.
    is_number = name.each(str.isdecimal, bool)
    route = Texts.first_filled([texts["route"], name.emptied(~is_number)])
    what = name.emptied(is_number), texts["variants"], route, texts["class"]
    columns = [*what, layer.same_for_all(layer.name), layer.credits()]
    return Lines(shapes, *(column.take(features) for column in columns))
