"""A georeference as Darwin Core terms."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from ..geodesy import shape_to_plane, shapes_from_plane
from ..specimens.layout import Term
from ..tables.datums import WGS84
from ..version import AGENT, cited
from .results import Alternative, Georeference

UNVERIFIED = "requires verification"
NOT_DONE = "requires georeference"
UNABLE = "unable to georeference"
VERIFIED = "verified by data custodian"
SECONDED = "verified by two data custodians"  # Symbiota's column holds 32 characters.
LATITUDE, LONGITUDE, DATUM, RADIUS = (
    "decimalLatitude",
    "decimalLongitude",
    "geodeticDatum",
    "coordinateUncertaintyInMeters",
)
STATUS, REMARKS = "georeferenceVerificationStatus", "georeferenceRemarks"
DARWIN_CORE = [
    Term("decimalLatitude", float, "In WGS 84, or in the datum that the row already states."),
    Term("decimalLongitude", float, "The same."),
    Term("geodeticDatum", str, "`EPSG:4326`, unless the row states one."),
    Term("coordinateUncertaintyInMeters", int, "Holds the true position about 93 times in 100."),
    Term("coordinatePrecision", float, "Of the output."),
    Term("pointRadiusSpatialFit", float, "The circle's area over the feature's, where that is a polygon."),
    Term("footprintWKT", str, "The feature's shape, the stretch of a road or stream that fits, or else the circle."),
    Term("footprintSRS", str, "`EPSG:4326`."),
    Term("footprintSpatialFit", float, "1 where the footprint is the feature's own polygon."),
    Term("georeferencedBy", str, "Relatum and its version, marked as a machine."),
    Term("georeferencedDate", str, "The day of the run."),
    Term("georeferenceProtocol", str, "Where the method is stated."),
    Term("georeferenceSources", str, "The gazetteer or records that the answer rests on."),
    Term("georeferenceVerificationStatus", str, "`requires verification`, or `requires georeference`."),
    Term(
        "georeferenceRemarks", str, "What was used, or why there is no answer, where the row has no remarks of its own."
    ),
]
_DIGITS = 6
_CORNERS = 16
_UNIT_POLYGON = np.exp(2j * np.pi * np.arange(_CORNERS) / _CORNERS)


def metres(km: float | None) -> int | None:
    """Never 0, which Darwin Core forbids."""
    return None if km is None else max(math.ceil(round(km * 1000, 3)), 1)


def footprints(results: Sequence[Georeference]) -> list[str | None]:
    """The feature's own shape where the answer has one, and otherwise a polygon inscribed in the circle."""
    shapes = np.array([result.footprint for result in results], dtype=object)
    circles = [
        at for at, one in enumerate(results) if one.footprint is None and one.radius_km and one.latitude is not None
    ]
    if circles:
        latitudes, longitudes, radii = np.array(
            [(results[at].latitude, results[at].longitude, results[at].radius_km) for at in circles]
        ).T
        corners = 0.999 * radii[:, None] * _UNIT_POLYGON
        shapes[circles] = shapes_from_plane(
            latitudes, longitudes, shapely.polygons(np.stack([corners.real, corners.imag], axis=-1))
        )
    return shapely.to_wkt(shapes, rounding_precision=_DIGITS).tolist() if len(shapes) else []


def georeference_terms(result: Georeference, footprint: str | None, protocol: str, today: str) -> dict[str, Any]:
    if result.latitude is None or result.longitude is None:
        return {"georeferenceVerificationStatus": NOT_DONE, "georeferenceRemarks": result.account} | result.terms
    area = (
        shape_to_plane(result.latitude, result.longitude, result.footprint).area if result.footprint is not None else 0
    )
    terms = {
        "decimalLatitude": round(result.latitude, _DIGITS),
        "decimalLongitude": round(result.longitude, _DIGITS),
        "geodeticDatum": WGS84,
        "coordinateUncertaintyInMeters": metres(result.radius_km),
        "coordinatePrecision": 10.0**-_DIGITS,
        "pointRadiusSpatialFit": round(math.pi * result.radius_km**2 / area, 3) if area and result.radius_km else None,
        "footprintWKT": footprint,
        "footprintSRS": footprint and WGS84,
        "footprintSpatialFit": 1.0 if area else None,
        "georeferencedBy": f"{AGENT} (machine)",
        "georeferencedDate": today,
        "georeferenceProtocol": protocol,
        "georeferenceSources": " | ".join([*result.sources, AGENT]),
        "georeferenceVerificationStatus": UNVERIFIED,
        "georeferenceRemarks": result.account,
    } | result.terms
    terms["georeferenceProtocol"] = cited(str(terms["georeferenceProtocol"]))
    return terms


def list_alternatives(alternatives: Sequence[Alternative]) -> str:
    return " | ".join(
        f"{rank}. {one.latitude:.5f}, "
        f"{one.longitude:.5f}{f' ±{metres(one.radius_km)} m' if one.radius_km else ''}: {one.account}"
        for rank, one in enumerate(alternatives, start=1)
    )
