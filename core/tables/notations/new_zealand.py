"""References to a sheet of one of New Zealand's three series of topographic maps."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from ...geodesy import Array, distance_km, from_plane
from .squares import FIGURES, cell_radius_km, within_square
from .written import Context, Written

_REFERENCE = re.compile(
    rf"(?i)(?<![a-z])(?P<letters>[a-c][a-z]|[a-z]) ?(?P<number>\d{{1,3}})(?:[ :/,.-]+|(?=\d{{6}}\b))"
    rf"(?:(?:gr|grid ref(?:erence)?|ref)[ .:]*)?(?=\d{{3}}(?:\D{{0,2}}\d){{3}}){FIGURES}"
)
_SERIES = re.compile(r"(?i)(?P<nzms1>nzms[ .-]?1\b)|(?P<nzms260>nzms[ .-]?260)|(?P<topo50>topo[ -]?50)")
_SAYS_NEW_ZEALAND = re.compile(r"(?i)nzms|new zealand|aotearoa|\bnz\b")
_FIRST_YEAR = {"nzms1": 0, "nzms260": 1977, "topo50": 2009}
_TOPO50_ROWS = [first + second for first in "abc" for second in ascii_lowercase if second not in "io"][16:58]
# Some sheets are moved or extended to take in a coast.
_BEYOND_THE_SHEET = 0.2
_YARD_KM = 0.0009144
_NEAR_LAND_KM = 28


class _Island(NamedTuple):
    """NZMS 1 numbers an island's sheets along rows from the north. Each is 45,000 by 30,000 yards."""

    crs: str
    origin: tuple[float, float, int, int]
    """A latitude and longitude, and the easting and northing there."""
    corner: tuple[int, int]
    """The north-west corner of the first row and column."""
    firsts: tuple[int, ...]
    """The number of each row's first sheet, and then one past the last."""
    columns: str
    """The column of each row's first sheet."""

    def middle(self, number: int) -> tuple[float, float]:
        row = bisect_right(self.firsts, number) - 1
        column = int(self.columns.split()[row]) + number - self.firsts[row]
        return self.corner[0] + 45_000 * (column + 0.5), self.corner[1] - 30_000 * (row + 0.5)


_ISLANDS = {
    "n": _Island(
        "EPSG:27291", (-39, 175.5, 300_000, 400_000), (-15_000, 970_000),
        (1, 3, 6, 9, 13, 18, 22, 27, 32, 37, 41, 46, 51, 55, 64, 73, 82, 91, 99, 108, 118, 128, 136, 143, 148, 152, 156,
         160, 164, 168, 170),
        "0 0 1 1 1 2 2 3 3 4 4 4 5 5 5 5 5 5 4 3 3 3 4 6 6 6 5 5 5 6",
    ),
    "s": _Island(
        "EPSG:27292", (-44, 171.5, 500_000, 500_000), (50_000, 950_000),
        (1, 2, 7, 12, 17, 23, 30, 37, 44, 50, 57, 63, 70, 77, 86, 96, 104, 112, 120, 129, 138, 147, 156, 165, 173, 181,
         185, 188, 190, 192),
        "12 11 11 11 10 9 9 9 9 8 8 7 6 5 4 3 2 2 1 1 0 0 0 0 0 3 2 2 2",
    ),
}  # fmt: skip


class _Sheet(NamedTuple):
    series: str
    crs: str
    middle: tuple[float, float]
    size: tuple[int, int]


def find_sheets(text: str, context: Context) -> Iterator[Written]:
    """The figures must fall on the sheet, and the sheet on land. N42 and S20 may each be of either older series."""
    named = series.lastgroup if (series := _SERIES.search(text)) else None
    is_at_home = bool(named) or context.country == "NZ" or bool(_SAYS_NEW_ZEALAND.search(text))
    if context.country and not is_at_home:
        return
    for match in _REFERENCE.finditer(text):
        east, north, side = within_square(match["figures"])
        sheets = list(_sheets(match["letters"].lower(), int(match["number"])))
        sheets = [sheet for sheet in sheets if sheet.series == named] or sheets
        placed = [
            (sheet.series, position)
            for sheet in sheets
            if (point := _on_sheet(sheet, east, north))
            for position in context.from_grid(sheet.crs, *point)
            if distance_km(*position, *_land()).min() < _NEAR_LAND_KM
        ]
        # A curator may add a reference to an older specimen, so the date only chooses between two.
        in_print = [one for one in placed if _FIRST_YEAR[one[0]] <= (context.year or 9999)]
        positions = [position for _, position in in_print or placed]
        is_set_apart = match.start("number") == match.end("letters") and not match[0].isalnum()
        is_plain = is_at_home and bool(sheets) and (is_set_apart or bool(named))
        is_sure = (is_plain or context.is_cell) and len(positions) == 1
        yield Written(*match.span(), positions, cell_radius_km(side), not is_sure, is_plain, is_square=True)


def _sheets(letters: str, number: int) -> Iterator[_Sheet]:
    """The sheets that may have this name."""
    if (island := _ISLANDS.get(letters)) and 1 <= number < island.firsts[-1]:
        yield _Sheet("nzms1", island.crs, island.middle(number), (45_000, 30_000))
    if len(letters) == 1 and 1 <= number <= 50:
        middle = 1_990_000 + 40_000 * (ord(letters) - ord("a")), 6_805_000 - 30_000 * number
        yield _Sheet("nzms260", "EPSG:27200", middle, (40_000, 30_000))
    if letters in _TOPO50_ROWS and 4 <= number <= 45:
        middle = 1_000_000 + 24_000 * number, 6_216_000 - 36_000 * _TOPO50_ROWS.index(letters)
        yield _Sheet("topo50", "EPSG:2193", middle, (24_000, 36_000))


def _on_sheet(sheet: _Sheet, east: float, north: float) -> tuple[float, float] | None:
    """The figures come round every 100,000 metres or yards, and the sheet tells which round it is."""
    moves = [
        (within - middle + 50_000) % 100_000 - 50_000
        for within, middle in zip((east, north), sheet.middle, strict=True)
    ]
    if any(abs(move) > size * (0.5 + _BEYOND_THE_SHEET) for move, size in zip(moves, sheet.size, strict=True)):
        return None
    return sheet.middle[0] + moves[0], sheet.middle[1] + moves[1]


@cache
def _land() -> Array:
    """The latitudes and longitudes of the middles of the NZMS 1 sheets, which between them cover the land."""
    middles = []
    for island in _ISLANDS.values():
        yards = np.array([island.middle(number) for number in range(1, island.firsts[-1])]) - island.origin[2:]
        middles.append(from_plane(*island.origin[:2], *(yards * _YARD_KM).T))
    return np.concatenate(middles, axis=1)
