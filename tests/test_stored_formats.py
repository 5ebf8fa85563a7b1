"""A file of each stored format still opens whole."""

import csv
import shutil

import pytest
from qgis.core import QgsVectorLayer

from relatum.core.review.decisions import ACCEPTED
from relatum.core.review.files.result_file import SavedResult
from relatum.core.review.log import load_decisions
from relatum.core.review.place_review import PlaceSession
from relatum.core.review.record_review import RecordSession

from helpers import KELBY, about, id_of


@pytest.mark.parametrize("version", [1, 2])
def test_a_result_of_places_opens_whole(root, tmp_path, version):
    result = tmp_path / shutil.copy(root / f"tests/fixtures/places-format-{version}.gpkg", tmp_path)
    session = PlaceSession(SavedResult(result), tmp_path / "decisions.gpkg", "reviewer")
    details = {item.name: session.detail(id_) for id_, item in session.items.items()}
    assert len(details) == 9 and len(details["Cabstand"].lines) == 4
    assert "Akaroa" in [offer.name for offer in details["Cabstand"].offers]


def test_a_result_of_records_in_format_1_opens_whole(root, tmp_path):
    result = tmp_path / shutil.copy(root / "tests/fixtures/records-format-1.gpkg", tmp_path)
    session = RecordSession(SavedResult(result), tmp_path / "decisions.gpkg", "reviewer")
    assert sorted(len(session.detail(id_).labels) for id_ in session.items) == [1, 1, 1, 3]
    session.decide([first := next(iter(session.items))], ACCEPTED)
    assert session.decisions[first].name == "2 km NE of Harrow Hut" and session.decisions[first].radius_km


def test_a_result_of_records_in_format_2_opens_whole(root, tmp_path):
    result = tmp_path / shutil.copy(root / "tests/fixtures/records-format-2.gpkg", tmp_path)
    session = RecordSession(SavedResult(result), tmp_path / "decisions.gpkg", "reviewer")
    assert len(session.detail(id_of(session, "2 km NE of Kelby")).labels) == 2


def test_a_decisions_file_of_format_2_is_applied(root, run, sample, tmp_path):
    decisions = shutil.copy(root / "tests/fixtures/decisions-format-2.gpkg", tmp_path)
    cabstand = run("findplaces", **sample, DECISIONS=decisions).named()["Cabstand"]
    assert (cabstand["status"], cabstand["remarks"]) == ("accepted", "checked")
    assert sorted(one.status for one in load_decisions(tmp_path / decisions)) == ["accepted", "rejected"]


def test_a_decisions_file_of_format_1_is_migrated_by_the_first_edit_and_its_original_kept(
    root, run, review, sample, tmp_path
):
    original = (root / "tests/fixtures/decisions-format-1.gpkg").read_bytes()
    review.decisions.write_bytes(original)
    before = load_decisions(review.decisions)
    session = review(run("findplaces", **sample, RESULT=tmp_path / "result.gpkg"))
    assert review.decisions.read_bytes() == original
    session.set_note(id_of(session, "Cabstand"), "checked")
    assert (tmp_path / "decisions.format-1.gpkg").read_bytes() == original
    after = load_decisions(review.decisions)
    assert [(one.name, one.status, one.latitude) for one in after] == [
        (one.name, one.status, one.latitude) for one in before
    ]
    assert QgsVectorLayer(f"{review.decisions}|layername=gazetteer").featureCount() == 3
    assert run("findplaces", **sample, DECISIONS=review.decisions).named()["Cabstand"]["remarks"] == "checked"


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_model_locates(root, run, table, version):
    model = root / f"tests/fixtures/model-format-{version}.json"
    places = run("findplaces", INPUT=table(about("Kelby")), MODEL=model).named()
    assert abs(places["Kelby"]["decimalLatitude"] - KELBY[0]) < 0.005


def test_a_decision_of_format_1_reaches_its_description_in_any_municipality(root, run, table, tmp_path):
    with (root / "resources/sample/specimens.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    decided = next(row for row in rows if row[0] == "simulated-66")
    rows = [*([*row, ""] for row in rows), ["new", *decided[1:], "Little Harrow"]]
    decisions = shutil.copy(root / "tests/fixtures/decisions-format-1.gpkg", tmp_path)
    placed = run("georeferencelocalities", INPUT=table(rows, [*header, "municipality"]), DECISIONS=decisions)
    new = placed.rows("OUTPUT")[-1]
    assert new["georeferenceVerificationStatus"].startswith("verified")
    assert new["decimalLatitude"] == "-43.729524"
