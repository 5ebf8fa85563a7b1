"""Which groups of records bear on each other: those that share a name, a township, or a collector's day.

A refused group has nothing to lose, and any verified position in its county may help to place it: by a text that is
like its own, a related name, or by showing which namesake is meant.
"""

import re
from collections import Counter
from collections.abc import Container, Hashable, Iterator, Sequence
from functools import partial

from ..evidence.area_map import key_of
from ..geography.survey_references import read_survey
from ..language.keys import name_key, name_parts
from ..records.learn.descriptions import Descriptions
from ..records.learn.trips import day_number
from ..tables.record_set import Records

Clue = Hashable
_OFTEN_MISSPELT = re.compile(r"[aeiouyh ]|(.)(?=\1)|s$")
_MISSPELT_FROM = 6
# More would keep the dock at work for seconds after each decision.
_MOST_REFUSED = 500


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


def counties_with_refusals(ids: Sequence[str], records: Records, refused: Container[str]) -> dict[str, Clue]:
    """The county of each group, if a decision there is to have the county's refused groups worked out again."""
    areas = [
        getattr(records, level).changed(partial(key_of, level)).tolist() for level in ("country", "state", "county")
    ]
    counties = {id_: own for id_, own in zip(ids, zip(*areas, strict=True), strict=True) if own[-1]}
    refusals = Counter(county for id_, county in counties.items() if id_ in refused)
    return {id_: county for id_, county in counties.items() if 0 < refusals[county] <= _MOST_REFUSED}
