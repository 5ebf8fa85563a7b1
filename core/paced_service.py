"""Asks a web service politely: with a pause between requests, never twice for one thing, and not after it fails."""

import math
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import TypeVar

from .errors import RelatumError
from .progress import Progress
from .web import Fetch, Unreachable

Answer = TypeVar("Answer")

_DAY_S = 24 * 3600
_FAILURES_IN_A_ROW = 3
_REFUSALS = (403, 429)
_CHECK_EVERY_S = 0.1
# One paced request at a time to each service, however many jobs are running.
_TURNS: dict[str, Lock] = defaultdict(Lock)


class Unanswered(Exception):
    """The service gave no answer that can be used. The message says why."""


@dataclass
class PacedService:
    """Replies, and the times of requests, are kept in the SQLite file `cache`, and so outlast a run."""

    name: str
    fetch: Fetch
    cache: Path
    pause_s: float = 0.0
    daily_limit: float = math.inf
    keep_days: float = math.inf
    clock: Callable[[], float] = time.time
    sleep: Callable[[float], None] = time.sleep

    stopped: str = field(default="", init=False)
    """Why no more requests are sent, or "". Kept replies are still given."""
    _failures: int = field(default=0, init=False)

    def ask(self, address: str, read: Callable[[bytes], Answer], progress: Progress) -> Answer:
        """The reply at the address, as `read` makes it out. That raises `Unanswered` if the reply makes no sense."""
        self.cache.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.cache, isolation_level=None)) as store:
                _make_tables(store)
                query = "SELECT body FROM replies WHERE address = ? AND at > ?"
                if kept := store.execute(query, (address, self.clock() - self.keep_days * _DAY_S)).fetchone():
                    return read(kept[0])
                return self._ask_anew(store, address, read, progress)
        except sqlite3.Error as error:
            raise RelatumError(f"The {self.name} cache cannot be used ({error}). Delete {self.cache}.") from error

    def _ask_anew(
        self, store: sqlite3.Connection, address: str, read: Callable[[bytes], Answer], progress: Progress
    ) -> Answer:
        if self.stopped:
            raise Unanswered(self.stopped)
        try:
            answer = read(body := self._request(store, address, progress))
        except Unanswered as failure:
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                self.stopped = self.stopped or str(failure)
            raise
        self._failures = 0
        store.execute("REPLACE INTO replies (address, at, body) VALUES (?, ?, ?)", (address, self.clock(), body))
        return answer

    def _request(self, store: sqlite3.Connection, address: str, progress: Progress) -> bytes:
        try:
            if self.pause_s:
                with _TURNS[self.name]:
                    self._wait_for_turn(store, progress)
                    reply = self.fetch(address, progress)
            else:
                reply = self.fetch(address, progress)
        except Unreachable as error:
            raise Unanswered(f"the server could not be reached: {error}") from error
        if reply.status in _REFUSALS:
            self.stopped = f"the server refused (HTTP {reply.status})"
        if reply.status != 200:
            raise Unanswered(self.stopped or f"the server failed (HTTP {reply.status})")
        return reply.body

    def _wait_for_turn(self, store: sqlite3.Connection, progress: Progress) -> None:
        store.execute("DELETE FROM public_requests WHERE at < ?", (self.clock() - _DAY_S,))
        count, last = store.execute("SELECT count(*), coalesce(max(at), 0) FROM public_requests").fetchone()
        if count >= self.daily_limit:
            self.stopped = f"the limit of {self.daily_limit} look-ups a day on the public server was reached"
            raise Unanswered(self.stopped)
        wait_s = min(last + self.pause_s - self.clock(), self.pause_s)  # The clock may have been set back.
        while wait_s > 0:
            progress.check()
            self.sleep(min(wait_s, _CHECK_EVERY_S))
            wait_s -= _CHECK_EVERY_S
        store.execute("INSERT INTO public_requests VALUES (?)", (self.clock(),))


def _make_tables(store: sqlite3.Connection) -> None:
    store.execute("CREATE TABLE IF NOT EXISTS replies (address TEXT PRIMARY KEY, at REAL, body BLOB)")
    store.execute("CREATE TABLE IF NOT EXISTS public_requests (at REAL)")
    # Earlier releases kept GEOLocate's replies without their times.
    if not store.execute("SELECT 1 FROM pragma_table_info('replies') WHERE name = 'at'").fetchone():
        store.execute("ALTER TABLE replies ADD COLUMN at REAL DEFAULT 0")
