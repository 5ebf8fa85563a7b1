"""Works out a radius by the Georeferencing Quick Reference Guide, from terms that the reviewer types or measures."""

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLabel, QLineEdit, QPushButton, QToolButton, QWidget

from ..core.errors import RelatumError
from ..core.records.reasoning import Reasoning
from ..core.review import guide_radius as guide
from ..core.review.typed import read_length
from ..qgis_io.translation import tr
from .wording import exact_length

_TYPES = {
    guide.FEATURE: tr("Feature only: at or near a place"),
    guide.AT_HEADING: tr("Distance at a heading: 2 mi S of a place"),
    guide.ALONG_PATH: tr("Distance along a road or stream"),
    guide.ORTHOGONAL: tr("Orthogonal distances: 2 mi E and 3 mi N"),
    guide.DISTANCE_ONLY: tr("Distance only: 2 mi from a place"),
}


class GuideForm(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.locality_type = QComboBox(self, accessibleName=tr("Type"), minimumContentsLength=10)
        self.locality_type.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for value, text in _TYPES.items():
            self.locality_type.addItem(text, value)
        self.extent = self._box(tr("Extent"), tr("Centre to edge"))
        self.distance = self._box(tr("Distance"), tr("As written: 2 mi"))
        self.heading = self._box(tr("Heading"), tr("NE, or 40°"))
        self.map_error = self._box(tr("Map error"), "0 m")
        self.map_error.setToolTip(tr("Of the source, and of measuring on it: 12 m for a USGS 1:24,000 map"))
        self.measure = QToolButton(self, icon=QgsApplication.getThemeIcon("mActionMeasure.svg"))
        self.measure.setToolTip(tr("Measure the extent on the map: click the feature's centre, then its farthest edge"))
        self.offsets = QCheckBox(tr("The point is on the feature: move it by the offset"), self)
        self.outcome = QLabel(self, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.use = QPushButton(tr("Use (Enter)"), self)
        self._lay_out()
        self.locality_type.currentIndexChanged.connect(self._work_out)
        self.setFocusProxy(self.extent)

    def _box(self, title: str, hint: str) -> QLineEdit:
        box = QLineEdit(self, accessibleName=title, placeholderText=hint)
        box.textChanged.connect(self._work_out)
        box.returnPressed.connect(lambda: self.use.click())
        return box

    def _lay_out(self) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(2, 2, 0, 0)
        grid.setVerticalSpacing(1)
        for widget, row, column, width in (
            (self.locality_type, 0, 0, 4),
            (self.extent, 1, 0, 1),
            (self.map_error, 1, 3, 1),
            (self.distance, 2, 0, 2),
            (self.heading, 2, 3, 1),
        ):
            grid.addWidget(QLabel(widget.accessibleName(), self), row, column)
            grid.addWidget(widget, row, column + 1, 1, width)
        grid.addWidget(self.measure, 1, 2)
        grid.addWidget(self.offsets, 3, 0, 1, 5)
        grid.addWidget(self.outcome, 4, 0, 1, 4)
        grid.addWidget(self.use, 4, 4)
        grid.setRowStretch(5, 1)

    def start_from(self, reasoning: Reasoning | None, has_own_point: bool = False) -> None:
        """Fills in what was read from the label. The machine's feature may be the wrong one, if the point was moved."""
        km, bearing = (reasoning.distance_km, reasoning.bearing) if reasoning else (None, None)
        anchors = reasoning.anchors if reasoning and not has_own_point else ()
        self.extent.setText(exact_length(anchors[0].radial_km) if anchors else "")
        self.distance.setText(str(guide.as_written(km)) if km else "")
        points = {degrees: point for point, degrees in guide.HEADINGS.items()}
        self.heading.setText("" if bearing is None else points.get(bearing, f"{bearing:.0f}°"))
        self.offsets.setChecked(False)
        found = guide.DISTANCE_ONLY if bearing is None else guide.AT_HEADING
        found = guide.FEATURE if not km else guide.ALONG_PATH if reasoning and reasoning.is_traced else found
        self.locality_type.setCurrentIndex(self.locality_type.findData(found))
        self._work_out()

    def terms(self) -> guide.Terms:
        if not self.extent.text().strip():
            raise RelatumError(tr("Type the feature's extent, or measure it."))
        has_distance = self.distance.isEnabled() and self.distance.text().strip()
        return guide.Terms(
            self.locality_type.currentData(),
            read_length(self.extent.text()),
            read_length(self.map_error.text().strip() or "0"),
            read_length(self.distance.text()) if has_distance else None,
            guide.read_bearing(self.heading.text()),
        )

    def _work_out(self) -> None:
        chosen = self.locality_type.currentData()
        self.distance.setEnabled(chosen != guide.FEATURE)
        for widget in (self.heading, self.offsets):
            widget.setEnabled(chosen == guide.AT_HEADING)
        try:
            self.outcome.setText(tr("Radius: {:,.0f} m").format(self.terms().radius_km * 1000))
            self.use.setEnabled(True)
        except RelatumError as error:
            self.outcome.setText(str(error))
            self.use.setEnabled(False)
