"""What decisions teach the georeferencer: verified positions, corrected readings, and what names stand for.

The last two are kept among the `corrections` of the group that they were made on.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from ..evidence.area_map import key_of
from ..geodesy import Array
from ..language.keys import name_key
from ..records.learn.reviewed import ReviewedEntry
from ..tables.marks import Marks, marks_of
from ..tables.record_set import Keys, Records, Texts
from .decisions import ACCEPTED, Decision
from .keys import is_flagged_group, short_hash, words_of
from .own_gazetteer import is_listed

READING = "reading"
_NAME = "name "
VAGUEST_KM = 25.0
"""A wider georeference, such as a whole county's, does not show where its names are."""


class Told(NamedTuple):
    """What a reviewer has said that a name stands for. Decisions files hold these as lists, so add only at the end."""

    name: str
    """As the description writes it."""
    latitude: float
    longitude: float
    radial_km: float | None = None
    entry: str = ""
    """The name of the gazetteer's entry, or "" for a point that the reviewer chose. The next three are of the entry."""
    source: str = ""
    feature_type: str = ""
    footprint: str = ""
    withheld: bool = False
    taxa: str = ""
    by: str = ""
    at: str = ""

    @property
    def correction(self) -> str:
        """Its key among a decision's corrections."""
        return _NAME + " ".join(words_of(self.name))


class Lesson(NamedTuple):
    """What something that was taught is about. It is known by a digest, which changes whenever it does."""

    group: str
    """The ID of the group whose words it bears on, or ""."""
    names: tuple[str, ...] = ()
    is_verified: bool = False
    """Whether the group is now a reference record, and so bears on all that are like it."""


def reading_of(decision: Decision | None) -> str:
    """The description as a reviewer has corrected it, or ""."""
    return str(decision.corrections[READING][0]) if decision and decision.corrections.get(READING) else ""


def told_in(decision: Decision) -> list[Told]:
    said = (value for key, value in decision.corrections.items() if key.startswith(_NAME))
    return [Told(*value[: len(Told._fields)]) for value in said]


def is_reference(decision: Decision) -> bool:
    """Whether it is a verified georeference of a description, and close enough to learn from."""
    is_verified = decision.status == ACCEPTED and decision.latitude is not None and not is_flagged_group(decision.id)
    return is_verified and (decision.radius_km or 0) <= VAGUEST_KM


def lessons_of(decisions: Iterable[Decision], places: Iterable[Decision] = ()) -> dict[str, Lesson]:
    """From the decisions on groups of records, and those on places."""
    return dict(_of_groups(decisions)) | {
        short_hash(one.id, one.linked_to, one.name, *_circle(one)): Lesson("", (one.linked_to, one.name, *one.variants))
        for one in filter(is_listed, places)
    }


def _of_groups(decisions: Iterable[Decision]) -> Iterator[tuple[str, Lesson]]:
    for one in decisions:
        if is_reference(one):
            yield short_hash(one.id, reading_of(one), *_circle(one)), Lesson(one.id, is_verified=True)
        if reading_of(one):
            yield short_hash(one.id, reading_of(one)), Lesson(one.id)
        for told in told_in(one):
            yield short_hash(one.id, told), Lesson(one.id, (told.name,))


def _circle(decision: Decision) -> list[float]:
    return [float(number or 0) for number in (decision.latitude, decision.longitude, decision.radius_km)]


def told_entries(decisions: Iterable[Decision]) -> list[ReviewedEntry]:
    """Of all that has been said about one name in one county, the latest holds."""
    said = sorted(((told, one) for one in decisions for told in told_in(one)), key=lambda pair: pair[0].at)
    latest = {(name_key(told.name), *_area_keys(one)): (told, one) for told, one in said}
    return [_entry_of(*pair) for pair in latest.values()]


def _area_keys(decision: Decision) -> list[str]:
    return [key_of(level, getattr(decision, level)) for level in ("country", "state", "county")]


def _entry_of(told: Told, decision: Decision) -> ReviewedEntry:
    remarks = f"Linked to {told.entry} by {told.by}." if told.entry else f"Placed by {told.by}."
    return ReviewedEntry(
        told.name,
        told.latitude,
        told.longitude,
        f"a reviewer's link to {told.entry} ({told.source})" if told.entry else "a reviewer's own placing",
        told.feature_type,
        decision.state,
        decision.county,
        shape=shapely.from_wkt(told.footprint) if told.footprint else None,
        country=decision.country,
        radial_km=told.radial_km,
        withheld=told.withheld,
        taxa=told.taxa,
        terms={"georeferenceRemarks": remarks},
        is_told=True,
    )


def taught(records: Records, decisions: Mapping[int, Decision], is_wild: Array) -> tuple[Records, Keys]:
    """The records with their corrected readings and verified positions, and the keys that are now reference records.

    `decisions` are by record key. One record stands for each group, since all the others would only repeat it. One that
    was cultivated or captive, and so not `is_wild`, teaches nothing.
    """
    if readings := {key: text for key, one in decisions.items() if (text := reading_of(one))}:
        corrected = records.description.replaced(np.array(list(readings)), Texts.of(readings.values()).composed())
        records = replace(records, description=corrected)
    firsts = {one.id: key for key, one in sorted(decisions.items(), reverse=True) if is_reference(one) and is_wild[key]}
    keys = np.array(sorted(firsts.values()), np.intp)
    if not len(keys):
        return records, keys
    verified = [decisions[key] for key in keys.tolist()]
    latitude, longitude, radius_m = map(np.copy, (records.latitude, records.longitude, records.uncertainty_m))
    withheld = records.withheld.copy()
    latitude[keys], longitude[keys], radius_m[keys] = (np.array(list(map(_circle, verified))) * (1, 1, 1000)).T
    withheld[keys] |= [one.withheld for one in verified]
    own_taxa = zip(records.taxa.take(keys).tolist(), verified, strict=True)
    taxa = records.taxa.replaced(keys, Texts.of(marks_of([Marks(False, own), one]).taxa for own, one in own_taxa))
    placed = replace(records, latitude=latitude, longitude=longitude, uncertainty_m=radius_m)
    return replace(placed, withheld=withheld, taxa=taxa), keys
