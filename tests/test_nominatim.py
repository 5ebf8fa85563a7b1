import json
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest
from sites import serving

from relatum.core.errors import RelatumError
from relatum.core.paced_service import Unanswered
from relatum.core.places.screen.nominatim import Nominatim
from relatum.core.places.screen.nominatim_policy import DAILY_LIMIT
from relatum.core.progress import SILENT
from relatum.core.web import Reply

from helpers import KELBY, about

RIVER = {"type": "LineString", "coordinates": [[173, -41], [176, -41]]}
KNOWN = {
    "Dunmow": [{"lat": "-41.001", "lon": "173.0", "name": "Tanmo", "namedetails": {"old_name": "Dunmow"}}],
    "Slate Creek": [{"lat": "-41", "lon": "175", "name": "Slate Creek", "namedetails": None, "geojson": RIVER}],
    "Tarrow": [{"lat": "-41.9", "lon": "173.9", "name": "Tarrow"}, {"lat": "-41", "lon": "173", "name": ""}],
}


def query(path):
    return {key: value for key, (value,) in parse_qs(urlsplit(path).query).items()}


def answer(path):
    return json.dumps(KNOWN.get(query(path)["q"], [])).encode()


@pytest.fixture
def find(run, table):
    def find(server, names, origin=KELBY, **more):
        more.setdefault("INPUT", table([record for name in names for record in about(name, origin)]))
        gazetteer = table([("Kelby", *KELBY)], ("name", "lat", "lon"), "names.csv")
        result = run("findplaces", GAZETTEERS=[gazetteer], NOMINATIM_URL=server.address, NAMES="memory:", **more)
        result.outcomes = {name: row["screening"] for name, row in result.named("NAMES").items()}
        return result

    return find


def test_only_unmatched_names_are_sent_and_only_once(find):
    with serving(answer) as server:
        for _ in range(2):
            result = find(server, ["Kelby", "Dunmow", "Slate Creek", "Tarrow", "Harrow Hut"])
    assert result.outcomes == {
        "Kelby": "listed",
        "Dunmow": "listed",
        "Slate Creek": "listed",
        "Tarrow": "unlisted",
        "Harrow Hut": "unlisted",
    }
    assert result.named("NAMES")["Dunmow"]["matchSource"] == "OpenStreetMap"
    assert sorted(query(path)["q"] for path, _ in server.asked) == ["Dunmow", "Harrow Hut", "Slate Creek", "Tarrow"]
    assert all("relatum" in headers["Referer"] and "." not in query(path)["viewbox"] for path, headers in server.asked)


@pytest.mark.parametrize(("failure", "requests"), [(429, 1), (403, 1), (503, 3), (b"<html>", 3), (b'{"error": 1}', 3)])
def test_a_failure_is_not_checked_and_is_not_kept(find, failure, requests):
    names, answers = ["Dunmow", "Tarrow", "Harrow Hut", "Orin"], [lambda path: failure]
    with serving(lambda path: answers[-1](path)) as server:
        result = find(server, names)
        assert result.outcomes == dict.fromkeys(names, "not checked") and len(server.asked) == requests
        assert ["Not checked" in row["remarks"] for row in result.rows("PLACES")] == [True] * 4
        answers.append(answer)
        assert find(server, names).outcomes["Dunmow"] == "listed"


def test_withheld_records_stay_at_home(find, table):
    rows = [(*record, "site") for record in about("Harrow Hut")]
    records = table(rows, ("locality", "lat", "lon", "informationWithheld"), "withheld.csv")
    with serving(answer) as server:
        assert find(server, [], INPUT=records, USE_WITHHELD=True).outcomes == {"Harrow Hut": "not checked"}
    assert not server.asked


def test_boxes_do_not_cross_the_180th_meridian(find):
    with serving(answer) as server:
        find(server, ["Harrow Hut"], (-16.5, 179.6))
    assert [query(path)["viewbox"] for path, _ in server.asked] == ["178,-18,180,-15", "-180,-18,-179,-15"]


def test_in_worker_threads(check_as_task, sample):
    with serving(answer) as server:
        check_as_task("findplaces", sample | {"NOMINATIM_URL": server.address, "PLACES": "memory:"})
    assert server.asked


def test_the_public_servers_policy_is_shown_and_kept(tmp_path):
    """The clock and the transport are passed in, so nothing waits and nothing is sent."""
    now, sent = [1e9], []

    def public(accepts):
        def fetch(address, progress):
            sent.append(now[-1])
            return Reply(200, b"[]")

        server, cache = "https://Nominatim.OpenStreetMap.org/search/", tmp_path / "cache.sqlite"
        return Nominatim(server, accepts, cache, fetch, lambda: now[-1], lambda wait: now.append(now[-1] + wait))

    with pytest.raises(RelatumError, match="policies/nominatim"):
        public(False)
    for number in range(DAILY_LIMIT):
        public(True).search(f"Kelby {number}", *KELBY, SILENT)
    with pytest.raises(Unanswered, match="a day"):
        public(True).search("Dunmow", *KELBY, SILENT)
    assert public(True).search("Kelby 0", *KELBY, SILENT) == []
    assert len(sent) == DAILY_LIMIT and min(later - earlier for earlier, later in pairwise(sent)) >= 1
