"""Keeps a large job's peak memory near what it really holds."""

import ctypes
import sys

import pyarrow as pa

_WORTH_IT_FROM_KB = 700 * 1024


def return_freed_memory() -> None:
    """Hands back to the system what a finished step has freed. Call it between steps, since it takes a moment.

    Linux's allocator keeps such memory for small requests, which the next step's large columns cannot use. With a
    million records that is half a gigabyte. Arrow has an allocator of its own, which does the same.
    """
    if sys.platform != "linux":
        return
    from resource import RUSAGE_SELF, getrusage

    if getrusage(RUSAGE_SELF).ru_maxrss < _WORTH_IT_FROM_KB:  # A small job would only have to ask for it again.
        return
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
