"""What a description says and the answer cannot use widens the radius or refuses, and the remarks quote it."""

import csv

import pytest
from pytest import approx

from relatum import api
from relatum.core.geodesy import distance_km

from helpers import KELBY, about, away

DUNMOW, ORRIN = away(KELBY, 60, 40), away(KELBY, 200, 170)
GAZETTEER = [("Kelby", *KELBY), ("Dunmow", *DUNMOW), ("Orrin", *ORRIN)]

# A description, a position that it may mean, and what the remarks must quote.
WIDENED = [
    ("Kelby, 45 km up a side valley", away(KELBY, 0, 45), "'45 km up a side valley'"),
    ("Kelby, 50 km S of the border", away(KELBY, 180, 50), "'50 km S of the border'"),
    ("3 km N of Kelby, then 35 km along a track", away(KELBY, 0, 38), "'35 km'"),
    ("two days' ride west of Kelby", away(KELBY, 270, 90), "'two days' ride west of'"),
    ("1 hour by car from Kelby", away(KELBY, 90, 70), "'1 hour by car from'"),
    ("a 6 horas a caballo de Kelby", away(KELBY, 90, 50), "'6 horas a caballo de'"),
    ("many miles N of Kelby", away(KELBY, 0, 60), "'many miles N of'"),
    ("30 li west of Kelby", away(KELBY, 270, 15), "'30 li west of'"),
    ("40 N of Kelby", away(KELBY, 0, 60), "'40 N of'"),
    ("60 km wwn of Kelby", away(KELBY, 290, 60), "'60 km wwn of'"),
    ("29 mi nroth of Kelby", away(KELBY, 0, 46), "'29 mi nroth of'"),
    ("l9 mi N of Kelby", away(KELBY, 0, 30), "Not measurable"),
    ("a long way west of Kelby", away(KELBY, 270, 60), "'a long way west of'"),
    ("35 km from Kelby", away(KELBY, 10, 35), "35 km from Kelby"),
    *(
        (text, position, "The radius also reaches")
        for text in ("Kelby and Dunmow", "Kelby or Dunmow", "Kelby to Dunmow", "(a) Kelby, (b) Dunmow", "Kelby; Dunmow")
        for position in (KELBY, DUNMOW)
    ),
    *(("near Kelby or Orrin", position, "The radius also reaches") for position in (KELBY, ORRIN)),
    *(
        ("2 km N of Kelby, 2 km S of Dunmow", position, "The radius also reaches")
        for position in (away(KELBY, 0, 2), away(DUNMOW, 180, 2))
    ),
]
DENIED = [
    "not at Kelby",
    "not collected near Kelby or Dunmow",
    "nowhere near Kelby",
    "not 5 km N of Kelby",
    "Kelby (in error)",
    "erroneously labelled Kelby",
    "purchased at market in Kelby",
    "Kelby, bought from a trader",
    "Market in Kelby",
    "posted from Kelby",
    "seized by customs at Kelby",
    "wrongly attributed to Kelby",
    "didn't come from Kelby",
    "formerly thought to be from Kelby",
    "Kelby (port of shipment)",
    "reared in lab at Kelby",
    "Herbarium of the state college, Kelby",
    "comprado en el mercado de Kelby",
    "no colectado en Kelby",
]
CAPTIVE = ["died in captivity, Kelby", "Kelby; zoo animal", "criado en cautiverio, Kelby"]
AT_KELBY = [
    "Kelby (not Dunmow)",
    "Kelby rather than Dunmow",
    "Kelby; posted from Dunmow",
    "not far from Kelby",
    "Kelby, not common",
    "Kelby, trap 12, 3 hours after dusk",
    "2 days after rain, Kelby",
    "Kelby, 1 hr of sweeping",
    "Kelby, 2 días después de la lluvia",
    "Kelby, wind 30 km/h",
    "Kelby, under planted oaks",
    "Kelby, larva on oak, reared in lab",
    "45 S Main St, Kelby",
    "Nor Yungas, Kelby",
    "Kelby, on land recently purchased",
    "Kelby, alt. 1200 m, 14 May 2004, plot 12, no. 4471",
    "Kelby, 1200 m, Hwy 38, 7.5 minute quad",
    "Kelby, T11N R4E, trees 15 m tall",
]
TWO_WAYS = "40 km SO Kelby"
TOWARD = {
    "20 km from Kelby on the road to Dunmow": away(KELBY, 60, 20),
    "Kelby, 20 km toward Dunmow": away(KELBY, 60, 20),
    "Km 20, Kelby-Dunmow road": away(KELBY, 60, 20),
    "carretera Dunmow-Kelby, km 10": away(KELBY, 60, 30),
    "between Kelby and Dunmow, 10 km from Dunmow": away(KELBY, 60, 30),
    "between Kelby and Dunmow, 10 km from the latter": away(KELBY, 60, 30),
    "between Kelby and Dunmow, 10 km from the former": away(KELBY, 60, 10),
    "10 km beyond Kelby toward Dunmow": away(KELBY, 60, 10),
}
BEYOND = [
    "20 km beyond Dunmow on the road from Kelby",
    "coming from Kelby, 20 km past Dunmow",
    "20 km después de Dunmow viniendo de Kelby",
]


