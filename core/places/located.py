"""The result of a run: each place with its verdict, its estimate, and what reviewers have decided about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geodesy import Array
from ..groups import objects, repeated
from ..tables.marks import UNMARKED, Marks, marks_of
from .locate.estimates import Estimates, Locator
from .places import Places
from .screen.verdicts import Candidates


@dataclass(frozen=True, eq=False)
class Located:
    """Columns with one row for each place."""

    candidates: Candidates
    estimates: Estimates
    locator: Locator
    is_changed: Array
    """True for a place that was reviewed on other evidence."""
    decided_protocol: Array
    """How a reviewer's position was arrived at, or ""."""
    decided_marks: Array
    """The `Marks` of the records that a reviewer's position was chosen on."""

    @classmethod
    def undecided(cls, candidates: Candidates, estimates: Estimates, locator: Locator) -> "Located":
        count = len(candidates)
        return cls(
            candidates, estimates, locator, np.zeros(count, bool), repeated("", count), repeated(UNMARKED, count)
        )

    def __len__(self) -> int:
        return len(self.candidates)

    def take(self, keys: Array) -> "Located":
        decided = self.is_changed[keys], self.decided_protocol[keys], self.decided_marks[keys]
        return Located(self.candidates.take(keys), self.estimates.take(keys), self.locator, *decided)

    @property
    def places(self) -> Places:
        return self.candidates.places

    @cached_property
    def is_withheld(self) -> Array:
        """Whether each rests on a withheld record."""
        return self.places.is_withheld | np.array([marks.withheld for marks in self.decided_marks], bool)

    def taxa(self) -> Array:
        """The codes of the taxa of the records that each rests on."""
        records = self.places.mentions.records.taxa.take(self.places.mentions.record_keys).compact()
        marks = records.each(lambda taxa: Marks(False, taxa)).tolist()
        own = map(marks_of, self.places.groups.split(marks))
        pairs = zip(own, self.decided_marks, strict=True)
        return objects([(one if decided == UNMARKED else marks_of([one, decided])).taxa for one, decided in pairs])
