"""Roads, waterways, areas and terrain reach the engine from any layer."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingException,
    QgsVectorLayer,
)

from relatum import api
from relatum.core.errors import RelatumError
from relatum.core.geodesy import distance_km
from relatum.core.geography.entries import Entry
from relatum.core.geography.maps import layer_files, projection
from relatum.core.geography.maps.area_layers import read_areas
from relatum.core.geography.maps.layer import MapLayer
from relatum.core.geography.maps.lines import read_lines
from relatum.core.geography.maps.loading import load_maps
from relatum.core.geography.maps.places import with_maps
from relatum.core.geography.maps.stated import with_stated_areas
from relatum.core.groups import objects
from relatum.core.progress import SILENT, Progress
from relatum.core.tables.record_set import Records, Specimen, Texts
from relatum.qgis_io.map_input import MapLayerInput
from relatum.standalone.command import main

from helpers import KELBY, about, away, lines_of
from map_files import square, write_layer, write_raster

ROAD = "LINESTRING (172.9 -41, 173 -41, 173.1 -41.05)"


def layer_of(name, shape, /, **cells):
    return MapLayer.of(name, {column: Texts.of([cell]) for column, cell in cells.items()}, objects([shape]))


@pytest.mark.parametrize("has_gdal", [True, False])
def test_lines_come_in_degrees_from_any_crs_and_a_broken_one_costs_only_itself(tmp_path, monkeypatch, has_gdal):
    features = [
        (ROAD, {"name": "Harrow Road", "ref": "SH 6"}),
        ("MULTILINESTRING Z ((173 -41 5, 173 -41.1 9), (173 -41.2 5, 173 -41.3 9))", {"name": "Slate Track"}),
        ("LINESTRING (173 -41, 173 -41)", {"name": "No length"}),
        ("POINT (173 -41)", {"name": "A point"}),
        (None, {"name": "Nothing"}),
    ]
    path, warnings = write_layer(tmp_path / "roads.gpkg", features, crs=2193), []
    if not has_gdal:
        for module in (layer_files, projection):
            monkeypatch.setattr(module, "find_spec", lambda _: None)
    roads = load_maps([path], progress=Progress(warn=warnings.append)).roads
    assert roads.name.tolist() == ["Harrow Road", "Slate Track", "Slate Track"] and roads.route[0] == "SH 6"
    assert roads.shapes[0].equals_exact(shapely.from_wkt(ROAD), 1e-6) and not shapely.has_z(roads.shapes).any()
    assert len(warnings) == 1 and "3 of 5 features" in warnings[0]


def test_curves_crossed_rings_and_open_rings_are_mended(tmp_path):
    curve = [("CIRCULARSTRING (0 0, 1 1, 2 0)", {"name": "Bend"}), (ROAD, {"name": "Plain"})]
    rings = [
        ("POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))", {"name": "Bow"}),
        ("POLYGON ((5 5, 6 5, 6 6, 5 6))", {"name": "Open"}),
    ]
    maps = load_maps([write_layer(tmp_path / "a.gpkg", curve)], areas=[write_layer(tmp_path / "b.gpkg", rings)])
    assert shapely.length(maps.roads.shapes[0]) == pytest.approx(np.pi, rel=0.01) and len(maps.roads) == 2
    assert shapely.area(maps.areas.shapes).tolist() == [1, 2]


def test_the_columns_of_published_layers_are_recognised():
    for cells, expected in [
        ({"FULLNAME": "Old Mill Rd", "MTFCC": "S1400"}, ("Old Mill Rd", "", "S1400")),
        ({"GNIS_Name": "Slate Creek", "FType": "460"}, ("Slate Creek", "", "460")),
        ({"NOMBRE": "N/D", "CODIGO": "190", "TIPO_VIAL": "Carretera"}, ("", "190", "Carretera")),
        ({"name": "395", "type": "Major Highway"}, ("", "395", "Major Highway")),
        ({"name": "", "name_ascii": "Orin Road", "hway_num": "6"}, ("Orin Road", "6", "")),
        ({"TRAILNAME": "Harrow Trail"}, ("Harrow Trail", "", "")),
    ]:
        lines = read_lines(layer_of("lines", shapely.from_wkt(ROAD), **cells), "roads", SILENT)
        assert (lines.name[0], lines.route[0], lines.line_class[0]) == expected
    for name, cells, expected in [
        ("gadm41_MEX_2", {"COUNTRY": "Mexico", "NAME_1": "Norte", "NAME_2": "Alder", "NL_NAME_2": ""}, "county Norte"),
        ("gadm36_MEX_1", {"NAME_0": "Mexico", "NAME_1": "Alder", "VARNAME_1": "Aliso"}, "state Alder"),
        ("tl_2020_us_x", {"NAME": "Alder", "MTFCC": "G4020"}, "county "),
        ("ne_10m_admin_1_states_provinces_lakes", {"name": "Alder", "admin": "Peru"}, "state "),
        ("00mun", {"NOMGEO": "Alder"}, "county "),
        ("nz-lake-polygons-topo-150k", {"name": "Alder"}, "lake "),
        ("State parks", {"UNITNAME": "Alder", "county": "Birch"}, "park "),
        ("osm", {"name": "Alder", "boundary": "administrative", "admin_level": "6"}, "county "),
        ("TA", {"TA2023_V1_00_NAME": "Alder"}, "other "),
        ("public land", {"name": "Alder"}, "other "),
    ]:
        areas = read_areas(layer_of(name, square(0, 0), **cells), SILENT)
        assert (areas.name[0], f"{areas.kind[0]} {areas.state[0]}") == ("Alder", expected), name


def test_the_wrong_layer_gets_a_message_that_names_the_cause(tmp_path):
    lines = write_layer(tmp_path / "lines.gpkg", [(ROAD, {"surface": "gravel"})])
    polygons = write_layer(tmp_path / "shapes.gpkg", [(square(0, 0), {"id": "1"})])
    metres = write_layer(tmp_path / "metres.gpkg", [("LINESTRING (1600000 5400000, 1600100 5400000)", {"name": "A"})])
    (junk := tmp_path / "junk.gpkg").write_text("No map.")
    for arguments, cause in [
        ({"roads": [polygons]}, "holds polygons, and roads must be lines"),
        ({"areas": [lines]}, "holds lines, and areas must be polygons"),
        ({"waterways": [lines]}, "no name column.*surface"),
        ({"areas": [polygons]}, "no name column.*id"),
        ({"roads": [metres]}, "Check the layer's CRS"),
        ({"roads": [junk]}, "junk.gpkg cannot be read as a map"),
        ({"roads": [f"{lines}|layername=paths"]}, "no layer called paths"),
        ({"dem": junk}, "cannot be read as an elevation raster"),
    ]:
        with pytest.raises(RelatumError, match=cause):
            load_maps(**arguments)


def test_one_file_may_hold_all_the_layers(tmp_path):
    path = tmp_path / "all.gpkg"
    for name, shape in (("rivers", ROAD), ("roads", ROAD), ("lakes", square(*KELBY))):
        write_layer(path, [(shape, {"name": name})], name=name)
    maps = load_maps([path], [path], [path])
    assert [part.name.tolist() for part in (maps.roads, maps.waterways, maps.areas)] == [
        ["roads"],
        ["rivers"],
        ["lakes"],
    ]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.floats(-70, 70), st.sampled_from([-100.0, 179.95, 180.0, 183.0]), st.floats(-2, 2), st.floats(-2, 2))
def test_distance_to_an_area_is_that_to_its_nearest_point_also_across_180_degrees(latitude, longitude, north, east):
    shape = square(latitude, longitude, 0.3)
    areas = read_areas(layer_of("islands", shape, name="Orin"), SILENT)
    point = np.array([latitude + north]), np.array([(longitude + east + 180) % 360 - 180])
    edge = shapely.get_coordinates(shapely.segmentize(shape, 0.001))
    is_inside = max(abs(north), abs(east)) <= 0.3
    expected = 0 if is_inside else distance_km(*point, edge[:, 1], edge[:, 0]).min()
    assert areas.distance_km(0, *point)[0] == pytest.approx(expected, rel=0.01, abs=0.06)
    if abs(max(abs(north), abs(east)) - 0.3) > 1e-6:
        assert areas.holding("island", *point)[0] == (0 if is_inside else -1)


def test_heights_are_found_in_any_crs_and_across_180_degrees_and_gaps_cost_only_themselves(tmp_path):
    slope = np.tile(np.arange(600.0), (300, 1))
    slope[100:110, 300:310], slope[0, 0] = -9999, -3.4e38
    path = write_raster(tmp_path / "a.tif", slope, 177, -40, 0.01, no_data=-9999)
    terrain = pickle.loads(pickle.dumps(load_maps(dem=path).terrain))
    longitudes = np.random.default_rng(0).uniform(177.01, 182.99, 500)
    assert terrain.heights(-42.7, (longitudes + 180) % 360 - 180) == pytest.approx((longitudes - 177) * 100 - 0.5)
    assert np.isnan(terrain.heights([-41.05, -40.001, -39, np.nan], [180.05, 177.001, 178, 178])).all()
    assert terrain.heights(-41.05, 179.999) == 299 and terrain.cell_km == pytest.approx(1.11, abs=0.01)
    # 173 degrees east is the middle of New Zealand's grid.
    terrain = load_maps(dem=write_raster(tmp_path / "b.tif", slope, 1_570_000, 5_465_000, 100, 2193)).terrain
    assert terrain.heights(*KELBY) == pytest.approx(299.5, abs=0.01)


def test_places_get_their_areas_and_named_shapes_become_places(tmp_path, application):
    from relatum.qgis_io.countries import world_map

    unmarked = write_layer(tmp_path / "mine.gpkg", [(square(38, -98, 0.5), {"name": "Alder"})])
    lakes = write_layer(tmp_path / "b.gpkg", [(square(38.2, -98, 0.01), {"name": "Lake Orin"})])
    pieces = ["LINESTRING (-98 38, -98 38.1)", "LINESTRING (-98 38.1, -98 38.2)", "LINESTRING (-99 39, -99 39.1)"]
    roads = write_layer(tmp_path / "c.gpkg", [(piece, {"name": "Mill Road", "ref": "K 4"}) for piece in pieces])
    records = Records.of([Specimen("1", "Kelby", 0, 0, state="Kansas", county="Alder Co.")])
    maps = with_stated_areas(load_maps([roads], areas=[unmarked, lakes]), world_map(), [records])
    entries = with_maps([Entry("Kelby", 38, -98), Entry("Dunmow", 38, -98, county="Birch")], maps, with_lines=True)
    found = [(entry.name, entry.county) for entry in entries]
    assert found[:3] == [("Kelby", "Alder"), ("Dunmow", "Birch"), ("Lake Orin", "Alder")]
    assert sorted(found[3:]) == [("K 4", ""), ("K 4", "Alder"), ("Mill Road", ""), ("Mill Road", "Alder")]
    assert {(entry.country, entry.state) for entry in entries} == {("US", "Kansas")}


def test_places_get_the_name_that_their_gazetteer_has_for_an_area(tmp_path):
    states = write_layer(
        tmp_path / "states.gpkg", [(square(0, 0), {"name": "Alder"}), (square(0, 1), {"name": "Birch"})]
    )
    entries = [Entry("Kelby", 0, 0), Entry("Dunmow", 0, 1), *[Entry("Orin", 0, 0, state="El Aliso")] * 5]
    assert [entry.state for entry in with_maps(entries, load_maps(areas=[states]))[:2]] == ["El Aliso", "Birch"]


def test_a_layer_is_read_as_qgis_shows_it(tmp_path, project):
    features = [(ROAD, {"name": "Harrow Road"}), ("LINESTRING (173 -42, 173 -42.1)", {"name": "Slate Track"})]
    path = write_layer(tmp_path / "roads.gpkg", features, crs=2193)
    whole, filtered, edited, moved = (QgsVectorLayer(path, "My roads") for _ in range(4))
    filtered.setSubsetString("name = 'Slate Track'")
    edited.startEditing()
    edited.changeAttributeValue(1, 1, "New Road")
    moved.setCrs(QgsCoordinateReferenceSystem("EPSG:32759"))
    memory = QgsVectorLayer("MultiLineStringZM?crs=EPSG:4326&field=Name:string", "My roads", "memory")
    for wkt in ("MULTILINESTRING ZM ((173 -41 1 2, 173 -41.1 1 2))", ""):
        feature = QgsFeature(memory.fields())
        feature.setAttributes(["Drawn Road"])
        feature.setGeometry(QgsGeometry.fromWkt(wkt))
        memory.dataProvider().addFeature(feature)
    found = []
    for layer in (whole, filtered, edited, moved, memory):
        source = MapLayerInput(layer, QgsProcessingContext())
        lines = read_lines(source.layers("roads", SILENT)[0], "roads", SILENT)
        source.close()
        found.append((lines.source[0], lines.name[0], len(lines), round(lines.shapes[0].coords[0][0])))
    edited.rollBack()
    names = ["Harrow Road", "Slate Track", "New Road", "Harrow Road", "Drawn Road"]
    assert found == list(zip(["My roads"] * 5, names, [2, 1, 2, 2, 1], [173, 173, 173, -176, 173], strict=True))


@pytest.fixture
def maps(tmp_path):
    lake, creek = away(KELBY, 90, 30), "LINESTRING (173 -41.3, 173 -40.9)"
    return {
        "ROADS": [write_layer(tmp_path / "roads.shp", [(ROAD, {"name": "Harrow Road"})], crs=2193)],
        "WATERWAYS": [write_layer(tmp_path / "streams.geojson", [(creek, {"name": "Slate Creek"})])],
        "AREAS": [write_layer(tmp_path / "lakes.gpkg", [(square(*lake, 0.005), {"name": "Lake Orin"})], crs=3857)],
        "DEM": write_raster(tmp_path / "dem.tif", np.full((50, 50), 300), 1_550_000, 5_500_000, 2000, 2193),
    }


def test_every_algorithm_that_weighs_evidence_takes_maps(application):
    for algorithm in QgsApplication.processingRegistry().providerById("relatum").algorithms():
        if algorithm.name().startswith(("locate", "screen", "georeference", "check", "evaluate", "find")):
            assert all(map(algorithm.parameterDefinition, ("ROADS", "WATERWAYS", "AREAS", "DEM"))), algorithm.name()


def test_a_name_on_the_maps_is_listed_and_can_be_georeferenced_from(run, table, maps, tmp_path, check_as_task):
    records = [*about("Slate Creek"), *about("Kelby"), *about("Lake Orin", away(KELBY, 90, 30))]
    borrowed = [write_layer(tmp_path / "tracks.gpkg", [(ROAD, {"name": "Kelby"})])]
    found = run(
        "findplaces", INPUT=table(records), **maps | {"ROADS": borrowed, "WATERWAYS": borrowed + maps["WATERWAYS"]}
    )
    assert list(found.named()) == ["Kelby"]
    backlog = {"INPUT": table([("2 km N of Lake Orin", "", "")], name="backlog.csv"), **maps}
    (row,) = run("georeferencelocalities", **backlog).rows("OUTPUT")
    assert distance_km(row["decimalLatitude"], row["decimalLongitude"], *away(away(KELBY, 90, 30), 0, 2)) < 1
    assert "lakes.gpkg" in row["georeferenceSources"]
    check_as_task("georeferencelocalities", {**backlog, "OUTPUT": "TEMPORARY_OUTPUT"})


def test_the_command_and_the_api_take_maps_and_no_output_replaces_one(run, table, maps, tmp_path, capsys):
    specimens, lakes = table([*about("Slate Creek"), *about("Kelby")]), maps["AREAS"][0]
    flags = ["--roads", *maps["ROADS"], "--waterways", *maps["WATERWAYS"], "--areas", lakes, "--dem", maps["DEM"]]
    assert main(["find-places", specimens, *flags, "--output", str(tmp_path / "found.csv")]) == 0
    assert len(lines_of(tmp_path / "found.csv")) == 2
    before = Path(lakes).read_bytes()
    assert main(["find-places", specimens, *flags, "--output", lakes, "--overwrite"]) == 1
    assert "is an input" in capsys.readouterr().err
    with pytest.raises(RelatumError, match="is an input"):
        api.check_coordinates(specimens, areas=lakes).records.write(lakes, overwrite=True)
    for output in ({"PLACES": lakes}, {"PLACES": f"{lakes}|layername=lakes"}, {"RESULT": maps["DEM"]}):
        with pytest.raises(QgsProcessingException, match="is an input"):
            run("findplaces", INPUT=specimens, **maps, **output)
    assert Path(lakes).read_bytes() == before


def test_a_road_that_is_named_after_a_place_casts_no_doubt_on_it(run, table, tmp_path):
    roads = [write_layer(tmp_path / "roads.gpkg", [(ROAD, {"name": "Kelby Road"})])]
    with_road, without = (run("findplaces", INPUT=table(about("Kelby")), ROADS=given) for given in (roads, []))
    assert with_road.named()["Kelby"]["confidence"] == without.named()["Kelby"]["confidence"]
