"""A decision belongs to its collection, and none is overwritten."""

import shutil
import sqlite3
from pathlib import Path

import pytest
from pytest import approx
from qgis.core import QgsVectorLayer
from qgis.PyQt.QtTest import QTest

from relatum import api
from relatum.core.review.log import load_decisions
from relatum.standalone.command import main

from helpers import KELBY, about, away, id_of, lines_of

NEW_ZEALAND, UTAH = (-43.5, 172.0), (39.5, -111.5)


def position(row):
    return row["decimalLatitude"] and (float(row["decimalLatitude"]), float(row["decimalLongitude"]))


@pytest.fixture
def find(run, review, tmp_path):
    def find(records, **parameters):
        decisions = {"DECISIONS": review.decisions} if review.decisions.exists() else {}
        result = tmp_path / f"{Path(records).stem}-result.gpkg"
        return run("findplaces", INPUT=records, RESULT=result, **decisions | parameters)

    return find


@pytest.fixture
def kelby(find, table):
    return find(table([(f"id{n}", *row) for n, row in enumerate(about("Kelby"))], ("id", "locality", "lat", "lon")))


def test_a_namesake_in_another_collection_is_decided_apart(find, review, cases):
    first = review(find(cases / "collection-nz.csv"))
    first.decide(list(first.items), "accepted")
    utah = find(cases / "collection-utah.csv")
    assert utah.named()["Mill Flat"]["status"] != "accepted" and position(utah.named()["Mill Flat"]) == approx(
        UTAH, abs=0.01
    )
    second = review(utah)
    second.move(id_of(second, "Mill Flat"), 39.6, -111.6, 1)
    second.decide(list(second.items), "accepted")
    assert position(find(cases / "collection-nz.csv").named()["Mill Flat"]) == approx(NEW_ZEALAND, abs=0.01)
    assert position(find(cases / "collection-utah.csv").named()["Mill Flat"]) == (39.6, -111.6)


def test_an_accepted_record_never_places_another_collections(run, export, review, cases, tmp_path):
    session = review(run("georeferencelocalities", INPUT=cases / "records-nz.csv", RESULT=tmp_path / "result.gpkg"))
    session.decide(list(session.items), "accepted")
    own, other = (
        run("georeferencelocalities", INPUT=cases / name, DECISIONS=review.decisions).rows("OUTPUT")[-1]
        for name in ("records-nz.csv", "records-utah.csv")
    )
    assert own["georeferenceVerificationStatus"] == "verified by data custodian"
    assert (
        position(other) == approx(UTAH, abs=0.02) and other["georeferenceVerificationStatus"] == "requires verification"
    )
    assert export(cases / "records-utah.csv", DECISIONS=review.decisions)[-1]["decimalLatitude"] == ""


@pytest.mark.parametrize(
    ("country", "state", "is_served"),
    [
        ("New Zealand", "Canterbury", True),
        ("NZ", "", True),
        ("New Zealand", "Otago", False),
        ("United States", "Utah", False),
    ],
)
def test_an_accepted_place_serves_another_collection_only_where_it_fits(
    run, find, review, cases, table, country, state, is_served
):
    session = review(find(cases / "collection-nz.csv"))
    session.decide(list(session.items), "accepted")
    backlog = table([("b1", "1 km S of Mill Flat", country, state)], ("id", "locality", "country", "stateProvince"))
    (row,) = run("georeferencelocalities", INPUT=backlog, DECISIONS=review.decisions).rows("OUTPUT")
    assert bool(position(row)) == is_served


def test_decisions_follow_a_collection_that_is_sorted_cut_down_or_imported(run, find, review, kelby, table, tmp_path):
    session = review(kelby)
    session.decide(list(session.items), "accepted")
    header, *rows = lines_of(tmp_path / "table.csv")
    imported = run("importspecimens", FILE=table(rows[:0:-1], header, "fewer.csv"), OUTPUT=tmp_path / "imported.gpkg")
    assert find(imported["OUTPUT"]).named()["Kelby"]["status"] == "accepted"


def test_a_decision_outlives_a_change_in_how_its_name_is_read(run, find, review, table):
    rows = [(f"id{n}", *row) for n, row in enumerate(about("Upper Kelby"))]
    records = table(rows, ("id", "locality", "lat", "lon"))
    session = review(find(records))
    (before,) = session.items.values()
    session.decide([before.id], "accepted")
    mentions = [(*row, "Kelby", f"{row[1].index('Kelby')} to {len(row[1])}") for row in rows]
    reread = table(mentions, ("recordID", "locality", "lat", "lon", "name", "nameSpan"), "mentions.csv")
    places = run("locatecalibrated", MENTIONS=reread, DECISIONS=review.decisions).rows("PLACES")
    assert [(one["name"], one["status"]) for one in places] == [(before.name, "accepted")] != [("Kelby", "accepted")]


