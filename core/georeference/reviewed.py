"""A gazetteer entry that a reviewer made, with the georeference that goes with it."""

from dataclasses import dataclass, field

from ..gazetteer.entries import Entry


@dataclass(slots=True, eq=False)
class ReviewedEntry(Entry):
    terms: dict[str, str] = field(default_factory=dict)
