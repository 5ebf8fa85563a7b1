"""What descriptions say about position and a reading cannot hold. It widens a radius, and is quoted."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from ..geodesy import Array
from ..groups import Groups


class Kind(IntEnum):
    ADRIFT = 0
    """A distance that does not say what it is from: "then 6 km along a track"."""
    FROM_UNNAMED = auto()
    """One from something that has no name: "3 km S of the bridge"."""
    POST = auto()
    """A kilometre post on a road whose ends are not given."""
    ROUGH = auto()
    """A time, a vague amount, or a number whose unit is not known: "two days' ride", "20 li"."""
    HEADING = auto()
    """A heading with no distance, from something that has no name; or one that is misspelt."""
    DENIED = auto()
    """A name that is not the site: "not at Kelby", "purchased in Kelby"."""
    EITHER = auto()
    """Two names that are given as equals: "Kelby and Dunmow", "Kelby or Dunmow"."""


class Leftover(NamedTuple):
    """The words of a parse from `first` up to `end`."""

    first: int
    end: int
    kind: Kind
    km: float = 0.0


@dataclass(frozen=True, eq=False)
class Unread:
    """One row for each phrase, in the order of the descriptions. Most descriptions have none."""

    description: Array
    kind: Array
    km: Array
    """How far the phrase may take the specimen."""
    span: Array
    """Its characters in the description."""

    @classmethod
    def joined(cls, parts: Sequence["Unread"], descriptions: Sequence[int]) -> "Unread":
        """The rows of all the parts, each of which is about that many descriptions."""
        firsts = np.cumsum([0, *descriptions]).tolist()
        return cls(
            np.concatenate([np.zeros(0, np.int32), *(part.description + firsts[at] for at, part in enumerate(parts))]),
            np.concatenate([np.zeros(0, np.int8), *(part.kind for part in parts)]),
            np.concatenate([np.zeros(0, np.float32), *(part.km for part in parts)]),
            np.concatenate([np.zeros((0, 2), np.int32), *(part.span for part in parts)]),
        )

    def rows_of(self, descriptions: Array) -> tuple[Groups, Array]:
        """The rows of each of these descriptions in turn."""
        descriptions = descriptions.astype(self.description.dtype)
        firsts, ends = (self.description.searchsorted(descriptions, side) for side in ("left", "right"))
        groups = Groups(ends - firsts)
        return groups, firsts[groups.owner] + groups.ranks()

    def of(self, description: int) -> list[tuple[int, int, int]]:
        """The kind of each phrase of one description, and where it starts and ends."""
        first = end = int(self.description.searchsorted(np.int32(description)))
        while end < len(self.description) and self.description.item(end) == description:
            end += 1
        return [(self.kind.item(row), *self.span[row].tolist()) for row in range(first, end)]
