"""Roads and streams: their names, their courses, and the positions that follow from them."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from relatum.core.evidence.line import LineEvidence
from relatum.core.geodesy import cartesian, distance_km, from_cartesian, from_plane, shapes_from_plane, to_plane
from relatum.core.geography.entries import Entry
from relatum.core.geography.index import Gazetteer
from relatum.core.geography.maps.layer import MapLayer
from relatum.core.geography.maps.line_names import ALIKE, NAMED_AFTER, SAME
from relatum.core.geography.maps.lines import Lines, read_lines
from relatum.core.geography.maps.maps import Maps
from relatum.core.geography.maps.network import STEP_KM, courses_of
from relatum.core.geography.maps.network_lines import NamedLines
from relatum.core.groups import objects
from relatum.core.per_group import apart_km, least
from relatum.core.places.locate.calibrated import CalibratedLocator
from relatum.core.places.places import Places
from relatum.core.progress import SILENT
from relatum.core.records.answering import knowledge_for
from relatum.core.records.check.checking import findings
from relatum.core.records.learn.descriptions import read_all
from relatum.core.records.rank.cases import cases_for
from relatum.core.records.rank.georeferencer import RankedGeoreferencer
from relatum.core.records.rank.proposals import propose
from relatum.core.records.rank.questions import questions_about
from relatum.core.tables.record_set import Records, Specimen, Texts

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
    assert km[0] == pytest.approx(expected, rel=0.03, abs=STEP_KM) and lines.citation(marks[0]).title == "Slate Creek"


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
    roads += ["CA 49", "K 4", "M-22"]  # CA 49 also runs alone.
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
        **dict.fromkeys(["Hwy 4", "State Route 4"], ("K 4", SAME)),
        "Hwy 22": ("M-22", SAME),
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
            found[written] = (
                lines.citation(np.argmax(lines.line_of_mark == lines.line[first])).title,
                lines.match[first],
            )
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


# Each description, where it was written of, and the line that its account must name.
CASES = {
    "12 km NE of Kelby on SH 6": ((6, 6), "SH 6"),
    "Hwy 6, 12 km by road from Kelby toward Dunmow": ((6, 6), "SH 6"),
    "where SH 6 crosses Slate Creek": ((3, 4), "Slate Creek"),
    "Slate Valley, where SH 6 crosses Slate Creek": ((3, 4), "SH 6"),
    "junction of Harrow Road and SH 6": ((0, -8), "Harrow Road"),
    "confluence of Tansy Stream and Slate Creek": ((3, 14), "Tansy Stream"),
    "Harrow Rd., 7 km from its junction with SH6": ((-5, -10), "Harrow Road"),
    "Slate Creek, 5 km above its confluence with Tansy Stream": ((3, 19), "Slate Creek"),
    "mouth of Slate Creek": ((12, -6), "Slate Creek"),
    "head of Tansy Stream": ((-4, 14), "Tansy Stream"),
    "2 km up Tansy Stream": ((1, 14), "Tansy Stream"),
    "SH 6 between Kelby and Dunmow": ((6, 9), "SH 6"),
    "along Tansy Stream": ((-0.5, 14), "Tansy Stream"),
}


def knowledge_of(descriptions, maps=MAPS, more_places=()):
    records = Records.of([Specimen(str(number), text, np.nan, np.nan) for number, text in enumerate(descriptions)])
    towns = [Entry(name, *at(*where), "towns", "town") for name, where in {"Kelby": (0, 0), "Dunmow": (6, 24)}.items()]
    keys = np.arange(len(records))
    return records, knowledge_for(records, keys, keys[:0], Gazetteer([*towns, *more_places]), SILENT, maps=maps)


def test_each_way_of_using_a_line_is_proposed():
    records, knowledge = knowledge_of(CASES)
    knowledge.learn()
    (batch,) = cases_for(questions_about(records, None, knowledge, SILENT), knowledge, SILENT)
    proposals, truths = propose(batch, knowledge), np.array([cartesian(*at(*where)) for where, _ in CASES.values()])
    km = least(proposals.by_question(len(CASES)), apart_km(proposals.point, truths[proposals.question]))
    assert {text: round(miss, 1) for text, miss in zip(CASES, km.tolist(), strict=True) if not miss < 0.25} == {}


def test_an_answer_on_a_line_names_it_and_credits_its_source():
    records, knowledge = knowledge_of(CASES)
    answers, wrong = RankedGeoreferencer(knowledge).georeference(records, SILENT), {}
    for number, (text, (where, title)) in enumerate(CASES.items()):
        answer = answers[number]
        km = answer.latitude and distance_km(answer.latitude, answer.longitude, *at(*where))
        if (
            km is None
            or km > answer.radius_km
            or title not in answer.account
            or "Map Office" not in str(answer.sources)
        ):
            wrong[text] = km, answer.radius_km, answer.account, answer.sources
    assert wrong == {}


# Each of these states a spot that the map bears out.
STATED = {
    "Slate Creek, 5 km upstream of Fernby": (3, 13),
    "2 mi downstream from Fernby on Slate Creek": (3, 4.8),
    "3 km upstream from Fernby, Slate Creek": (3, 11),
    "Slate Creek 6 km below Fernby": (3, 2),
    "4 km up Slate Creek from Fernby": (3, 12),
    "4 km down Slate Creek from Fernby": (3, 4),
    "5 km upstream from mouth of Slate Creek": (7, -6),
    "Slate Creek, 5 km above its mouth": (7, -6),
    "mouth of Slate Creek": (12, -6),
    "5 km W of SH 6, 10 km S of Kelby": (-5, -10),
    "10 km S of Kelby, 3 km E of Hwy 6": (3, -10),
    "4 km W of SH 6 at Kelby": (-4, 0),
    "SH 6 at Slate Creek": (3, 4),
    "junction of Harrow Road and SH 6": (0, -8),
}
# Fernby lies on the creek, which has a side channel and a gazetteer's point. The highway has an old alignment.
BRANCHED = Maps(
    Lines.joined([MAPS.roads, layer("roads", [("Old Highway 6", "", line((0, -12), (1.9, -12), (2.5, -15)))])]),
    Lines.joined([MAPS.waterways, layer("waterways", [("Slate Creek", "", line((3, 17), (4, 17), (4, 15.5)))])]),
)
MORE_PLACES = [
    Entry("Fernby", *at(3.2, 8), "towns", "town"),
    Entry("Slate Creek", *at(3, 10), "towns", "stream"),
    Entry("Orrin", *at(-30, 0), "towns", "town"),
]


def answers_to(descriptions):
    records, knowledge = knowledge_of(descriptions, BRANCHED, MORE_PLACES)
    answers = RankedGeoreferencer(knowledge).georeference(records, SILENT)
    return [answers[number] for number in range(len(records))]


def km_from(answer, east, north):
    return distance_km(answer.latitude, answer.longitude, *at(east, north))


def test_a_spot_that_the_label_states_and_the_map_bears_out_is_the_answer():
    found = zip(STATED.items(), answers_to(STATED), strict=True)
    assert {text: one.account for (text, spot), one in found if not one.latitude or km_from(one, *spot) > 0.7} == {}


def test_a_stated_spot_that_has_no_rival_gets_a_usable_radius():
    assert {
        text: one.radius_km for text, one in zip(STATED, answers_to(STATED), strict=True) if one.radius_km > 10
    } == {}


def test_a_stated_spot_gives_way_to_a_label_that_puts_it_elsewhere():
    (answer,) = answers_to(["mouth of Slate Creek, 2 km W of Orrin"])
    positions = [answer, *answer.alternatives] if answer.latitude else answer.alternatives
    assert min(km_from(one, -32, 0) for one in positions) < 1


def test_what_the_map_does_not_show_is_said():
    far, apart = answers_to(["Slate Creek, 30 km upstream of Fernby", "Harrow Road at Tansy Stream"])
    assert "could not be traced" in far.account and far.radius_km >= 30 and far.calculator_radius_km > 15
    assert "do not meet" in apart.account and min(apart.radius_km, apart.calculator_radius_km) > 20


def test_the_guide_s_radius_of_a_guess_on_a_line_reaches_all_of_it():
    road, creek = answers_to(["along Hwy 6", "Slate Creek"])
    assert "Old" not in road.account and road.calculator_radius_km > km_from(road, 0, -20) - 0.2
    assert creek.calculator_radius_km > max(km_from(creek, 3, 20), km_from(creek, 12, -6)) - 0.2


def test_a_marine_label_is_not_traced_along_a_highway():
    for answer in answers_to(["dredged 14 km NE of Kelby, 100 fathoms", "at sea, 14 km NE of Kelby"]):
        assert km_from(answer, 9.9, 9.9) < 0.2 and not any("SH 6" in one.account for one in answer.alternatives)


def test_between_two_towns_is_on_the_highway_that_joins_them_or_else_midway():
    by_road, by_air = answers_to(["between Kelby and Dunmow", "between Kelby and Orrin"])
    assert km_from(by_road, 6, 9) < 0.3 and km_from(by_air, -15, 0) < 0.3 and by_air.radius_km >= 15


def test_the_footprint_is_the_stretch_of_the_line_within_the_radius():
    records, knowledge = knowledge_of(["along SH 6, 10 km S of Kelby", "3 km E of SH 6 at Kelby"])
    answers = RankedGeoreferencer(knowledge).georeference(records, SILENT)
    on, off = answers[0], answers[1]
    longitude, latitude = shapely.get_coordinates(on.footprint).T
    east, north = to_plane(*KELBY, latitude, longitude)
    assert np.abs(east[north < 3]).max() < 0.05 and north.min() < -11 < -9 < north.max() and off.footprint is None
    assert distance_km(on.latitude, on.longitude, latitude, longitude).max() <= on.radius_km


def test_maps_that_have_none_of_the_lines_change_no_answer():
    elsewhere = Maps(waterways=layer("waterways", [("Other Creek", "", line((0, 0), (1, 1)))]))
    circles = []
    for maps in (None, elsewhere):
        records, knowledge = knowledge_of(["2 km N of Kelby, Slate Creek", "", "Hwy 9"], maps)
        circles.append(RankedGeoreferencer(knowledge).georeference(records, SILENT).latitude)
    assert circles[0] == pytest.approx(circles[1], nan_ok=True)


def test_the_check_passes_a_record_far_along_its_road_and_flags_one_far_from_it():
    maps = Maps(layer("roads", [("", "SH 6", line((0, -150), (0, 150)))]))
    spots = [(0, 140), (0, -140), (90, 0)]
    records = Records.of([Specimen(str(spot), "near Kelby, along SH 6", *at(*spot)) for spot in spots])
    keys, towns = np.arange(len(spots)), Gazetteer([Entry("Kelby", *KELBY, "towns", "town")])
    with_road, without = (findings(records, keys, keys[:0], towns, 0.5, SILENT, maps=one) for one in (maps, None))
    assert with_road.suspicion[:2].max() < 0.1 < without.suspicion[:2].min() and with_road.suspicion[2] > 0.5


def test_between_two_far_towns_is_on_the_road_between_them_and_its_radius_reaches_both():
    maps = Maps(layer("roads", [("", "SH 6", line((0, 0), (-20, 0), (-20, 24), (6, 24)))]))
    records, knowledge = knowledge_of(["SH 6 between Kelby and Dunmow"], maps)
    answer = RankedGeoreferencer(knowledge).georeference(records, SILENT)[0]
    assert distance_km(answer.latitude, answer.longitude, *at(-20, 15)) < 0.5 and answer.radius_km > 27.5
    assert answer.account == "Halfway along SH 6, between the places that are named."
