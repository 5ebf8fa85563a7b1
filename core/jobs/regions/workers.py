"""Runs a job's task once for each region. Here that is one after another; the command has a kind that uses Dask."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...progress import Progress
from .dividing import Region


class Workers:
    """A *handle* stands for a value that the workers hold. In one process it is the value itself."""

    is_parallel = False

    def share(self, value: Any) -> Any:
        """A handle for something that tasks will need."""
        return value

    def deal(self, parts: Iterable[Any], regions: Sequence[Region]) -> Iterator[Any]:
        """A handle for each region's part."""
        return iter(parts)

    def map(self, task: Callable[..., Any], parts: Iterable[Any], shared: Any, progress: Progress) -> list[Any]:
        """Calls `task(part, shared, progress)` for each part, and gives handles for the results.

        The parts and `shared` are handles.
        """
        parts = list(parts)
        return [
            task(part, shared, in_region(share, number, len(parts)))
            for number, (part, share) in enumerate(progress.shares(parts))
        ]

    def collect(self, task: Callable[..., Any], parts: Iterable[Any], shared: Any, progress: Progress) -> list[Any]:
        """The same, but gives the results themselves."""
        return self.map(task, parts, shared, progress)


def in_region(progress: Progress, number: int, count: int) -> Progress:
    """The same progress, with messages that say which region they are about."""
    if count == 1:
        return progress
    return replace(progress, inform=lambda message: progress.inform(f"Region {number + 1} of {count}: {message}"))
