"""What an answer was worked out from, as things that can be marked in its text and drawn on a map."""

import json
from collections.abc import Sequence
from typing import NamedTuple

FOUND, UNKNOWN, RELATION, UNREAD = "name", "unknown", "relation", "unread"


class Span(NamedTuple):
    """Some characters of a description."""

    start: int
    end: int
    kind: str
    """A name that was `FOUND`, one that is `UNKNOWN`, a `RELATION`, or words about position that were left `UNREAD`."""
    name: str = ""
    """In full, for a name."""
    relation: str = ""
    """For a name, its relation in a form that is the same however that was worded."""


class Pin(NamedTuple):
    label: str
    latitude: float
    longitude: float
    radial_km: float | None = None
    """A feature's extent by the Georeferencing Quick Reference Guide, or a record's uncertainty."""


class Reasoning(NamedTuple):
    """Where there is no answer, it is about the first alternative."""

    text: str
    """The description as it was read."""
    spans: Sequence[Span] = ()
    anchors: Sequence[Pin] = ()
    records: Sequence[Pin] = ()
    """The reference records that the answer cites."""
    way: Sequence[Sequence[float]] = ()
    """Latitudes and longitudes, from the anchor or the record to the answer."""
    is_traced: bool = False
    """Whether the way follows a road or a stream."""
    distance_km: float | None = None
    bearing: float | None = None

    @property
    def names(self) -> list[str]:
        """Each once, those that were not found first."""
        named = sorted((span for span in self.spans if span.name), key=lambda span: span.kind != UNKNOWN)
        return list(dict.fromkeys(span.name for span in named))

    def to_json(self) -> str:
        return json.dumps(self)

    @classmethod
    def from_json(cls, written: str) -> "Reasoning":
        read = cls(*json.loads(written))
        anchors, records = (list(map(Pin._make, pins)) for pins in (read.anchors, read.records))
        return read._replace(spans=list(map(Span._make, read.spans)), anchors=anchors, records=records)
