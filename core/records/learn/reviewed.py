"""A gazetteer entry that a reviewer made, with the georeference that goes with it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...geography.entries import Entry


class Whereabouts(NamedTuple):
    """Where a place that was accepted in another collection lies, to judge which records it may serve."""

    countries: list[str]
    """Each name that its country is known by; and the same for its state."""
    states: list[str]
    is_near_collection: bool


@dataclass(slots=True, eq=False)
class ReviewedEntry(Entry):
    terms: dict[str, str] = field(default_factory=dict)
    from_elsewhere: Whereabouts | None = None
    """None for a place of the collection in hand."""
    is_told: bool = False
    """True if a reviewer said what a description's name stands for. The entry has the areas of that description."""
