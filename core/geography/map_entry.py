"""A gazetteer entry that was made from a map."""

from dataclasses import dataclass

from .entries import Entry


@dataclass(slots=True, eq=False)
class MapEntry(Entry):
    """Roads, streams, lakes and parks borrow the names of places, so one is no sign that such a place is listed."""
