"""Gives a description that names no place, such as "3 km N of town", the record's municipality to start from."""

import re
from dataclasses import replace

import numpy as np

from ..geography.index import Gazetteer
from ..progress import Progress
from ..tables.record_set import Keys, Records, combined
from .learn.descriptions import read_all

_LONGEST = 80
_NUMBER = re.compile(r"\d+(?:[.,/]\d+)?")


def with_municipalities(records: Records, asked: Keys, gazetteer: Gazetteer, progress: Progress) -> Records:
    """The records, with the municipality put before each nameless description of those that are asked about."""
    asked = asked[records.municipality.take(asked).is_filled() & np.isnan(records.latitude[asked])]
    asked = asked[records.description.take(asked).compact().each(_may_be_nameless, bool)]
    if not len(asked):
        return records
    texts = records.description.take(asked).compact()
    descriptions = read_all([texts], gazetteer, progress)
    asked = asked[descriptions.by_description.sizes[descriptions.numbers(texts)] == 0]
    longer = combined([records.municipality.take(asked).composed(), records.description.take(asked)], "{}, {}".format)
    return replace(records, description=records.description.replaced(asked, longer))


def _may_be_nameless(description: str) -> bool:
    """Several numbers may be coordinates or a survey reference, which need no name."""
    return len(description) <= _LONGEST and len(_NUMBER.findall(description)) < 2
