"""Which groups of records bear on each other: those that share a name, a township, or a collector's day."""

import re
from collections.abc import Hashable, Iterator

from ..geography.survey_references import read_survey
from ..language.keys import name_key, name_parts
from ..records.learn.descriptions import Descriptions
from ..records.learn.trips import day_number
from ..tables.record_set import Records

Clue = Hashable
_OFTEN_MISSPELT = re.compile(r"[aeiouyh ]|(.)(?=\1)|s$")
_MISSPELT_FROM = 6


def clue_of_name(name: str) -> Clue:
    return _proper_part(name_key(name))


def _proper_part(key: str) -> str:
    """What Cobb Valley shares with Cobb River and with most misspellings of either.

    It is "" for a county or the like, which many share for no gain.
    """
    specific, kind, _ = name_parts(key)
    proper = "" if kind == "admin" else specific or key
    return proper[0] + _OFTEN_MISSPELT.sub("", proper[1:]) if len(proper) >= _MISSPELT_FROM else proper


def clues_of(records: Records, descriptions: Descriptions) -> Iterator[set[Clue]]:
    """For each record. Two have a clue in common if the position of one may help to place the other."""
    by_record, rows = descriptions.by_description.take(descriptions.numbers(records.description))
    names = by_record.split(descriptions.readings.key.take(rows).compact().each(_proper_part).tolist())
    days = records.date.each(day_number, int).tolist()
    for own, text, collector, day in zip(
        names, records.description.tolist(), records.collector.tolist(), days, strict=True
    ):
        clues: set[Clue] = set(filter(None, own))
        if collector and day:  # Each stands for a night, so that one day shares a clue with the next.
            clues |= {(collector.casefold(), day), (collector.casefold(), day + 1)}
        if survey := read_survey(text):
            clues.add((survey.township, survey.range))
        yield clues
