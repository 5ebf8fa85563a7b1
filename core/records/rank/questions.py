"""The records that are asked about, with the numbers by which the knowledge knows their descriptions and areas."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ...geodesy import Array
from ...groups import first_rows
from ...language.area_names import area_key
from ...progress import Progress
from ...tables.record_set import Records
from ..learn.knowledge import Knowledge, labels_of
from ..learn.text_areas import with_all_areas


@dataclass(frozen=True, eq=False)
class Questions:
    table: Records
    key: Array
    """Each question's record in the table. A selection of questions shares the table, and copies no record."""
    own_row: Array
    """The record's own row in the reference, which is left out of its evidence; or -1."""
    description: Array
    label: Array
    """Equal for records that write the same areas."""
    country: Array
    state: Array
    county: Array
    wider_names: Array
    """The names of its state and its country, or -1."""
    day: Array
    """As `Trips` numbers it."""

    def __len__(self) -> int:
        return len(self.own_row)

    def take(self, numbers: Array) -> "Questions":
        return Questions(self.table, *(getattr(self, column.name)[numbers] for column in fields(self)[1:]))

    @cached_property
    def records(self) -> Records:
        """These are a copy, so ask for them a batch at a time."""
        return self.table.take(self.key)

    @cached_property
    def description_lengths(self) -> Array:
        return np.array(list(map(len, self.records.description.tolist())), int)


def questions_about(records: Records, own_rows: Array | None, knowledge: Knowledge, progress: Progress) -> Questions:
    records, name_of_key = with_all_areas(records, knowledge, progress), knowledge.descriptions.name_of_key

    def wider_names(key: int) -> list[int]:
        # In "Durango" from the municipality of Durango, the name is the town's and not the state's.
        state, country, county = (area_key(area[key]) for area in (records.state, records.country, records.county))
        return [-1 if area == county else name_of_key.get(area, -1) for area in (state, country)]

    labels = progress.wait_for(lambda: labels_of(records))
    country, state, county = knowledge.areas_of(records, progress).T
    return Questions(
        records,
        np.arange(len(records), dtype=np.int32),
        np.full(len(records), -1) if own_rows is None else own_rows.astype(np.int32),
        progress.wait_for(lambda: knowledge.descriptions.numbers(records.description)),
        labels.astype(np.int32),
        country,
        state,
        county,
        np.array([wider_names(key) for key in first_rows(labels).tolist()], np.int32).reshape(-1, 2)[labels],
        progress.wait_for(lambda: knowledge.trips.days_of(records)),
    )
