"""Where each collector was on each day."""

from datetime import date

import numpy as np

from ...geodesy import Array
from ...groups import Groups
from ...per_group import only, spread
from ...tables.record_set import Records

_DAYS_AROUND = np.array([0, -1, 1])
_MOST_ROWS = 30
_DAYS_EVER = date.max.toordinal() + 2
_NO_TRIP = -2


class Trips:
    def __init__(self, reference: Records) -> None:
        collectors = reference.collector.changed(str.casefold).values
        self._collectors = {name: number for number, name in enumerate(collectors) if name}
        self.day_of_row = days = self.days_of(reference)
        dated = np.flatnonzero(days != _NO_TRIP)
        self._rows = dated[days[dated].argsort(kind="stable")]
        self._days = days[self._rows]

    def days_of(self, records: Records) -> Array:
        """A number for each record's collector and date, which is one more for the same collector's next day."""
        collectors = records.collector.each(lambda name: self._collectors.get(name.casefold(), -1), np.int64)
        days = records.date.each(day_number, np.int64)
        return np.where((collectors >= 0) & (days > 0), collectors * _DAYS_EVER + days, _NO_TRIP)

    def days_apart(self, days: Array, rows: Array) -> Array:
        """From each of `days_of` to a reference row's: `_DAYS_EVER` or so for another collector, and NaN if undated."""
        theirs = self.day_of_row[rows]
        return np.where(
            (days == _NO_TRIP) | (theirs == _NO_TRIP), np.nan, np.minimum(np.abs(days - theirs), _DAYS_EVER)
        )

    def around(self, days: Array, own_rows: Array) -> tuple[Groups, Array]:
        """For each of `days_of`, the other reference rows within a day of it, the same day's first."""
        sought = (days[:, None] + _DAYS_AROUND).ravel()
        starts, ends = self._days.searchsorted(sought), self._days.searchsorted(sought, side="right")
        by_day = Groups(np.minimum(ends - starts, _MOST_ROWS + 1))
        rows = self._rows[spread(by_day, starts) + by_day.ranks()]
        by_record = Groups(by_day.sizes.reshape(-1, len(_DAYS_AROUND)).sum(axis=1))
        is_other = rows != spread(by_record, own_rows)
        by_record, firsts = only(by_record, is_other).take(np.arange(len(days)), _MOST_ROWS)
        return by_record, rows[is_other][firsts]


def day_number(written: str) -> int:
    """0 for a date that gives no day."""
    try:
        return date.fromisoformat(written[:10]).toordinal()
    except ValueError:
        return 0
