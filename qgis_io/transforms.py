"""Coordinate transforms for the engine, through QGIS: pyproj's own crash Processing's threads."""

from functools import cache
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
)

from ..core.tables.datums import WGS84
from ..core.tables.table import Transform


def to_wgs84(context: Any) -> Transform:
    operations = QgsCoordinateTransformContext(context.transformContext())

    @cache
    def operation(definition: str, in_degrees: bool) -> Any:
        crs = QgsCoordinateReferenceSystem(definition)
        if not crs.isValid() or (crs.isGeographic() and not in_degrees):
            return None
        source = crs.toGeographicCrs() if in_degrees else crs
        return QgsCoordinateTransform(source, QgsCoordinateReferenceSystem(WGS84), operations)

    def transform(definition: str, x: float, y: float, in_degrees: bool) -> tuple[float, float] | None:
        if (found := operation(definition, in_degrees)) is None:
            return None
        try:
            point = found.transform(x, y)
        except QgsCsException:
            return None
        return point.y(), point.x()

    return transform
