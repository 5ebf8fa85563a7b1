import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from qgis.core import QgsProcessingException

from relatum.core.evaluate.report import Report
from relatum.core.evaluate.scores import Errors

from helpers import KELBY, about, away

MEMORY = "TEMPORARY_OUTPUT"


def test_a_miss_is_infinitely_wrong_in_medians_and_left_out_of_means():
    errors = Errors(np.array([0.5, 2, 9.5, np.inf]), np.array([1, 1, 10, np.nan]))
    assert (errors.median(), errors.mean(), errors.share_within(1), errors.misses()) == (5.75, 4, 0.25, 1)
    assert errors.coverage() == approx(2 / 3)
    assert errors.interval(Errors.median, 1) == errors.interval(Errors.median, 1)


def test_report_text_stays_text():
    report = Report("<b>")
    report.table(["<i>"], [["<script>"]])
    assert not any(tag in report.html() for tag in ("<b>", "<i>", "<script>"))


def test_methods_are_compared_standard_and_strict(run, listed_collection):
    outcome = run("evaluateplaces", **listed_collection, SCORES=MEMORY, ERRORS=MEMORY)
    scores = {(row["protocol"], row["method"]): row for row in outcome.rows("SCORES")}
    assert len(scores) == 6 and {row["places"] for row in scores.values()} == {20}
    errors = [
        row["errorKm"]
        for row in outcome.rows("ERRORS")
        if (row["protocol"], row["method"]) == ("standard", "calibrated")
    ]
    assert scores["standard", "calibrated"]["medianKm"] == approx(np.median(errors), abs=1e-3)
    html = Path(outcome["REPORT"]).read_text()
    assert html.count("<svg") == 6 and "direction + distance + proximity" in html


def test_strict_drops_derived_coordinates(run, table):
    vague = [(f"{word} Kelby", *away(KELBY, 100 * number, 2)) for number, word in enumerate(["by", "above"])]
    gazetteer = table([("Kelby", *KELBY)], ("name", "lat", "lon"), "names.csv")
    outcome = run(
        "evaluateplaces",
        INPUT=table(about("Kelby") + vague),
        GAZETTEERS=[gazetteer],
        METHODS=["calibrated"],
        ERRORS=MEMORY,
    )
    assert [(row["protocol"], row["records"]) for row in outcome.rows("ERRORS")] == [("standard", 6), ("strict", 3)]


def test_fitting_follows_the_collection(run, listed_collection, tmp_path):
    fitted = run("fitmodel", **listed_collection, MODEL=tmp_path / "model.json")
    assert (fitted["S_NEAR_KM"], fitted["SIGMA_THETA"], fitted["SIGMA_D_KM"]) == approx((2, 10, 3), abs=0.1)

    def median(**model):
        return run("evaluateplaces", **listed_collection, METHODS=["calibrated"], SCORES=MEMORY, **model).rows(
            "SCORES"
        )[0]["medianKm"]

    assert median(MODEL=fitted["MODEL"]) < 0.7 * median()


def test_too_little_to_fit_and_a_wrong_model_are_refused(run, sample, tmp_path):
    with pytest.raises(QgsProcessingException, match="fitting needs 30"):
        run("fitmodel", **sample)
    for content, cause in (({"format": 1}, "not a model"), ({"format": 99}, "newer Relatum")):
        (tmp_path / "model.json").write_text(json.dumps(content))
        with pytest.raises(QgsProcessingException, match=cause):
            run("findplaces", **sample, MODEL=tmp_path / "model.json")


def test_a_trained_recogniser_improves_and_can_be_used(run, marked, table, tmp_path):
    trained = run("trainrecogniser", INPUT=marked, EPOCHS=6, OUTPUT=tmp_path / "pipeline")
    assert trained["F1_AFTER"] > max(trained["F1_BEFORE"], 0.8)
    rows = run(
        "extractmentions", INPUT=table([("2 km n of zorblat hut, wet slope", *KELBY)]), SPACY_MODEL=trained["OUTPUT"]
    ).rows("OUTPUT")
    assert [(row["name"], row["distanceKm"]) for row in rows] == [("zorblat hut", 2)]
