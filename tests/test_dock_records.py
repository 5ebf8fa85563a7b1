"""The queue of records: the label, the reasoning on the map, and the filters."""

from pathlib import Path

import pytest
from backlog import AMBIGUOUS, CITING, FORDELL, OFFSET, REFUSED, REFUSED_TOO, TRACED
from qgis.core import QgsVectorLayer
from qgis.PyQt.QtCore import QObject, Qt, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtTest import QTest

from relatum.core.geodesy import distance_km
from relatum.qgis_io.styles import apply_style
from relatum.ui.canvas import is_in_view
from relatum.ui.label_view import MARKS

from helpers import KELBY, id_of

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def desk(desk, backlog):
    desk.panel.open_result(Path(backlog["RESULT"]))
    return desk


def position_of(feature):
    point = feature.geometry().asPoint()
    return point.y(), point.x()


def test_the_whole_label_is_shown_as_text_with_what_was_read_marked(desk):
    def mark_on(words):
        colour = label.document().find(words).charFormat().background().color().name()
        return next((kind for kind, style in MARKS.items() if f"background:{colour}" in style), None)

    label = desk.panel.detail.label
    desk.pick(OFFSET)
    for part in (OFFSET, "Alder", "HRB100", "Collector One 40", "1962-03-13", "Carex secta", "610 ft", "wet ground"):
        assert part in label.toPlainText()
    assert "sheet 12" in label.toPlainText() and not label.verticalScrollBar().maximum()
    assert list(map(mark_on, ("2 mi S", "Kelby", "1/2 mile", "Carex"))) == ["relation", "name", "unread", None]
    desk.pick(REFUSED)
    assert mark_on("Zorbatch") == "unknown"


def test_the_records_own_link_opens(desk):
    class Browser(QObject):
        @pyqtSlot(QUrl)
        def open(self, url):
            opened.append(url.toString())

    opened, browser = [], Browser()
    QDesktopServices.setUrlHandler("https", browser, "open")
    desk.pick(OFFSET)
    desk.click_words("HRB100")
    QDesktopServices.unsetUrlHandler("https")
    assert opened == ["https://example.org/record?id=1"]


def test_the_map_shows_the_reasoning(desk):
    desk.pick(OFFSET)
    (anchor,), (county,) = desk.drawn("points", "anchor"), desk.drawn("regions", "area")
    assert (anchor["label"], position_of(anchor), county["label"]) == ("Kelby", KELBY, "Alder")
    assert len(desk.drawn("lines", "offset")) == 1 and is_in_view(desk.canvas, *KELBY)
    desk.press("t")
    (stop,) = desk.drawn("points", "stop")
    assert position_of(stop) == FORDELL and "1962-03-15" in stop["label"] and is_in_view(desk.canvas, *FORDELL)
    desk.pick(TRACED)
    (road,) = desk.drawn("lines", "traced")
    assert len(list(road.geometry().vertices())) > 2 and not desk.drawn("points", "stop")
    desk.pick(CITING)
    assert [position_of(one) for one in desk.drawn("points", "cited")] == [FORDELL]


def test_the_runs_roads_fill_a_blank_map_and_come_back_on_request(desk, project):
    desk.settle()
    (roads,) = project.mapLayersByName("Roads (roads.gpkg)")
    project.removeMapLayer(roads)
    for _ in range(2):
        desk.press("b", Qt.KeyboardModifier.ShiftModifier)
    (roads,) = project.mapLayersByName("Roads (roads.gpkg)")
    assert roads.labelsEnabled() and "no other" in desk.panel.queue.news.text()


def test_alternatives_are_numbered_in_the_list_and_on_the_map(desk):
    desk.pick(AMBIGUOUS)
    offers, marks = desk.panel.detail.answer.offers, desk.drawn("points", "alternative")
    assert (
        [offers.item(row).text()[0] for row in range(offers.count())] == [one["label"] for one in marks] == ["1", "2"]
    )
    assert offers.isVisible() and not offers.verticalScrollBar().maximum()
    desk.press("2")
    assert distance_km(*desk.star(), *position_of(marks[1])) < 0.001


def test_a_refused_row_opens_on_its_county(desk):
    desk.pick(REFUSED)
    assert all(is_in_view(desk.canvas, KELBY[0] + step, KELBY[1] + step) for step in (-0.29, 0.29))
    assert not is_in_view(desk.canvas, KELBY[0] + 0.6, KELBY[1])


