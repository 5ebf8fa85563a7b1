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
    areas = [
        write_layer(folder / "counties.gpkg", counties),
        write_layer(folder / "parks.gpkg", [(PARK, {"name": "Slate Reserve"})]),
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
    assert asked["contradiction"]["decimalLatitude"] is None and asked["town"] == answers["town"]


def test_a_land_specimen_is_kept_out_of_the_sea_and_a_marine_one_is_not(answers):
    assert position(answers["coast"])[1] < 173.302 and position(answers["marine"])[1] > 173.31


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
