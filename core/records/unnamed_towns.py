"""Names the town in "5 km ao N da cidade", where only the record's municipality or county says which it is."""

import re
from dataclasses import replace

import numpy as np

from ..geography.entries import Entry
from ..geography.index import Gazetteer
from ..language.area_names import area_key, listed
from ..language.keys import name_key, name_parts
from ..language.readings import Reading
from ..progress import Progress
from ..tables.record_set import Records, combined
from .learn.descriptions import read_all
from .learn.extents import settlement_size

_WORDS = listed("in descriptions")
_OF_THE_SEAT, _OF_THE_TOWN = ("|".join(map(re.escape, _WORDS[key])) for key in ("of the seat", "of the town"))
_MAY_HAVE_ONE = re.compile(f"{_OF_THE_SEAT}|{_OF_THE_TOWN}")
_FROM_THE_TOWN = re.compile(
    rf"""(?ix) \d\s*kms?\b [\w\s.,/-]{{0,22}}? \s
    (?P<origin>(?P<seat>{_OF_THE_SEAT}) | {_OF_THE_TOWN})
    (?=\s*(?:$|[,.;:(]) | \s(?:{"|".join(_WORDS["after the town"])})\s | \s[a-z]{{2}}-\d)  # No name follows."""
)
_SAYS_NO_MORE = ("admin", "route")


def with_towns_named(records: Records, gazetteer: Gazetteer, progress: Progress) -> Records:
    """The records, with the town's name in place of those words. The gazetteer must have a settlement of that name."""
    if not len(gazetteer) or not (records.municipality.has_text or records.county.has_text):
        return records
    rows = np.flatnonzero(progress.wait_for(lambda: records.description.each(_has_an_unnamed_town, bool)))
    if not len(rows):
        return records
    texts = records.description.take(rows).compact()
    read = read_all([texts], gazetteer, progress)
    readings = dict(zip(read.texts, read.by_description.split(list(read.readings)), strict=True))
    counties = set(map(area_key, {entry.county for entry in gazetteer.entries}))

    def named(text: str, municipality: str, county: str) -> str:
        key = name_key(municipality or county)
        county = county if area_key(county) in counties else ""  # Some records give a village as their county.
        found, town = _FROM_THE_TOWN.search(text), _settlement(key, county, gazetteer)
        if not found or not town or any(_may_be_meant(one, found, county, gazetteer) for one in readings[text]):
            return text
        return f"{text[: found.start('origin')]}de {town.name}{text[found.end() :]}"

    columns = [texts, records.municipality.take(rows), records.county.take(rows)]
    return replace(records, description=records.description.replaced(rows, combined(columns, named)))


def _has_an_unnamed_town(description: str) -> bool:
    return bool(_MAY_HAVE_ONE.search(description.lower()) and _FROM_THE_TOWN.search(description))


def _settlement(key: str, county: str, gazetteer: Gazetteer) -> Entry | None:
    """One with this key that is more than a hamlet, and is not known to lie in another county."""
    for entry in (gazetteer.entries[at] for at in gazetteer.by_key.get(key, ())):
        is_elsewhere = county and entry.county and area_key(entry.county) != area_key(county)
        if not is_elsewhere and (not entry.feature_type or settlement_size(entry.feature_type) > 0):
            return entry
    return None


def _may_be_meant(reading: Reading, found: re.Match[str], county: str, gazetteer: Gazetteer) -> bool:
    """Whether the description has a name of its own that the words may stand for.

    "A cidade" is the seat, unless another settlement comes just before. "El pueblo" may be any village that is named,
    and "a sede" the headquarters of any park or farm.
    """
    if not found["seat"]:
        return name_parts(reading.key).kind not in _SAYS_NO_MORE and reading.relation != "toward"
    has_the_offset = reading.relation_span is not None and found.start() in range(*reading.relation_span)
    return has_the_offset and _settlement(reading.key, county, gazetteer) is not None
