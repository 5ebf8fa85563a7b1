"""For jobs that make millions of small objects."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from threading import Lock, Thread
from traceback import walk_tb
from typing import TypeVar

Item = TypeVar("Item")
_MANY = 20_000
_FREED_AT_ONCE = 200
_ENGINE = __name__.rpartition(".")[0]
_pausing = Lock()
_pauses: list[bool] = []
"""For each pause in force, whether the collector was running before it."""


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """As in Python 3.12's itertools."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def drained(items: list[Item]) -> Iterator[Item]:
    """Empties the list as it goes, so that what is made from the items can have their memory."""
    items.reverse()
    while items:
        yield items.pop()


@contextmanager
def collection_paused() -> Iterator[None]:
    """The engine's records form no cycles, and the collector's repeated passes over them would double a job's time."""
    with _pausing:
        _pauses.append(gc.isenabled())
        gc.disable()
    try:
        yield
    finally:
        with _pausing:
            if _pauses.pop():
                gc.enable()


class Leftovers:
    """Outlives a job with its large collections, and then frees them bit by bit in another thread.

    Freeing a million records at once would keep the user, and all other Python, waiting for seconds.
    """

    def __init__(self) -> None:
        self._held: dict[int, object] = {}

    def keep(self, *things: object) -> None:
        """Only the engine's own objects are looked into, and only collections are kept, so nothing of QGIS's is."""
        for thing in things:
            if isinstance(thing, list | dict | set):
                if len(thing) >= _MANY:
                    self._held[id(thing)] = thing
            elif type(thing).__module__.startswith(_ENGINE):
                self.keep(*(thing if isinstance(thing, tuple) else getattr(thing, "__dict__", {}).values()))

    def keep_unfinished(self, error: Exception) -> None:
        for frame, _ in walk_tb(error.__traceback__):
            self.keep(*frame.f_locals.values())

    def free(self) -> None:
        if self._held:
            pause = ExitStack()
            pause.enter_context(collection_paused())
            Thread(target=self._free, args=(pause,), daemon=True).start()

    def _free(self, pause: ExitStack) -> None:
        with pause:
            while self._held:
                items = gc.get_referents(self._held.popitem()[1])
                while items:
                    del items[-_FREED_AT_ONCE:]