def test_a_note_by_one_reviewer_combines_with_anothers_position(review, kelby):
    ann, bob = review(kelby, "Ann"), review(kelby, "Bob")
    (id_,) = ann.items
    ann.move(id_, -41.01, 173.01, 0.5)
    ann.decide([id_], "accepted")
    bob.set_note(id_, "seen on an old map")
    (decision,) = load_decisions(review.decisions)
    assert (decision.status, decision.latitude, decision.note, decision.decided_by) == (
        "accepted",
        -41.01,
        "seen on an old map",
        "Ann",
    )
    assert ann.catch_up() == {id_} and ann.decisions[id_] == bob.decisions[id_] == decision
    bob.undo()
    assert load_decisions(review.decisions)[0].latitude == -41.01


def test_edits_that_clash_are_both_kept_until_someone_settles_them(find, review, kelby, tmp_path):
    ann, bob = review(kelby, "Ann"), review(kelby, "Bob")
    (id_,) = ann.items
    ann.decide([id_], "accepted")
    bob.decide([id_], "rejected")
    assert bob.items[id_].has_clash and find(tmp_path / "table.csv").named()["Kelby"]["status"] == "disputed"
    versions = {offer.name: offer for offer in bob.detail(id_).offers if offer.kind == "version"}
    assert versions.keys() == {"Ann", "Bob"}
    bob.settle(id_, versions["Ann"])
    (decision,) = load_decisions(review.decisions)
    assert (decision.status, decision.decided_by) == ("accepted", "Ann") and not bob.items[id_].has_clash


def test_accepting_never_sets_aside_two_chosen_positions(review, kelby):
    ann, bob = review(kelby, "Ann"), review(kelby, "Bob")
    (id_,) = ann.items
    bob.move(id_, -41.01, 173.01)
    ann.move(id_, -40.99, 172.99)
    with pytest.raises(api.RelatumError, match="different ways"):
        ann.decide([id_], "accepted")


@pytest.fixture
def three(find, review, table):
    """Two reviewers' sessions on three places, and the places' IDs."""
    names = ("Kelby", "Dunmow", "Fordell")
    outcome = find(table([row for n, name in enumerate(names) for row in about(name, away(KELBY, 90, n))]))
    ann, bob = review(outcome, "Ann"), review(outcome, "Bob")
    return ann, bob, [id_of(ann, name) for name in names]


def keep(session, id_, who):
    session.settle(id_, next(offer for offer in session.detail(id_).offers if offer.name == who))


def test_merges_into_different_places_clash(three):
    ann, bob, (kelby, dunmow, fordell) = three
    ann.merge([kelby, fordell])
    bob.merge([dunmow, fordell])
    assert bob.items[fordell].has_clash
    keep(bob, fordell, "Ann")
    assert {item.name: item.records for item in bob.items.values()} == {"Kelby": 8, "Dunmow": 4}


def test_merges_each_into_the_other_clash(three):
    ann, bob, (kelby, dunmow, _) = three
    ann.merge([kelby, dunmow])
    bob.merge([dunmow, kelby])
    for id_ in (dunmow, kelby):
        assert bob.items[id_].has_clash
        keep(bob, id_, "Ann")
    assert sorted((item.records, item.has_clash) for item in bob.items.values()) == [(4, False), (8, False)]


def test_a_merge_does_not_hide_a_colleagues_note(three):
    ann, bob, (kelby, dunmow, _) = three
    ann.set_note(dunmow, "not the same as Kelby")
    bob.merge([kelby, dunmow])
    assert bob.items[dunmow].has_clash and bob.decisions[dunmow].note == "not the same as Kelby"


@pytest.fixture
def backlog(run, review, table, cases, tmp_path):
    """Accepts every row of a table that has no coordinates."""

    def accept(rows, header, **parameters):
        gazetteers, result = [str(cases / "gazetteer.csv")], tmp_path / "result.gpkg"
        session = review(
            run("georeferencelocalities", INPUT=table(rows, header), GAZETTEERS=gazetteers, RESULT=result, **parameters)
        )
        session.decide(list(session.items), "accepted")

    return accept


def test_one_shared_row_carries_no_decision_into_another_collection(backlog, export, review, table):
    backlog([("1", "Kelby"), ("2", "Dunmow"), ("3", "Marlow")], ("id", "locality"))
    other = export(
        table([("1", "Kelby"), ("2", "Provo"), ("3", "Orem")], ("id", "locality")), DECISIONS=review.decisions
    )
    assert other[0]["decimalLatitude"] == "" and "not applied" in other.log


@pytest.mark.parametrize(
    ("before", "after", "is_applied"), [("NZ", "New Zealand", True), ("", "New Zealand", True), ("NZ", "Chile", False)]
)
def test_a_decision_outlives_the_tidying_of_its_records_country(
    backlog, export, review, table, before, after, is_applied
):
    header, named = ("id", "locality", "country"), {} if before else {"COLLECTION": "Herbarium"}
    backlog([("1", "Kelby", before)], header, **named)
    (row,) = export(table([("1", "Kelby", after)], header), DECISIONS=review.decisions, **named)
    assert bool(row["decimalLatitude"]) == is_applied


