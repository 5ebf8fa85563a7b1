"""Takes many items a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """As in Python 3.12's itertools."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