def written(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture(scope="module", params=["gazetteer", "reference records"])
def answers(request, tmp_path_factory):
    """By description. The places are known from a gazetteer alone, or from records too."""
    folder = tmp_path_factory.mktemp("unread")
    texts = dict.fromkeys([*(text for text, _, _ in WIDENED), *DENIED, *CAPTIVE, *AT_KELBY, *TOWARD, *BEYOND, TWO_WAYS])
    rows = [(text, "", "") for text in texts]
    if request.param == "reference records":
        rows += [row for name, *position in GAZETTEER for row in [*about(name, position), (f"{name}.", *position)]]
    specimens = written(folder / "specimens.csv", ("locality", "decimalLatitude", "decimalLongitude"), rows)
    gazetteer = written(folder / "gazetteer.csv", ("name", "latitude", "longitude"), GAZETTEER)
    return {row["locality"]: row for row in api.georeference(specimens, gazetteer).records}


def km_from(answer, position):
    return distance_km(float(answer["decimalLatitude"]), float(answer["decimalLongitude"]), *position)


def radius_km(answer):
    return float(answer["coordinateUncertaintyInMeters"]) / 1000


def is_refused_or_holds(answer, position):
    return not answer["decimalLatitude"] or km_from(answer, position) <= radius_km(answer)


def test_the_radius_holds_what_was_not_used_and_the_remarks_quote_it(answers):
    for text, position, quoted in WIDENED:
        answer = answers[text]
        assert is_refused_or_holds(answer, position), text
        assert quoted in answer["georeferenceRemarks"], text


def test_a_denied_name_is_refused_and_quoted(answers):
    for text in DENIED:
        assert not answers[text]["decimalLatitude"], text
        assert "Kelby" in answers[text]["georeferenceRemarks"].partition("not to be the collecting site")[2], text


def test_a_heading_that_may_go_two_ways_is_said_to(answers):
    answer = answers[TWO_WAYS]
    assert "may be" in answer["georeferenceRemarks"] and "SW" in answer["georeferenceRemarks"]
    assert all(is_refused_or_holds(answer, away(KELBY, bearing, 40)) for bearing in (180, 225))


def test_captive_animals_are_refused(answers):
    for text in CAPTIVE:
        assert not answers[text]["decimalLatitude"] and "captive" in answers[text]["georeferenceRemarks"], text


def test_other_numbers_and_negations_leave_the_answer_alone(answers):
    for text in AT_KELBY:
        assert km_from(answers[text], KELBY) < 2 and radius_km(answers[text]) < 30, text
        assert "Not used" not in answers[text]["georeferenceRemarks"], text


def test_a_distance_runs_toward_the_second_place(answers):
    for text, position in TOWARD.items():
        assert km_from(answers[text], position) < 4.5, text
    assert "'20 km from Kelby toward Dunmow'" in answers["Km 20, Kelby-Dunmow road"]["georeferenceRemarks"]


def test_a_distance_beyond_a_place_does_not_run_back_along_the_road(answers):
    for text in BEYOND:
        assert is_refused_or_holds(answers[text], away(KELBY, 60, 60)), text
        assert "from Dunmow toward Kelby" not in answers[text]["georeferenceRemarks"], text


def test_denied_names_do_not_locate_places(tmp_path):
    rows = [*about("Kelby"), *((text, *away(KELBY, 90, 15)) for text in [*DENIED, *CAPTIVE])]
    specimens = written(tmp_path / "specimens.csv", ("locality", "decimalLatitude", "decimalLongitude"), rows)
    (place,) = [row for row in api.find_places(specimens).places if row["name"] == "Kelby"]
    assert place["records"] == len(about("Kelby"))
    assert (place["decimalLatitude"], place["decimalLongitude"]) == approx(KELBY, abs=0.005)
