"""Getting a region's maps in one step, from a loopback mirror of their sources."""

import json
import shutil
from pathlib import Path

import pytest
from qgis.core import QgsApplication, QgsProcessingException
from sites import Cut, serving

from relatum.core.errors import RelatumError
from relatum.core.geodesy import distance_km
from relatum.core.geography.maps.download.region import named_region, region_of
from relatum.core.geography.maps.loading import load_maps
from relatum.core.geography.maps.world import world_areas
from relatum.core.progress import SILENT
from relatum.core.tables.record_set import Records, Specimen
from relatum.qgis_io.countries import world_map

from map_sites import COUNTIES, EXTRACT, INDEX, SURVEY, TILE, answer_from, extract, map_files

NAN = float("nan")


@pytest.fixture
def site(tmp_path):
    files = map_files(tmp_path)
    with serving(answer_from(files)) as server:
        server.files = files
        yield server


@pytest.fixture
def download(run, site, tmp_path):
    def download(**parameters):
        return run(
            "downloadmaps", **{"REGION": "US-KS", "SERVER": site.address, "OUTPUT": tmp_path / "maps"} | parameters
        )

    return download


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_specimens_region_is_fetched_and_serves_a_backlog(download, run, site, table):
    header = ("locality", "stateProvince", "informationWithheld")
    rows = [
        ("Lake Orin", "Kans.", ""),
        ("T21S R11W sec 16", "KS", ""),
        ("Kelby", "KS", ""),
        ("a bog", "Oregon", "rare"),
    ]
    saved = download(INPUT=(specimens := table(rows, header)), REGION="")
    assert saved.log.index("The maps of Kansas are about") < saved.log.index("Downloading")
    asked = " ".join(path for path, _ in site.asked)
    assert "us/kansas" in asked and not any(word in asked for word in ("Orin", "Kelby", "0210S", "W12", "OR"))

    maps = load_maps([saved["ROADS"]], [saved["WATERWAYS"]], [saved["AREAS"]], saved["DEM"])
    assert sorted(zip(maps.roads.name.tolist(), maps.roads.route.tolist(), strict=True)) == [
        ("", "K 4"),
        ("Mill Road", ""),
    ]
    assert maps.waterways.name.tolist() == ["Slate Creek"] and "ODbL" in maps.waterways.attribution[0]
    areas = {maps.areas.name[row]: (maps.areas.kind[row], maps.areas.county[row]) for row in range(len(maps.areas))}
    assert areas == {"Lake Orin": ("lake", "Alder"), "Alder": ("county", "Alder"), "Kansas": ("state", "")}
    assert maps.terrain.heights(38.5, -98.5) == 500 and "Copernicus" in maps.terrain.attribution
    assert list(saved.named("GAZETTEERS")) == ["Kelby"]

    given = {name: saved[name] for name in ("ROADS", "WATERWAYS", "AREAS", "DEM", "GAZETTEERS", "PLSS")}
    placed = run("georeferencelocalities", INPUT=specimens, **given).rows("OUTPUT")
    for row, truth in zip(placed, [(38.3, -98.3), (38.21, -98.51), (38.5, -98.5)], strict=False):
        assert distance_km(row["decimalLatitude"], row["decimalLongitude"], *truth) < 2
    assert "OpenStreetMap contributors" in placed[0]["georeferenceSources"]
    assert "Bureau of Land Management" in placed[1]["georeferenceSources"]


def test_regions_are_whole_states_or_countries(application):
    world = world_areas(world_map())

    def found(*groups):
        specimens = [Specimen("1", "x", *one[:2], None, *one[2:]) for count, one in groups for _ in range(count)]
        return region_of(Records.of(specimens), world, SILENT).name

    assert found((60, (38, -98)), (39, (NAN, NAN, "USA", "Calif.")), (1, (44, -120))) == "Kansas, California"
    assert found((9, (NAN, NAN, "México", "Oax.")), (1, (NAN, NAN, "MX"))) == "Oaxaca"
    assert found((5, (NAN, NAN, "New Zealand", "Otago")), (5, (NAN, NAN, "NZ", "Westland"))) == "New Zealand"
    assert found((1, (38, 98, "United States", "Kansas"))) == "Kansas" and found((1, (4, -53))) == "Guyane française"
    with pytest.raises(RelatumError, match="Name the region"):
        found((1, (0, -30)))
    assert named_region("nz, Otago; US-CA, Oaxaca, Finnland", world).name == "New Zealand, California, Oaxaca, Finland"
    with pytest.raises(RelatumError, match="'Atlantis' is not"):
        named_region("Atlantis", world)


