"""Marks the headings that could go two ways: "NO" is north-west in Spanish and north-east in German."""

from collections.abc import Sequence
from dataclasses import replace

from ..groups import Groups
from .choosing import Chosen
from .parser.cues import parse
from .readings import Readings


def with_other_bearings(
    readings: Readings, by_description: Groups, descriptions: Sequence[str], chosen: Chosen
) -> Readings:
    """Reads the cues of each description that has a rival language again, and keeps the bearings that differ."""
    if not chosen.rivals:
        return readings
    other, firsts = readings.other_bearing.copy(), by_description.sizes.cumsum() - by_description.sizes
    for number, rival in chosen.rivals.items():
        for row in range(firsts[number], firsts[number] + by_description.sizes[number]):
            if readings.bearing[row] >= 0:
                cues = parse(descriptions[number][slice(*readings.relation_span[row])], rival).cues
                bearing = next((cue.bearing for cue in cues if cue.bearing is not None), readings.bearing[row])
                if bearing != readings.bearing[row]:
                    other[row] = bearing
    return replace(readings, other_bearing=other)
