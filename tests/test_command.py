"""The command and the Python API, against the plugin."""

import csv
import fcntl
import os
import pty
import shutil
import struct
import subprocess
import sys
import termios
from contextlib import suppress
from datetime import date
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet
from qgis.core import QgsCoordinateReferenceSystem, QgsVectorLayer

from relatum import api
from relatum.standalone.command import main

from helpers import KELBY, away


def command(*arguments):
    return main([str(argument) for argument in arguments])


def csv_rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def content(path):
    """A GeoPackage as QGIS reads it. For no geometry, QGIS writes an empty one."""
    layer = QgsVectorLayer(str(path))
    fields = [(field.name(), field.type()) for field in layer.fields()]
    rows = [(one.attributes(), one.geometry().isEmpty() or one.geometry().asWkt(7)) for one in layer.getFeatures()]
    return fields, layer.wkbType(), layer.crs().authid(), rows


def blanked(source, table, count):
    """The first rows of a table, with the coordinates taken from every third."""
    rows = csv_rows(source)[:count]
    for row in rows[::3]:
        row["decimalLatitude"] = row["decimalLongitude"] = ""
    return table([row.values() for row in rows], list(rows[0]), "blanked.csv")


@pytest.fixture(params=["sample", "yosemite"])
def inputs(request, sample):
    if request.param == "sample":
        return sample["INPUT"], sample["GAZETTEERS"][0]
    folder = request.getfixturevalue("data") / request.param
    return str(folder / "specimens.csv"), str(folder / "gazetteer.csv")


def test_places_equal_the_plugins(run, inputs, tmp_path):
    tables = ("places", "regions", "evidence", "lines", "skipped")
    run("findplaces", INPUT=inputs[0], GAZETTEERS=[inputs[1]], **{t.upper(): tmp_path / f"q-{t}.gpkg" for t in tables})
    outputs = [f"--{table.replace('places', 'output')}={tmp_path / table}.gpkg" for table in tables]
    assert command("find-places", inputs[0], "--gazetteer", inputs[1], *outputs) == 0
    assert content(tmp_path / "places.gpkg")[-1]
    for table in tables:
        assert content(tmp_path / f"{table}.gpkg") == content(tmp_path / f"q-{table}.gpkg"), table


@pytest.mark.parametrize("method", ["deterministic", "probabilistic"])
def test_the_published_methods_equal_the_plugins_in_csv(run, sample, tmp_path, method):
    def as_numbers(path):
        return [{**row, **{name: float(row[name] or "inf") for name in floats}} for row in csv_rows(path)]

    run("findplaces", **sample, METHOD=method, PLACES=tmp_path / "plugin.csv")
    places = api.find_places(sample["INPUT"], sample["GAZETTEERS"], method=method).places
    places.write(tmp_path / "own.csv")
    floats = [name for name, kind in places.columns.items() if kind is float]
    assert as_numbers(tmp_path / "own.csv") == as_numbers(tmp_path / "plugin.csv") != []


@pytest.mark.parametrize("method", ["ranked", "gazetteer"])
def test_georeferences_equal_the_plugins(run, inputs, table, tmp_path, method):
    specimens, own, plugins = blanked(inputs[0], table, 300), tmp_path / "own.gpkg", tmp_path / "plugin.gpkg"
    run("georeferencelocalities", INPUT=specimens, GAZETTEERS=[inputs[1]], METHOD=method, OUTPUT=plugins)
    assert command("georeference", specimens, "--gazetteer", inputs[1], "--method", method, "--output", own) == 0
    assert content(own) == content(plugins)
    assert method != "ranked" or any("georeferenced" in cells for cells, _ in content(own)[-1])


def test_grids_datums_and_projected_layers_are_read_as_the_plugin_reads_them(run, table, tmp_path):
    import processing

    rows = [("1 km N of Cabstand", 5150000, 1600000, "EPSG:2193"), ("2 km E of Blorn Hut", -43.5, 172.5, "NZGD49")]
    specimens = table([*rows, ("Kelby", *KELBY, "")], ("locality", "lat", "lon", "datum"))
    points = run("importspecimens", FILE=table([("Kelby", *KELBY)], name="names.csv"))["OUTPUT"]
    layer = str(tmp_path / "names.gpkg")
    crs = QgsCoordinateReferenceSystem("EPSG:3857")
    processing.run("native:reprojectlayer", {"INPUT": points, "TARGET_CRS": crs, "OUTPUT": layer})
    expected = run("findplaces", INPUT=specimens, GAZETTEERS=[layer]).named()
    found = {row["name"]: row for row in api.find_places(specimens, layer).places}
    assert found.keys() == expected.keys() == {"Cabstand", "Blorn Hut"}
    for name, row in found.items():
        point = expected[name]["geometry"].asPoint()
        assert (row["geometry"].x, row["geometry"].y) == pytest.approx((point.x(), point.y()), abs=2e-6)


def test_a_bad_part_is_named(table, tmp_path):
    table([("near Cabstand", -41, 173)], name="good.csv")
    table([("x", "y")], ("one", "other"), "bad.csv")
    with pytest.raises(api.RelatumError, match=r"bad\.csv has no locality column"):
        api.find_places(tmp_path)
    table([("Cabstand", "y")], ("locality", "other"), "bad.csv")
    with pytest.raises(api.RelatumError, match="differ in their columns"):
        api.georeference(tmp_path)