def test_a_decision_on_one_island_does_not_cover_a_namesake_on_another(backlog, export, review, table):
    header, named = ("id", "locality", "island"), {"COLLECTION": "Herbarium"}
    backlog([("1", "Kelby", "Tarn Island"), ("2", "Kelby", "")], header, **named)
    rows = [("3", "Kelby", "Tarn Island"), ("4", "Kelby", "Orin Island"), ("5", "Kelby", "")]
    exported = export(table(rows, header), DECISIONS=review.decisions, **named)
    assert [bool(row["decimalLatitude"]) for row in exported] == [True, False, True]


def test_a_record_stays_decided_when_its_island_is_filled_in(backlog, run, review, table, tmp_path):
    header, named = ("id", "locality", "island"), {"COLLECTION": "Herbarium"}
    backlog([("1", "Kelby", "")], header, **named)
    inputs = {"INPUT": table([("1", "Kelby", "Tarn Island")], header), "DECISIONS": review.decisions}
    session = review(run("georeferencelocalities", **inputs, RESULT=tmp_path / "again.gpkg", **named))
    assert [session.decisions[id_].status for id_ in session.items] == ["accepted"]


def test_the_log_is_only_ever_added_to(review, kelby):
    session = review(kelby)
    session.decide(list(session.items), "accepted")
    session.undo()
    with sqlite3.connect(review.decisions) as connection:
        first, second = connection.execute("SELECT entry, buildsOn, decidedBy, decidedAt, collection FROM history")
        assert first[0] in second[1] and first[2] == "Ann" and all(first[3:]) and load_decisions(review.decisions) == []
        with pytest.raises(sqlite3.IntegrityError):
            connection.execute("DELETE FROM history")
    assert QgsVectorLayer(f"{review.decisions}|layername=history").featureCount() == 2


def test_two_copies_merge_in_either_order_and_neither_changes(run, review, kelby, tmp_path):
    ann = review(kelby, "Ann")
    (id_,) = ann.items
    ann.set_note(id_, "before the trip")
    copy = Path(shutil.copy(review.decisions, tmp_path / "copy.gpkg"))
    ann.decide([id_], "accepted")
    review(kelby, "Bob", copy).rename(id_, "Kelby Township")
    before = review.decisions.read_bytes(), copy.read_bytes()
    merged = [
        load_decisions(
            Path(
                run("mergedecisions", DECISIONS=one, OTHER=other, OUTPUT=tmp_path / f"{one.stem}-merged.gpkg")["OUTPUT"]
            )
        )
        for one, other in ((review.decisions, copy), (copy, review.decisions))
    ]
    assert merged[0] == merged[1] and (review.decisions.read_bytes(), copy.read_bytes()) == before
    assert [(one.name, one.status, one.note) for one in merged[0]] == [
        ("Kelby Township", "accepted", "before the trip")
    ]


def test_an_open_dock_shows_a_colleagues_decision_and_their_clash(desk, review, kelby):
    desk.panel.open_result(Path(kelby["RESULT"]))
    bob = review(kelby, "Bob", desk.decisions)
    (id_,) = bob.items
    desk.press("x")
    bob.move(id_, *away(KELBY, 0, 1))
    for _ in range(100):
        QTest.qWait(100)
        if desk.current().status == "disputed":
            break
    assert desk.current().has_clash and "version" in {feature["kind"] for feature in desk.drawn("points")}
    desk.press("ol")
    assert not desk.current().has_clash and desk.star() == approx(away(KELBY, 0, 1))


def test_a_result_opens_without_its_fitted_model(root, find, review, table, tmp_path):
    model = Path(shutil.copy(root / "tests/fixtures/model-format-1.json", tmp_path))
    outcome = find(table(about("Kelby")), MODEL=model)
    model.unlink()
    session = review(outcome)
    decision = session.detail(id_of(session, "Kelby")).decision
    assert (decision.latitude, decision.longitude) == approx(position(outcome.named()["Kelby"]), abs=1e-5)


def test_the_command_leaves_a_result_to_review_and_applies_the_decisions(review, cases, tmp_path):
    records, result = str(cases / "records-nz.csv"), tmp_path / "result.gpkg"
    assert main(["georeference", records, f"--output={tmp_path}/placed.csv", f"--result={result}"]) == 0
    session = review({"RESULT": result})
    session.decide(list(session.items), "accepted")
    for table in (
        api.georeference(records, decisions=review.decisions).records,
        api.export_records(records, decisions=review.decisions),
    ):
        assert list(table)[-1]["georeferenceVerificationStatus"] == "verified by data custodian"
