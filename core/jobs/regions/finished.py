"""A region's answers, put into words, so that all that was learned for them can be let go."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import shapely

from ...batches import batched
from ...geodesy import Array
from ...records.answers import ANSWER_STATUSES, Answers
from ...records.results import Alternative, Georeference
from ...tables.marks import Marks
from ...tables.record_set import Texts

_PACKED_AT_ONCE = 5000


@dataclass(frozen=True)
class _Finished:
    """Held as text in columns: as objects, the whole answers to a million records would fill the memory."""

    accounts: pa.ChunkedArray
    wholes: pa.ChunkedArray

    def account(self, number: int) -> str:
        return str(self.accounts[number].as_py())

    def georeference(self, number: int) -> Georeference:
        return _unpacked(self.wholes[number].as_py())


def finished(answers: Answers, needs_whole: Array, needs_account: bool) -> Answers:
    """The same answers, but only those marked in `needs_whole` keep their alternatives, sources and marks."""
    numbers, firsts, renumbered = np.unique(answers.numbers, return_index=True, return_inverse=True)
    accounts = answers.take(firsts).accounts() if needs_account else [""] * len(numbers)
    keys = np.where(np.bincount(renumbered, needs_whole, len(numbers)), firsts, -1).tolist()
    wholes = (_packed(answers[key]) if key >= 0 else None for key in keys)
    details = _Finished(
        pa.chunked_array([accounts], pa.large_string()),
        pa.chunked_array([pa.array(some, pa.string()) for some in batched(wholes, _PACKED_AT_ONCE)], pa.string()),
    )
    return replace(answers, numbers=np.where(answers.numbers < 0, -1, renumbered), details=details)


def joined_answers(parts: Sequence[Answers]) -> Answers:
    """Finished answers, one part after another."""
    numbers, accounts, wholes, start = [], [], [], 0
    for part in parts:
        assert isinstance(part.details, _Finished)  # nosec B101
        numbers.append(np.where(part.numbers < 0, -1, part.numbers + start))
        accounts += part.details.accounts.chunks
        wholes += part.details.wholes.chunks
        start += len(part.details.accounts)
    status = Texts(np.concatenate([part.status.codes for part in parts]), ANSWER_STATUSES)
    latitude, longitude, radius_km = np.hstack([(part.latitude, part.longitude, part.radius_km) for part in parts])
    details = _Finished(pa.chunked_array(accounts, pa.large_string()), pa.chunked_array(wholes, pa.string()))
    return Answers(status, latitude, longitude, radius_km, np.concatenate(numbers), details)


def _packed(whole: Georeference) -> str:
    fields = [getattr(whole, name) for name in Georeference.__slots__]
    return json.dumps(fields, separators=(",", ":"), default=lambda footprint: footprint.wkb_hex)


def _unpacked(packed: str) -> Georeference:
    whole = Georeference(*json.loads(packed))
    whole.marks = Marks(*whole.marks)
    whole.footprint = whole.footprint and shapely.from_wkb(whole.footprint)
    alternatives = (Alternative(*fields) for fields in whole.alternatives)
    whole.alternatives = [one._replace(marks=Marks(*one.marks)) for one in alternatives]
    return whole
