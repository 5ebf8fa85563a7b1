"""Files that a release wrote. The decisions file's own test is with the dock's."""

import shutil

from relatum.core.pipeline.place_review import PlaceSession
from relatum.core.pipeline.record_review import RecordSession
from relatum.core.review.decisions import ACCEPTED
from relatum.core.review.result_file import SavedResult

from helpers import KELBY, about


def test_a_result_of_places_in_format_1_opens_whole(root, tmp_path):
    result = tmp_path / shutil.copy(root / "tests/fixtures/places-format-1.gpkg", tmp_path)
    session = PlaceSession(SavedResult(result), tmp_path / "decisions.gpkg", "reviewer")
    details = {item.name: session.detail(id_) for id_, item in session.items.items()}
    assert len(details) == 9 and len(details["Cabstand"].lines) == 4
    assert "Akaroa" in [offer.name for offer in details["Cabstand"].offers]


def test_a_result_of_records_in_format_1_opens_whole(root, tmp_path):
    result = tmp_path / shutil.copy(root / "tests/fixtures/records-format-1.gpkg", tmp_path)
    session = RecordSession(SavedResult(result), tmp_path / "decisions.gpkg", "reviewer")
    assert sorted(len(session.detail(id_).lines) for id_ in session.items) == [1, 1, 1, 3]
    session.decide([first := next(iter(session.items))], ACCEPTED)
    assert session.decisions[first].name == "2 km NE of Harrow Hut" and session.decisions[first].radius_km


def test_a_model_in_format_1_locates(root, run, table):
    places = run("findplaces", INPUT=table(about("Kelby")), MODEL=root / "tests/fixtures/model-format-1.json").named()
    assert abs(places["Kelby"]["decimalLatitude"] - KELBY[0]) < 0.005
