"""The coordinate check against outlines, the coast, the terrain and roads. One job checks many rows."""

import csv
import random

import numpy as np
import pytest
import shapely

from relatum import api

from map_files import square, write_layer, write_raster

HEADER = ("occurrenceID", "locality", "county", "verbatimElevation", "decimalLatitude", "decimalLongitude", "depth")
MAINLAND, ISLAND = shapely.box(170, -45, 173.3, -39), square(-41.2, 174.1, 0.05)
ALDER = shapely.MultiPolygon([shapely.box(172.5, -41.5, 173.3, -40.5), ISLAND])
COUNTIES = {"Alder": ALDER, "Birch": shapely.box(170.5, -43.5, 172.5, -40.5), "Cedar": square(-44, 172.9, 0.4)}
GAZETTEER = [("Kelby", -41.2, 173.1), ("Dunmow", -42.2, 171.2), ("Fenholt", -41.3, 171.9)]
ROWS = {
    "island": ("ridge above the landing", "Alder", "", -41.2, 174.1),
    "island, no description": ("", "Alder", "", -41.21, 174.11),
    "next county": ("", "Alder", "", -41.2, 172.1),
    "far from its county": ("", "Cedar", "", -41.6, 171.4),
    "over the line": ("", "Alder", "", -41.2, 172.42),
    "county misnamed": ("Dunmow", "Alder", "", -42.2, 171.2),
    "at sea": ("", "", "", -42.6, 173.5),
    "on the beach": ("", "Alder", "", -41.4, 173.31),
    "marine": ("dredged off Kelby", "Alder", "", -41.2, 173.9),
    "with a depth": ("", "Alder", "", -41.3, 173.9, 500),
    "same spot, no height": ("Kelby", "Alder", "", -41.2, 173.1),
    "islet": ("Gull Rock", "Alder", "", -40.7, 173.6),
    "wrong height": ("Kelby", "Alder", "2500 m", -41.2, 173.1),
    "right height": ("Kelby", "Alder", "100 m", -41.2, 173.101),
    "county centre": ("", "Cedar", "", -44.0, 172.9),
    "on the plain": ("25 km S of Dunmow", "Birch", "2000 m", -41.425, 171.2),
    "off the road": ("along Highway 77", "Birch", "", -41.8, 170.7),
}


def written(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *([*row, ""][: len(header)] for row in rows)])
    return path


def checked(folder, **maps):
    chance = random.Random(1)
    others = [
        (number, "", county, "", latitude + chance.uniform(-0.2, 0.2), longitude + chance.uniform(-0.15, 0.15))
        for number in range(60)
        for county, latitude, longitude in (("Alder", -41.2, 173.1), ("Birch", -42.2, 171.2))
    ]
    specimens = written(folder / "rows.csv", HEADER, [*((name, *cells) for name, cells in ROWS.items()), *others])
    gazetteer = written(folder / "names.csv", ("name", "latitude", "longitude"), GAZETTEER)
    rows = list(api.check_coordinates(specimens, gazetteer, **maps).records)
    assert not any(row["issue"] for row in rows[len(ROWS) :])
    return {row["occurrenceID"]: row for row in rows}


@pytest.fixture(scope="module")
def mapped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("check")
    areas = [
        write_layer(folder / "counties.gpkg", [(shape, {"name": name}) for name, shape in COUNTIES.items()]),
        write_layer(folder / "land.gpkg", [(MAINLAND, {}), (ISLAND, {})]),
    ]
    heights = np.full((400, 350), 100.0)
    heights[235:255, 110:130] = 2000  # A plateau south of Dunmow.
    roads = write_layer(folder / "roads.gpkg", [("LINESTRING (171.7 -41.7, 171.7 -41.9)", {"ref": "77"})])
    return checked(folder, areas=areas, roads=[roads], dem=write_raster(folder / "dem.tif", heights, 170, -40, 0.01))


def proposed(row):
    return row["proposedLatitude"], row["proposedLongitude"]


@pytest.mark.parametrize(
    "name",
    [
        "island",
        "island, no description",
        "on the beach",
        "marine",
        "with a depth",
        "same spot, no height",
        "islet",
        "right height",
    ],
)
def test_a_right_position_gets_no_issue_and_nothing_from_the_maps(mapped, name):
    assert not mapped[name]["issue"]
    assert not any(words in (mapped[name]["remarks"] or "") for words in ("outside", "at sea", "terrain"))


