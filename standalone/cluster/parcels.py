"""The form in which data waits between tasks.

As bytes it is compact, Dask knows its size and can spill it to disk, and no task can change another's input. Every
task can therefore be run again when its worker is lost.
"""

import copyreg
import io
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from operator import attrgetter
from typing import Any
from zlib import crc32

from ...core.gazetteer.entries import Entry
from ...core.locate.places import Estimate, Place
from ...core.records.specimens import Specimen
from ...core.screen.verdicts import Candidate, Verdict
from ...core.text.mentions import Mention

Parcel = bytes
Dealt = dict[int, Parcel]
"""A parcel of items for each bucket that gets any."""


def _by_its_fields(kind: type) -> Callable[[Any], tuple[Any, ...]]:
    values = attrgetter(*(field.name for field in fields(kind)))
    return lambda one: (kind, values(one))


class _Packer(pickle.Pickler):
    """Left to itself, pickle makes a dict for each of these, which takes several times as long."""

    dispatch_table = {  # noqa: RUF012
        **copyreg.dispatch_table,
        **{kind: _by_its_fields(kind) for kind in (Specimen, Mention, Entry, Place, Verdict, Candidate, Estimate)},
    }


def packed(value: Any) -> Parcel:
    _Packer(parcel := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    return parcel.getvalue()


def unpacked(parcel: Parcel) -> Any:
    return pickle.loads(parcel)


def dealt(addressed: Iterable[tuple[int, Any]]) -> Dealt:
    buckets = defaultdict(list)
    for bucket, item in addressed:
        buckets[bucket].append(item)
    return {bucket: packed(items) for bucket, items in buckets.items()}


def items_in(parcels: Iterable[Parcel | None]) -> Iterator[Any]:
    return (item for parcel in parcels if parcel for item in unpacked(parcel))


def bucket_of(text: str, buckets: int) -> int:
    """Python's own hash differs from one process to the next."""
    return crc32(text.encode(errors="replace")) % buckets
