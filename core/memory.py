"""Keeps a large job's peak memory near what it really holds."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def return_freed_memory() -> None:
    """Hands back to the system what a finished step has freed. Call it between steps, since it takes a moment.

    Linux's allocator keeps such memory for small requests, which the next step's large columns cannot use. With a
    million records that is half a gigabyte. Elsewhere this does nothing.
    """
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """For a step that makes millions of small objects and no circles of them, which Python would search in vain."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
