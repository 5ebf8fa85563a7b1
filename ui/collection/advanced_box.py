"""What the start dialog needs only now and then: files of one's own, a region, a column and a mirror."""

from pathlib import Path
from typing import Any

from qgis.gui import QgsCollapsibleGroupBoxBasic, QgsFileWidget
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from ...algorithms.parameters.review import GEOPACKAGE_FILTER
from ...core.errors import RelatumError
from ...qgis_io.translation import tr

MANY = ("GAZETTEERS", "ROADS", "WATERWAYS", "AREAS")
"""The parameters that take a list of files."""
_FILES = {
    "GAZETTEERS": tr("Own gazetteers"),
    "ROADS": tr("Roads"),
    "WATERWAYS": tr("Waterways"),
    "AREAS": tr("Areas"),
    "DEM": tr("Elevation"),
    "REFERENCE": tr("Reference records"),
    "SENSITIVE": tr("Sensitive taxa"),
    "DECISIONS": tr("Decisions file"),
}
_TEXTS = {
    "REGION": (tr("Region"), tr("from the records; or US-CA, NZ")),
    "LOCALITY_FIELD": (tr("Locality column"), tr("recognised by its name")),
    "MIRROR": (tr("Mirror"), tr("none: the sources' own sites")),
}


class AdvancedBox(QgsCollapsibleGroupBoxBasic):
    changed = pyqtSignal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(tr("Advanced parameters"), parent)
        self.files = {name: QgsFileWidget(self) for name in _FILES}
        self.texts = {name: QLineEdit(self, placeholderText=hint) for name, (_, hint) in _TEXTS.items()}
        titles, layout = _FILES | {name: title for name, (title, _) in _TEXTS.items()}, QGridLayout(self)
        for number, (name, widget) in enumerate((self.files | self.texts).items()):
            row, column = divmod(number, 2)
            layout.addWidget(label := QLabel(titles[name], self), row, 2 * column)
            layout.addWidget(widget, row, 2 * column + 1)
            label.setBuddy(widget)
        for name in MANY:
            self.files[name].setStorageMode(QgsFileWidget.StorageMode.GetMultipleFiles)
        decisions = self.files["DECISIONS"]
        decisions.setStorageMode(QgsFileWidget.StorageMode.SaveFile)
        decisions.setConfirmOverwrite(False)
        decisions.setFilter(GEOPACKAGE_FILTER)
        decisions.lineEdit().setPlaceholderText(tr("the collection's own"))
        for changed in (self.files["SENSITIVE"].fileChanged, *(box.textChanged for box in self.texts.values())):
            changed.connect(lambda _: self.changed.emit())
        self.setCollapsed(True)

    def values(self) -> dict[str, Any]:
        """Those that are filled in, by the jobs' names for them."""
        values: dict[str, Any] = {name: box.text().strip() for name, box in self.texts.items()}
        for name, widget in self.files.items():
            text = widget.filePath().strip()
            values[name] = QgsFileWidget.splitFilePaths(text) if text and name in MANY else text
        return {name: value for name, value in values.items() if value}

    def fill(self, values: dict[str, Any]) -> None:
        for name, box in self.texts.items():
            box.setText(values.get(name, ""))
        for name, widget in self.files.items():
            value = values.get(name, "")
            widget.setFilePath(" ".join(f'"{one}"' for one in value) if isinstance(value, list) else value)

    def require_files(self) -> None:
        """A slip in a path is better found now than after a long download."""
        for name, value in self.values().items():
            for path in (value if name in MANY else [value]) if name in _FILES and name != "DECISIONS" else ():
                if not Path(path.partition("|")[0]).exists():
                    raise RelatumError(tr("{}: there is no file {}.").format(_FILES[name], path))
