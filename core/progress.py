"""Progress, messages and cancellation, passed into long jobs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from .errors import Cancelled

Item = TypeVar("Item")


def _ignore(_: object) -> None:
    pass


@dataclass(frozen=True)
class Progress:
    on_fraction: Callable[[float], None] = _ignore
    is_cancelled: Callable[[], bool] = lambda: False
    inform: Callable[[str], None] = _ignore
    warn: Callable[[str], None] = _ignore
    start: float = 0.0
    end: float = 1.0

    def report(self, fraction: float) -> None:
        """Raises `Cancelled` if the user has asked to stop."""
        if self.is_cancelled():
            raise Cancelled
        self.on_fraction(self._overall(fraction))

    def part(self, start: float, end: float) -> "Progress":
        return replace(self, start=self._overall(start), end=self._overall(end))

    def shares(self, items: Sequence[Item]) -> "Iterator[tuple[Item, Progress]]":
        """Each item with an equal part."""
        for number, item in enumerate(items):
            yield item, self.part(number / len(items), (number + 1) / len(items))

    def track(self, items: Iterable[Item], total: int | None = None, every: int = 256) -> Iterator[Item]:
        if total is None:
            total = len(items) if isinstance(items, Sequence | dict) else 0
        for done, item in enumerate(items):
            if done % every == 0:
                self.report(min(done / total, 1.0) if total > 0 else 0.0)
            yield item

    def _overall(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)


SILENT = Progress()
