"""Finds every position in some text, whatever its notation, and whatever is plainly one but cannot be read."""

import re
from collections.abc import Iterator

import numpy as np

from ...geodesy import cartesian, distance_km, from_cartesian
from .degrees import find_degrees
from .metres import find_metres
from .new_zealand import find_sheets
from .squares import find_british_and_irish, find_mgrs, find_other_british
from .written import Context, Written, with_plain_marks

_LONGEST_TEXT = 6_000
# Two datums' worth of difference, and the most that one collecting site may span.
_SAME_KM, _ONE_SITE_KM = 0.3, 25
_LENGTH = r"(?P<number>\d{1,5}(?:[.,]\d{1,3})?) ?(?P<unit>km|kilom\w+|mi|miles?|millas|m|met\w+|ft|feet)\b"
_OFFSET = re.compile(rf"(?i){_LENGTH}[^\d,;:()]{{0,20}}\b(?:of|from|de|del|da|do|du|von) $")
_ERROR = re.compile(rf"(?i)[^;±]{{0,15}}?(?:±|\+/?-|(?:error|accuracy|uncertainty|radius)[ :=]{{0,3}}) ?{_LENGTH}")
# What each notation has after a digit, and few ordinary descriptions do. Starting with a digit makes a search quick.
_DEGREE = r"(?:[°º˚§⁰∘\ufffd*^Â¡ø]|(?i:deg|gra[du])|[doO?] ?\d)"
_OF_METRES = r"\d\d[ ,.']{0,2}\d{3}|(?<=\d\d \d)\d \d{3}"
_OF_SQUARES = (
    r"(?:(?<=[A-Z]\d)|(?<=[A-Z]{2} \d)|(?<=\d[a-z]{3}\d))\d ?\d\d|(?<=[\d ][A-Z ][A-Z]{2}\d)\d|\d\d[ ,./-]{0,2}\d{3}"
    r"|(?<=[A-Z]{2}\d)\d[A-Z]"
)
_OF_DEGREES = (
    r"[.,]\d(?:\d+(?:\W|º| ?[A-Za-z]\b|[NS])\D{0,25}\d{1,4}[.,]\d\d| ?[NSns]\W{1,3}\d{2,3}[.,]\d)"
    rf"|\?? ?{_DEGREE}.{{0,45}}?\d\?? ?{_DEGREE}"
    r"|(?<!\d{4})[ :_.-] ?\d\d?(?:[ :_.,'-] ?\d|,? [EWO] ?\d"
    r"|'? ?(?i:[nsew]|north|south|norte|su[rl])\b\D{0,12}\d{1,3}[ :_-]\d)"
    r"|\W{0,3}(?i:[ns]\W{0,3})?(?i:lon|lng|lat(?![eh])|länge)|\d{3}(?:\.\d+)? ?[NSns]\W{0,3}\d{4}|(?<=[NS]\d)\d{3}"
    r"|[NS]\d\d\S{0,8} \d{2,3}[EW]\d|'\d\d?'\d"
)
_FINDERS = [
    (re.compile(rf"\d(?:{hint})", re.ASCII), finders)
    for hint, finders in (
        (_OF_METRES, [find_metres]),
        (_OF_SQUARES, [find_mgrs, find_sheets, find_british_and_irish, find_other_british]),
        (_OF_DEGREES, [find_degrees]),
    )
]
_HINT = re.compile(rf"\d(?:{_OF_METRES}|{_OF_SQUARES}|{_OF_DEGREES})", re.ASCII)

_SEXAGESIMAL = r"""\d{1,3} ?(?:°|deg\.?) ?\d[\d.,'"½ ]{0,16}"""
_UNREAD = re.compile(
    rf"""(?:\b[ns] ?)?{_SEXAGESIMAL}(?:[nsewo](?![a-z])|(?<=['"]))\D{{0,12}}{_SEXAGESIMAL}(?:[nsewo]\b)?"""
    r"|\d{1,3}\.\d{3,16}(?:°| deg)? ?[ns]\b\W{0,4}\d{1,4}\.\d{3,16}(?:°| deg)? ?[nsewo]\b"
    r"|\b\d\d?[ns]\d\d[\d.'\"]{0,7},? \d{2,3}[ew]\d\d[\d.'\"]{0,7}"
    r"|\b[ns] ?\d{1,3}\.\d{3,16}\W{1,4}[ewo] ?\d{1,4}\.\d{3,16}"
    r"|\blat(?:itude?)?\W{1,4}\d.{1,25}?\blon(?:g|gitude?)?\W{1,4}\d[\d.,°'\" ]{0,16}"
    r"|(?<![\w.])[0-6]?\d ?[c-x] \d{5,8} ?m?e\W{1,3}\d{5,9} ?m?n\b"
    r"|\b(?:utm|mgrs|nztm|nzmg)(?![a-z])[^;]{0,25}?\d{2} ?\d\d[\d ,./menx-]{0,20}(?<=[\den])",
    re.IGNORECASE,
)


