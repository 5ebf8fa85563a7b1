"""Moves between latitude and longitude and the map canvas."""

import math
from contextlib import suppress
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsRectangle,
)

from ..core.tables.datums import WGS84

_DEGREE_KM = 111.2


def to_canvas(canvas: Any) -> QgsCoordinateTransform:
    return QgsCoordinateTransform(
        QgsCoordinateReferenceSystem(WGS84), canvas.mapSettings().destinationCrs(), QgsProject.instance()
    )


def from_canvas(canvas: Any) -> QgsCoordinateTransform:
    return QgsCoordinateTransform(
        canvas.mapSettings().destinationCrs(), QgsCoordinateReferenceSystem(WGS84), QgsProject.instance()
    )


def geometry_of(shape: Any) -> QgsGeometry:
    """From a shapely shape."""
    geometry = QgsGeometry()
    geometry.fromWkb(shape.wkb)
    return geometry


def zoom_to(canvas: Any, latitude: float, longitude: float, radius_km: float) -> None:
    """The size is taken toward the equator, so that neither a pole nor the 180th meridian is crossed."""
    with suppress(QgsCsException):
        transform = to_canvas(canvas)
        centre = transform.transform(QgsPointXY(longitude, latitude))
        reach = centre.distance(
            transform.transform(QgsPointXY(longitude, latitude - math.copysign(radius_km / _DEGREE_KM, latitude)))
        )
        canvas.setExtent(QgsRectangle.fromCenterAndSize(centre, 2 * reach, 2 * reach))
        canvas.refresh()


def flash(canvas: Any, latitude: float, longitude: float) -> None:
    """Widens the view first if the point is outside it."""
    point = QgsPointXY(longitude, latitude)
    with suppress(QgsCsException):
        extent, there = canvas.extent(), to_canvas(canvas).transform(point)
        if not extent.contains(there):
            extent.include(there)
            canvas.setExtent(extent.scaled(1.15))
            canvas.refresh()
    canvas.flashGeometries([QgsGeometry.fromPointXY(point)], QgsCoordinateReferenceSystem(WGS84))


def is_in_view(canvas: Any, latitude: float, longitude: float) -> bool:
    with suppress(QgsCsException):
        return canvas.extent().contains(to_canvas(canvas).transform(QgsPointXY(longitude, latitude)))
    return False
