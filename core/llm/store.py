"""The answers that have been paid for, and the batches that will be. It holds no prompt and no key."""

import sqlite3
import time
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import RelatumError
from ..places.places import CUT_OFF
from .questions import Reply

_APPLICATION_ID = 0x524C4C4D
_TABLES = f"""
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE IF NOT EXISTS answers (digest TEXT PRIMARY KEY, status TEXT, text TEXT, tokens INT, token_limit INT);
CREATE TABLE IF NOT EXISTS submissions (tag TEXT PRIMARY KEY, batch_id TEXT, token_limit INT, made REAL);
CREATE TABLE IF NOT EXISTS waiting (digest TEXT PRIMARY KEY, tag TEXT);
CREATE TABLE IF NOT EXISTS settled (batch_id TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS over_queue (digest TEXT PRIMARY KEY, most_requests INT);
"""


class Submission(NamedTuple):
    tag: str
    batch_id: str | None
    """None until the server is known to have it."""
    token_limit: int
    made: float


class Store:
    """Each call is its own transaction, so threads and other runs of QGIS can share the file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._open() as database:
            is_ours = database.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID
            if not is_ours and database.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise RelatumError(f"{path} is some other database. Choose another file for the stored answers.")
            database.executescript(_TABLES)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise RelatumError(f"The stored answers in {self._path} cannot be used: {error}.") from None

    def answers(self, digests: Iterable[str], token_limit: int) -> dict[str, Reply]:
        """A reply that was cut off stands only until the limit is raised."""
        query = "SELECT status, text, tokens FROM answers WHERE digest = ? AND (status != ? OR token_limit >= ?)"
        with self._open() as database:
            rows = {digest: database.execute(query, (digest, CUT_OFF, token_limit)).fetchone() for digest in digests}
        return {digest: Reply(*row) for digest, row in rows.items() if row}

    def keep(self, replies: Mapping[str, Reply], token_limit: int) -> None:
        with self._open() as database:
            rows = [(digest, *reply, token_limit) for digest, reply in replies.items()]
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?)", rows)

    def submissions(self) -> dict[Submission, set[str]]:
        """Those not yet collected, each with its questions' digests."""
        found: dict[Submission, set[str]] = {}
        with self._open() as database:
            query = "SELECT digest, tag, batch_id, token_limit, made FROM waiting JOIN submissions USING (tag)"
            for digest, *submission in database.execute(query):
                found.setdefault(Submission(*submission), set()).add(digest)
        return found

    def reserve(self, tag: str, digests: Sequence[str], token_limit: int) -> None:
        """Before a batch is created, so that neither a crash nor a second run can create it again."""
        with self._open() as database:
            try:
                database.execute("INSERT INTO submissions VALUES (?, NULL, ?, ?)", (tag, token_limit, time.time()))
                database.executemany("INSERT INTO waiting VALUES (?, ?)", [(digest, tag) for digest in digests])
            except sqlite3.IntegrityError:
                raise RelatumError("Another run has just submitted some of this work. Run the job again.") from None

    def confirm(self, tag: str, batch_id: str) -> None:
        with self._open() as database:
            database.execute("UPDATE submissions SET batch_id = ? WHERE tag = ?", (batch_id, tag))

    def settle(self, tag: str) -> None:
        """Its unanswered questions may be asked again."""
        with self._open() as database:
            database.execute(
                "INSERT OR IGNORE INTO settled SELECT batch_id FROM submissions WHERE tag = ? AND batch_id NOT NULL",
                (tag,),
            )
            database.execute("DELETE FROM submissions WHERE tag = ?", (tag,))
            database.execute("DELETE FROM waiting WHERE tag = ?", (tag,))

    def limit_batches(self, digests: Iterable[str], most_requests: int) -> None:
        """Notes that these questions were too many for the account's queue, and how many to try at a time."""
        with self._open() as database:
            database.executemany("REPLACE INTO over_queue VALUES (?, ?)", [(one, most_requests) for one in digests])

    def batch_limit(self, digests: Container[str]) -> int | None:
        """The smallest that was noted for any of these questions."""
        with self._open() as database:
            noted = database.execute("SELECT digest, most_requests FROM over_queue")
            return min((most for digest, most in noted if digest in digests), default=None)

    def settled_batches(self) -> set[str]:
        with self._open() as database:
            return {batch_id for (batch_id,) in database.execute("SELECT batch_id FROM settled")}
