"""Placing by hand: what is asked of the reviewer, and what is then exported."""

from pathlib import Path

import pytest
from backlog import CITING, DUNMOW, FORDELL, OFFSET, REFUSED, REFUSED_TOO, TRACED
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from qgis.core import Qgis, QgsSettings, QgsVectorLayer
from qgis.gui import QgsMapCanvasSnappingUtils
from qgis.PyQt.QtCore import Qt

from relatum.core.errors import RelatumError
from relatum.core.geodesy import distance_km
from relatum.core.review import guide_radius as guide
from relatum.core.review.typed import UNITS_KM, Length, read_length, read_position

from helpers import KELBY, away

CONTROL = Qt.KeyboardModifier.ControlModifier
SPOT = away(KELBY, 100, 12)


@pytest.fixture
def desk(desk, backlog):
    desk.panel.open_result(Path(backlog["RESULT"]))
    return desk


@pytest.fixture
def exported(desk, backlog, export):
    return lambda: {
        row["locality"]: row for row in export(backlog["OUTPUT"], DECISIONS=desk.decisions, ROWS="verified")
    }


def test_a_dragged_row_exports_nothing_of_the_machines_answer(desk, exported):
    desk.settle()
    desk.pick(CITING)
    machines, target = desk.panel.detail.shown.decision, away(FORDELL, 90, 0.4)
    desk.drag(desk.star(), target)
    desk.press("a")
    assert "no radius" in desk.message() and desk.stored()[CITING].status == "to review"
    desk.type("z", "0.25 km")
    desk.press("a")
    row = exported()[CITING]
    assert distance_km(float(row["decimalLatitude"]), float(row["decimalLongitude"]), *target) < 0.1
    assert (row["coordinateUncertaintyInMeters"], row["georeferencedBy"]) == ("250", "A. Reviewer")
    assert row["georeferenceRemarks"] == "Placed by A. Reviewer." and "r7" in machines.account
    assert (
        row["georeferenceSources"].startswith("Roads (roads.gpkg) | Relatum")
        and "reviewer" in row["georeferenceProtocol"]
    )


def test_a_refused_row_needs_a_radius_which_has_a_handle(desk, exported):
    desk.pick(REFUSED)
    desk.press("d")
    desk.click_map(SPOT)
    assert desk.stored()[REFUSED].radius_km is None and not desk.drawn("regions", "radius")
    desk.click_map(away(SPOT, 0, 5))
    assert desk.stored()[REFUSED].radius_km == approx(5, abs=0.3)
    (handle,) = (one.geometry().asPoint() for one in desk.drawn("points", "handle"))
    desk.drag((handle.y(), handle.x()), away(SPOT, 270, 8))
    widened = desk.stored()[REFUSED]
    assert widened.radius_km == approx(8, abs=0.3)
    desk.click_map(desk.star())
    assert desk.stored()[REFUSED] == widened
    desk.drag(desk.star(), KELBY)
    desk.press("a")
    assert float(exported()[REFUSED]["coordinateUncertaintyInMeters"]) == approx(widened.radius_km * 1000, abs=1)


def test_the_guides_calculation_with_a_typed_or_a_measured_extent(desk, exported):
    form = desk.panel.detail.guide
    desk.pick(OFFSET)
    desk.press("k")
    assert (form.extent.text(), form.distance.text(), form.heading.text()) == ("500 m", "2 mi", "S")
    desk.press("1 km")
    desk.press(Qt.Key.Key_Return)
    assert desk.stored()[OFFSET].radius_km == approx(3.569, abs=0.001)
    desk.press("a")
    row = exported()[OFFSET]
    assert "Quick Reference Guide" in row["georeferenceProtocol"]
    assert "extent 1 km, distance 2 mi ± 0.5 mi, heading 180° ± 45°" in row["georeferenceRemarks"]

    desk.pick(REFUSED)
    desk.type("c", "-41, 173")
    desk.press("k")
    desk.click(form.measure)
    desk.click_map(SPOT)
    desk.click_map(away(SPOT, 0, 4))
    desk.click(form.use)
    assert desk.stored()[REFUSED].radius_km == approx(4, abs=0.3) and desk.star() == KELBY
    desk.click(desk.panel.detail.form.calculate)
    desk.choose(form.locality_type, "Distance at a heading")
    for box, text in ((form.extent, "500"), (form.distance, "2 km"), (form.heading, "n")):
        desk.click(box)
        desk.press(text)
    desk.click(form.offsets)
    desk.click(form.use)
    assert (*desk.star(), desk.stored()[REFUSED].radius_km) == approx((-40.98199, 173, 2.125), abs=1e-4)


