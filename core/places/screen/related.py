"""Finds the nearby entries whose names share a name's proper part, or nearly, and says what that shows."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import OSA, LCSseq

from ...folding import fold
from ...geodesy import Array
from ...geography.entries import Entry
from ...geography.index import Gazetteer
from ...geography.map_entry import MapEntry
from ...geography.matching import Matches
from ...groups import Groups, least_rows, objects
from ...language.keys import name_key, name_parts
from ...language.likeness import Spellings
from ...progress import Progress
from ...tables.record_set import Texts
from ..places import Places
from .word_lists import EVERYDAY, FARM_GROUPS, TOWNS, is_type_of

_REACH_KM = 12.0
_SHORT_FORM_REACH_KM = 4.0
_NEIGHBOURS = 24
_PAIRS_AT_ONCE = 100_000
_LETTERS_PER_EDIT = (5, 7, 11)
_MENTIONS_READ = 3
_CHARACTERS_AROUND = 30
_SAINT = re.compile(r"(san|santa|santo|santiago|heroica)( \w+){0,2}")


def related_names(places: Places, asked: Array, gazetteer: Gazetteer, progress: Progress) -> Matches:
    """For each of the asked places that has one, the related entry that tells most.

    One that lists the place is best, then one of the same kind, and then the nearest.
    """
    specifics = progress.wait_for(
        lambda: places.key.take(asked).compact().changed(lambda key: name_parts(key).specific)
    )
    holders = _holders(places, asked, specifics, gazetteer, progress.part(0, 0.4))
    neighbours = _near_misses(places, asked, specifics, gazetteer, progress.part(0.4, 0.8))
    found = Matches.joined([*holders, *neighbours])
    own, listed = places.key.take(found.query).tolist(), [gazetteer.keys.values[code] for code in found.code.tolist()]
    entries = [gazetteer.entries[entry] for entry in found.entry.tolist()]

    is_beside = found.distance_km <= _SHORT_FORM_REACH_KM + places.spread_km[found.query]
    is_beside |= np.array([name_parts(key).group in TOWNS for key in own], bool)  # A town is wide.
    for row in progress.watch(np.flatnonzero(is_beside).tolist()):
        if _is_short_form(own[row], listed[row], entries[row]):
            found.kind[row] = "short form"
    found.kind[(found.kind == "related") & _are_fragments(places, found.query, own, listed)] = "fragment"

    kinds = [(name_parts(one).kind, name_parts(other).kind) for one, other in zip(own, listed, strict=True)]
    is_unlike = np.array([one != other for one, other in kinds], bool)
    is_related = found.kind == "related"
    # A road or stream that is named after a place says nothing against that place.
    is_borrowed = is_related & is_unlike & np.array([isinstance(entry, MapEntry) for entry in entries], bool)
    rows = np.flatnonzero((objects(own) != objects(listed)) & ~is_borrowed)
    return found.take(rows[least_rows(found.query[rows], is_related[rows], is_unlike[rows], found.distance_km[rows])])


def _holders(
    places: Places, asked: Array, specifics: Texts, gazetteer: Gazetteer, progress: Progress
) -> Iterator[Matches]:
    """Nearby names that hold a name's proper part: "Tapachula" in "Tapachula de Córdova y Ordóñez"."""
    by_specific, holders = _listings_that_hold(specifics, gazetteer, progress)
    for batch in progress.track(Groups(by_specific.sizes[specifics.codes]).batches(_PAIRS_AT_ONCE), every=1):
        by_query, rows = by_specific.take(specifics.codes[batch])
        queries, entries = asked[batch][by_query.owner], gazetteer.listed[holders[rows]]
        km = np.linalg.norm(gazetteer.points.take(entries, 0) - places.centre.take(queries, 0), axis=1)
        near = np.flatnonzero(km <= _REACH_KM + places.spread_km[queries])
        codes = gazetteer.keys.codes[holders[rows[near]]]
        yield Matches(queries[near], entries[near], codes, np.full(len(near), "related", object), km[near])


def _listings_that_hold(phrases: Texts, gazetteer: Gazetteer, progress: Progress) -> tuple[Groups, Array]:
    """For each distinct phrase, the listings whose keys have its words in a row."""
    wanted = {word for phrase in progress.watch(phrases.values) for word in phrase.split()}
    codes_with: dict[str, list[int]] = defaultdict(list)
    for code, key in enumerate(progress.watch(gazetteer.keys.values)):
        for word in wanted.intersection(key.split()):
            codes_with[word].append(code)

    keys, codes, counts = gazetteer.keys.values, [], []
    for phrase in progress.watch(phrases.values, every=256):
        own = min([codes_with.get(word, []) for word in phrase.split()], key=len, default=[])
        if own and " " in phrase:
            own = [code for code in own if phrase in keys[code] and f" {phrase} " in f" {keys[code]} "]
        codes += own
        counts.append(len(own))
    by_code, listings = gazetteer.listings_by_code
    by_holder, rows = by_code.take(np.array(codes, int))
    return Groups.of_sizes(Groups.of_sizes(counts).sum(by_holder.sizes)), listings[rows]