def test_with_no_maps_an_island_is_not_moved_to_the_mainland(tmp_path):
    rows = checked(tmp_path)
    assert not any(rows[name]["issue"] for name in ("island", "island, no description", "marine", "islet"))


@pytest.mark.parametrize(("name", "issue"), [("far from its county", "outside its county"), ("at sea", "at sea")])
def test_what_the_maps_plainly_contradict_is_flagged_and_not_moved(mapped, name, issue):
    assert (mapped[name]["issue"], proposed(mapped[name])) == (issue, (None, None))


@pytest.mark.parametrize(
    ("name", "position"),
    [("next county", (-41.2, 173.1)), ("on the plain", (-42.425, 171.2)), ("off the road", (-41.8, 171.7))],
)
def test_the_county_the_terrain_or_a_road_shows_a_wrong_digit(mapped, name, position):
    assert (mapped[name]["issue"], proposed(mapped[name])) == ("wrong digit", pytest.approx(position))


@pytest.mark.parametrize(
    ("name", "remark"),
    [
        ("over the line", "7 km outside Alder"),
        ("county misnamed", "km outside Alder"),
        ("wrong height", "The terrain is at 100 m"),
        ("county centre", "on the centre of Cedar"),
    ],
)
def test_a_lesser_finding_is_only_a_remark(mapped, name, remark):
    assert not mapped[name]["issue"] and remark in mapped[name]["remarks"]


def test_the_world_map_shows_states_centres_and_the_open_sea(run, table):
    expected = {
        ("", "USA", "KS", "", 38.49, -98.38): "centroid",
        ("prairie", "Bolivia", "", "", -16.7, -64.68): "centroid",
        ("Orrin", "USA", "Colorado", "", 39.0, -105.55): None,
        ("8 km E of Orrin", "USA", "Colorado", "", 39.0, -105.54): None,
        ("", "Mexico", "Oaxaca", "", 27.3, -104.6): "outside its state",
        ("", "USA", "Kansas", "", 40.04, -97.2): None,
        ("", "USA", "Oregon", "900 m", 44.0, -127.5): "at sea",
        ("", "USA", "Oregon", "", 44.1, -125.2): None,
        ("canyon", "USA", "California", "300 m", 33.38, -118.42): None,
        ("steppe", "China", "Qinghai", "", 37.9, 97.2): None,
        ("", "Brazil", "", "", -10, -55): "centroid",
        ("", "Brazil", "", "", -10.2, -55.3): None,
        ("Lord Howe Island", "Australia", "New South Wales", "", -31.55, 159.08): None,
        ("Midway Atoll", "USA", "Hawaii", "", 28.21, -177.37): None,
        ("Orrin", "Mexico", "", "", 39.0, -105.551): "outside its country",
    }
    chance = random.Random(1)
    others = [("", "USA", "Kansas", "", chance.uniform(37.2, 38.2), chance.uniform(-99, -96)) for _ in range(80)]
    header = ("locality", "country", "stateProvince", "verbatimElevation", "lat", "lon")
    gazetteer = table([("Orrin", 39.0, -105.55, "town")], ("name", "lat", "lon", "featureType"), "names.csv")
    rows = run("checkcoordinates", INPUT=table([*expected, *others], header), GAZETTEERS=[gazetteer]).rows("OUTPUT")
    assert [row["issue"] for row in rows] == [*expected.values(), *[None] * len(others)]
    assert "on the centre of Colorado" in rows[2]["remarks"]
    assert rows[len(expected) - 1]["proposedLatitude"] is None


def test_a_file_whose_every_longitude_lost_its_sign_is_repaired(run, table):
    chance = random.Random(1)
    right = [(round(chance.uniform(37.2, 39.8), 4), round(chance.uniform(-101, -96), 4)) for _ in range(40)]
    cells = [("prairie", "USA", "Kansas", latitude, -longitude) for latitude, longitude in right]
    rows = run("checkcoordinates", INPUT=table(cells, ("locality", "country", "stateProvince", "lat", "lon")))
    assert [(row["issue"], proposed(row)) for row in rows.rows("OUTPUT")] == [("sign", one) for one in right]