def test_filters_by_status_and_by_what_the_labels_say(desk):
    filters = desk.panel.queue.filters
    desk.choose(filters.status, "Refused")
    assert set(desk.names()) == {AMBIGUOUS, REFUSED, REFUSED_TOO}
    desk.panel.setFocus()
    desk.press("f", CONTROL)
    desk.press("birch")
    assert desk.names() == [REFUSED_TOO]
    desk.choose(filters.status, "All")
    for field, text, expected in (
        ("area", "birch", {"Dunmow", REFUSED_TOO}),
        ("collector", "three coll", {REFUSED, REFUSED_TOO}),
        ("year", "1962-1975", {OFFSET, TRACED, "Dunmow"}),
        ("year", "-1931", {REFUSED}),
        ("year", "1960s", {OFFSET, "Dunmow"}),
        ("catalogue_number", "hrb102", {CITING}),
    ):
        desk.click(filters.more)
        assert len(desk.names()) == 7
        desk.click(filters.more)
        desk.click(filters.fields[field])
        desk.press(text)
        assert set(desk.names()) == expected


def test_filters_by_the_maps_selection_and_by_assignment(desk, backlog, project):
    filters, session = desk.panel.queue.filters, desk.panel.session
    counties, records = (project.addMapLayer(QgsVectorLayer(one)) for one in (*backlog["AREAS"], backlog["OUTPUT"]))
    desk.click(filters.more)
    desk.click(filters.on_map)
    assert desk.names() == []
    counties.selectByExpression("name = 'Birch'")
    desk.settle()
    assert set(desk.names()) == {"Dunmow", REFUSED_TOO}
    counties.removeSelection()
    records.selectByExpression("occurrenceID IN ('r0', 'r5')")
    desk.settle()
    assert set(desk.names()) == {OFFSET, REFUSED}
    desk.click(filters.on_map)
    session.assign([id_of(session, TRACED)], "A. Reviewer")
    session.assign([id_of(session, CITING)], "B. Reviewer")
    desk.click(filters.mine)
    assert desk.names() == [TRACED]


def test_a_check_gets_its_own_tab(desk, run, table, tmp_path):
    rows = [(f"near Kelby {n}", KELBY[0] + n / 100, KELBY[1], "New Zealand") for n in range(8)]
    records = table([*rows, ("Kelby", 41, 173, "New Zealand")], ("locality", "lat", "lon", "country"))
    desk.panel.open_result(Path(run("checkcoordinates", INPUT=records, RESULT=tmp_path / "check.gpkg")["RESULT"]))
    assert desk.names() == ["Kelby"] and "Flagged, at 41" in desk.panel.detail.answer.account.toPlainText()
    tabs = desk.panel.tabs
    QTest.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(1).center())
    assert len(desk.names()) == 7


def test_a_row_stays_under_its_filter_while_it_is_edited(desk):
    desk.choose(desk.panel.queue.filters.status, "Refused")
    desk.pick(REFUSED)
    desk.type("c", "-41.01, 173.01, 200")
    assert desk.current().name == REFUSED
    desk.press("a")
    assert REFUSED not in desk.names() and desk.stored()[REFUSED].status == "accepted"


def test_the_queue_gives_radii_and_other_outlines_are_put_away(desk, project):
    model = desk.panel.queue.table.model()
    assert [column.title for column in model.columns] == ["Description", "No.", "Radius", "Status"]
    outlines = project.addMapLayer(QgsVectorLayer("Polygon?field=region:string", "Regions", "memory"))
    apply_style(outlines, "regions")
    desk.pick(REFUSED)
    node = project.layerTreeRoot().findLayer(outlines)
    assert not node.isVisible()
    node.setItemVisibilityChecked(True)
    desk.pick(OFFSET)
    assert node.isVisible() and len({one.name() for one in project.mapLayers().values()}) == len(project.mapLayers())


def test_descriptions_keep_their_room_when_another_panel_shortens_the_dock(desk):
    for width, is_beside in ((570, False), (1100, True)):
        desk.panel.setFixedSize(width, 310)
        desk.settle()
        assert desk.panel.queue.table.columnWidth(0) > 200 and (desk.panel.detail.x() > 0) == is_beside
