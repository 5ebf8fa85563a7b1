"""Areas and terrain as evidence, with no reference records. One job answers all the labels."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from relatum import api
from relatum.core.geodesy import bearing_and_distance, cartesian, distance_km, from_cartesian, stepped, travel

from helpers import KELBY, away
from map_files import square, write_layer, write_raster

PEAK, PORT = away(KELBY, 0, 12), (-41.0, 173.29)
HUT = away(PEAK, 90, 4)
ALDER, BIRCH, PARK = square(*KELBY, 0.3), square(-41, 172.1, 0.3), square(-41.2, 172.85, 0.02)
CEDAR, LAKE = square(-40.4, KELBY[1], 0.3), square(-41.2, 172.25, 0.05)
GAZETTEER = [
    ("Kelby", *KELBY, "town"),
    ("Dunmow", *away(KELBY, 180, 8), "town"),
    ("Port Selwick", *PORT, "town"),
    ("Harlock Peak", *PEAK, "peak"),
    ("Orrin Hut", *HUT, "hut"),
    ("Fenholt", -41.1, 173.1, "village"),
    ("Fenholt", -41.1, 172.1, "village"),
    ("Vantry de Morelos", -40.8, 172.0, "village"),
    ("Tarnwick", -41.2, 172.86, "village"),
    ("Quillon Peak", -40.9, 172.2, "peak"),
]
LABELS = {
    "namesake in Alder": ("Fenholt", "Alder", ""),
    "namesake in Birch": ("Fenholt", "Birch Co.", ""),
    "contradiction": ("Kelby", "Birch", ""),
    "unknown county": ("2 km N of Kelby", "Nowhere", ""),
    "unknown name": ("Quarrendon", "Alder", ""),
    "county only": ("", "Alder", ""),
    "vague": ("north of Kelby, 90 km from camp", "Alder", ""),
    "in a park": ("Slate Reserve, near Tarnwick", "Alder", ""),
    "coast": ("2 km E of Port Selwick", "Alder", ""),
    "marine": ("2 km E of Port Selwick, dredged", "", ""),
    "height": ("Harlock Peak", "Alder", "1400 m"),
    "slope": ("north slope of Harlock Peak", "Alder", "1400 m"),
    "above": ("above Orrin Hut", "Alder", ""),
    "below": ("below Orrin Hut", "Alder", ""),
    "wrong height": ("Kelby", "Alder", "3500 m"),
    "town": ("Kelby", "Alder", ""),
    "like name": ("Quillon Valley", "Alder", ""),
    "far end": ("between Quarrendon and Vantry de Morelos", "Alder", ""),
    "island": ("Quillon Island", "Birch", ""),
    "far at sea": ("20 km E of Port Selwick, on shrubs", "", ""),
    "open sea": ("60 km E of Port Selwick", "", ""),
    "unnamed end": ("between the ranch and Vantry de Morelos", "Alder", ""),
    "ocean": ("Pacific Ocean, 20 km E of Port Selwick", "", ""),
    "two counties": ("Quarrendon", "Alder/Cedar", ""),
    "other county": ("Birch Co.: Kelby", "Alder", ""),
    "condado": ("Fenholt", "Condado de Birch", ""),
    "comté": ("Fenholt", "Comté d'Alder", ""),
    "north shore": ("north shore of Lake Orin", "Birch", ""),
    "west shore": ("Lake Orin, W shore", "Birch", ""),
    "park's end": ("south end of Slate Reserve", "Alder", ""),
}


def height_m(latitude, longitude):
    """A cone on a plain."""
    return np.maximum(2000 - 250 * distance_km(*PEAK, latitude, longitude), 100)


def written(path, header, rows):
    path.write_text("\n".join(",".join(f'"{cell}"' for cell in row) for row in [header, *rows]), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def georeference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ground")
    counties = [(ALDER, {"name": "Alder", "attribution": "Invented Survey"}), (BIRCH, {"name": "Birch"})]
    counties.append((CEDAR, {"name": "Cedar"}))
    areas = [
        write_layer(folder / "counties.gpkg", counties),
        write_layer(folder / "parks.gpkg", [(PARK, {"name": "Slate Reserve"})]),
        write_layer(folder / "lakes.gpkg", [(LAKE, {"name": "Lake Orin"})]),
        write_layer(folder / "land.gpkg", [(shapely.box(171, -42, 173.3, -40), {})]),
    ]
    cells = (np.arange(300) + 0.5) * 0.002
    dem = write_raster(folder / "heights.tif", height_m(-40.7 - cells[:, None], 172.7 + cells), 172.7, -40.7, 0.002)
    gazetteer = written(folder / "names.csv", ("name", "latitude", "longitude", "featureType"), GAZETTEER)

    def georeference(labels, gazetteer=gazetteer, **chosen):
        header = ("occurrenceID", "locality", "county", "verbatimElevation")
        specimens = written(folder / "labels.csv", header, [(name, *cells) for name, cells in labels.items()])
        found = api.georeference(specimens, gazetteer, areas=areas, dem=dem, settings=api.BatchSettings(**chosen))
        return {row["occurrenceID"]: row for row in found.records}

    return georeference


@pytest.fixture(scope="module")
def answers(georeference):
    return georeference(LABELS)


def position(row):
    assert row["decimalLatitude"] is not None, row["georeferenceRemarks"]
    return row["decimalLatitude"], row["decimalLongitude"]


def farthest_m(row, shape):
    return 1000 * distance_km(*position(row), *shapely.get_coordinates(shape).T[::-1]).max()


def test_a_county_picks_among_namesakes_and_is_credited(answers):
    assert position(answers["namesake in Alder"]) == approx((-41.1, 173.1), abs=0.01)
    assert position(answers["namesake in Birch"]) == approx((-41.1, 172.1), abs=0.01)
    assert "Lies in Alder" in answers["namesake in Alder"]["georeferenceRemarks"]
    assert "Invented Survey" in answers["namesake in Alder"]["georeferenceSources"]


def test_a_name_far_outside_its_county_is_a_contradiction_but_an_unknown_county_is_none(answers):
    assert answers["contradiction"]["decimalLatitude"] is None
    assert "50 km outside Birch" in answers["contradiction"]["georeferenceRemarks"]
    assert distance_km(*position(answers["unknown county"]), *away(KELBY, 0, 2)) < 0.3


def test_a_radius_is_no_wider_than_the_county_or_the_park(answers):
    for name, shape in (("vague", ALDER), ("in a park", PARK)):
        assert answers[name]["coordinateUncertaintyInMeters"] <= farthest_m(answers[name], shape) + 5


def test_a_whole_county_is_given_only_on_request_and_says_so(answers, georeference):
    assert answers["unknown name"]["decimalLatitude"] is None
    asked = georeference(LABELS, county_level=True)
    for name in ("unknown name", "county only"):
        assert position(asked[name]) == approx(KELBY, abs=0.01)
        assert asked[name]["coordinateUncertaintyInMeters"] == approx(farthest_m(asked[name], ALDER), abs=20)
        assert asked[name]["georeferenceRemarks"].startswith("County level only")
    for name in ("like name", "far end", "island", "two counties"):
        assert asked[name]["georeferenceRemarks"].startswith("County level only")
    assert (
        asked["two counties"]["coordinateUncertaintyInMeters"] >= farthest_m(asked["two counties"], ALDER | CEDAR) - 20
    )
    assert asked["contradiction"]["decimalLatitude"] is None and asked["town"] == answers["town"]


def test_a_land_specimen_is_kept_out_of_the_sea_and_a_marine_one_is_not(answers):
    assert position(answers["coast"])[1] < 173.302 and position(answers["marine"])[1] > 173.31


def test_an_offset_that_ends_far_out_at_sea_is_refused_unless_the_label_is_marine(answers):
    assert answers["far at sea"]["decimalLatitude"] is None and answers["open sea"]["decimalLatitude"] is None
    assert "19 km out at sea" in answers["far at sea"]["georeferenceRemarks"]
    assert position(answers["ocean"])[1] > 173.5


def test_a_like_name_or_a_far_end_is_no_contradiction_and_an_island_is_no_peak(answers):
    for name in ("like name", "far end", "unnamed end", "island"):
        assert answers[name]["decimalLatitude"] is None and answers[name]["georeferenceRemarks"].startswith("Not found")


def test_a_county_is_read_in_spanish_and_french(answers):
    assert position(answers["condado"]) == position(answers["namesake in Birch"])
    assert position(answers["comté"]) == position(answers["namesake in Alder"])


def test_a_shore_or_an_end_is_on_that_side_of_the_outline(answers):
    assert position(answers["north shore"]) == approx((-41.15, 172.25), abs=0.003)
    assert position(answers["west shore"]) == approx((-41.2, 172.2), abs=0.003)
    assert position(answers["park's end"]) == approx((-41.218, 172.85), abs=0.001)


def test_a_county_line_is_not_measured_from_the_countys_point(georeference, tmp_path):
    places = [("Alder", *KELBY, "locality"), ("Birch", -41, 172.1, "locality"), ("Dunmow", -41.1, 173, "town")]
    gazetteer = written(tmp_path / "names.csv", ("name", "latitude", "longitude", "featureType"), places)
    borders = ["2 mi S of the Alder-Birch county line", "2 km E of Alder/Birch Co. line", "near Alder-Birch boundary"]
    borders += ["1 km N of the Alder and Birch county line", "3 km al N del límite municipal Alder-Birch"]
    found = georeference({text: (text, "Alder", "") for text in [*borders, "Dunmow boundary"]}, gazetteer)
    for text in borders:
        assert found[text]["decimalLatitude"] is None and "A border is not" in found[text]["georeferenceRemarks"], text
    assert position(found["Dunmow boundary"]) == approx((-41.1, 173), abs=0.01)


def test_areas_that_clash_are_remarked_on_and_the_radius_reaches_the_state(answers, tmp_path):
    assert "names Birch Co., but the record's county is Alder" in answers["other county"]["georeferenceRemarks"]
    states = [(square(39, -120, 1), {"name": "California"}), (square(39, -118, 1), {"name": "Nevada"})]
    gazetteer = written(
        tmp_path / "names.csv", ("name", "latitude", "longitude"), [("Kelby", 39, -120), ("Ondry", 39, -117.5)]
    )
    labels = [("Kelby", "USA", "California"), ("Kelby", "USA", "Nevada"), ("Kelby", "Australia", "California")]
    specimens = written(tmp_path / "labels.csv", ("locality", "country", "stateProvince"), labels)
    right, astray, abroad = api.georeference(
        specimens, gazetteer, areas=write_layer(tmp_path / "states.gpkg", states)
    ).records
    assert "outside" not in right["georeferenceRemarks"] and "86 km outside Nevada" in astray["georeferenceRemarks"]
    assert min(astray["coordinateUncertaintyInMeters"], astray["calculatorUncertaintyInMeters"]) > 86_000
    assert "California is not in Australia" in abroad["georeferenceRemarks"]


def test_an_elevation_rules_out_a_summit_that_is_far_too_low(tmp_path):
    peaks = [("Mount Orrin", 33, -117, "peak", 527), ("Mount Orrin", 37, -118, "peak", 4421)]
    gazetteer = written(tmp_path / "names.csv", ("name", "latitude", "longitude", "featureType", "elevation"), peaks)
    labels = [("Mount Orrin", height) for height in ("14000 ft", "500 m", "")]
    specimens = written(tmp_path / "labels.csv", ("locality", "verbatimElevation"), labels)
    high, low, unstated = api.georeference(specimens, gazetteer).records
    assert position(high) == approx((37, -118))
    assert low["decimalLatitude"] is None and unstated["decimalLatitude"] is None


def test_an_elevation_moves_the_position_along_the_slope(answers):
    for name in ("height", "slope"):
        assert height_m(*position(answers[name])) == approx(1400, abs=120)
        assert "fits the stated elevation" in answers[name]["georeferenceRemarks"]
        assert "heights" in answers[name]["georeferenceSources"]
    assert np.cos(np.radians(bearing_and_distance(*PEAK, *position(answers["slope"]))[0])) > 0.7


def test_above_and_below_follow_the_terrain(answers):
    assert height_m(*position(answers["below"])) < height_m(*HUT) - 20 < height_m(*position(answers["above"])) - 40


def test_an_elevation_that_cannot_be_met_is_reported(answers):
    assert distance_km(*position(answers["wrong height"]), *KELBY) < 1
    assert "below the stated elevation" in answers["wrong height"]["georeferenceRemarks"]


def test_a_bare_point_reaches_halfway_to_the_next_of_its_like_by_the_guide(answers):
    assert answers["town"]["calculatorUncertaintyInMeters"] == approx(4000, abs=20)
    assert all(row["calculatorUncertaintyInMeters"] for row in answers.values() if row["decimalLatitude"])


def test_other_records_choose_among_namesakes_but_shrink_no_radius(georeference, tmp_path):
    towns = [(f"{initial}arwick", *away((-45, 170), 40 * at, 6), "town") for at, initial in enumerate("BDFGKLMNT")]
    twins = [("Ondry", -45.05, 170, "town"), ("Ondry", -38, 176, "town")]
    gazetteer = written(tmp_path / "names.csv", ("name", "latitude", "longitude", "featureType"), towns + twins)
    labels = {name: (name, "Tezalpa", "") for name in ("Ondry", "Barwick")}
    alone = georeference(labels, gazetteer)
    among = georeference(labels | {name: (name, "Tezalpa", "") for name, *_ in towns}, gazetteer)
    assert alone["Ondry"]["georeferenceStatus"] == "ambiguous" and position(among["Ondry"]) == approx((-45.05, 170))
    assert among["Barwick"] == alone["Barwick"]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.floats(-85, 85), st.floats(-180, 180), st.floats(0, 360), st.floats(0, 30))
def test_a_short_step_ends_where_the_geodesic_does(latitude, longitude, bearing, km):
    end = stepped(cartesian([latitude], [longitude]), np.array([km * np.exp(1j * np.radians(bearing))]))
    assert distance_km(*from_cartesian(end), *travel(latitude, longitude, bearing, km)) < 0.01 * km + 0.001
