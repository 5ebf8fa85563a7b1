import subprocess
import threading
from pathlib import Path

import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEventLoop
from sites import FILES, GEONAMES, GNIS, GNIS_ARCHIVE, Cut, serving

from relatum.core.geography import importing
from relatum.core.geography.entries import read_entries
from relatum.core.geography.sources import gnis_files
from relatum.core.tables.table import Row, Table

from helpers import about

OSM = """<osm version="0.6">
<node id="1" lat="-41" lon="173"><tag k="place" v="hamlet"/><tag k="name" v="Kelby"/>
  <tag k="old_name" v="Fort &quot;K&quot;;Kelbyville"/><tag k="name:etymology" v="A ship"/></node>
<node id="2" lat="-41" lon="177"><tag k="shop" v="bakery"/><tag k="name" v="Cabstand"/></node>
<node id="3" lat="-42" lon="177"/>
<way id="5"><nd ref="1"/><nd ref="2"/><tag k="waterway" v="stream"/><tag k="name" v="Slate Creek"/></way>
<way id="6"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="1"/>
  <tag k="natural" v="wood"/><tag k="name" v="Harrow Bush"/></way>
</osm>"""


@pytest.fixture
def site():
    files = dict(FILES)
    with serving(lambda path: files.get(path, 404)) as server:
        server.files = files
        yield server


@pytest.fixture
def download(run, site, tmp_path):
    def download(source, region="", **more):
        more.setdefault("OUTPUT", tmp_path / "saved" / "out.gpkg")
        return run("downloadgazetteer", SOURCE=source, REGION=region, SERVER=site.address, **more)

    return download


def outcome_of(run, table, name, where, gazetteer):
    result = run("findplaces", INPUT=table(about(name, where)), GAZETTEERS=[gazetteer], NAMES="memory:")
    return result.named("NAMES")[name]["screening"]


def test_geonames_keeps_other_names_areas_and_credit(download):
    result = download("GeoNames", "na")
    kelby, creek = result.rows("OUTPUT")
    assert [kelby[column] for column in ("variants", "country", "stateProvince", "county")] == [
        "Kēlby | Fort Kelby",
        "NA",
        "Northmark",
        "Alder",
    ]
    assert (creek["name"], creek["featureType"], creek["stateProvince"]) == ('"Slate Creek', "Stream", None)
    assert "CC BY 4.0" in kelby["attribution"]
    assert QgsVectorLayer(result["OUTPUT"]).metadata().abstract() == kelby["attribution"]