def _near_misses(
    places: Places, asked: Array, specifics: Texts, gazetteer: Gazetteer, progress: Progress
) -> Iterator[Matches]:
    """Among the nearest entries, those whose proper part is spelt nearly as the name's is."""
    letters = Spellings.of(specifics.values).letters[specifics.codes]
    step = _PAIRS_AT_ONCE // _NEIGHBOURS
    for start in progress.track(range(0, len(asked), step), every=1):
        km, listings = gazetteer.tree.query(
            places.centre[asked[start : start + step]], _NEIGHBOURS, distance_upper_bound=_REACH_KM
        )
        rows, columns = np.nonzero(np.isfinite(km))
        km, listings, rows = km[rows, columns], listings[rows, columns], rows + start
        codes = gazetteer.keys.codes[listings]
        lacking = letters[rows] & ~gazetteer.spellings.letters[codes]
        possible = np.flatnonzero(lacking & (lacking - np.uint64(1)) == 0)  # The entry lacks one letter at most.

        queries, codes = asked[rows[possible]], codes[possible]
        kinds = objects(list(map(_likeness, places.key.take(queries).tolist(), gazetteer.spellings.keys[codes])))
        yield Matches(queries, gazetteer.listed[listings[possible]], codes, kinds, km[possible]).take(kinds != "")


def _likeness(key: str, listed_key: str) -> str:
    """ "variant" if only spaces or a cut-short feature word differ, "related" for a near miss, and otherwise ""."""
    listed = name_parts(listed_key)
    whole, other = key.replace(" ", ""), listed.specific.replace(" ", "")
    if listed.kind and other in whole:
        leads = not listed_key.startswith(listed.specific)
        written = whole.removesuffix(other) if leads else whole.removeprefix(other)
        if _abbreviates(written, listed_key.replace(" ", "").replace(other, "")):
            return "variant"
    own = name_parts(key).specific.replace(" ", "")
    if own[:1] != other[:1] or not own.isalpha():
        return ""
    if whole == listed_key.replace(" ", ""):
        return "variant"
    allowed = sum(max(len(own), len(other)) >= letters for letters in _LETTERS_PER_EDIT)
    return "related" if OSA.distance(own, other) <= allowed else ""


def _abbreviates(short: str, full: str) -> bool:
    """As "cany" does "canyon". A whole word of its own does not: a bar is no barrage."""
    is_other_word = short != full and short in EVERYDAY
    return (
        len(short) > 1 and short[0] == full[:1] and LCSseq.similarity(short, full) == len(short) and not is_other_word
    )


def _is_short_form(key: str, listed_key: str, entry: Entry) -> bool:
    """Whether a name at the same spot as an entry is the everyday form of the entry's."""
    own, listed = name_parts(key), name_parts(listed_key)
    # "Kokiri village" is Kokiri, but Kelby Junction and Kelby Heights are not Kelby.
    is_town = own.kind == "settlement" and (own.group in TOWNS or not key.startswith(own.specific))
    if listed_key == own.specific:
        is_farm = own.group in FARM_GROUPS and is_type_of("farm", entry.feature_type)
        return (
            is_town or is_farm or (own.kind not in ("", "settlement") and own.kind == _kind_of_type(entry))
        )  # "Mt Rewa"
    if own.kind in ("building", "reserve"):  # Kelby Reserve for Kelby Scenic Reserve, or for Kelby Creek Reserve.
        return own.group == listed.group and own.specific in (listed.specific, name_parts(listed.specific).specific)
    if (own.kind and not is_town) or is_type_of("facility", entry.feature_type):
        return False
    return _is_short_for_a_town(own.specific, listed_key, entry)


def _kind_of_type(entry: Entry) -> str:
    return name_parts(f"the {entry.feature_type.lower()}").kind


def _is_short_for_a_town(short: str, listed_key: str, entry: Entry) -> bool:
    """As Kelby is for Kelby City, Comunidad Kelby, Kelby de Juárez and San Juan Kelby."""
    opening = listed_key.removesuffix(f" {short}")
    if opening in TOWNS or listed_key in (f"{short} town", f"{short} city"):
        return is_type_of("settlement", entry.feature_type)  # A council's area of that name does not list the town.
    is_dedicated = fold(entry.name).startswith((f"{short} de ", f"{short} del "))
    return is_dedicated or (opening != listed_key and bool(_SAINT.fullmatch(opening)))


def _are_fragments(places: Places, queries: Array, own: list[str], listed: list[str]) -> Array:
    """Whether each name was cut from the listed one, which its descriptions have in full: "Rock" and Pillar."""
    is_longer = [
        other not in one and (one in other or " and " in other) for one, other in zip(own, listed, strict=True)
    ]
    rows = np.flatnonzero(is_longer)
    asked, numbers = np.unique(queries[rows], return_inverse=True)
    sample = places.take(asked, _MENTIONS_READ)
    spans = sample.mentions.readings.name_span[sample.mentions.reading_keys].tolist()
    descriptions = sample.mentions.records.description.take(sample.mentions.record_keys).tolist()
    surroundings = [
        f" {name_key(text[max(start - _CHARACTERS_AROUND, 0) : end + _CHARACTERS_AROUND])} "
        for text, (start, end) in zip(descriptions, spans, strict=True)
    ]
    by_place, result = list(sample.groups.split(surroundings)), np.zeros(len(queries), bool)
    for row, number in zip(rows.tolist(), numbers.tolist(), strict=True):
        whole, piece = f" {listed[row]} ", f" {name_parts(own[row]).specific} "
        result[row] = all(whole in text and piece in whole and text.count(piece) == 1 for text in by_place[number])
    return result
