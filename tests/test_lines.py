"""Roads and streams: their names, their courses, and the positions that follow from them."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from relatum.core.evidence.line import LineEvidence
from relatum.core.geodesy import cartesian, distance_km, from_cartesian, from_plane, shapes_from_plane, to_plane
from relatum.core.geography.index import Gazetteer
from relatum.core.geography.maps.layer import MapLayer
from relatum.core.geography.maps.line_names import ALIKE, NAMED_AFTER, SAME
from relatum.core.geography.maps.lines import read_lines
from relatum.core.geography.maps.maps import Maps
from relatum.core.geography.maps.network import STEP_KM, courses_of
from relatum.core.geography.maps.network_lines import NamedLines
from relatum.core.groups import objects
from relatum.core.per_group import apart_km
from relatum.core.places.locate.calibrated import CalibratedLocator
from relatum.core.places.places import Places
from relatum.core.progress import SILENT
from relatum.core.records.learn.descriptions import read_all
from relatum.core.tables.record_set import Texts

from helpers import KELBY, place_in

SEEDED = settings(derandomize=True, max_examples=40, deadline=None)


def line(*corners, origin=KELBY):
    """From corners that are km east and north of the origin."""
    return shapes_from_plane(*origin, [shapely.LineString(corners)])[0]


def at(east, north):
    return tuple(map(float, from_plane(*KELBY, east, north)))


def layer(role, features):
    """Each feature is a name, a route number and a shape."""
    names, routes, shapes = zip(*features, strict=True)
    cells = {"name": Texts.of(names), "ref": Texts.of(routes), "attribution": Texts.of(["Map Office"] * len(names))}
    return read_lines(MapLayer.of(role, cells, objects(shapes)), role, SILENT)


def joined(*shapes, gap_km=2.0):
    return courses_of(objects(shapes), np.zeros(len(shapes), int), np.array([gap_km]))


def lengths_km(courses):
    return sorted(((courses.by_course.sizes - 1) * STEP_KM).tolist())


# Kelby lies on a highway that runs 4 km north, 6 km east and then north again. A creek crosses it, flowing south.
MAPS = Maps(
    layer(
        "roads",
        [
            ("", "SH 6", line((0, -20), (0, 0), (0, 4))),
            ("", "SH 6", line((6, 30), (6, 4), (0, 4))),
            ("Harrow Road", "", line((0, -8), (-5, -8), (-5, -14))),
        ],
    ),
    layer(
        "waterways",
        [
            ("Slate Creek", "", line((3, 20), (3, -6), (12, -6))),
            ("Tansy Stream", "", line((-4, 14), (3, 14))),
        ],
    ),
)

walks = st.lists(st.tuples(st.floats(-1, 1), st.floats(0.5, 3)), min_size=2, max_size=12)
origins = st.sampled_from([KELBY, (0, 0), (-17, 179.99), (78, -179.98)])


@SEEDED
@given(walks, origins, st.randoms(use_true_random=False))
def test_pieces_in_any_order_and_direction_make_one_course_of_their_whole_length(walk, origin, chance):
    corners = np.cumsum([(0, 0), *walk], axis=0)
    pieces = [line(*corners[n : n + 2][:: chance.choice([1, -1])], origin=origin) for n in range(len(walk))]
    chance.shuffle(pieces)
    courses, whole = joined(*pieces), shapely.LineString(corners)
    assert lengths_km(courses) == pytest.approx([whole.length], abs=2 * STEP_KM) and courses.is_mapped.all()
    marks = shapely.points(np.column_stack(to_plane(*origin, *from_cartesian(courses.points))))
    assert shapely.distance(whole, marks).max() < 0.01
    assert apart_km(courses.points[1:], courses.points[:-1]).max() < STEP_KM + 1e-6


@SEEDED
@given(walks, st.floats(0, 1), st.floats(0, 40))
def test_a_way_goes_its_distance_along_the_course_or_stops_at_the_end(walk, share, km):
    whole = shapely.LineString(np.cumsum([(0, 0), *walk], axis=0))
    courses = joined(line(*whole.coords))
    start = round(share * courses.lasts[0])
    stops, _ = courses.both_ways(np.array([start]), np.array([km]))
    for stop, step in zip(stops[:, 0], (-km, km), strict=True):
        expected = whole.interpolate(max(start * STEP_KM + step, 0))
        assert distance_km(*from_cartesian(courses.points[stop]), *at(expected.x, expected.y)) < 0.25


@SEEDED
@given(st.floats(-25, 25), st.floats(-25, 25))
def test_the_nearest_mark_is_as_near_as_the_line(east, north):
    lines = NamedLines(MAPS, ["slate creek"])
    km, marks = lines.nearest(lines.line, cartesian(*at(east, north))[None], 100)
    expected = shapely.LineString([(3, 20), (3, -6), (12, -6)]).distance(shapely.Point(east, north))
    assert km[0] == pytest.approx(expected, rel=0.03, abs=STEP_KM) and lines.title(marks[0]) == "Slate Creek"


def test_a_small_gap_is_crossed_and_a_far_namesake_is_kept_apart():
    courses = joined(line((0, 0), (0, 5)), line((0, 6), (0, 10)), line((20, 0), (20, 3)))
    assert lengths_km(courses) == pytest.approx([3, 10], abs=0.15)
    assert (~courses.is_mapped).sum() * STEP_KM == pytest.approx(1, abs=0.25)


def test_a_second_carriageway_is_no_namesake_and_a_branch_is_a_course_of_its_own():
    trunk, twin = line((0, 0), (0, 5), (0, 10)), line((0, 2), (0.05, 2.1), (0.05, 4.9), (0, 5))
    assert lengths_km(joined(trunk, twin, line((0, 5), (2, 5)))) == pytest.approx([2, 10], abs=0.15)


def test_a_ring_and_a_line_shorter_than_a_step_are_whole():
    assert lengths_km(joined(line((0, 0), (0, 2), (2, 2), (2, 0), (0, 0)))) == pytest.approx([8], abs=0.15)
    assert joined(line((0, 0), (0, 0.0001))).by_course.sizes.tolist() == [2]


def test_a_stream_runs_the_way_that_most_of_it_was_drawn():
    courses = joined(line((0, 9), (0, 5)), line((0, 4), (0, 5)), line((0, 4), (0, 0)))
    assert distance_km(*from_cartesian(courses.points[-1]), *KELBY) < 0.01


def test_names_and_numbers_match_as_labels_write_them():
    roads = ["US 395", "CA 120;CA 49", "I 80", "SH 6", "MEX 175", "BR-116", "66", "CR S2", "FS 3N06", "CR 80", "A 3"]
    streams = ["North Fork Kern River", "Kern River", "Coldwater Creek", "Cobb River", "Tehachapi Creek", "Maitai"]
    roads.append("CA 49")  # It also runs alone.
    shape = line((0, 0), (0, 1))
    maps = Maps(
        layer("roads", [*(("", route, shape) for route in roads), ("East Walker Ridge Road", "", shape)]),
        layer("waterways", [(name, "", shape) for name in streams]),
    )
    expected = {
        **dict.fromkeys(["Hwy 395", "US-395", "U.S. 395", "hwy. #395", "US395"], ("US 395", SAME)),
        **dict.fromkeys(["SR 49", "State Route 49", "CA-49"], ("CA 49", SAME)),
        **dict.fromkeys(["I-80", "I80", "Interstate 80"], ("I 80", SAME)),
        **dict.fromkeys(["SH 6", "SH6", "State Highway 6"], ("SH 6", SAME)),
        "Rte. 66": ("route 66", SAME),
        "carr. 175": ("MEX 175", SAME),
        "BR-116": ("BR-116", SAME),
        "County Road S-2": ("CR S2", SAME),
        "County Road 80": ("CR 80", SAME),
        "Forest Road 3N06": ("FS 3N06", SAME),
        "N Fork Kern R.": ("North Fork Kern River", SAME),
        "S. Fk. of the Kern River": ("Kern River", NAMED_AFTER),
        "Cold Water Cr.": ("Coldwater Creek", SAME),
        "Cobb Valley": ("Cobb River", ALIKE),
        "Maitai River": ("Maitai", ALIKE),
        "Tehachipi Creek": ("Tehachapi Creek", ALIKE),
        "Walker Ridge Rd.": ("East Walker Ridge Road", SAME),
        "Walker Ridge": ("East Walker Ridge Road", NAMED_AFTER),
        **dict.fromkeys(["Hwy 39", "Hwy 3", "Cobb", "Kern County", "Cobb Road"]),
    }
    read = read_all([Texts.of(f"along {name}" for name in expected)], Gazetteer())
    lines, found = NamedLines(maps, read.keys), {}
    for written, name in zip(expected, read.readings.key.codes.tolist(), strict=True):
        first = lines.by_name.span(name).start
        if lines.by_name.sizes[name]:
            found[written] = lines.title(np.argmax(lines.line_of_mark == lines.line[first])), lines.match[first]
    assert found == {written: match for written, match in expected.items() if match}


def test_the_evidence_is_a_density_that_is_highest_where_the_words_put_the_specimen():
    texts = Texts.of(["along Slate Creek", "2 km W of Slate Creek", "head of Slate Creek", "lower Slate Creek"])
    read = read_all([texts], Gazetteer())
    lines = NamedLines(MAPS, read.keys)
    evidence = LineEvidence.of(lines, lines.line[:1].repeat(4), np.full(4, SAME), read.readings, texts)
    east, north = (axis.ravel() for axis in np.mgrid[-20:30:0.25, -20:40:0.25])
    points = cartesian(*from_plane(*KELBY, east, north))
    along, west, head, lower = (np.exp(evidence.log_likelihood(np.full(len(points), n), points)) for n in range(4))
    assert along.sum() * 0.25**2 == pytest.approx(1, abs=0.1)
    assert east[north == 10][along[north == 10].argmax()] == 3 and east[north == 10][west[north == 10].argmax()] == 1
    assert north[head.argmax()] == pytest.approx(20, abs=0.5) and north[lower.argmax()] == -6


@pytest.mark.parametrize(
    ("description", "position", "truth", "title"),
    [
        ("14 km NE of Tarnwick on SH 6", (6, 8), (0, 0), "SH 6"),
        ("14 km NE of Tarnwick", (6, 8), (0, 0), "SH 6"),
        ("Slate Creek, 10 km upstream from Tarnwick", (3, -2), (9, -6), "Slate Creek"),
    ],
)
def test_a_place_is_located_back_along_the_line_that_its_specimen_is_on(description, position, truth, title):
    places = Places.of([place_in([(description, *at(*position))], "Tarnwick")])
    plain, traced = (next(iter(CalibratedLocator(maps=maps).locate(places, SILENT))) for maps in (None, MAPS))
    assert distance_km(traced.latitude, traced.longitude, *at(*truth)) < 0.7
    assert distance_km(plain.latitude, plain.longitude, *at(*truth)) > 2
    assert title in traced.remarks and "Map Office" in traced.remarks and not plain.remarks


def test_a_distance_by_air_or_from_off_the_road_is_not_traced():
    records = [("14 km by air NE of Tarnwick", *at(6, 8)), ("14 km NE of Tarnwick", *at(8, 8))]
    places = Places.of([place_in(records, "Tarnwick")])
    plain, traced = (CalibratedLocator(maps=maps).locate(places, SILENT) for maps in (None, MAPS))
    assert (plain.latitude, plain.longitude, plain.remarks) == (traced.latitude, traced.longitude, traced.remarks)
