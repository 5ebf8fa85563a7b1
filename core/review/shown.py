"""What a review gives the dock to show."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..places.locate.surfaces import Surface
from ..tables.marks import UNMARKED, Marks
from .decisions import PENDING, Decision


@dataclass(slots=True)
class Item:
    """A row of the queue."""

    id: str
    name: str
    records: int
    confidence: float | None
    latitude: float | None
    longitude: float | None
    rank: float
    status: str = PENDING
    is_changed: bool = False
    """True if its evidence is no longer what it was decided on."""
    also_known_as: str = ""
    has_clash: bool = False
    radius_km: float | None = None
    area: str = ""
    kind: str = ""
    """What sort of place it is."""


class Line(NamedTuple):
    """A description, or an alternative, in the detail list."""

    key: str
    text: str
    position: tuple[float, float] | None
    summary: str = ""
    name_span: tuple[int, int] | None = None
    relation_span: tuple[int, int] | None = None
    is_used: bool | None = None
    """None where it cannot be ticked."""
    agrees: bool | None = None


class Offer(NamedTuple):
    """Something that an item may be the same as, or be moved to."""

    kind: str
    """ "gazetteer", "candidate", "alternative", or "version" for one side of a clash."""
    name: str
    latitude: float | None
    longitude: float | None
    about: str = ""
    id: str = ""
    radius_km: float | None = None
    sources: Sequence[str] = ()
    marks: Marks = UNMARKED


class Shape(NamedTuple):
    """A step of the reasoning, for the map."""

    kind: str
    """ "anchor", "offset", "traced", "area", "cited" or "stop"."""
    label: str
    geometry: Any
    """In longitude and latitude."""


@dataclass
class Detail:
    decision: Decision
    """As it would be stored now."""
    lines: list[Line]
    offers: list[Offer]
    regions: dict[str, Any] = field(default_factory=dict)
    """Polygons in longitude and latitude."""
    points: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Other positions to show, by label."""
    surface: Surface | None = None
    remarks: str = ""
    shapes: list[Shape] = field(default_factory=list)
