import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from relatum.core.language.compass import POINTS
from relatum.core.language.descriptions import read_descriptions
from relatum.core.language.keys import name_key
from relatum.core.language.parser.grammar_recogniser import GrammarRecogniser
from relatum.core.language.relations import RELATIONS

MILE = 1.609344
CASES = [str, str.lower, str.upper]


def read(text, listed=(), collection=()):
    return read_descriptions([text, *collection], GrammarRecogniser({name_key(name) for name in listed})).one_by_one()[
        0
    ]


def names(text, **options):
    return [reading.full_name.lower() for reading in read(text, **options)]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    ("text", "bearing", "km"),
    [
        ("2 km north of Kelby", 0, 2),
        ("2km N. of Kelby", 0, 2),
        ("ca. 3 mi. n.e. of Kelby", 45, 3 * MILE),
        ("c.3 miles north-north-west from Kelby", 337.5, 3 * MILE),
        ("3 km E-NE of Kelby", 67.5, 3),
        ("3 km south south east of Kelby", 157.5, 3),
        ("3 km to the westward of Kelby", 270, 3),
        ("3 km north by east of Kelby", 11.25, 3),
        ("6 mi se Kelby", 135, 6 * MILE),
        ("4 km at 120° from Kelby", 120, 4),
        ("4 km on a bearing of 120 degrees from Kelby", 120, 4),
        ("4 km N 30° W of Kelby", 330, 4),
        ("25 km (15.5 mi) air distance east-southeast (104°) of Kelby", 104, 25),
        ("500 m W of Kelby", 270, 0.5),
        ("3 ¾ m nw of Kelby", 315, 3.75 * MILE),
        ("1,500 m W of Kelby", 270, 1.5),
        ("1,5 km W of Kelby", 270, 1.5),
        (".56km south of Kelby", 180, 0.56),
        ("200 yds. east of Kelby", 90, 0.18288),
        ("300 ft S of Kelby", 180, 0.09144),
        ("20 chains S of Kelby", 180, MILE / 4),
        ("1 1/2 mi S of Kelby", 180, 1.5 * MILE),
        ("1-1/2 mi S of Kelby", 180, 1.5 * MILE),
        ("1½ mi S of Kelby", 180, 1.5 * MILE),
        ("3/4 of a mile S of Kelby", 180, 0.75 * MILE),
        ("half a mile S of Kelby", 180, MILE / 2),
        ("a quarter of a mile S of Kelby", 180, MILE / 4),
        ("one-half mile S of Kelby", 180, MILE / 2),
        ("three quarters of a mile S of Kelby", 180, 0.75 * MILE),
        ("two and a half miles S of Kelby", 180, 2.5 * MILE),
        ("a mile and a half S of Kelby", 180, 1.5 * MILE),
        ("twenty-five km S of Kelby", 180, 25),
        ("two hundred metres S of Kelby", 180, 0.2),
        ("a hundred yards S of Kelby", 180, 0.09144),
        ("2-3 km S of Kelby", 180, 2.5),
        ("2 to 4 km S of Kelby", 180, 3),
        ("Kelby, 17 mi e", 90, 17 * MILE),
        ("Kelby 2.0mi sw", 225, 2 * MILE),
        ("Kelby, 5 mi se of", 135, 5 * MILE),
        ("3 mi s, 4 mi e of Kelby", 126.87, 5 * MILE),
        ("Kelby, 3 mi n and 4 mi w", 306.87, 5 * MILE),
        ("2 km N of the town of Kelby", 0, 2),
        ("alt. 1200 m, 2 km N of Kelby", 0, 2),
        ("4 km al SE de Kelby", 135, 4),
        ("a 2,5 km al noroeste de Kelby", 315, 2.5),
        ("5 km al SO de Kelby", 225, 5),
        ("dos kilómetros al oeste del poblado de Kelby", 270, 2),
        ("Kelby, 1.55 km al E", 90, 1.55),
    ],
)
def test_offsets(text, bearing, km, case):
    (reading,) = read(case(text))
    assert (reading.name, reading.relation) == (case("Kelby"), "offset")
    assert (reading.bearing, reading.distance_km) == approx((bearing, km), abs=0.01)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    ("relation", "phrases"),
    [
        ("near", "near|nr.|by|close to|next to|adjacent to|beside|in the vicinity of|cerca de"),
        ("at", "at"),
        ("in", "in|within"),
        ("on", "on|along"),
        ("above", "above|1200 m above|arriba de"),
        ("below", "below"),
        ("behind", "behind"),
        ("opposite", "opposite|across from"),
        ("outside", "outside|just outside of"),
        ("head", "head of|at the head of"),
        ("mouth", "mouth of|near the mouth of"),
        ("top", "summit of"),
        ("base", "foot of"),
        ("side", "N side of|western edge of|1200 m N slope of"),
        ("direction", "north of|just SW of|al norte de"),
        ("distance", "3 mi from|2 km above|a 3 km de"),
        ("toward", "on the road to|camino a"),
    ],
)
def test_relations(relation, phrases, case):
    for phrase in phrases.split("|"):
        assert [(r.key, r.relation) for r in read(case(f"{phrase} Harrow Hut"))] == [("harrow hut", relation)], phrase


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("between Kelby and Dunmow", "between between"),
        ("junction of Slate Creek and Orrin River", "junction junction"),
        ("Slate Creek and Orrin River confluence", "junction junction"),
        ("entre Kelby y Dunmow", "between between"),
        ("Green Hill, Upper Poulter Valley, Waimakariri", "listed listed listed"),
        ("Near Fordell at Kauangaroa", "near at"),
        ("Kelby vicinity", "near"),
        ("Kelby, 2 km S of the summit", "listed"),
        ("2 mi e on Hwy 74 from Kelby", "on offset"),
    ],
)
def test_each_name_gets_its_own_relation(text, expected):
    assert [reading.relation for reading in read(text)] == expected.split()


