"""Turns the engine's outputs into QGIS features."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from qgis.core import Qgis, QgsFeature, QgsField, QgsFields, QgsGeometry, QgsWkbTypes
from qgis.PyQt.QtCore import QMetaType

from ..core.progress import Progress
from ..core.records.formulas import defused

if TYPE_CHECKING:
    from ..core.outputs import Output

_FIELD_TYPES = {
    str: QMetaType.Type.QString,
    float: QMetaType.Type.Double,
    int: QMetaType.Type.LongLong,
    bool: QMetaType.Type.Bool,
}


def fields_of(output: "Output") -> QgsFields:
    fields = QgsFields()
    for column in output.columns:
        fields.append(QgsField(column.name, _FIELD_TYPES[column.type]))
    return fields


def geometry_type_of(output: "Output") -> Any:
    return QgsWkbTypes.parseType(output.geometry_type) if output.geometry_type else Qgis.WkbType.NoGeometry


def feature_batches(
    output: "Output", results: Sequence[Any], progress: Progress, for_spreadsheet: bool = False
) -> Iterator[list[QgsFeature]]:
    fields, is_multi = fields_of(output), output.geometry_type.startswith("Multi")
    for batch in output.features(results, progress):
        features = []
        for cells, wkb in batch:
            feature = QgsFeature(fields)
            feature.setAttributes(
                [defused(cell) if isinstance(cell, str) else cell for cell in cells] if for_spreadsheet else cells
            )
            if wkb is not None:
                geometry = QgsGeometry()
                geometry.fromWkb(wkb)
                if is_multi:
                    geometry.convertToMultiType()
                feature.setGeometry(geometry)
            features.append(feature)
        yield features
