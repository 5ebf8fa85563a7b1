"""Takes the finding of places apart by region, and puts its results together again."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from ...geodesy import Array
from ...groups import Groups
from ...language.mentions import Mentions, Parsed
from ...language.parser.parse_store import ParseStore
from ...language.parser.usage import FirstPass, Usage
from ...language.readings import Readings
from ...places.locate.estimates import Estimates
from ...places.located import Located
from ...places.places import Places
from ...places.screen.verdicts import Candidates, Verdicts
from ...places.steps import review_order
from ...progress import Progress
from ...tables.record_set import Records, Texts
from .dividing import Region


class Part(NamedTuple):
    """A region's records with those of its margin, in the table's order."""

    records: Records
    is_own: Array
    is_counted: Array
    """True for an own record that is the collection's first with its description."""

    @classmethod
    def each_of(cls, records: Records, regions: Sequence[Region]) -> Iterator["Part"]:
        is_first = np.zeros(len(records), bool)
        is_first[np.unique(records.description.codes, return_index=True)[1]] = True
        for region in regions:
            is_own = np.isin(region.evidence, region.own)
            yield cls(records.take(region.evidence).compact(), is_own, is_own & is_first[region.evidence])

    def own_among(self, places: Places) -> Places:
        """A place near the border is found on both sides of it, and belongs where its first record does."""
        if not len(places):
            return places
        first_records = np.minimum.reduceat(places.mentions.record_keys, places.groups.starts)
        return places.take(np.flatnonzero(self.is_own[first_records]))


class ParsedPart(NamedTuple):
    part: Part
    parsed: Parsed
    first_pass: FirstPass
    """Its counts leave out the descriptions that another region counts, so that the regions' add up."""

    @classmethod
    def of(cls, part: Part, language: str, progress: Progress) -> "ParsedPart":
        parsed = Parsed.of(part.records, language, progress)
        first_pass, descriptions = FirstPass.over(parsed.parses, progress), parsed.descriptions
        others = np.setdiff1d(descriptions.codes, descriptions.codes[part.is_counted]).tolist()
        texts, languages = ([column[at] for at in others] for column in (descriptions.values, parsed.chosen.languages))
        first_pass.usage.subtract(FirstPass.over(ParseStore(texts, languages, progress), progress).usage)
        return cls(part, parsed, first_pass)


def total_usage(usages: Sequence[Usage]) -> Usage:
    total = Usage()
    for usage in usages:
        total.add(usage)
    return total


class Tally(NamedTuple):
    """For each name's key, how many places have it, and how many mentions those have."""

    keys: Sequence[str]
    places: Array
    mentions: Array

    @classmethod
    def of(cls, places: Places) -> "Tally":
        keys = places.key.compact()
        return cls(keys.values, np.bincount(keys.codes), np.bincount(keys.codes, places.groups.sizes))

    @classmethod
    def total(cls, tallies: Sequence["Tally"]) -> "Tally":
        keys = Texts.of(key for tally in tallies for key in tally.keys)
        places, mentions = np.hstack([(tally.places, tally.mentions) for tally in tallies])
        return cls(keys.values, np.bincount(keys.codes, places).astype(int), np.bincount(keys.codes, mentions))

    def applied_to(self, places: Places) -> tuple[Places, Array]:
        """The places with their numbers of namesakes, and the number of mentions of each one's name."""
        number_of = {key: number for number, key in enumerate(self.keys)}
        numbers = places.key.compact().each(number_of.__getitem__, np.intp)
        return replace(places, namesakes=self.places[numbers]), self.mentions[numbers]


def by_itself(located: Located) -> Located:
    """The same result without what need not be sent back: the records, and the readings that no place has."""
    places, mentions = located.places, located.places.mentions
    readings, reading_keys = np.unique(mentions.reading_keys, return_inverse=True)
    mentions = Mentions(Records.of([]), mentions.record_keys, mentions.readings.take(readings), reading_keys)
    texts = {name: getattr(places, name).compact() for name in ("place_id", "name", "key")}
    return replace(
        located, candidates=Candidates(replace(places, mentions=mentions, **texts), located.candidates.verdicts)
    )


def joined_places(records: Records, regions: Sequence[Region], parts: Sequence[Located]) -> Located:
    """The places of all the regions, in the order for review."""

    def column(holders: Sequence[object], name: str) -> Array:
        return np.concatenate([getattr(holder, name) for holder in holders])

    own, verdicts = [part.places for part in parts], [part.candidates.verdicts for part in parts]
    places = Places(
        _distinct(Texts.joined([one.place_id for one in own])),
        Texts.joined([one.name for one in own]),
        Texts.joined([one.key for one in own]),
        column(own, "centre"),
        column(own, "spread_km"),
        column(own, "namesakes"),
        _joined_mentions(records, regions, [one.mentions for one in own]),
        Groups.joined([one.groups for one in own]),
    )
    candidates = Candidates(places, Verdicts(*(column(verdicts, field.name) for field in fields(Verdicts))))
    decided = (column(parts, name) for name in ("is_changed", "decided_protocol", "decided_marks"))
    located = Located(candidates, Estimates.joined([part.estimates for part in parts]), parts[0].locator, *decided)
    return located.take(review_order(candidates))


def _joined_mentions(records: Records, regions: Sequence[Region], parts: Sequence[Mentions]) -> Mentions:
    reading_starts = np.cumsum([0, *(len(part.readings) for part in parts)])
    return Mentions(
        records,
        np.concatenate([region.evidence[part.record_keys] for region, part in zip(regions, parts, strict=True)]),
        Readings.joined([part.readings for part in parts]),
        np.concatenate([part.reading_keys + start for part, start in zip(parts, reading_starts, strict=False)]),
    )


def _distinct(ids: Texts) -> Texts:
    """Namesakes on the two sides of a border may have been given one ID."""
    if len(ids.values) == len(ids):
        return ids
    taken: dict[str, None] = {}
    for id_ in ids.tolist():
        taken[next(one for one in chain([id_], (f"{id_}-{copy}" for copy in count(2))) if one not in taken)] = None
    return Texts.of(taken)
