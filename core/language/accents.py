"""Lets a description whose accents are separate characters, as macOS writes them, be read like any other.

It is read composed. The records keep it as written, because decisions are stored under that text and places in it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..folding import composed
from ..groups import Groups
from .readings import Readings

_LETTER_WITH_ACCENTS = re.compile(r".[\u0300-\u036f]*", re.DOTALL)


def with_spans_as_written(
    readings: Readings, by_description: Groups, written: Sequence[str], read: Sequence[str]
) -> Readings:
    """From readings of the composed descriptions, which are `read`."""
    changed = [number for number, text in enumerate(written) if read[number] != text]
    if not changed:
        return readings
    spans = np.hstack([readings.name_span, readings.relation_span])
    for number in changed:
        letters, rows = _LETTER_WITH_ACCENTS.findall(written[number]), by_description.span(number)
        ends = np.cumsum([(0, 0), *((len(composed(letter)), len(letter)) for letter in letters)], axis=0)
        spans[rows] = np.where(spans[rows] < 0, -1, np.interp(spans[rows], *ends.T))
    return replace(readings, name_span=spans[:, :2], relation_span=spans[:, 2:])
