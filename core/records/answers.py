"""A georeferencer's answers to many records, as columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Protocol, runtime_checkable

import numpy as np

from ..geodesy import Array
from ..per_group import looked_up
from ..progress import Progress
from ..tables.record_set import Keys, Records, Texts
from .reasoning import Reasoning
from .results import AMBIGUOUS, GEOREFERENCED, REFUSED, WAITING, Georeference

if TYPE_CHECKING:
    from .learn.knowledge import Knowledge

NOT_ASKED = ""
ANSWER_STATUSES = (GEOREFERENCED, AMBIGUOUS, REFUSED, WAITING, NOT_ASKED)


class Details(Protocol):
    """Makes the rest of an answer from its number."""

    def account(self, number: int) -> str: ...

    def georeference(self, number: int) -> Georeference: ...


@runtime_checkable
class Reasoned(Protocol):
    """The details of a method that can show what it worked from."""

    @property
    def knowledge(self) -> "Knowledge": ...

    def reasoning(self, number: int) -> Reasoning: ...


@dataclass(frozen=True, eq=False)
class Answers:
    """By record key. Where there is no position, its numbers are NaN."""

    status: Texts
    latitude: Array
    longitude: Array
    radius_km: Array
    numbers: Keys
    """Equal for records that share one answer, and -1 for one that was not asked about."""
    details: Details

    @classmethod
    def of(cls, results: Sequence[Georeference]) -> "Answers":
        """For a method that works a record at a time."""
        codes = np.array([ANSWER_STATUSES.index(one.status) for one in results], np.int32)
        circles = np.array([(one.latitude, one.longitude, one.radius_km) for one in results], float)
        return cls.of_columns(codes, circles.reshape(-1, 3), _Listed(results))

    @classmethod
    def of_columns(cls, status_codes: Array, circles: Array, details: Details) -> "Answers":
        latitude, longitude, radius_km = circles.T
        status = Texts(status_codes.astype(np.int32), ANSWER_STATUSES)
        return cls(status, latitude, longitude, radius_km, np.arange(len(circles)), details)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, key: int) -> Georeference:
        """The whole answer, with its alternatives, sources and marks. It is made anew each time."""
        number = self.numbers.item(key)
        return self.details.georeference(number) if number >= 0 else Georeference(NOT_ASKED, "")

    def __iter__(self) -> Iterator[Georeference]:
        return (self[key] for key in range(len(self)))

    def accounts(self) -> list[str]:
        """Only the words of each answer, which is several times cheaper. Ask for a batch at a time, with `take`."""
        return [self.details.account(number) if number >= 0 else "" for number in self.numbers.tolist()]

    def reasoning(self, key: int) -> Reasoning | None:
        """None where the method does not show any."""
        number = self.numbers.item(key)
        return self._reasoned.reasoning(number) if self._reasoned and number >= 0 else None

    @property
    def knowledge(self) -> "Knowledge | None":
        """That of a method which shows its reasoning."""
        return self._reasoned.knowledge if self._reasoned else None

    @cached_property
    def _reasoned(self) -> Reasoned | None:
        return self.details if isinstance(self.details, Reasoned) else None

    def take(self, keys: Keys) -> "Answers":
        """Some of the answers, numbered from 0 again. A key of -1 gives a record that was not asked about."""
        codes = looked_up(self.status.codes, keys, ANSWER_STATUSES.index(NOT_ASKED)).astype(np.int32)
        latitude, longitude, radius_km = (
            looked_up(one, keys) for one in (self.latitude, self.longitude, self.radius_km)
        )
        numbers = looked_up(self.numbers, keys, -1)
        return Answers(Texts(codes, ANSWER_STATUSES), latitude, longitude, radius_km, numbers, self.details)

    def completed_by(self, others: "Answers", protocol: str) -> "Answers":
        """With another method's answers for the records that it was asked about. They name its protocol."""
        is_other = others.numbers >= 0
        own, theirs = ((one.latitude, one.longitude, one.radius_km) for one in (self, others))
        latitude, longitude, radius_km = np.where(is_other, theirs, own)
        status = Texts(np.where(is_other, others.status.codes, self.status.codes), ANSWER_STATUSES)
        count = int(self.numbers.max(initial=-1)) + 1
        numbers = np.where(is_other, others.numbers + count, self.numbers)
        details = _OfTwoMethods(self.details, count, others.details, protocol)
        return Answers(status, latitude, longitude, radius_km, numbers, details)


@dataclass(frozen=True)
class _OfTwoMethods:
    first: Details
    count: int
    """The second's numbers start here."""
    second: Details
    second_protocol: str

    def account(self, number: int) -> str:
        return self.first.account(number) if number < self.count else self.second.account(number - self.count)

    def georeference(self, number: int) -> Georeference:
        if number < self.count:
            return self.first.georeference(number)
        return replace(self.second.georeference(number - self.count), protocol=self.second_protocol)


@dataclass(frozen=True)
class _Listed:
    results: Sequence[Georeference]

    def account(self, number: int) -> str:
        return self.results[number].account

    def georeference(self, number: int) -> Georeference:
        return self.results[number]


class Georeferencer(Protocol):
    method: ClassVar[str]
    protocol: ClassVar[str]

    def georeference(self, records: Records, progress: Progress, own_rows: Keys | None = None) -> Answers:
        """The records' own coordinates are never read.

        `own_rows` has each record's key in the reference, or -1. A record is left out of its own evidence.
        """