def may_have_position(text: str) -> bool:
    """Rules most descriptions out, many times faster than they could be searched."""
    return _HINT.search(text) is not None


def find_positions(text: str, context: Context) -> list[Written]:
    """In the order of the text. Where readings overlap, the surest is kept."""
    text = with_plain_marks(text[:_LONGEST_TEXT])
    kept: list[Written] = []
    for one in sorted(_readings(text, context), key=_doubts):
        if (one.positions or one.is_plain) and all(one.end <= other.start or other.end <= one.start for other in kept):
            kept.append(one)
    return sorted(kept)


def _readings(text: str, context: Context) -> Iterator[Written]:
    for hint, finders in _FINDERS:
        for find in finders if context.is_cell or hint.search(text) else ():
            yield from find(text, context)
    yield from (Written(*match.span(), []) for match in _UNREAD.finditer(text))


def _doubts(written: Written) -> tuple[bool, bool, bool]:
    return not written.positions, not written.is_plain, written.needs_support


def position_in(text: str, context: Context) -> Written | None:
    """The one position that the text comes to. Several, such as the ends of a walk, become a circle round them all."""
    if not (found := find_positions(text, context)):
        return None
    best = min(found, key=lambda one: (not one.positions, one.needs_support, not one.is_plain))
    if not best.positions:
        return best
    if not best.needs_support:
        alike = [one for one in found if one.positions and not one.needs_support]
    else:
        alike = [one for one in found if len(one.positions) == len(best.positions) and one.is_plain == best.is_plain]
    return _widened(text, _together(alike) if len(alike) > 1 else best)


def _together(found: list[Written]) -> Written:
    finest = min(found, key=lambda one: one.precision_km)
    firsts, precisions = np.array([one.positions[0] for one in found]), np.array([one.precision_km for one in found])
    if (distance_km(*finest.positions[0], *firsts.T) <= precisions + finest.precision_km + _SAME_KM).all():
        return finest
    readings = min(len(one.positions) for one in found)
    points = np.array([cartesian(*np.transpose(one.positions[:readings])) for one in found])
    middles = np.column_stack(from_cartesian(points.mean(axis=0))).tolist()
    radius_km = float((distance_km(*middles[0], *firsts.T) + precisions).max())
    whole = finest._replace(start=found[0].start, end=found[-1].end)
    if radius_km > _ONE_SITE_KM:
        each = [position for one in found for position in one.positions]
        return whole._replace(positions=each, precision_km=float(precisions.max()), needs_support=True)
    return whole._replace(positions=[(latitude, longitude) for latitude, longitude in middles], precision_km=radius_km)


def _widened(text: str, written: Written) -> Written:
    """By the distance in "5 km N of 38.7N 112.4W", and in "38.7N 112.4W ± 500 m"."""
    if offset := _OFFSET.search(text, max(written.start - 50, 0), written.start):
        written = written._replace(start=offset.start(), precision_km=written.precision_km + _km(offset))
    if error := _ERROR.match(text, written.end):
        written = written._replace(end=error.end(), precision_km=written.precision_km + _km(error))
    return written


def _km(length: re.Match[str]) -> float:
    unit = length["unit"].lower()
    km = 1 if unit[0] == "k" else 0.0003048 if unit[0] == "f" else 1.609344 if unit[:2] == "mi" else 0.001
    is_thousands = km < 1 and len(re.split("[.,]", length["number"])[-1]) == 3
    return float(re.sub("[.,]", "" if is_thousands else ".", length["number"])) * km
