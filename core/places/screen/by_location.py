"""The default rule: a name is listed only if its match also lies where the specimens say."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...folding import fold
from ...geodesy import Array
from ...geography.entries import Entry
from ...geography.index import Gazetteer
from ...geography.map_entry import MapEntry
from ...geography.matching import Matches, alike_nearby, nearest_with_keys
from ...groups import Groups, least_rows, objects, repeated
from ...language.keys import AREA_KINDS, LINE_KINDS, name_parts
from ...progress import Progress
from ...tables.record_set import Texts
from ..places import Places

# A gazetteer's one point for a river or a range can be far from where anyone collected.
_COMPACT, _LONG, _VAST = range(3)
_EXACT_REACH_KM = np.array([50.0, 70.0, 300.0])
_ALIKE_REACH_KM = np.array([15.0, 25.0, 100.0])
_MOST_ADDED_REACH_KM = 100.0
_RELATED_REACH_KM = 12.0
_SHORT_FORM_REACH_KM = 4.0
_PAIRS_AT_ONCE = 100_000
_SAINTS_TOWN = re.compile(r"(san|santa|santo|santiago|heroica) (.*)")


def match_by_location(places: Places, gazetteer: Gazetteer, progress: Progress) -> Matches:
    """The best match of each place that has any.

    The same name nearby is best, then a like name nearby, then a related one, and last the same name far away.
    """
    if not len(gazetteer):
        return Matches.joined([])
    keys = places.key.compact()
    extents = progress.wait_for(lambda: keys.each(_extent, int))
    added_km = np.minimum(2 * places.spread_km, _MOST_ADDED_REACH_KM)

    same = Matches.joined(list(_same_names(places, gazetteer, progress.part(0, 0.2))))
    is_near = same.distance_km <= (_EXACT_REACH_KM[extents] + added_km)[same.query]
    same.kind[~is_near] = "distant"

    left = np.setdiff1d(np.arange(len(places)), same.query[is_near])
    reaches = (_ALIKE_REACH_KM[extents] + added_km)[left]
    alike = alike_nearby(gazetteer, keys.take(left), places.centre[left], reaches, progress.part(0.2, 0.8))
    alike = alike._replace(query=left[alike.query]).take(least_rows(alike.query, alike.distance_km))

    left = np.setdiff1d(left, alike.query)
    related = Matches.joined(list(_related_names(places, left, gazetteer, progress.part(0.8, 1))))
    by_preference = Matches.joined([same.take(is_near), alike, related, same.take(~is_near)])
    return by_preference.take(least_rows(by_preference.query))


def _extent(key: str) -> int:
    parts = name_parts(key)
    if parts.kind in AREA_KINDS or parts.group == "stream.river":
        return _VAST
    return _LONG if parts.kind in LINE_KINDS or parts.kind == "lake" else _COMPACT


def _same_names(places: Places, gazetteer: Gazetteer, progress: Progress) -> Iterator[Matches]:
    """The nearest entry, however far, under each place's own key or the key of another of its spellings."""
    for keys, batch, _ in places.batches(progress):
        cited = batch.mentions.readings.key.take(batch.mentions.reading_keys)
        by_place, rows = batch.groups.distinct(cited.codes)
        own, others = (
            names.compact().each(lambda key: gazetteer.code_of.get(key, -1), int)
            for names in (batch.key, cited.take(rows))
        )
        others[others == own[by_place.owner]] = -1
        found = Matches.joined(
            [
                nearest_with_keys(gazetteer, keys, own, places.centre, "exact"),
                nearest_with_keys(gazetteer, keys[by_place.owner], others, places.centre, "variant"),
            ]
        )
        yield found.take(least_rows(found.query, found.distance_km))


def _related_names(places: Places, asked: Array, gazetteer: Gazetteer, progress: Progress) -> Iterator[Matches]:
    """Nearby names that hold a name's proper part: "Tapachula" in "Tapachula de Córdova y Ordóñez"."""
    specifics = progress.wait_for(
        lambda: places.key.take(asked).compact().changed(lambda key: name_parts(key).specific)
    )
    by_specific, holders = _listings_that_hold(specifics, gazetteer, progress)
    listed_keys = objects(gazetteer.keys.values)
    for batch in progress.track(Groups(by_specific.sizes[specifics.codes]).batches(_PAIRS_AT_ONCE), every=1):
        by_query, rows = by_specific.take(specifics.codes[batch])
        queries, entries = asked[batch][by_query.owner], gazetteer.listed[holders[rows]]
        km = np.linalg.norm(gazetteer.points.take(entries, 0) - places.centre.take(queries, 0), axis=1)
        near = np.flatnonzero(km <= _RELATED_REACH_KM + places.spread_km[queries])
        codes = gazetteer.keys.codes[holders[rows[near]]]
        found = Matches(queries[near], entries[near], codes, repeated("related", len(near)), km[near])

        own, listed = objects(places.key.take(found.query).tolist()), listed_keys[found.code]
        is_beside = found.distance_km <= _SHORT_FORM_REACH_KM + places.spread_km[found.query]
        for row in progress.watch(np.flatnonzero(is_beside).tolist()):
            if _is_short_form(own[row], listed[row], gazetteer.entries[found.entry[row]]):
                found.kind[row] = "short form"
        # A road or stream that is named after a place says nothing against that place.
        is_borrowed = [
            kind == "related" and isinstance(gazetteer.entries[entry], MapEntry) and not _are_of_a_kind(one, other)
            for kind, entry, one, other in zip(found.kind, found.entry.tolist(), own, listed, strict=True)
        ]
        found = found.take((own != listed) & ~np.array(is_borrowed, bool))
        yield found.take(least_rows(found.query, found.kind == "related", found.distance_km))


def _are_of_a_kind(key: str, other: str) -> bool:
    return name_parts(key).kind == name_parts(other).kind


def _listings_that_hold(phrases: Texts, gazetteer: Gazetteer, progress: Progress) -> tuple[Groups, Array]:
    """For each distinct phrase, the listings whose keys have its words in a row."""
    wanted = {word for phrase in progress.watch(phrases.values) for word in phrase.split()}
    keys_with: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for code, key in enumerate(progress.watch(gazetteer.keys.values)):
        for word in wanted.intersection(key.split()):
            keys_with[word].append((f" {key} ", code))

    codes, counts = [], []
    for phrase in progress.watch(phrases.values, every=256):
        rarest = min([keys_with.get(word, ()) for word in phrase.split()], key=len, default=())
        padded = f" {phrase} "
        own = [code for key, code in rarest if padded in key]
        codes += own
        counts.append(len(own))
    by_code, listings = gazetteer.listings_by_code
    by_holder, rows = by_code.take(np.array(codes, int))
    return Groups.of_sizes(Groups.of_sizes(counts).sum(by_holder.sizes)), listings[rows]


def _is_short_form(key: str, listed_key: str, entry: Entry) -> bool:
    """Whether a name at the same spot as an entry is the everyday form of the entry's."""
    own = name_parts(key)
    if listed_key == own.specific:  # "Kokiri village" for Kokiri, and "Mt Rewa" for the hill Rewa
        listed_kind = name_parts(f"the {entry.feature_type.lower()}").kind
        if own.kind in ("settlement", listed_kind or None):
            return True
    if listed_key in (f"{key} town", f"{key} city"):
        return True
    saints_town = _SAINTS_TOWN.match(listed_key)
    is_dedicated = fold(entry.name).startswith((f"{key} de ", f"{key} del "))
    return not own.kind and (is_dedicated or bool(saints_town and saints_town[2].endswith(key)))
