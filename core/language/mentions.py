"""The mentions of places in a collection. A mention pairs a record with one reading of its description."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..folding import composed
from ..geodesy import Array
from ..progress import Progress
from ..tables.record_set import Records, Specimen, Texts
from .accents import with_spans_as_written
from .choosing import Chosen, choose_languages, countries_of
from .descriptions import read_parses
from .parser.parse_store import ParseStore
from .parser.spans import Recogniser
from .readings import Reading, Readings
from .record_towns import with_towns_noted


@dataclass(slots=True, eq=False)
class Mention:
    """One mention by itself, for a prompt or a review. Jobs hold `Mentions`."""

    specimen: Specimen
    reading: Reading


@dataclass(frozen=True, eq=False)
class Mentions:
    """Many mentions. Each is only two keys, so that a selection or a new order of them is cheap."""

    records: Records
    record_keys: Array
    readings: Readings
    reading_keys: Array

    @classmethod
    def of(cls, mentions: Sequence[Mention]) -> "Mentions":
        key_of: dict[Specimen, int] = {}
        record_keys = np.array([key_of.setdefault(one.specimen, len(key_of)) for one in mentions], np.int32)
        readings = Readings.of([one.reading for one in mentions])
        return cls(Records.of(list(key_of)), record_keys, readings, np.arange(len(mentions)))

    @cached_property
    def specimen(self) -> Records:
        """The record of each mention. This and `reading` are copies, so ask for them a batch at a time."""
        return self.records.take(self.record_keys.astype(np.intp))

    @cached_property
    def reading(self) -> Readings:
        """The reading of each mention."""
        return self.readings.take(self.reading_keys.astype(np.intp))

    def __len__(self) -> int:
        return len(self.record_keys)

    def __iter__(self) -> Iterator[Mention]:
        """The mentions of one record share one `Specimen`."""
        keys, numbers = np.unique(self.record_keys, return_inverse=True)
        specimens = list(self.records.take(keys))
        return map(Mention, map(specimens.__getitem__, numbers.tolist()), self.readings.take(self.reading_keys))

    def take(self, rows: Array) -> "Mentions":
        return Mentions(self.records, self.record_keys[rows], self.readings, self.reading_keys[rows])

    def other_characters(self) -> Array:
        """How much longer each description is than the name in it."""
        descriptions = self.specimen.description.compact().composed()
        return descriptions.each(len, int) - self.reading.name.compact().each(len, int)


class Parsed(NamedTuple):
    """Records whose distinct descriptions have been parsed, but whose names are still to be found."""

    records: Records
    descriptions: Texts
    texts: list[str]
    """The descriptions' values, with their accents composed."""
    chosen: Chosen
    parses: ParseStore

    @classmethod
    def of(cls, records: Records, language: str, progress: Progress) -> "Parsed":
        descriptions = with_towns_noted(records).description.compact()
        countries = countries_of(descriptions.codes, records.country, len(descriptions.values))
        texts = list(map(composed, descriptions.values))
        chosen = progress.wait_for(lambda: choose_languages(texts, countries, language))
        return cls(records, descriptions, texts, chosen, ParseStore(texts, chosen.languages, progress))

    def mentions(self, recognise: Recogniser, progress: Progress) -> Mentions:
        """Every mention, in the order of the records. Records with one description share its readings."""
        written = self.descriptions.values
        read = read_parses(self.texts, self.chosen, self.parses, recognise, progress)
        readings = with_spans_as_written(read.readings, read.by_description, written, self.texts)
        by_record, reading_keys = read.by_description.take(self.descriptions.codes)
        return Mentions(self.records, by_record.owner, readings, reading_keys.astype(np.int32))
