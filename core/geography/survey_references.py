"""Reads township, range, section and their parts, as the United States' Public Land Survey System has them."""

import re
from typing import Any, NamedTuple

from ..language.parser.measures import MILE_KM

_NUMBER = r"\d{1,3}(?:\.5| ?1/2| ?½)?"
_TOWNSHIP = rf"(?P<township>{_NUMBER})[ .]{{0,2}}(?P<north>[ns])(?:orth|outh|o\b)?"
_RANGE = rf"(?P<range>{_NUMBER})[ .]{{0,2}}(?P<east>[ew])(?:ast|est)?(?![a-rt-z]|s[a-df-vx-z]|se[a-bd-z])"
_T, _R = r"(?:t|tp|twp|twn|town|township)[ .:]{0,3}", r"(?:r|rg|rge|rng|range)[ .:]{0,3}"
_APART = r"[ .,;/-]{0,4}"
_REFERENCES = [
    re.compile(pattern)
    for pattern in (
        # Whatever stands between the two may be the section.
        rf"(?<![a-z]){_T}{_TOWNSHIP}(?:{_APART}{_R}|[^a-z].{{0,40}}?(?<![a-z]){_R}|{_APART}){_RANGE}",
        rf"(?<![a-z]){_R}{_RANGE}{_APART}{_T}{_TOWNSHIP}",
        rf"(?:\btrs|\bplss)[ :]{{1,3}}{_TOWNSHIP}{_APART}{_RANGE}",
        rf"(?<![\w.]){_TOWNSHIP}{_APART}(?:{_R}{_RANGE}|{_RANGE.replace('P<', 'P<bare_')}(?={_APART}sec))",
    )
]
# Few descriptions have a range, and this looks for its end many times faster than the whole patterns can.
_END_OF_RANGE = re.compile(r"[\d½][ .]{0,2}[ew](?:ast|est)?(?![a-rt-z])")

_SECTION = r"(?:0?[1-9]|[12]\d|3[0-6])(?![\d°½¼]|\.\d| ?(?:mi|km|m|ft|feet|air)\b)"
_MORE = rf"(?:(?: ?(?:[,&+/-]|,? ?and|or) ?)(?:sec\.? ?)?(?!1/[24]){_SECTION})*"
_NAMED_SECTIONS = re.compile(
    rf"(?<![a-df-vx-z])(?:sections?|sects?|secs?|§)[ .:#]{{0,3}}(?P<numbers>{_SECTION}{_MORE})"
)
# A mere "s", or a bare number, is a section only beside the township and range, or as in "s31".
_SECTIONS_AFTER = re.compile(
    rf"(?P<lead>.{{0,30}}?)(?<![a-z]\.)(?<![a-df-vx-z'])s[ .]{{0,2}}(?!1?/[24]|1 ?/)(?P<numbers>{_SECTION}{_MORE})"
)
_SECTION_BEFORE = re.compile(
    rf"(?<![a-z]\.)(?<![a-df-vx-z'])(?<![^/]\d )(?<!mi )s\.? ?(?P<numbers>{_SECTION})[ .,;]{{0,3}}(?:of )?$"
)
_BARE_SECTION = re.compile(rf"[ ,-]?(?P<numbers>{_SECTION})(?= ?$|[;)]|\.(?!\d)| ?[ns][ew]\b)")

