"""Prepares a worker process that `--workers` has started, and that runs nothing but Relatum's jobs."""

import gc
from importlib import import_module
from typing import Any

_JOBS = ("find_places", "georeference", "check")
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def dask_setup(worker: Any) -> None:
    """Dask calls this as the worker starts, while the command is still reading its inputs."""
    for job in _JOBS:
        import_module(f"relatum.core.jobs.{job}")
    # A job makes many small objects and few circles of them, so a search for those can wait.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