def test_routes_and_sides_are_kept():
    assert [
        read(text)[0].route for text in ("7 road miles N of Kelby", "7 mi (air) N of Kelby", "7 mi N of Kelby")
    ] == ["road", "air", ""]
    assert read("N side of Lake Orrin")[0].bearing == 0


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    "text",
    [
        "north-facing slope",
        "1200 m",
        "locality not given",
        "exact site not given",
        "no specific locality",
        "oak woodland",
        "sandy soil by a small stream",
        "rocky slopes, 1200 m elev.",
        "2 km north of town",
        "near Airport",
        "T30S R4W sec 3 SE1/4",
        "sin localidad",
        "bosque de pino",
    ],
)
def test_not_names(text, case):
    assert read(case(text)) == ()


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    "name",
    [
        "West Island",
        "North Cape",
        "Ten Mile Creek",
        "Mt. Eden",
        "Bay of Islands",
        "North Fork of the Kern River",
        "Arthur's Pass",
        "Ōrin Saddle",
        "Fish Springs National Wildlife Refuge",
        "Cobb V.",
        "Pinal de Amoles",
        "Cerro El Pino",
        "St. George",
        "Dry Creek",
        "South Peak",
    ],
)
def test_whole_names(name, case):
    found = read(case(f"{name}, north-facing slope, 1200 m"))
    assert [(r.name, r.relation, r.bearing, r.distance_km) for r in found] == [(case(name), "listed", None, None)]


def test_names_run_together_are_cut_apart():
    assert names("wasatch range wellsville mountains") == ["wasatch range", "wellsville mountains"]
    assert names("kelby dunmow", collection=["kelby", "near kelby", "dunmow", "at dunmow"]) == ["kelby", "dunmow"]


def test_the_gazetteer_and_the_collection_help():
    assert names("hen and chickens", listed=["Hen and Chickens"]) == ["hen and chickens"]
    assert names("10 mi ne of bluff") == []
    assert names("10 mi ne of bluff", listed=["Bluff"]) == ["bluff"]
    assert names("10 mi ne of bluff", collection=["3 mi s of bluff"]) == ["bluff"]


def test_compounds_share_their_feature_word():
    assert names("along the Slaughter/Long Burn") == ["slaughter burn", "long burn"]
    assert names("between silver and tarrow lakes") == ["silver lake", "tarrow lakes"]


_SPELT = {"N": "north", "E": "east", "S": "south", "W": "west"}


@given(
    point=st.integers(0, 15),
    style=st.sampled_from([("", False), (".", False), ("", True), ("-", True), (" ", True)]),
    tenths=st.integers(1, 999),
    unit=st.sampled_from([("km", 1), ("miles", MILE), ("mi.", MILE), ("chains", MILE / 80)]),
    pattern=st.sampled_from(
        [
            "{d} {b} of Kelby",
            "ca. {d} {b} of Kelby, wet meadow",
            "Kelby, {d} {b}",
            "roadside; {d} by road {b} from Kelby",
        ]
    ),
    comma=st.booleans(),
    case=st.sampled_from(CASES),
)
def test_any_offset_is_read_back(point, style, tenths, unit, pattern, comma, case):
    joiner, spelt = style
    heading = joiner.join(_SPELT[letter] if spelt else letter for letter in POINTS[point])
    amount = f"{tenths / 10}".replace(".", "," if comma else ".")
    (reading,) = read(case(pattern.format(d=f"{amount} {unit[0]}", b=heading)))
    assert (reading.key, reading.bearing, reading.distance_km) == (
        "kelby",
        approx(point * 22.5),
        approx(tenths / 10 * unit[1]),
    )


_SCRAPS = "2 0 1/2 1/0 ½ km mi N SE of the from and between near ( ) , - / ° Kelby creek lake de al a half facing"
_SCRAPS += " side hwy 1,5 . ² ٣ ß"


@given(st.one_of(st.text(), st.lists(st.sampled_from(_SCRAPS.split()), max_size=25).map(" ".join)))
def test_any_text_gives_well_formed_mentions(text):
    for reading in read(text):
        assert text[slice(*reading.name_span)] == reading.name
        assert reading.key and reading.relation in RELATIONS
        assert reading.bearing is None or 0 <= reading.bearing < 360
        assert reading.distance_km is None or (reading.distance_km > 0 and math.isfinite(reading.distance_km))


def test_a_word_before_a_numbered_route_is_no_origin():
    collection = ["3 mi n of old hwy 91", "5 mi s of old hwy 91, wash"]
    assert "old" not in names(collection[0], collection=collection)


def test_a_name_is_cut_the_same_whatever_was_read_before_it():
    first, later = "Harrow swamp margin tussock", "wet slope, Harrow swamp margin tussock"
    forward, backward = (
        read_descriptions(texts, GrammarRecogniser()).one_by_one() for texts in ([first, later], [later, first])
    )
    assert forward == backward[::-1]