_CORNER = r"(?:north|south|n\.?|s\.?)[ -]?(?:east|west|e|w)\.?"
_QUARTER_MARK = r" ?(?:1?/4|¼|4(?!\d)|quarter|qtr\.?|q\b)"
_PART = rf"(?:{_CORNER}(?:{_QUARTER_MARK})?|(?:north|south|east|west|[nsew])\.? ?(?:1?/2|½|half|2(?!\d))(?! ?mi))"
_JOINT = r"[ .,;(/]{0,3}(?:of (?:the )?)?"
_PARTS = rf"(?:{_PART}{_JOINT}){{1,4}}"
_PARTS_AFTER = re.compile(rf"-?{_JOINT}({_PARTS})(?:(?<![a-z])|(?![a-z]))")
_PARTS_BEFORE = re.compile(rf"(?<![a-z])({_PARTS})$")
_ONLY_PARTS = re.compile(rf"{_JOINT}(?:{_PARTS})?")
_TWO_PARTS = re.compile(rf"{_PART},? ?(?:and|&|\+|to) ?(?:the )?{_PART}(?![a-z])")
_IS_NO_PART = re.compile(r"[ -]*(?:facing|slope|side|shore|bank|fork|aspect|exposure|end)")
_SIGNS = {"n": 1j, "s": -1j, "e": 1, "w": -1}
_REACH = 70
_ONE_SITE_MILES = 13


class Survey(NamedTuple):
    township: float
    """North is positive. There are half townships, and half ranges."""
    range: float
    """East is positive."""
    section: int | None
    within: complex
    """In miles from the middle of the section, or of the township where there is none."""
    side_miles: float
    text: str = ""
    """As it was written, in lower case."""

    @property
    def miles(self) -> complex:
        """East and north of the principal meridian's origin, on an ideal grid."""
        middle = complex(*(6 * number - (3 if number > 0 else -3) for number in (self.range, self.township)))
        if self.section is None:
            return middle + self.within
        row, step = divmod(self.section - 1, 6)  # Sections snake from the north-east corner.
        return middle + complex((step if row % 2 else 5 - step) - 2.5, 2.5 - row) + self.within

    @property
    def radial_km(self) -> float:
        return radial_km(self.side_miles)

    def __str__(self) -> str:
        north, east = "SN"[self.township > 0], "WE"[self.range > 0]
        township = f"T{abs(self.township):g}{north} R{abs(self.range):g}{east}"
        named = f"{township} section {self.section}" if self.section else township
        return f"{named} and others" if self.side_miles > (1 if self.section else 6) else named


def radial_km(side_miles: Any) -> Any:
    """From the middle of a square to its corner."""
    return side_miles * MILE_KM / 2**0.5


def read_survey(description: str) -> Survey | None:
    """The square that holds all the sections that the description names."""
    text = description.lower()
    if not _END_OF_RANGE.search(text) or not (found := _references(text)):
        return None
    squares = [square for own, _, _ in found for square in own]
    first = squares[0]
    squares = [one for one in squares if abs(one.miles - first.miles) < _ONE_SITE_MILES]
    corners = [one.miles + sign * one.side_miles * (0.5 + 0.5j) for one in squares for sign in (-1, 1)]
    (west, *_, east), (south, *_, north) = sorted(one.real for one in corners), sorted(one.imag for one in corners)
    within = first.within + complex(west + east, south + north) / 2 - first.miles
    return first._replace(
        within=within, side_miles=max(east - west, north - south), text=text[found[0][1] : found[-1][2]]
    )


def _references(text: str) -> list[tuple[list[Survey], int, int]]:
    """For each township and range: the squares that are named in it, and where all that starts and ends."""
    matches = next(filter(None, (list(pattern.finditer(text)) for pattern in _REFERENCES)), [])[:4]
    found: list[tuple[list[Survey], int, int]] = []
    sections_lead = False
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        earliest = max(match.start() - _REACH, found[-1][2] if found else 0)
        latest = min(match.end() + _REACH, following.start() if following else len(text))
        before, after = _sections_before(text, earliest, match), _sections_after(text, match, latest)
        if not found:
            sections_lead = before is not None and (not after or (bool(following) and before.end() + 4 > match.start()))
        sections = (before or after) if sections_lead else (after or before)
        if township := _township(match):
            found.append(_squares(text, township, match, sections, earliest, latest))
    return found