def test_geonames_codes_are_matched_whole(run, tmp_path):
    codes = {"PK": "Summit", "PKLT": "PKLT", "STMI": "Stream", "STMM": "STMM", "MTRO": "MTRO", "PTGE": "PTGE",
             "LKS": "Lake", "PKU": "PKU", "RSVT": "RSVT", "PASS": "Gap"}  # fmt: skip
    rows = [
        [str(at), code, code, "", "-41", "173", "S", code, "NZ", *[""] * 9, "2020-01-01"]
        for at, code in enumerate(codes, 1)
    ]
    (tmp_path / "NZ.txt").write_text("\n".join(map("\t".join, rows)))
    saved = run("importgazetteer", FILE=tmp_path / "NZ.txt", OUTPUT=tmp_path / "out.gpkg").rows("OUTPUT")
    assert {row["name"]: row["featureType"] for row in saved} == codes


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_gnis_is_read_in_batches_whatever_falls_at_their_edges(run, tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(importing, "_ROWS_AT_ONCE", 4)
    monkeypatch.setattr(gnis_files, "_LINES_AT_ONCE", 3)
    rows = [f"{at}|Cañon {at}|38.{at}|-100" for at in range(1, 13)]
    lines = ["feature_id|feature_name|prim_lat_dec|prim_long_dec", *rows, "1|Old Cañon|38|-100", "13|Lost|0|0"]
    (path := tmp_path / "DomesticNames_National.txt").write_text("\r\n".join(lines), encoding=encoding)
    assert (gnis_files.streamed(path) is None) == (encoding == "cp1252")
    result = run("importgazetteer", FILE=path, OUTPUT=tmp_path / "out.gpkg")
    assert list(places := result.named("OUTPUT")) == [f"Cañon {at}" for at in range(1, 13)]
    assert places["Cañon 1"]["variants"] == "Old Cañon" and "Saved 12 places" in result.log and "row 15" in result.log


def test_nzgb_gathers_a_places_names(download, run, table):
    result = download("NZGB")
    places = result.named("OUTPUT")
    assert list(places) == ["Ōrin", "Tarrow Point"]
    assert places["Ōrin"]["variants"] == "Harrow, The |"
    assert places["Tarrow Point"]["geometry"].asPoint().x() == -176.5
    assert outcome_of(run, table, "Orin", (-41.1, 173.2), result["OUTPUT"]) == "listed"


def test_gnis_adds_dropped_and_variant_names(download, run, table):
    result = download("GNIS", "KS")
    places = result.named("OUTPUT")
    assert list(places) == ["Slate Creek", "Kelby", "Harrow Mine"]
    assert (places["Kelby"]["variants"], places["Kelby"]["geometry"].asPoint().y()) == ("Old Kelby | Kelbyville", 38.5)
    assert (places["Harrow Mine"]["stateProvince"], places["Harrow Mine"]["source"]) == ("Kansas", "GNIS 2021 archive")
    assert "coordinates are 0, 0: 1" in result.log
    assert outcome_of(run, table, "Slate Creek", (38, -100.5), result["OUTPUT"]) == "listed"


@pytest.mark.parametrize(
    ("path", "answer", "cause"),
    [
        ("/gaz.csv", Cut(FILES["/gaz.csv"]), "could not be downloaded"),
        ("/gaz.csv", b"<html>Sign in to the network</html>", "is not a file of NZGB"),
        ("/NA.zip", FILES["/NA.zip"][:-30], "damaged"),
        ("/NA.zip", 404, "Is NA the right code"),
        ("/admin2Codes.txt", 503, "HTTP 503"),
    ],
    ids=["cut", "portal", "damaged", "absent", "failing"],
)
def test_a_failed_download_leaves_the_old_copy(download, site, path, answer, cause):
    source = "NZGB" if path == "/gaz.csv" else "GeoNames"
    saved = Path(download(source, "NA")["OUTPUT"])
    before, site.files[path] = saved.read_bytes(), answer
    with pytest.raises(QgsProcessingException, match=cause):
        download(source, "NA")
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


def test_a_missing_extra_file_is_a_warning(download, site):
    del site.files["/alternatenames/NA.zip"]
    assert "lacks some historical names" in download("GeoNames", "NA").log


def test_a_region_is_only_a_code(download, site):
    with pytest.raises(QgsProcessingException, match="two-letter code"):
        download("GeoNames", "New Zealand")
    assert not site.asked


def test_a_download_under_qgis_process_ends_cleanly(site, tmp_path):
    parameters = "SOURCE=NZGB", f"SERVER={site.address}", f"OUTPUT={tmp_path / 'names.gpkg'}"
    command = ["qgis_process", "run", "relatum:downloadgazetteer", "--", *parameters]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    assert "Saved 2 places" in done.stdout


def test_a_stalled_download_can_be_cancelled(application, tmp_path):
    feedback, context, loop = QgsProcessingFeedback(), QgsProcessingContext(), QEventLoop()
    over, answered = threading.Event(), []

    def stall(path):
        feedback.cancel()
        answered.append(over.wait(20))
        return 503

    algorithm = QgsApplication.processingRegistry().algorithmById("relatum:downloadgazetteer")
    with serving(stall) as server:
        parameters = {"SOURCE": "NZGB", "SERVER": server.address, "OUTPUT": str(tmp_path / "out.gpkg")}
        task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
        task.executed.connect(loop.quit)
        QgsApplication.taskManager().addTask(task)
        loop.exec()
        assert server.asked and not answered
        over.set()
    assert not list(tmp_path.iterdir())


def test_dialogs_offer_a_download_and_scripts_do_not_get_it(download, run, sample):
    saved = download("GeoNames", "NA", OUTPUT=None)["OUTPUT"]
    try:
        algorithm = QgsApplication.processingRegistry().createAlgorithmById("relatum:findplaces")
        assert saved in algorithm.parameterDefinition("GAZETTEERS").defaultValueForGui()
        assert "every name counts as unlisted" in run("findplaces", INPUT=sample["INPUT"]).log
    finally:
        Path(saved).unlink()


def test_files_from_disk(run, table, tmp_path):
    for name, text in {"NA.txt": GEONAMES, "KS.txt": GNIS, "old.txt": GNIS_ARCHIVE}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    result = run("importgazetteer", FILE=tmp_path / "KS.txt", EXTRA_FILES=[str(tmp_path / "old.txt")])
    assert list(result.named("OUTPUT")) == ["Slate Creek", "Kelby", "Harrow Mine"]
    assert outcome_of(run, table, "Kelby", (-41, 173), str(tmp_path / "NA.txt")) == "listed"
    with pytest.raises(QgsProcessingException, match="neither GeoNames'"):
        run("importgazetteer", FILE=tmp_path / "NA.txt", EXTRA_FILES=[str(tmp_path / "old.txt")])


def test_openstreetmap_keeps_lines_and_polygons(run, table, tmp_path):
    (extract := tmp_path / "extract.osm").write_text(OSM)
    result = run("importgazetteer", FILE=extract)
    places = result.named("OUTPUT")
    assert {name: (row["footprintWKT"] or "").partition(" ")[0] for name, row in places.items()} == {
        "Kelby": "",
        "Slate Creek": "LINESTRING",
        "Harrow Bush": "MULTIPOLYGON",
    }
    assert (places["Kelby"]["variants"], places["Harrow Bush"]["sourceID"]) == ('Fort "K" | Kelbyville', "way/6")
    assert "ODbL" in places["Kelby"]["attribution"]
    assert outcome_of(run, table, "Slate Creek", (-41, 176.9), result["OUTPUT"]) == "listed"
    extract.write_text(OSM[:-60])
    with pytest.raises(QgsProcessingException, match="damaged"):
        run("importgazetteer", FILE=extract)


def test_in_worker_threads(check_as_task, site, tmp_path):
    (extract := tmp_path / "extract.osm").write_text(OSM)
    output = str(tmp_path / "out.gpkg")
    check_as_task("downloadgazetteer", {"SOURCE": "GNIS", "REGION": "KS", "SERVER": site.address, "OUTPUT": output})
    check_as_task("importgazetteer", {"FILE": str(extract), "OUTPUT": output})


@pytest.mark.parametrize("name", ["geonames-rows.txt", "gnis-DomesticNames_KS.txt"])
def test_every_row_of_a_real_file_is_saved_or_reported(run, data, name):
    result = run("importgazetteer", FILE=data / "formats" / name, SKIPPED="memory:")
    lines = (data / "formats" / name).read_bytes().splitlines()
    assert len(result.rows("OUTPUT")) + len(result.rows("SKIPPED")) == len(lines) - name.startswith("gnis")
    assert len(result.rows("SKIPPED")) < len(lines) / 20


def test_an_entrys_elevation_is_read_as_people_write_it():
    cells = {"120.5": 120.5, "120,5": 120.5, "1,450": 1450, "1.450": 1450, "1 450": 1450, "1000 ft": 304.8, "": None}
    rows = [Row(number, ["Kelby", "-41.2", "173.1", cell]) for number, cell in enumerate(cells, 2)]
    entries, _ = read_entries(Table("names", ["name", "lat", "lon", "elevation"], rows))
    assert [entry.elevation_m for entry in entries] == list(cells.values())
