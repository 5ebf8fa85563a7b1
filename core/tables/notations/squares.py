"""References to a lettered square of 100 km: MGRS, and the British and Irish grids."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

from ..datums import WGS84, crs_named, zone_crs
from .written import MONTH, Context, Position, Written
from .zones import BANDS, Zone

FIGURES = (
    r"(?P<figures>\d{5}[ ,/]{0,2}\d{5}|\d{4}[ ,/]{0,2}\d{4}|\d{3}[ ,/.-]{0,2}\d{3}|\d\d[ /]?\d\d)"
    r"(?!\w|[.,/-]\d| (?:k?m|ft|feet)\b)"
)
"""An easting and a northing of the same length."""

_MGRS = re.compile(
    rf"(?i)(?<![\w.])(?:(?P<number>[0-6]?\d) ?(?P<band>[{BANDS}]) ?|(?:utm|mgrs)[ :.]{{1,3}})"
    rf"(?P<column>[a-hj-np-z])(?P<row>[a-hj-np-v])[ -]?(?:{FIGURES}|(?P<two>\d\d)\b(?![ .,/-]?\d))"
)
_COLUMNS, _ROWS = ("stuvwxyz", "abcdefgh", "jklmnpqr"), "abcdefghjklmnpqrstuv"
_ISLES = re.compile(r"(?i)(?<![\w.-])(?P<letters>[hnost][a-hj-z]|i?[b-df-hjl-oq-tv-x])(?: ?\(\d\d\))?[ /]?" + FIGURES)
# Older British labels number the square, as in 35/476188, and recorders letter its 2 km "tetrads", as in NY41U.
_NUMBERED = re.compile(r"(?<![\w./-])(?P<column>[0-6])(?P<row>\d)/" + FIGURES)
_TETRAD = re.compile(r"(?<![\w.-])(?P<letters>[HNOST][A-HJ-Z])(?P<figures>\d\d)(?P<tetrad>[A-NP-Z])(?![\w-])")
_TETRADS = ascii_uppercase.replace("O", "")
_BRITISH_GRID = "EPSG:27700"
_DATE_OR_MEASURE = re.compile(rf"(?i)\d+ ?{MONTH}|\d+ \w{{3}}")
_FIVE_BY_FIVE = "".join(reversed(["abcde", "fghjk", "lmnop", "qrstu", "vwxyz"]))
# Those that have land.
_BRITISH_SQUARE = re.compile("h[ptuw-z]|n[a-df-hj-or-uw-z]|ov|s[c-ehjkm-pr-z]|t[afglmqrv]")
_SAYS_GRID = re.compile(r"(?i)(?:grid|tetrad|\b[no]?gr\b|\bos(?:gb|i)?\b|\bref\b)[^;]{0,20}$")
_SQUARE_M = 100_000


def within_square(figures: str) -> tuple[float, float, float]:
    """The middle of the cell that the figures name, from their square's corner, and the cell's side."""
    digits = re.sub(r"\D", "", figures)
    half = len(digits) // 2
    side = _SQUARE_M / 10**half
    return (int(digits[:half]) + 0.5) * side, (int(digits[half:]) + 0.5) * side, side


def cell_radius_km(side_m: float) -> float:
    return side_m / 1000 / 2**0.5


def find_mgrs(text: str, context: Context) -> Iterator[Written]:
    for match in _MGRS.finditer(text):
        east, north, side = within_square(match["figures"] or match["two"])
        # "5 m to 1200" has the same shape.
        is_plain = match[0].isupper() or " " not in match[0] or not match["band"] or context.is_cell
        if side > 100 and (not is_plain or _DATE_OR_MEASURE.match(match[0])):
            continue
        datum = context.datum_beside(text, *match.span())
        if match["band"]:
            zones = [Zone(int(match["number"]), match["band"].lower())]
        else:
            zones = [Zone(number, band) for number in range(1, 61) for band in BANDS]
        square = match["column"].lower(), match["row"].lower()
        positions = [one for zone in zones for one in _in_zone(zone, *square, east, north, datum, context)]
        needs_support = not is_plain or not match["band"]
        yield Written(*match.span(), positions, cell_radius_km(side), needs_support, is_plain, is_square=True)


def _in_zone(
    zone: Zone, column: str, row: str, east: float, north: float, datum: str, context: Context
) -> list[Position]:
    if column not in (columns := _COLUMNS[zone.number % 3]):
        return []
    east += (columns.index(column) + 1) * _SQUARE_M
    north += (_ROWS.index(row) - 5 * (zone.number % 2 == 0)) * _SQUARE_M
    # The rows' letters come round every 2,000 km, and the band tells which round it is.
    south_edge = 8 * BANDS.index(zone.side) - 80
    band_middle_m = (south_edge + 4) * 110_900 + 10_000_000 * (south_edge < 0)
    crs = zone_crs(zone.number, "S" if south_edge < 0 else "N", datum)
    # Maps on some old datums letter their rows from 1,000 km further on.
    for shift in (0, 1_000_000) if crs_named(datum) not in ("", WGS84) else (0,):
        northing = north + shift + round((band_middle_m - north - shift) / 2_000_000) * 2_000_000
        if abs(northing - band_middle_m) < (950_000 if zone.side == "x" else 500_000):
            return context.from_grid(crs, east, northing)
    return []


def find_british_and_irish(text: str, context: Context) -> Iterator[Written]:
    """Catalogue numbers look the same, so one is sure only in its own country."""
    for match in _ISLES.finditer(text):
        letters, (east, north, side) = match["letters"].lower(), within_square(match["figures"])
        says_grid = _says_grid(match, context)
        if _BRITISH_SQUARE.fullmatch(letters):
            crs, countries, (row, column) = _BRITISH_GRID, ["GB"], _british_square(letters)
        elif len(letters.removeprefix("i")) == 1:
            crs, countries = "EPSG:29903", ["IE", "GB"]
            row, column = divmod(_FIVE_BY_FIVE.index(letters[-1]), 5)
        else:
            continue
        is_at_home = context.country in countries
        # Four figures may be a year or a road's number, "no" or "so" a word, and one letter anything.
        is_joined = match["letters"].isupper() and match[0].isalnum() and letters != "no"
        is_distinct = (side < 1000 and (match["letters"].isupper() or match[0].isalnum())) or (
            is_joined and len(letters) == 2
        )
        is_distinct = says_grid or (is_distinct and (crs == _BRITISH_GRID or context.country == "IE"))
        is_possible = is_at_home and match["letters"].isupper() and (side < 1000 or " " in match[0])
        if is_possible or (is_distinct and (is_at_home or not context.country)):
            positions = context.from_grid(crs, column * _SQUARE_M + east, row * _SQUARE_M + north)
            is_sure = (is_at_home and is_distinct) or (says_grid and crs == _BRITISH_GRID)
            yield Written(*match.span(), positions, cell_radius_km(side), not is_sure, is_sure, is_square=True)


def find_other_british(text: str, context: Context) -> Iterator[Written]:
    """Numbered squares and tetrads. Collectors' numbers look the same, so in a description they need support."""
    if context.country != "GB":
        return
    found = []
    for match in _NUMBERED.finditer(text):
        if (cell := within_square(match["figures"]))[2] < 1000:  # 12/05/98 is a date.
            found.append((match, int(match["row"]), int(match["column"]), *cell))
    for match in _TETRAD.finditer(text):
        if _BRITISH_SQUARE.fullmatch(letters := match["letters"].lower()):
            (east, north, _), (across, up) = within_square(match["figures"]), divmod(_TETRADS.index(match["tetrad"]), 5)
            found.append((match, *_british_square(letters), east + (across - 2) * 2000, north + (up - 2) * 2000, 2000))
    for match, row, column, east, north, side in found:
        positions = context.from_grid(_BRITISH_GRID, column * _SQUARE_M + east, row * _SQUARE_M + north)
        is_sure = _says_grid(match, context)
        yield Written(*match.span(), positions, cell_radius_km(side), not is_sure, is_sure, is_square=True)


def _british_square(letters: str) -> tuple[int, int]:
    """Its row and column, counted from the grid's origin."""
    (big_row, big_column), (row, column) = (divmod(_FIVE_BY_FIVE.index(letter), 5) for letter in letters)
    return row + 5 * (big_row - 1), column + 5 * (big_column - 2)


def _says_grid(match: re.Match[str], context: Context) -> bool:
    return context.is_cell or bool(_SAYS_GRID.search(match.string[max(match.start() - 30, 0) : match.start()]))
