"""A region's answers, put into words, so that all that was learned for them can be let go."""

import json
import zlib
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

# Neighbouring answers say much the same, so they shrink well together, and so few are still quick to open.
_PACKED_TOGETHER = 32
_NOT_KEPT = 2**40  # Past every bundle, so that asking for such an answer fails.


@dataclass(frozen=True)
class _Finished:
    """Whole answers are held as compressed text: as objects, those of a million records would fill the memory."""

    accounts: pa.ChunkedArray
    bundles: list[bytes]
    places: Array
    """Where each whole answer is among those of all the bundles."""

    def account(self, number: int) -> str:
        return str(self.accounts[number].as_py())

    def georeference(self, number: int) -> Georeference:
        bundle, line = divmod(self.places.item(number), _PACKED_TOGETHER)
        return _unpacked(zlib.decompress(self.bundles[bundle]).split(b"\n")[line])


def finished(answers: Answers, needs_whole: Array, needs_account: bool) -> Answers:
    """The same answers, of which only those marked in `needs_whole` may be asked for whole."""
    numbers, firsts, renumbered = np.unique(answers.numbers, return_index=True, return_inverse=True)
    accounts = answers.take(firsts).accounts() if needs_account else [""] * len(numbers)
    is_kept = np.bincount(renumbered, needs_whole, len(numbers)) > 0
    wholes = (_packed(answers[key]) for key in firsts[is_kept].tolist())
    bundles = [zlib.compress(b"\n".join(some), 1) for some in batched(wholes, _PACKED_TOGETHER)]
    places = np.where(is_kept, is_kept.cumsum() - 1, _NOT_KEPT)
    details = _Finished(pa.chunked_array([accounts], pa.large_string()), bundles, places)
    return replace(answers, numbers=np.where(answers.numbers < 0, -1, renumbered), details=details)


def joined_answers(parts: Sequence[Answers]) -> Answers:
    """Finished answers, one part after another."""
    numbers, accounts, places, start = [], [], [], 0
    bundles: list[bytes] = []
    for part in parts:
        assert isinstance(part.details, _Finished)  # nosec B101
        numbers.append(np.where(part.numbers < 0, -1, part.numbers + start))
        accounts += part.details.accounts.chunks
        places.append(part.details.places + len(bundles) * _PACKED_TOGETHER)
        bundles += part.details.bundles
        start += len(part.details.accounts)
    status = Texts(np.concatenate([part.status.codes for part in parts]), ANSWER_STATUSES)
    latitude, longitude, radius_km = np.hstack([(part.latitude, part.longitude, part.radius_km) for part in parts])
    details = _Finished(pa.chunked_array(accounts, pa.large_string()), bundles, np.concatenate(places))
    return Answers(status, latitude, longitude, radius_km, np.concatenate(numbers), details)


def _packed(whole: Georeference) -> bytes:
    fields = [getattr(whole, name) for name in Georeference.__slots__]
    return json.dumps(fields, separators=(",", ":"), default=lambda footprint: footprint.wkb_hex).encode()


def _unpacked(packed: bytes) -> Georeference:
    whole = Georeference(*json.loads(packed))
    whole.marks = Marks(*whole.marks)
    whole.footprint = whole.footprint and shapely.from_wkb(whole.footprint)
    alternatives = (Alternative(*fields) for fields in whole.alternatives)
    whole.alternatives = [one._replace(marks=Marks(*one.marks)) for one in alternatives]
    return whole
