"""What every recogniser returns."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field

from ...progress import Progress
from .parse_store import ParseStore


@dataclass
class Spans:
    """The names in one parse, in order. Each has the words from its first up to its end."""

    firsts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    shared_features: dict[int, str] = field(default_factory=dict)
    """By the number of a name: the "Burn" that "Slaughter" shares in "Slaughter/Long Burn"."""
    uninflected: dict[int, str] = field(default_factory=dict)
    """By the number of a name: "Jungfernsee" for "Jungfernsees"."""
    supplied: dict[int, str] = field(default_factory=dict)
    """By the number of a name: the town that the record gives, where the words are only "da cidade"."""
    listed: Container[str] = ()
    """The keys of the gazetteer's names."""


Recogniser = Callable[[ParseStore, Progress], Iterable[Spans]]
"""Sees the whole collection, as parses of many descriptions each, and gives the names in each parse in turn."""
