"""Both jobs on a real local Dask cluster, against one process."""

import csv
import os
import signal
import socket
from pathlib import Path

import dask
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster
from pyarrow import parquet

from relatum import api
from relatum.standalone.cluster import places
from relatum.standalone.command import main

from helpers import KELBY, about, away

PLACE_TABLES = ("places", "regions", "evidence", "lines", "skipped")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def in_parts(source, folder, count, suffix=".csv", blank_every=0, most=None):
    with Path(source).open(encoding="utf-8", newline="") as file:
        reader = csv.DictReader(file)
        rows = list(reader)[:most]
    for row in rows[::blank_every] if blank_every else ():
        row["decimalLatitude"] = row["decimalLongitude"] = ""
    folder.mkdir()
    size = -(-len(rows) // count)
    for number in range(count):
        path, own = folder / f"part.{number}{suffix}", rows[number * size : (number + 1) * size]
        if suffix == ".parquet":
            parquet.write_table(pa.Table.from_pylist(own), path)
            continue
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, reader.fieldnames)
            writer.writeheader()
            writer.writerows(own)
    return folder


def assert_same(one, other, tables):
    for name in tables:
        assert list(getattr(one, name)) == list(getattr(other, name)), name


@pytest.fixture(params=["sample", "yosemite"])
def corpus(request, sample):
    if request.param == "sample":
        return sample["INPUT"], sample["GAZETTEERS"][0]
    folder = request.getfixturevalue("data") / request.param
    return folder / "specimens.csv", folder / "gazetteer.csv"


def killing_a_worker(client, at, killed):
    """Progress that, once the job is this far, kills the worker that holds most of its data."""

    def on_fraction(share):
        if share >= at and not killed:
            held = client.has_what()
            address = max(held, key=lambda worker: len(held[worker]))
            killed.append(client.run(os.getpid, workers=[address])[address])
            os.kill(killed[0], signal.SIGKILL)

    client.wait_for_workers(2)
    return api.Progress(on_fraction)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_places_equal_one_process(client, corpus, tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(places, "MENTIONS_A_RUN", 700 if "yosemite" in str(corpus[0]) else 20)
    specimens, gazetteer = corpus
    said, expected_to_say = [], []
    expected = api.find_places(specimens, gazetteer, progress=api.Progress(inform=expected_to_say.append))
    parts = in_parts(specimens, tmp_path / "parts", 4, suffix)
    found = api.find_places(parts, gazetteer, client=client, progress=api.Progress(inform=said.append))
    assert_same(found, expected, PLACE_TABLES[:-1])
    assert [row["recordID"] for row in found.skipped] == [row["recordID"] for row in expected.skipped]
    assert said == expected_to_say
    assert next(iter(found.places))["records"] > 3


def test_places_survive_a_killed_worker(client, corpus, tmp_path):
    parts, killed = in_parts(corpus[0], tmp_path / "parts", 4), []
    found = api.find_places(parts, corpus[1], client=client, progress=killing_a_worker(client, 0.5, killed))
    assert killed
    assert_same(found, api.find_places(parts, corpus[1]), PLACE_TABLES)


def test_georeferences_equal_one_process_though_a_worker_is_killed(client, corpus, tmp_path):
    parts, killed = in_parts(corpus[0], tmp_path / "parts", 3, blank_every=3, most=450), []
    reference = in_parts(corpus[0], tmp_path / "reference", 2, ".parquet")
    progress = killing_a_worker(client, 0.4, killed)
    found = api.georeference(parts, corpus[1], reference=reference, client=client, progress=progress)
    assert killed
    assert_same(found, api.georeference(parts, corpus[1], reference=reference), ("records", "skipped"))
    assert sum(row["georeferenceStatus"] == "georeferenced" for row in found.records) > 10


def test_the_command_with_empty_parts_withheld_rows_and_two_spellings_in_a_record(client, table, tmp_path):
    (tmp_path / "parts").mkdir()
    header = ("locality", "lat", "lon", "informationWithheld")
    twice = [(f"Harrow Hut, near {slip} Hut", *away(KELBY, 0, 0.1), "") for slip in ("Harow", "Harrov", "Harrrow")]
    table([*((*row, "") for row in about("Harrow Hut") * 5), *twice], header, "parts/1.csv")
    table([], header, "parts/2.csv")
    table([("1 km N of Harrow Hut", *KELBY, "yes")], header, "parts/3.csv")
    for job, outputs in (("georeference", ["output"]), ("find-places", ["output", "evidence", "skipped"])):
        for where, more in (("one", []), ("many", ["--scheduler", client.scheduler.address])):
            files = [f"--{name}={tmp_path / where}-{name}.csv" for name in outputs]
            assert main([job, str(tmp_path / "parts"), "--overwrite", *files, *more]) == 0
        for name in outputs:
            assert (tmp_path / f"many-{name}.csv").read_text() == (tmp_path / f"one-{name}.csv").read_text()
    with (tmp_path / "many-output.csv").open() as file:
        assert [(row["name"], row["records"]) for row in csv.DictReader(file)] == [("Harrow Hut", "23")]
    assert "1 km N of Harrow Hut" in (tmp_path / "many-skipped.csv").read_text()
    assert "1 km N of Harrow Hut" not in (tmp_path / "many-evidence.csv").read_text()


def test_a_collection_with_no_names_gives_an_empty_table(client, table):
    assert list(api.find_places(table([("on wet ground", *KELBY)]), client=client).places) == []


def test_a_bad_part_is_named(client, table, tmp_path):
    table(about("Cabstand"), name="good.csv")
    table([("x", "y")], ("one", "other"), "bad.csv")
    with pytest.raises(api.RelatumError, match=r"bad\.csv has no locality column"):
        api.find_places(tmp_path, client=client)
    table([("Cabstand", "y")], ("locality", "other"), "bad.csv")
    with pytest.raises(api.RelatumError, match="differ in their columns"):
        api.georeference(tmp_path, client=client)


def test_a_scheduler_that_does_not_answer_is_named(sample, tmp_path, capsys):
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert main(["find-places", sample["INPUT"], f"--output={tmp_path}/out.csv", "--scheduler", address]) == 1
    assert f"No Dask scheduler answers at {address}" in capsys.readouterr().err


@pytest.mark.parametrize("address", ["", "foo://127.0.0.1:1", "127.0.0.1"])
def test_a_malformed_address_is_refused(sample, tmp_path, capsys, address):
    assert main(["find-places", sample["INPUT"], f"--output={tmp_path}/out.csv", "--scheduler", address]) == 1
    assert "is not a scheduler's address" in capsys.readouterr().err
