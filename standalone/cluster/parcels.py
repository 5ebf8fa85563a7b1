"""The form in which data waits between tasks.

As bytes it is compact, Dask knows its size and can spill it to disk, and no task can change another's input. Every
task can therefore be run again when its worker is lost.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from zlib import crc32

Parcel = bytes
Dealt = dict[int, Parcel]
"""A parcel of items for each bucket that gets any."""


def packed(value: Any) -> Parcel:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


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
