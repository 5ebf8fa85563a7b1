"""The table that says which records a language model was trained on."""

from typing import NamedTuple

from ..places.mention_tables import MENTION_COLUMNS
from ..tables.outputs import Column, Output
from ..tables.record_set import Specimen


class SplitRow(NamedTuple):
    specimen: Specimen
    split: str


_OF_SPECIMEN = ("recordID", "locality", "decimalLatitude", "decimalLongitude", "country", "stateProvince", "county")
SPLIT_RECORDS = Output(
    "split records",
    [
        # These columns only read attributes, which one row has under the same names as many.
        *(column for column in MENTION_COLUMNS if column.name in _OF_SPECIMEN),
        Column("split", str, lambda row: row.split, "`train`, `validation` or `test`."),
    ],
)
