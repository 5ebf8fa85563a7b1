"""What every recogniser returns."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..progress import Progress
from .cues import Parse


class Span(NamedTuple):
    """The tokens of one name."""

    first: int
    end: int
    shared_feature: str = ""
    """The "Burn" that "Slaughter" shares in "Slaughter/Long Burn"."""


Recogniser = Callable[[Sequence[Parse], Progress], Iterable[list[Span]]]
"""Sees the whole collection, and gives the names in each description in order."""
