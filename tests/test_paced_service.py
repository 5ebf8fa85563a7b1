"""The clock and the transport are passed in, so nothing waits and nothing is sent."""

import sqlite3
from contextlib import closing

import pytest

from relatum.core.errors import Cancelled, RelatumError
from relatum.core.paced_service import PacedService
from relatum.core.progress import SILENT, Progress
from relatum.core.web import Reply

DAY_S = 24 * 3600


class Bench:
    def __init__(self, cache):
        self.cache, self.now, self.sent = cache, 1e9, []

    def service(self, **settings):
        return PacedService("Test", self.fetch, self.cache, clock=lambda: self.now, sleep=self.sleep, **settings)

    def fetch(self, address, progress):
        self.sent.append(address)
        return Reply(200, address.encode())

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "cache.sqlite")


def test_a_reply_is_kept_until_it_is_too_old(bench):
    for days, requests in ((0, 1), (89, 1), (2, 2)):
        bench.now += days * DAY_S
        assert bench.service(keep_days=90).ask("kelby", bytes.decode, SILENT) == "kelby"
        assert len(bench.sent) == requests


def test_a_long_pause_can_be_cancelled(bench):
    start = bench.now
    bench.service(pause_s=60).ask("kelby", bytes, SILENT)
    with pytest.raises(Cancelled):
        bench.service(pause_s=60).ask("dunmow", bytes, Progress(is_cancelled=lambda: bench.now > start + 1))
    assert bench.sent == ["kelby"] and bench.now < start + 2


def test_replies_that_were_kept_without_their_times_still_serve(bench):
    with closing(sqlite3.connect(bench.cache, isolation_level=None)) as store:
        store.execute("CREATE TABLE replies (address TEXT PRIMARY KEY, body BLOB)")
        store.execute("INSERT INTO replies VALUES ('kelby', ?)", [b"kept"])
    assert [bench.service().ask(name, bytes, SILENT) for name in ("kelby", "dunmow")] == [b"kept", b"dunmow"]


def test_a_damaged_cache_is_named(bench):
    bench.cache.write_text("This is no database, though it is long enough to have a header." * 5)
    with pytest.raises(RelatumError, match=r"Delete .*cache\.sqlite"):
        bench.service().ask("kelby", bytes, SILENT)