def _township(match: re.Match[str]) -> Survey | None:
    groups = {name.removeprefix("bare_"): value for name, value in match.groupdict().items() if value}
    township, range_ = (float(re.sub(r" ?(?:1/2|½)", ".5", groups[name])) for name in ("township", "range"))
    signs = _SIGNS[groups["north"]].imag, _SIGNS[groups["east"]].real
    return Survey(township * signs[0], range_ * signs[1], None, 0j, 6) if township and range_ else None


def _sections_before(text: str, earliest: int, township: re.Match[str]) -> re.Match[str] | None:
    named = list(_NAMED_SECTIONS.finditer(text, earliest, township.end()))
    return named[-1] if named else _SECTION_BEFORE.search(text, earliest, township.start())


def _sections_after(text: str, township: re.Match[str], latest: int) -> re.Match[str] | None:
    end = township.end()
    short = _SECTIONS_AFTER.match(text, end, latest)
    if short and _ONLY_PARTS.fullmatch(short["lead"]):
        return short
    is_joined = short and text[short.start("numbers") - 1] == "s"
    return (
        _NAMED_SECTIONS.search(text, end, latest)
        or _BARE_SECTION.match(text, end, latest)
        or (short if is_joined else None)
    )


def _squares(
    text: str, township: Survey, match: re.Match[str], sections: re.Match[str] | None, earliest: int, latest: int
) -> tuple[list[Survey], int, int]:
    if not sections:
        return [township], *match.span()
    own_start = sections.end("lead") if "lead" in sections.groupdict() else sections.start()
    start, end = min(match.start(), own_start), max(match.end(), sections.end())
    numbers = [int(number) for number in re.findall(r"\d+", sections["numbers"])]
    # "Sections 3, 4 and section 9": each has its own parts, and the square holds them all.
    if sections.start() >= match.end():
        for more in _NAMED_SECTIONS.finditer(text, sections.end(), latest):
            numbers, end = [*numbers, *map(int, re.findall(r"\d+", more["numbers"]))], more.end()
    if len(set(numbers)) > 1:
        return [township._replace(section=number, side_miles=1) for number in numbers], start, end

    # The parts stand before the section, after it, or after the whole reference.
    parts = _PARTS_BEFORE.search(text, match.end() if own_start >= match.end() else earliest, own_start)
    if parts and re.search(r"(?:mi|km|m|miles?|ft)\.? $", text[max(parts.start() - 7, 0) : parts.start()]):
        parts = None
    for at in (sections.end(), end):
        parts = parts or _parts_after(text, at, latest)
    if parts and _TWO_PARTS.search(text, max(parts.start(1) - 12, 0), parts.end(1) + 12):
        parts = None
    within, side = _part_of_section(parts[1]) if parts else (0j, 1.0)
    span = (
        (min(start, parts.start(1)), max(end, parts.start(1) + len(parts[1].rstrip(" .,;("))))
        if parts
        else (start, end)
    )
    return [township._replace(section=numbers[0], within=within, side_miles=side)], *span


def _parts_after(text: str, at: int, latest: int) -> re.Match[str] | None:
    """The "NW" of "NW of Kelby" or "NW slope" is none."""
    parts = _PARTS_AFTER.match(text, at, latest)
    if not parts or re.search(r"[\d¼½]|quarter|half", parts[1]):
        return parts
    return None if " of " in parts[1][-8:] or _IS_NO_PART.match(text, parts.end()) else parts


def _part_of_section(parts: str) -> tuple[complex, float]:
    """Its middle and its longer side. "NE 1/4 of the SW 1/4" names the smaller part first."""
    within, width, height = 0j, 1.0, 1.0
    for part in reversed(re.findall(_PART, parts)):
        letters = re.findall(r"[nsew]", re.sub(r"orth|outh|ast|est|quarter", "", part))
        toward = sum(_SIGNS[letter] for letter in letters)
        within += complex(toward.real * width, toward.imag * height) / 4
        width, height = width / (2 if toward.real else 1), height / (2 if toward.imag else 1)
    return within, max(width, height)
