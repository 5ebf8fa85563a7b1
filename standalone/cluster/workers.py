"""Runs tasks on a Dask cluster, and moves their results between them."""

import logging
import re
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from operator import getitem
from typing import Any
from uuid import uuid4

from distributed import Client, Future, KilledWorker
from distributed.utils import silence_logging_cmgr

from ...core.bulk import collection_paused
from ...core.errors import RelatumError
from ...core.progress import Progress
from ...core.version import VERSION
from .parcels import Dealt, Parcel, unpacked

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?[^/\s]+:\d{1,5}")
_PATIENCE_S = 30
_POLL_S = 0.05
_READ_AHEAD = 8


@contextmanager
def connect(address: str) -> Iterator[Client]:
    if not _ADDRESS.fullmatch(address):  # Dask takes a minute to refuse a malformed one.
        raise RelatumError(f"'{address}' is not a scheduler's address, such as tcp://127.0.0.1:8786.")
    with silence_logging_cmgr(logging.CRITICAL, "distributed.client"):  # It logs failures that are also raised.
        try:
            client = Client(address, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise RelatumError(f"No Dask scheduler answers at {address}: {error}") from error
        with client:
            yield client


class Workers:
    def __init__(self, client: Client) -> None:
        self._client = client
        try:
            client.wait_for_workers(1, _PATIENCE_S)
        except TimeoutError:
            raise RelatumError(f"No worker joined the cluster in {_PATIENCE_S} seconds.") from None

        def version() -> str:  # Nested, so that it is sent whole, and runs where Relatum is missing.
            from importlib import import_module

            try:
                return str(import_module("relatum.core.version").VERSION)
            except ImportError:
                return "none"

        versions = client.run(version, on_error="ignore")
        if others := {*versions.values(), client.run_on_scheduler(version)} - {VERSION}:
            raise RelatumError(
                f"The scheduler and every worker need Relatum {VERSION}, and some have: {', '.join(sorted(others))}."
            )
        self.count = max(len(versions), 1)

    def start(self, task: Callable[..., Any], *arguments: Any) -> Future:
        """Futures among the arguments, alone or in lists, reach the task as their results."""
        return self._client.submit(_in_bulk, task, *arguments, key=f"{task.__name__.strip('_')}-{uuid4().hex}")

    def pick(self, futures: Sequence[Future], key: str) -> list[Future]:
        """One item of each task's dict, so that it can travel and be dropped by itself."""
        return [self._client.submit(getitem, future, key) for future in futures]

    def shuffle(self, futures: Sequence[Future], buckets: int) -> list[list[Future]]:
        """From tasks that each dealt their items: each bucket's parcels, in the order of those tasks."""
        return [self._client.map(_share, futures, bucket=bucket) for bucket in range(buckets)]

    def finish(self, futures: Sequence[Future], progress: Progress) -> None:
        with _explained():
            pending = list(futures)
            while pending := [future for future in pending if future.status != "finished"]:
                progress.report(1 - len(pending) / len(futures))
                for future in filter(Future.done, pending):
                    future.result()  # Raises what the task raised.
                time.sleep(_POLL_S)

    def results(self, futures: Sequence[Future], progress: Progress) -> list[Any]:
        self.finish(futures, progress)
        with _explained():
            return list(self._client.gather(futures))

    def stream(self, task: Callable[..., Parcel], futures: Sequence[Future], *arguments: Any) -> Iterator[Any]:
        """The items that the task packs for each future, in order, with few parcels made ahead of need."""
        ahead: deque[Future] = deque()
        with _explained():
            for future in futures:
                ahead.append(self.start(task, future, *arguments))
                if len(ahead) > max(self.count, _READ_AHEAD):
                    yield from unpacked(ahead.popleft().result())
            while ahead:
                yield from unpacked(ahead.popleft().result())


def _in_bulk(task: Callable[..., Any], *arguments: Any) -> Any:
    with collection_paused():
        return task(*arguments)


def _share(parcels: Dealt, bucket: int) -> Parcel | None:
    return parcels.get(bucket)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise RelatumError(
            "Several workers died on the same task, most likely for want of memory. Give them more, or split the "
            "specimens into smaller files."
        ) from error
    except CancelledError as error:
        raise RelatumError("The connection to the cluster was closed or lost before the job was done.") from error