def test_a_part_may_be_empty(table, tmp_path):
    table([("near Cabstand", -41, 173)], name="1.csv")
    table([], name="2.csv")
    assert len(list(api.find_places(tmp_path).places)) == len(list(api.georeference(tmp_path).records)) == 1


def test_parquet_parts_keep_their_types_and_order(tmp_path):
    (folder := tmp_path / "parts").mkdir()
    for number, position in ((10, (None, None)), (2, away(KELBY, 0, 2))):
        columns = {
            "fid": [number],
            "locality": ["2 km N of Cabstand"],
            "lat": pa.array([position[0]], pa.float64()),
            "lon": pa.array([position[1]], pa.float64()),
            "eventDate": [date(1970, 1, number)],
        }
        parquet.write_table(pa.table(columns), folder / f"part.{number}.parquet")
    (folder / "_SUCCESS").touch()
    records = api.georeference(folder).records
    assert [(row["fid"], row["eventDate"]) for row in records] == [(2, "1970-01-02"), (10, "1970-01-10")]
    records.write(tmp_path / "out.gpkg")
    assert "fid" in dict(content(tmp_path / "out.gpkg")[0])


def test_formulas_are_defused_and_withheld_rows_are_reported(table, tmp_path, capsys):
    header = ("occurrenceID", "locality", "lat", "lon", "informationWithheld")
    specimens = table([("=1+1", "1 km N of Cabstand", *KELBY, ""), ("b", "1 km S of Blorn Hut", *KELBY, "yes")], header)
    files = {name: tmp_path / f"{name}.csv" for name in ("output", "evidence", "skipped")}
    assert command("find-places", specimens, *(f"--{name}={path}" for name, path in files.items())) == 0
    assert [row["recordID"] for row in csv_rows(files["evidence"])] == ["'=1+1"]
    assert [(row["recordID"], row["reason"]) for row in csv_rows(files["skipped"])] == [
        ("b", "withheld or generalised")
    ]
    assert "withheld or generalised: 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv --output out.csv", "There is no file or folder absent.csv"),
        ("table.csv --output table.csv --overwrite", "is an input"),
        ("table.csv --gazetteer old.csv --output old.csv --overwrite", "is an input"),
        (". --output out.csv", "would become a part of the input"),
        ("table.csv --output old.csv", "already exists"),
        ("table.csv --output out.shp", "must end in .csv or .gpkg"),
        ("table.csv --output absent/out.csv", "There is no folder"),
        ("table.csv --output out.csv --regions out.csv", "Two outputs"),
        ("table.csv --output out.csv --column site=x", "not a column's role"),
        ("table.csv --output out.csv --column locality=x", "no column called 'x'"),
        ("table.csv --output out.csv --crs nonsense", "not a known CRS"),
        ("table.csv --output out.csv --namesake-km nan", "must be from 0 to 2000"),
        ("table.csv --output out.csv --model old.csv", "old.csv"),
        ("table.csv --output out.csv --gazetteer bad.gpkg", "cannot be read as a layer"),
        ("bad.parquet --output out.csv", "cannot be read as Parquet"),
        ("old.csv --output out.csv", "no record with usable coordinates"),
    ],
)
def test_a_failure_names_its_cause_and_changes_nothing(table, tmp_path, monkeypatch, capsys, arguments, message):
    table([("1 km N of Cabstand", *KELBY)])
    table([("Cabstand", "", "")], name="old.csv")
    for name in ("bad.parquet", "bad.gpkg"):
        (tmp_path / name).write_text("not this format")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.chdir(tmp_path)
    assert command("find-places", *arguments.split()) == 1
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_terminal_gets_a_progress_bar(sample, tmp_path):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    arguments = [sys.executable, "-m", "relatum.standalone", "find-places", sample["INPUT"], "--output", "out.csv"]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # How Linux says that the terminal has closed.
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert b"find-places 100%|" in shown


def test_the_wheel_works_in_a_plain_environment(root, sample, tmp_path):
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PROJ", "GDAL"))}

    def call(program, *arguments):
        done = subprocess.run([program, *arguments], env=plain, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    programs = tmp_path / "venv/bin"
    call(sys.executable, "-m", "venv", "venv")
    call(programs / "pip", "wheel", "--no-deps", root)
    call(programs / "pip", "install", "--no-compile", next(tmp_path.glob("relatum-*.whl")))
    shutil.copy(sample["INPUT"], tmp_path)
    call(programs / "relatum", "find-places", "specimens.csv", "--output", "places.csv")
    call(programs / "relatum", "georeference", "specimens.csv", "--output", "records.gpkg")
    assert "Cabstand" in [row["name"] for row in csv_rows(tmp_path / "places.csv")]
    assert (tmp_path / "records.gpkg").stat().st_size
    assert next(tmp_path.glob("venv/lib/*/site-packages/relatum/py.typed"))
    shutil.rmtree(tmp_path / "venv")


def test_the_api_gives_an_empty_cell_as_the_file_has_it(table):
    (row,) = api.georeference(table([("nowhere", "", "")], ("locality", "recordedBy", "decimalLatitude"))).records
    assert (row["recordedBy"], row["decimalLatitude"], row["decimalLongitude"]) == ("", "", None)