def test_the_size_is_stated_before_any_map_is_fetched(download, site, tmp_path):
    assert download(SIZE_ONLY=True)["MEGABYTES"] > 100
    with pytest.raises(QgsProcessingException, match="raise the limit"):
        download(MAX_MB=100)
    assert all(path.endswith((INDEX, "/")) for path, _ in site.asked) and not contents(tmp_path / "maps")


def test_a_failure_leaves_earlier_maps_whole_and_costs_only_its_own_layer(download, site):
    before = contents((saved := download())["OUTPUT"])
    good = dict(site.files)
    local = json.loads(good[INDEX])
    local["features"][2]["properties"]["urls"]["pbf"] = Path(saved["ROADS"]).as_uri()
    for path, body, cause in [
        (EXTRACT, Cut(good[EXTRACT]), "could not be downloaded"),
        (EXTRACT, b"<html>Busy.</html>", "no OpenStreetMap extract"),
        (INDEX, 503, "HTTP 503"),
        (INDEX, b"[]", "JSON"),
        (INDEX, json.dumps(local).encode(), "not a web address"),
    ]:
        site.files.update(good | {path: body})
        with pytest.raises(QgsProcessingException, match=cause):
            download()
        assert contents(saved["OUTPUT"]) == before
    site.files.update(good | {TILE: b"No tile.", COUNTIES: b"No map.", SURVEY: b'{"error": {"code": 500}}'})
    again = download()
    assert again.log.count("The maps have no new") == 3 and len(again.rows("AREAS")) == 3
    site.files.update(good)
    assert sorted(download(SOURCES=["boundaries"]).named("AREAS")) == ["Alder", "Kansas", "Lake Orin"]
    assert load_maps(dem=saved["DEM"]).terrain.heights(38.5, -98.5) == 500


def test_the_users_own_files_are_not_replaced(download, tmp_path):
    (tmp_path / "roads.gpkg").write_text("Mine.")
    with pytest.raises(QgsProcessingException, match="which Relatum did not download"):
        download(OUTPUT=tmp_path)


def test_the_log_says_when_there_is_nothing_to_download(download, tmp_path):
    (path := tmp_path / "alder.osm").write_bytes(extract())
    assert "Nothing is to be downloaded for Kansas." in download(FILE=path, SOURCES=["openstreetmap"]).log


def test_an_extract_on_disk_needs_no_connection_and_only_dialogs_get_its_maps(download, run, site, table, tmp_path):
    (path := tmp_path / "alder.osm").write_bytes(extract())
    assert load_maps([path], [path], [path]).waterways.name.tolist() == ["Slate Creek"]
    saved = download(FILE=path, REGION="", OUTPUT=None)
    try:
        algorithm = QgsApplication.processingRegistry().createAlgorithmById("relatum:georeferencelocalities")
        for name in ("ROADS", "WATERWAYS", "AREAS", "GAZETTEERS"):
            assert saved[name] in algorithm.parameterDefinition(name).defaultValueForGui()
        (row,) = run("georeferencelocalities", INPUT=table([("Lake Orin", "", "")])).rows("OUTPUT")
        assert row["decimalLatitude"] is None and not site.asked
    finally:
        shutil.rmtree(saved["OUTPUT"])


def test_in_worker_threads(check_as_task, site, tmp_path):
    sources = ["openstreetmap", "boundaries"]
    check_as_task(
        "downloadmaps",
        {"REGION": "Kansas", "SOURCES": sources, "SERVER": site.address, "OUTPUT": str(tmp_path / "maps")},
    )
