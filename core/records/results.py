"""What a georeferencer gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..tables.marks import UNMARKED, Marks

MAX_RADIUS_KM = 200.0
CLUSTER_KM = 20.0
GEOLOCATE_SERVER = "https://geo-locate.org/webservices/geolocatesvcv2/glcwrap.aspx"
GEOLOCATE_PAUSE_S = 3.0

GEOREFERENCED = "georeferenced"
AMBIGUOUS = "ambiguous"
REFUSED = "refused"
WAITING = "waiting"
PROPOSED = "proposed"
HAS_COORDINATES = "has coordinates"
STATUSES = {
    GEOREFERENCED: "The row had no coordinates, and has been given some.",
    AMBIGUOUS: "Places far apart fit equally well. They are in the alternatives, and the row has no coordinates.",
    REFUSED: "Relatum cannot tell, or must not. The remarks say why.",
    WAITING: "A language model's batch has not answered yet. Run the job again to collect it.",
    PROPOSED: "A cell of the row's own is in the estimate's way. The estimate is in the proposed columns, for review.",
    HAS_COORDINATES: "The row had coordinates and is unchanged. Any suggestion is in the proposed columns.",
}


class Alternative(NamedTuple):
    latitude: float
    longitude: float
    radius_km: float | None
    account: str
    sources: Sequence[str] = ()
    marks: Marks = UNMARKED


@dataclass(slots=True)
class Georeference:
    status: str
    account: str
    """In plain words: what was used, or why there is no answer."""
    latitude: float | None = None
    longitude: float | None = None
    radius_km: float | None = None
    calculator_radius_km: float | None = None
    """By the Georeferencing Calculator's rules, where the answer is of a type that it covers."""
    sources: Sequence[str] = ()
    alternatives: Sequence[Alternative] = ()
    """Other places that fit, best first."""
    footprint: Any = None
    """A shapely shape in longitude and latitude, where the answer is not simply a circle."""
    terms: dict[str, str] = field(default_factory=dict)
    """Darwin Core terms that come with a reused georeference, in place of Relatum's own."""
    marks: Marks = UNMARKED
    """Of the records that its position and its account rest on."""
    protocol: str = ""
    """Where it is not by the method that the run was given."""

    @property
    def is_withheld(self) -> bool:
        """Whether it, or any of its alternatives, rests on a withheld record."""
        return self.marks.withheld or any(one.marks.withheld for one in self.alternatives)
