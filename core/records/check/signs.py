"""What a record's position shows by itself, before its description is weighed."""

from dataclasses import dataclass

import numpy as np

from ...geodesy import Array
from ...geography.maps.areas import COUNTRY, STATE
from ...per_group import looked_up
from ...tables.record_set import Texts
from .on_the_map import OnTheMap


@dataclass(frozen=True, eq=False)
class Signs:
    """One row for each record."""

    is_centroid: Array
    """Many unrelated descriptions share the point."""
    is_abroad: Array
    is_far_abroad: Array
    is_centre: Array
    """It is a centroid, or the centre of one of the record's areas."""
    is_wide_centre: Array
    """It is the centre of its state or country."""
    issue: Texts
    """The first that the maps plainly show, or ""."""
    remarks: Texts

    @classmethod
    def of(cls, is_centroid: Array, is_abroad: Array, is_far_abroad: Array, on_the_map: OnTheMap | None) -> "Signs":
        given, count = (is_centroid, is_abroad, is_far_abroad), len(is_centroid)
        if on_the_map is None:
            return cls(*given, is_centroid, np.zeros(count, bool), Texts.empty(count), Texts.empty(count))
        issues = on_the_map.issues()
        first = np.select(list(issues.values()), list(range(1, len(issues) + 1))).astype(np.int32)
        is_centre, is_wide_centre = is_centroid | (on_the_map.centre >= 0), on_the_map.is_on_centre(COUNTRY, STATE)
        return cls(*given, is_centre, is_wide_centre, Texts(first, ("", *issues)), on_the_map.remarks())

    @property
    def allow_clearing(self) -> Array:
        return ~self.is_centre & ~self.is_far_abroad & ~self.issue.is_filled()

    def take(self, rows: Array) -> "Signs":
        """The row -1 has no signs."""
        flags = self.is_centroid, self.is_abroad, self.is_far_abroad, self.is_centre, self.is_wide_centre
        issue, remarks = (Texts.joined([texts, Texts.of([""])]).take(rows) for texts in (self.issue, self.remarks))
        is_centroid, is_abroad, is_far_abroad, is_centre, is_wide = (looked_up(flag, rows, False) for flag in flags)
        return Signs(is_centroid, is_abroad, is_far_abroad, is_centre, is_wide, issue, remarks)