@pytest.mark.parametrize(
    ("terms", "metres"),
    [
        ((guide.FEATURE, "3 km", "40"), 3040),
        ((guide.AT_HEADING, "500", "0", "2.5 km", 225), 1341),
        ((guide.AT_HEADING, "0", "0", "0.75 mi", 22.5), 325),
        ((guide.AT_HEADING, "0", "0", "4 km", 120), 505),
        ((guide.DISTANCE_ONLY, "2 mi", "143", "5 mi"), 12213),
        ((guide.ORTHOGONAL, "2 mi", "39", "2 mi"), 4396),
        ((guide.ALONG_PATH, "2 mi", "340", "13 mi"), 4363),
    ],
)
def test_radii_agree_with_the_georeferencing_calculator(terms, metres):
    assert guide.Terms(terms[0], *map(read_length, terms[1:4]), *terms[4:]).radius_km * 1000 == approx(metres, abs=1)


def test_a_point_snaps_as_the_project_says(desk, backlog, project):
    project.addMapLayer(QgsVectorLayer(backlog["AREAS"][0], "Counties"))
    project.addMapLayer(QgsVectorLayer(backlog["ROADS"][0], "Road map"))
    desk.pick(REFUSED)
    config, snapping = project.snappingConfig(), QgsMapCanvasSnappingUtils(desk.canvas, desk)
    config.setEnabled(True)
    config.setMode(Qgis.SnappingMode.AllLayers)
    snapping.setConfig(config)
    desk.canvas.setSnappingUtils(snapping)
    end = away(KELBY, 0, 9)
    desk.press("d")
    desk.click_map(away(end, 90, 0.6))
    assert desk.star() == approx(end, abs=1e-6) and desk.stored()[REFUSED].sources == ["Road map"]


def test_a_row_can_be_given_its_whole_county(desk, exported):
    desk.pick(REFUSED)
    desk.press("p", Qt.KeyboardModifier.ShiftModifier)
    desk.press("a")
    row = exported()[REFUSED]
    assert distance_km(float(row["decimalLatitude"]), float(row["decimalLongitude"]), *KELBY) < 0.2
    assert float(row["coordinateUncertaintyInMeters"]) == approx(41_800, abs=200) and "POLYGON" in row["footprintWKT"]


def test_a_point_outside_the_stated_area_is_warned_of(desk):
    warning = desk.panel.detail.form.warning
    desk.pick(REFUSED)
    desk.type("c", "{}, {}, 100".format(*DUNMOW))
    assert warning.isVisible() and "25 km outside Alder" in warning.text()
    assert warning.text() in desk.panel.detail.answer.account.toPlainText()
    desk.type("c", "{}, {}".format(*SPOT))
    assert not warning.isVisible()


def test_edits_apply_to_the_whole_selection_and_words_are_the_reviewers(desk, exported):
    desk.pick(REFUSED)
    desk.pick(REFUSED_TOO, CONTROL)
    desk.pick(TRACED, CONTROL)
    desk.type("c", "{}, {}".format(*SPOT))
    assert REFUSED_TOO in desk.message() and "outside Birch" in desk.message()
    desk.type("", "300 ft")
    desk.press("h")
    for text in ("Sheet 12 |  Field notes", "Herbarium manual", "At the ford.", "Seen in 2020."):
        desk.press(text)
        desk.press(Qt.Key.Key_Tab)
    desk.press(Qt.Key.Key_Escape)
    desk.type("c", "{}, {}".format(*KELBY))
    desk.press("a")
    rows = exported()
    assert set(rows) == {REFUSED, REFUSED_TOO, TRACED}
    for row in rows.values():
        assert (float(row["decimalLatitude"]), row["coordinateUncertaintyInMeters"]) == (KELBY[0], "91")
        assert row["georeferenceSources"].startswith("Sheet 12 | Field notes | Relatum")
        assert row["georeferenceProtocol"] == "Herbarium manual"
        assert row["georeferenceRemarks"] == "At the ford. Placed by A. Reviewer. Seen in 2020."
    desk.undo()
    assert {one.status for one in desk.stored().values()} == {"to review"} and len(desk.panel.queue.selected_ids()) == 3


