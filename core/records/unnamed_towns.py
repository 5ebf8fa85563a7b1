"""Checks the town of "5 km ao N da cidade" against the gazetteer, before a record is placed from it."""

import re
from functools import cache

from ..geography.entries import Entry
from ..geography.index import Gazetteer
from ..language.area_names import area_key
from ..language.keys import name_key
from ..language.record_towns import with_towns_noted
from ..progress import Progress
from ..tables.record_set import Records
from .learn.extents import settlement_size

_END_OF_A_CLAUSE = re.compile("[,.;:]")


def with_towns_named(records: Records, gazetteer: Gazetteer, progress: Progress) -> Records:
    """The records, with their towns noted. A listed name must be that of a town in the right county."""

    @cache
    def counties() -> set[str]:
        return set(map(area_key, {entry.county for entry in gazetteer.entries}))

    def confirm(text: str, municipality: str, county: str) -> str | None:
        if (key := name_key(municipality or county)) not in gazetteer:
            return None
        county = county if area_key(county) in counties() else ""  # Some records give a village as their county.
        opening = name_key(_END_OF_A_CLAUSE.split(text, 1)[0])
        if opening != key and _settlement(opening, county, gazetteer):  # The description has a town of its own.
            return ""
        town = _settlement(key, county, gazetteer)
        return town.name if town else ""

    return progress.wait_for(lambda: with_towns_noted(records, confirm))


def _settlement(key: str, county: str, gazetteer: Gazetteer) -> Entry | None:
    """One with this key that is more than a hamlet, and is not known to lie in another county."""
    for entry in (gazetteer.entries[at] for at in gazetteer.by_key.get(key, ())):
        is_elsewhere = county and entry.county and area_key(entry.county) != area_key(county)
        if not is_elsewhere and (not entry.feature_type or settlement_size(entry.feature_type) > 0):
            return entry
    return None
