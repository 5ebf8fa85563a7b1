"""What a locator takes and gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from ..geodesy import Array
from ..progress import Progress
from ..text.mentions import Mention

LOCATED = "located"
CLASH = "clash"
NO_EVIDENCE = "no evidence"
NOT_SENT = "not sent"
WAITING = "waiting"
NO_REPLY = "no reply"
REFUSED = "refused"
CUT_OFF = "cut off"
UNREADABLE = "unreadable"
FAR = "far from evidence"
LLM_STATUSES = {
    NOT_SENT: "The run only estimated its cost, or cancelled batches.",
    WAITING: "The request is in a batch that has not finished. Run the job again to collect it.",
    NO_REPLY: "The request failed, or its batch ended without it. The next run asks again.",
    REFUSED: "The language model declined, or found the evidence insufficient.",
    CUT_OFF: "The reply reached the limit on its tokens.",
    UNREADABLE: "The reply was not in the form asked for, or its coordinates are impossible.",
    FAR: "The language model's point lies far from all the evidence. The remarks give it.",
}
STATUSES = {
    LOCATED: "The place has an estimate.",
    CLASH: "The constraints cannot all hold, so the ALR is empty. The remarks say which clash.",
    NO_EVIDENCE: "No mention is of a kind that this method uses. The remarks say why.",
    **LLM_STATUSES,
}


@dataclass(slots=True, eq=False)
class Place:
    """The mentions that refer to one place."""

    place_id: str
    name: str
    key: str
    mentions: list[Mention]
    centre: Array
    """Roughly where the mentions put it, as an earth-centred point."""
    spread_km: float
    namesakes: int = 1
    """How many places in the collection have this name, itself included."""

    @property
    def variants(self) -> list[str]:
        return list(dict.fromkeys(mention.reading.full_name for mention in self.mentions))

    @property
    def records(self) -> int:
        return len({mention.specimen for mention in self.mentions})


@dataclass(slots=True)
class Estimate:
    status: str
    remarks: str = ""
    latitude: float | None = None
    longitude: float | None = None
    radius_km: float | None = None
    regions: Mapping[str, Any] = field(default_factory=dict)
    """Shapely polygons by name, in km on the plane about the estimate."""
    footprint: Any = None
    """A line or polygon on the same plane, for an extended feature."""
    weights: Sequence[float] = ()
    """For each mention, how much it counted; 0 if it was not used."""
    agreement: Sequence[bool | None] = ()


def without_estimate(place: Place, status: str, remarks: str) -> Estimate:
    return Estimate(status, remarks, weights=[0.0] * len(place.mentions), agreement=[None] * len(place.mentions))


class Locator(Protocol):
    method: ClassVar[str]
    protocol: ClassVar[str]

    def locate(self, places: Sequence[Place], progress: Progress) -> list[Estimate]: ...

    def log_likelihood(self, place: Place, latitudes: Array, longitudes: Array) -> Array:
        """How well each position suits the place, up to a constant."""
