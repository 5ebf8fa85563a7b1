"""The ways in which coordinates go wrong, and how each would be undone."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ...geodesy import Array

SIGN = "sign"
SWAPPED = "swapped axes"
DIGIT = "wrong digit"
CENTROID = "centroid"
ELSEWHERE = "far from its description"
ABROAD = "outside its country"
OUT_OF_STATE = "outside its state"
OUT_OF_COUNTY = "outside its county"
AT_SEA = "at sea"
INVALID = "invalid coordinates"
ISSUES = {
    SIGN: "A minus sign is missing, or should be.",
    SWAPPED: "Latitude and longitude are in each other's columns.",
    DIGIT: "The whole degrees are wrong.",
    CENTROID: "The point is the centre of the country, state or county, or many unrelated descriptions share it.",
    ELSEWHERE: "The position does not fit, and no simple slip explains it.",
    ABROAD: "The position is in another country or far out at sea, and no simple slip explains it.",
    OUT_OF_STATE: "The position is far outside the state's outline, and no simple slip explains it.",
    OUT_OF_COUNTY: "The position is far outside the county's outline, and no simple slip explains it.",
    AT_SEA: "A land specimen lies well out at sea, and no simple slip explains it.",
    INVALID: "The coordinates are out of range, unreadable or 0, 0.",
}


class Slip(NamedTuple):
    issue: str
    rate: float
    """Roughly how often it is made."""
    swaps: bool = False
    signs: tuple[int, int] = (1, 1)
    degrees: tuple[int, int] = (0, 0)


_WRONG_SIGNS = ((-1, 1), (1, -1), (-1, -1))
_WRONG_DEGREES = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 100)
# Reading the wrong line of a map's grid is far commoner than any other slip in the degrees.
_DIGIT_RATES, _RARE_DIGIT_RATE = {1: 0.008, 2: 0.0008, 3: 0.0004}, 0.00025
SLIPS = (
    *(Slip(SIGN, 0.002, signs=signs) for signs in _WRONG_SIGNS),
    Slip(SWAPPED, 0.002, swaps=True),
    *(Slip(SWAPPED, 0.0005, swaps=True, signs=signs) for signs in _WRONG_SIGNS),
    *(
        Slip(DIGIT, _DIGIT_RATES.get(size, _RARE_DIGIT_RATE), degrees=(size * north, size * east))
        for size, (north, east) in product(_WRONG_DEGREES, ((1, 0), (0, 1), (-1, 0), (0, -1)))
    ),
)


def repaired(latitudes: Array, longitudes: Array) -> Array:
    """By record and by slip, the latitude and longitude with that slip undone; NaN where they would be impossible."""
    _, _, swaps, signs, degrees = map(np.array, zip(*SLIPS, strict=True))
    written = np.column_stack([latitudes, longitudes])[:, None]
    positions = np.where(swaps[:, None], written[..., ::-1], written) * signs + degrees
    latitude, longitude = positions[..., 0], positions[..., 1]
    is_possible = (np.abs(latitude) <= 90) & (longitude >= -180) & (longitude <= 360)
    longitude[longitude > 180] -= 360
    positions[~is_possible] = np.nan
    return positions
