"""Corrects the relation that was read from a description."""

from qgis.PyQt.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QWidget

from ..core.language.parser.cues import MAX_OFFSET_KM
from ..core.language.relations import RELATIONS
from ..qgis_io.translation import tr


class RelationDialog(QDialog):
    def __init__(self, parent: QWidget, relation: str, bearing: float | None, distance_km: float | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Correct the relation"))
        self.relation, self.bearing, self.distance = QComboBox(self), QDoubleSpinBox(self), QDoubleSpinBox(self)
        for name, meaning in RELATIONS.items():
            self.relation.addItem(f"{name} ({meaning})", name)
        self.bearing.setRange(0, 360)
        self.bearing.setSingleStep(22.5)
        self.bearing.setWrapping(True)
        self.bearing.setValue(bearing or 0)
        self.distance.setDecimals(3)
        self.distance.setRange(0.001, MAX_OFFSET_KM)
        self.distance.setValue(distance_km or 1)
        self._side_has_bearing = relation == "side" and bearing is not None
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, self)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(tr("&Relation"), self.relation)
        form.addRow(tr("&Bearing to the specimen (°)"), self.bearing)
        form.addRow(tr("&Distance (km)"), self.distance)
        form.addRow(buttons)
        self.relation.currentIndexChanged.connect(self._enable)
        self.relation.setCurrentIndex(self.relation.findData(relation))
        self._enable()

    def _enable(self) -> None:
        relation = self.relation.currentData()
        self.bearing.setEnabled(relation in ("offset", "direction") or (relation == "side" and self._side_has_bearing))
        self.distance.setEnabled(relation in ("offset", "distance"))

    def values(self) -> tuple[str, float | None, float | None]:
        bearing, distance = (box.value() if box.isEnabled() else None for box in (self.bearing, self.distance))
        return self.relation.currentData(), bearing, distance