def test_words_on_the_machines_answer_leave_it_the_machines(desk, exported):
    desk.pick(TRACED)
    desk.type("h", "Sheet 12")
    desk.press("a")
    row = exported()[TRACED]
    assert row["georeferenceSources"].startswith("Sheet 12") and row["georeferencedBy"].endswith("(machine)")


def test_a_new_radius_alone_does_not_claim_the_point(desk, exported):
    desk.pick(CITING)
    desk.type("z", "0.25 km")
    desk.press("a")
    remarks = exported()[CITING]["georeferenceRemarks"]
    assert remarks.endswith("The reviewer set the radius. Made by machine and amended by A. Reviewer.")


def test_a_button_first_saves_what_is_being_typed(desk):
    accept = desk.panel.detail.tools.widgetForAction(desk.panel.keys.actions["accept"])
    desk.pick(TRACED)
    desk.press("zwide")
    desk.click(accept)
    assert "no length" in desk.message() and desk.stored() == {}
    desk.press(Qt.Key.Key_Escape)
    desk.press("z75")
    desk.click(accept)
    assert (desk.stored()[TRACED].status, desk.stored()[TRACED].radius_km) == ("accepted", 0.075)


def test_the_machines_answer_can_be_taken_back(desk):
    desk.pick(TRACED)
    machines = desk.panel.detail.shown.decision
    desk.type("c", "{}, {}, 100".format(*SPOT))
    desk.press(f"{desk.panel.detail.answer.offers.count()}")
    taken = desk.stored()[TRACED]
    assert (taken.latitude, taken.radius_km, taken.account) == (machines.latitude, machines.radius_km, machines.account)


def test_what_cannot_be_read_changes_nothing(desk):
    desk.pick(TRACED)
    for key, text, cause in (("c", "Kelby", "no position"), ("z", "0", "between 1 m"), ("z", "3 chains", "no length")):
        desk.type(key, text)
        assert cause in desk.message() and desk.stored() == {}


def test_the_name_is_asked_once_and_giving_up_needs_a_reason(desk, backlog):
    QgsSettings().remove("relatum/reviewer")
    desk.panel.open_result(Path(backlog["RESULT"]))
    desk.pick(TRACED)
    desk.answer("a", " ")
    assert "name" in desk.message() and desk.stored() == {}
    desk.answer("a", "B. Reviewer")
    desk.pick(REFUSED)
    desk.answer("g", "")
    assert "say why" in desk.message() and list(desk.stored()) == [TRACED]
    desk.answer("g", "No such gulch on any map.")
    assert [(one.decided_by, one.status, one.note) for one in desk.stored().values()] == [
        ("B. Reviewer", "accepted", ""),
        ("B. Reviewer", "given up", "No such gulch on any map."),
    ]


@given(st.integers(1, 99_999), st.sampled_from(list(UNITS_KM)), st.sampled_from(["{} {}", "{}{}", " ± {} {}."]))
def test_a_length_reads_back(tenths, unit, form):
    assert read_length(form.format(tenths / 10, unit)) == Length(tenths / 10, unit)


def test_positions_are_read_as_people_paste_them():
    for text in ("-41.5, 173.25", "-41.5,173.25", "-41.5 173.25", "-41,5; 173,25", "41.5S 173.25E", "41.5 S, 173.25 E",
                 "41°30'S 173°15'E", "41° 30' 00\" S, 173° 15' 00\" E", "41 30 S 173 15 E", "(-41.5, 173.25)",
                 "-41.5\t173.25", "S41.5 E173.25"):  # fmt: skip
        assert read_position(text) == approx((-41.5, 173.25, None)), text
    assert read_position("-41.5, 173.25, 1.5 km") == (-41.5, 173.25, 1.5)
    for text in ("", "-41.5", "41 30 10", "95, 173", "0, 0", "-41.5, 173.25, 12 chains", "-41.5, 173.25, -5"):
        with pytest.raises(RelatumError):
            read_position(text)
