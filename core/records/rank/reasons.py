"""Marks what was read in a description, and pins what an option was measured from."""

import math
from collections.abc import Container

from ...geodesy import Array, from_cartesian
from ...language.record_towns import as_written
from ..learn.descriptions import Descriptions
from ..learn.knowledge import Knowledge
from ..reasoning import FOUND, RELATION, UNKNOWN, UNREAD, Pin, Span

_DIGITS = 5
_AT_THE_PLACE = ("listed", "at", "in")


def spans_of(descriptions: Descriptions, number: int, unknown_keys: Container[int]) -> list[Span]:
    """In the order of the text. `unknown_keys` are the readings whose names were not found."""
    readings, rows = descriptions.readings, descriptions.by_description.span(number)
    spans = {Span(start, end, UNREAD) for _, start, end in descriptions.unread.of(number)}
    for key in range(rows.start, rows.stop):
        start, end = readings.name_span[key].tolist()
        measure = f"{readings.bearing.item(key):.0f} {readings.distance_km.item(key):.2f} {readings.route[key]}"
        relation = "" if readings.relation[key] in _AT_THE_PLACE else f"{readings.relation[key]} {measure}"
        spans.add(Span(start, end, UNKNOWN if key in unknown_keys else FOUND, readings.full_name[key], relation))
        start, end = readings.relation_span[key].tolist()
        spans.add(Span(start, end, RELATION))
    return sorted(span for span in spans if span.start >= 0)


def anchor_pin(knowledge: Knowledge, anchor: int, radial_km: float) -> Pin:
    ((latitude, longitude),) = positions_along(knowledge.anchors.points[anchor : anchor + 1])
    return Pin(knowledge.anchors.name(anchor), latitude, longitude, number_or_none(radial_km))


def record_pin(knowledge: Knowledge, row: int) -> Pin:
    reference = knowledge.reference
    label = f"{as_written(reference.description[row])} ({reference.record_id[row]})"
    radius_km = reference.uncertainty_m[row] / 1000
    return Pin(label, reference.latitude.item(row), reference.longitude.item(row), number_or_none(radius_km))


def positions_along(points: Array) -> list[tuple[float, float]]:
    latitudes, longitudes = (degrees.round(_DIGITS).tolist() for degrees in from_cartesian(points))
    return list(zip(latitudes, longitudes, strict=True))


def number_or_none(number: float) -> float | None:
    return None if math.isnan(number) else round(float(number), _DIGITS)
