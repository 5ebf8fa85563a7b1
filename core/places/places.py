"""Places, each with the mentions that refer to it, and the statuses that locating can give them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..geodesy import Array
from ..groups import Groups
from ..language.keys import name_parts
from ..language.mentions import Mention, Mentions
from ..progress import Progress
from ..tables.record_set import Texts

LOCATED = "located"
CLASH = "clash"
NO_EVIDENCE = "no evidence"
NOT_SENT = "not sent"
WAITING = "waiting"
NO_REPLY = "no reply"
REFUSED = "refused"
CUT_OFF = "cut off"
UNREADABLE = "unreadable"
FAR = "far from evidence"
LLM_STATUSES = {
    NOT_SENT: "The run only estimated its cost, or cancelled batches.",
    WAITING: "The request is in a batch that has not finished. Run the job again to collect it.",
    NO_REPLY: "The request failed, or its batch ended without it. The next run asks again.",
    REFUSED: "The language model declined, or found the evidence insufficient.",
    CUT_OFF: "The reply reached the limit on its tokens.",
    UNREADABLE: "The reply was not in the form asked for, or its coordinates are impossible.",
    FAR: "The language model's point lies far from all the evidence. The remarks give it.",
}
STATUSES = {
    LOCATED: "The place has an estimate.",
    CLASH: "The constraints cannot all hold, so the ALR is the region where most do. The remarks name those left out.",
    NO_EVIDENCE: "No mention is of a kind that this method uses. The remarks say why.",
    **LLM_STATUSES,
}
_MENTIONS_AT_ONCE = 20_000


@dataclass(slots=True, eq=False)
class Place:
    """One place by itself, for a prompt, a review or one of the paper's locators. Jobs hold `Places`."""

    place_id: str
    name: str
    key: str
    mentions: list[Mention]
    centre: Array
    """Roughly where the mentions put it, as an earth-centred point."""
    spread_km: float
    namesakes: int = 1
    """How many places in the collection have this name, itself included."""

    @property
    def variants(self) -> list[str]:
        """Every spelling, as written."""
        return list(dict.fromkeys(mention.reading.full_name for mention in self.mentions))

    @property
    def records(self) -> int:
        """How many records cite it."""
        return len({mention.specimen for mention in self.mentions})


@dataclass(frozen=True, eq=False)
class Places:
    """The fields of `Place`, as columns."""

    place_id: Texts
    name: Texts
    key: Texts
    centre: Array
    spread_km: Array
    namesakes: Array
    mentions: Mentions
    """Those of all the places, one place after another."""
    groups: Groups
    """Which of the mentions are each place's."""

    @classmethod
    def of(cls, places: Sequence[Place]) -> "Places":
        return cls(
            Texts.of(place.place_id for place in places),
            Texts.of(place.name for place in places),
            Texts.of(place.key for place in places),
            np.reshape([place.centre for place in places], (-1, 3)),
            np.array([place.spread_km for place in places], float),
            np.array([place.namesakes for place in places], int),
            Mentions.of([mention for place in places for mention in place.mentions]),
            Groups.of_sizes([len(place.mentions) for place in places]),
        )

    def __len__(self) -> int:
        return len(self.groups)

    def __iter__(self) -> Iterator[Place]:
        for keys in self.groups.batches(_MENTIONS_AT_ONCE):
            some = self.take(keys)
            texts = (column.tolist() for column in (some.place_id, some.name, some.key))
            mentions = some.groups.split(list(some.mentions))
            yield from map(Place, *texts, mentions, some.centre, some.spread_km.tolist(), some.namesakes.tolist())

    def take(self, keys: Array, at_most: int | None = None) -> "Places":
        """Some of the places; with `at_most`, each has only its first mentions."""
        groups, rows = self.groups.take(keys, at_most)
        texts = self.place_id.take(keys), self.name.take(keys), self.key.take(keys)
        numbers = self.centre[keys], self.spread_km[keys], self.namesakes[keys]
        return Places(*texts, *numbers, self.mentions.take(rows), groups)

    def followed_by(self, others: "Places") -> "Places":
        """These places and then the others, whose mentions must have keys into these ones' records and readings."""
        mentions = replace(
            self.mentions,
            record_keys=np.r_[self.mentions.record_keys, others.mentions.record_keys],
            reading_keys=np.r_[self.mentions.reading_keys, others.mentions.reading_keys],
        )
        return Places(
            Texts.joined([self.place_id, others.place_id]),
            Texts.joined([self.name, others.name]),
            Texts.joined([self.key, others.key]),
            np.vstack([self.centre, others.centre]),
            np.r_[self.spread_km, others.spread_km],
            np.r_[self.namesakes, others.namesakes],
            mentions,
            Groups.joined([self.groups, others.groups]),
        )

    def batches(self, progress: Progress) -> "Iterator[tuple[Array, Places, Progress]]":
        """The places a few thousand at a time, each batch with its keys here and its part of the progress."""
        for keys, part in progress.shares(self.groups.batches(_MENTIONS_AT_ONCE)):
            yield keys, self.take(keys), part

    @cached_property
    def records(self) -> Array:
        """How many records cite each."""
        return self.groups.distinct(self.mentions.record_keys)[0].sizes

    @cached_property
    def kind(self) -> Texts:
        """What each one's feature word says that it is, or ""."""
        return self.key.compact().changed(lambda key: name_parts(key).kind)

    @cached_property
    def is_withheld(self) -> Array:
        """Whether a withheld record cites each."""
        return self.groups.any(self.mentions.records.withheld[self.mentions.record_keys])

    def variants(self) -> Iterator[list[str]]:
        """Each one's spellings, as written."""
        spellings = self.mentions.readings.full_name.take(self.mentions.reading_keys)
        groups, rows = self.groups.distinct(spellings.codes)
        return groups.split(spellings.take(rows).tolist())
