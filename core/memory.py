"""Keeps a large job's peak memory near what it really holds."""

import ctypes
import sys

import pyarrow as pa


def return_freed_memory() -> None:
    """Hands back to the system what a finished step has freed. Call it between steps, since it takes a moment.

    Linux's allocator keeps such memory for small requests, which the next step's large columns cannot use. With a
    million records that is half a gigabyte. Arrow has an allocator of its own, which does the same.
    """
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
