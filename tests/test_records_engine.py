"""Georeferencing and checking, called with columns as the jobs call them."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from relatum.core.errors import RelatumError
from relatum.core.geodesy import distance_km
from relatum.core.geography.index import Gazetteer
from relatum.core.places.locate.relation_model import shipped_model
from relatum.core.progress import SILENT
from relatum.core.records.answering import answers, knowledge_for
from relatum.core.records.check import checking
from relatum.core.records.rank import cases, georeferencer
from relatum.core.records.rank.georeferencer import RankedGeoreferencer
from relatum.core.records.rank.trees import SHIPPED, load_trees
from relatum.core.tables.record_set import Records, Specimen

from helpers import KELBY, about, away, invented_name

UNPLACED = (np.nan, np.nan)


def records_of(rows):
    return Records.of([row if isinstance(row, Specimen) else Specimen(f"r{key}", *row) for key, row in enumerate(rows)])


def placed_keys(records):
    return np.flatnonzero(np.abs(records.latitude) <= 90)


def answered(rows, asked=None, trees=None, **options):
    records = records_of(rows)
    keys = np.arange(len(records)) if asked is None else np.array(asked, int), placed_keys(records)
    knowledge = knowledge_for(records, *keys, Gazetteer(), SILENT, **options)
    return answers(records, *keys, RankedGeoreferencer(knowledge, trees=trees or load_trees()), SILENT)


def checked(rows, keys=None, **options):
    records = records_of(rows)
    keys = np.arange(len(records)) if keys is None else np.array(keys, int)
    return checking.findings(records, keys, placed_keys(records), Gazetteer(), 0.5, SILENT, **options)


@pytest.fixture
def district():
    chance = random.Random(4)
    return [row for number in range(12) for row in about(invented_name(chance), away(KELBY, 30 * number, 15))]


@pytest.fixture
def southward_model():
    """A model in which every offset lies the opposite way."""
    model = shipped_model()
    offsets = model.mixtures["offset"]
    shapes = [[-shift, -share, *rest] for shift, share, *rest in offsets.shapes]
    return replace(model, mixtures=model.mixtures | {"offset": replace(offsets, shapes=shapes)})


def test_answers_are_by_key_and_records_that_say_the_same_share_one():
    asked = [("5 km E of Harrow Hut", *UNPLACED), ("Dunmow", *UNPLACED), ("5 km E of Harrow Hut", *UNPLACED)]
    found = answered([*about("Harrow Hut"), *asked], [6, 5, 4])
    assert found.status.tolist() == ["", "", "", "", "georeferenced", "refused", "georeferenced"]
    assert found.numbers[4] == found.numbers[6] and np.isnan(found.latitude[[0, 5]]).all()
    assert distance_km(found.latitude[4], found.longitude[4], *away(KELBY, 90, 5)) < 0.5


def test_the_columns_agree_with_the_answers_that_are_made_on_demand(district):
    others = ["Dunmow", "at 41.0100S 173.0200E", f"between {district[3][0][5:]} and {district[7][0][5:]}", "T3N R4W"]
    found = answered([*district, *((text, *UNPLACED) for text in others)])
    whole = list(found)
    assert found.accounts() == [one.account for one in whole] and found.status.tolist() == [one.status for one in whole]
    circles = np.array([(one.latitude, one.longitude, one.radius_km) for one in whole], float)
    assert np.array_equal(circles, np.column_stack([found.latitude, found.longitude, found.radius_km]), equal_nan=True)
    assert list(found.take(np.array([50, 2]))) == [whole[50], whole[2]]


def test_an_answer_does_not_depend_on_its_batch(district, monkeypatch):
    together = list(answered(district))
    for module in (cases, georeferencer):
        monkeypatch.setattr(module, "QUESTIONS_AT_ONCE", 5)
    assert list(answered(district)) == together


def test_a_record_is_no_evidence_for_itself():
    found = answered([("Harrow Hut", *KELBY), ("Slate Creek", *away(KELBY, 0, 9)), ("near Slate Creek", *KELBY)])
    assert found.status[0] == "refused"
    assert (found.latitude[1], found.longitude[1]) == approx(KELBY, abs=0.003)


def test_an_answer_has_the_marks_of_the_records_that_it_rests_on():
    marked = [Specimen("a", *row, withheld=True, taxa="orchid") for row in about("Harrow Hut")]
    plain = [Specimen("b", *row, taxa="daisy") for row in about("Slate Creek", away(KELBY, 90, 40))]
    found = answered([*marked, *plain, ("Harrow Hut", *UNPLACED), ("Slate Creek", *UNPLACED)])
    assert (found[8].marks, found[9].marks) == ((True, "orchid"), (False, "daisy"))


def test_nothing_need_be_asked_or_known():
    assert answered(about("Kelby"), []).status.tolist() == [""] * 4
    assert answered([("Kelby", *UNPLACED)])[0].account.startswith("There is no gazetteer or reference record")
    assert np.isnan(checked(about("Kelby"), []).suspicion).all() and len(checked([])) == len(answered([])) == 0


def test_the_model_that_is_given_reaches_both_jobs(district, southward_model):
    usual, other = (answered(district, model=model).radius_km for model in (None, southward_model))
    assert np.nanmedian(other) > 1.2 * np.nanmedian(usual)
    usual, other = (checked(district, model=model).expected.numbers >= 0 for model in (None, southward_model))
    assert other.sum() > usual.sum()


def test_the_check_ranks_only_doubtful_records_and_flags_the_same_as_if_it_ranked_all(district, monkeypatch):
    (text, latitude, longitude), (other, *position) = district[0], district[5]
    rows = [(text, -latitude, longitude), (other, *position[::-1]), *district[8:], ("Dunmow", *UNPLACED)]
    found = checked(rows)
    assert found.issue.tolist() == ["sign", "swapped axes", *[""] * 40, "invalid coordinates"]
    assert (found.latitude[1], found.longitude[1]) == approx(position) and "(sign)" in found.proposal(0).account
    assert (found.expected.numbers >= 0).mean() < 0.3

    monkeypatch.setattr(checking, "plainly_fit", lambda questions, *_: np.zeros(len(questions), bool))
    assert checked(rows).issue.tolist() == found.issue.tolist()


def test_duplicates_do_not_vouch_for_each_other(district):
    text, latitude, longitude = district[0]
    found = checked([(text, latitude + 1, longitude), (text.upper(), latitude + 1, longitude), *district[1:]])
    assert found.issue.tolist()[:3] == ["wrong digit", "wrong digit", ""] and "It is 11" in found.remarks()[0]


def test_records_that_share_a_slip_do_not_clear_each_other():
    right = [(f"Harrow Hut, plot {number}", *away(KELBY, 20 * number, 0.3)) for number in range(18)]
    flipped = [(f"{text}b", -latitude, longitude) for text, latitude, longitude in right[:3]]
    assert (checked([*flipped, *right]).expected.numbers >= 0).tolist() == [True] * 3 + [False] * 18


def test_a_point_that_unrelated_descriptions_share_is_a_centroid(district):
    centre = away(KELBY, 0, 0.1)
    found = checked([*((text.replace("near", "at"), *centre) for text, *_ in district[3::4]), *district])
    assert found.is_centroid.tolist() == [True] * 12 + [False] * 48 and found.issue.tolist()[:12] == ["centroid"] * 12


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda saved: saved["features"].__setitem__(0, "altitude"), "'altitude' is not measured"),
        (lambda saved: saved["features"].pop(), "does not name all"),
        (lambda saved: saved.pop("outlook"), "other measures"),
        (lambda saved: saved["categories"]["relation"].reverse(), "'relation' are numbered differently"),
    ],
)
def test_a_ranker_that_was_fitted_to_other_features_is_refused(tmp_path, change, fault):
    saved = json.loads(SHIPPED.read_text())
    change(saved)
    (tmp_path / "ranker.json").write_text(json.dumps(saved))
    with pytest.raises(RelatumError, match=fault):
        load_trees(tmp_path / "ranker.json")


def test_features_are_measured_in_the_order_that_the_trees_name(district):
    usual = list(answered(district))
    shuffled = replace(load_trees(), features=load_trees().features[::-1])
    assert list(answered(district, trees=shuffled)) != usual
