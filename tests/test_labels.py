"""Invented labels of kinds that are easily misread. Each file is run once, and each of its rows is a test."""

import csv
from pathlib import Path

import pytest
from pytest import approx

from relatum.core.geodesy import distance_km

LABELS = Path(__file__).parent / "cases" / "labels"
EXPECTATIONS = ("kind", "why", "toleranceKm", "expect", "name", "bearing", "distanceKm")


def read_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def cases_in(name):
    return [pytest.param(case, id=case["occurrenceID"]) for case in read_rows(LABELS / name)]


@pytest.fixture(scope="module")
def run_cases(application, tmp_path_factory):
    """Runs an algorithm on a file of cases, without the columns that give the results away."""
    import processing

    def run_cases(algorithm, name, **parameters):
        folder, cases = tmp_path_factory.mktemp("labels"), read_rows(LABELS / name)
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            columns = [column for column in cases[0] if not column.startswith(EXPECTATIONS)]
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(cases)
        files = {"INPUT": str(folder / name), "GAZETTEERS": [str(LABELS / "gazetteer.csv")]}
        processing.run(f"relatum:{algorithm}", files | parameters | {"OUTPUT": str(folder / "output.csv")})
        return read_rows(folder / "output.csv")

    return run_cases


@pytest.fixture(scope="module")
def georeferenced(run_cases):
    return {row["occurrenceID"]: row for row in run_cases("georeferencelocalities", "georeference.csv")}


@pytest.fixture(scope="module")
def surveyed(run_cases):
    rows = run_cases("georeferencelocalities", "survey.csv", PLSS=str(LABELS / "plss.geojson"))
    return {row["occurrenceID"]: row for row in rows}


@pytest.fixture(scope="module")
def mentions(run_cases):
    return run_cases("extractmentions", "mentions.csv")


def assert_placed_as_expected(case, answers):
    answer = answers[case["occurrenceID"]]
    said = f"{case['locality']!r}: {answer['georeferenceRemarks']}"
    if not answer["decimalLatitude"]:
        assert case["expectRefusal"], said
        return
    assert case["expectRefusal"] != "yes", said
    position = float(answer["decimalLatitude"]), float(answer["decimalLongitude"])
    error_km = distance_km(*position, float(case["expectLatitude"]), float(case["expectLongitude"]))
    radius_km = float(answer["coordinateUncertaintyInMeters"]) / 1000
    assert error_km <= (radius_km if case["expectRefusal"] == "allowed" else float(case["toleranceKm"])), said


@pytest.mark.parametrize("case", cases_in("georeference.csv"))
def test_a_label_is_placed_where_it_says_or_refused(case, georeferenced):
    assert_placed_as_expected(case, georeferenced)


@pytest.mark.parametrize("case", cases_in("survey.csv"))
def test_a_survey_reference_is_placed_in_its_part_of_the_section(case, surveyed):
    assert_placed_as_expected(case, surveyed)


@pytest.mark.parametrize("case", cases_in("mentions.csv"))
def test_an_offset_is_read_with_its_name_bearing_and_distance(case, mentions):
    offsets = [
        (row["name"], float(row["bearing"]), float(row["distanceKm"]))
        for row in mentions
        if row["recordID"] == case["occurrenceID"] and row["bearing"] and row["distanceKm"]
    ]
    bearing, km = approx(float(case["bearing"]), abs=0.5), approx(float(case["distanceKm"]), abs=0.02)
    assert (case["name"], bearing, km) in offsets, case["locality"]
