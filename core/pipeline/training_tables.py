"""The table that says which records a language model was trained on."""

from typing import NamedTuple

from ..records.specimens import Specimen
from .outputs import Column, Output


class SplitRow(NamedTuple):
    specimen: Specimen
    split: str


SPLIT_RECORDS = Output(
    "split records",
    [
        Column("occurrenceID", str, lambda row: row.specimen.record_id, "The record's ID."),
        Column("locality", str, lambda row: row.specimen.description, "Its description."),
        Column("decimalLatitude", float, lambda row: row.specimen.latitude, "In WGS 84."),
        Column("decimalLongitude", float, lambda row: row.specimen.longitude, "In WGS 84."),
        Column("country", str, lambda row: row.specimen.country, "As in the input."),
        Column("stateProvince", str, lambda row: row.specimen.state, "As in the input."),
        Column("county", str, lambda row: row.specimen.county, "As in the input."),
        Column("split", str, lambda row: row.split, "`train`, `validation` or `test`."),
    ],
)
