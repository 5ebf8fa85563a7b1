"""A latitude and a longitude that stand together in some text."""

import re
from collections.abc import Iterator
from itertools import product, takewhile
from typing import NamedTuple

from ..datums import crs_named
from .angles import AXIS_OF, LATITUDE, LONGITUDE, Angle, angles_at, meanings, o_is_east
from .written import MONTH, Context, Position, Written

_NUMBER_START = re.compile(r"(?<!\d)(?<!\d\.)\d", re.ASCII)
_BETWEEN = re.compile(r"(?:[^\W\d_]|[ .,;:=/|&+()\[\]'\"\\_-]){0,40}(?=[0-9])")
_LEAD = re.compile(r"(?<![^\W\d_])(?<![^\W\d_]['.])(?:[^\W\d_]+[ .:=/,(]{0,3}){0,3}$")
_WORD_IN_TAIL = re.compile(r"[ .(]*(?:de (?=l[ao][tn]))?[^\W\d_]+(?:\.? ?L\b)?")
_IS_A_MEASURE = re.compile(r"(?i) ?(?:km|mi|miles?|m|msnm|ft|feet|ha|cm|mm|%)(?![^\W\d_])")
_IS_A_DAY = re.compile(rf"(?i)(?<= \d)[ -]?{MONTH}|(?<= \d\d)[ -]?{MONTH}")
_IS_A_HEADING = re.compile(r"(?i)[ .]*(?:of|from|de|del|da|do|du|von)\b(?! l[ao][tn])")
_ENDS_ANOTHER = re.compile(r"""(?i)(?:[\d'"°][nsewo] |(?<![a-z])[nsewo],)$""")
_EARLIER_PARTS = re.compile(r"\d ?[°'] ?$")
_MORE_PARTS = re.compile(r""" ?(?:°|[\d.,]{1,6}['"]|[\d.,]{1,6} ?[EWO]\b(?! of))""")
_JOINING = frozenset({"and", "y", "et", "und", "x", "by", "de", "approx", "ca"})
_CUES = re.compile(r"(?i)(?:coord|koord|gps|geo:|\blat\b)\D{0,20}$")
_AXES = (LATITUDE, LONGITUDE)
_DEGREE_KM = 111.3
_FINE_DEGREES, _MOST_MILES = 0.002, 30
_REACH = 30


class _Half(NamedTuple):
    """An angle with what stands round it."""

    angle: Angle
    sign: str
    """ "-", "+", "" or, for a dash that may only part two numbers, "?"."""
    letter: str


class _Pair(NamedTuple):
    start: int
    end: int
    latitude: _Half
    longitude: _Half
    is_labelled: bool
    is_whole_cell: bool
    is_turned: bool
    """Whether only its size shows that the first is the longitude."""

    @property
    def letters(self) -> int:
        return bool(self.latitude.letter) + bool(self.longitude.letter)

    @property
    def is_even(self) -> bool:
        return self.latitude.angle.parts == self.longitude.angle.parts

    @property
    def is_marked(self) -> bool:
        return self.latitude.angle.is_marked and self.longitude.angle.is_marked

    @property
    def merit(self) -> tuple[bool, int, bool, bool, int]:
        """Of readings that share digits, the best. A number beside the pair makes one half longer than the other."""
        is_whole = self.is_even or (self.is_marked and self.letters == 2)
        is_in_order = self.latitude.angle.start < self.longitude.angle.start
        return self.is_whole_cell, self.letters, is_whole, is_in_order, self.end - self.start


def find_degrees(text: str, context: Context) -> Iterator[Written]:
    angles = {match.start(): angles_at(text, match.start()) for match in _NUMBER_START.finditer(text)}
    pairs = [
        pair
        for readings in angles.values()
        for first in readings
        if (between := _BETWEEN.match(text, first.end))
        for second in angles.get(between.end(), ())
        if (pair := _paired(text, first, second, context)) and _is_convincing(pair, text)
    ]
    taken: set[int] = set()
    for pair in sorted(pairs, key=lambda pair: pair.merit, reverse=True):
        if taken.isdisjoint(digits := _digits(pair)):
            taken.update(digits)
            rivals = [other for other in pairs if _is_rival(other, pair)] if not pair.is_marked else []
            yield _written(text, pair, rivals, context)


def _digits(pair: _Pair) -> range:
    first, second = sorted((pair.latitude.angle, pair.longitude.angle))
    return range(first.start, second.end)


def _is_rival(other: _Pair, pair: _Pair) -> bool:
    """In "38 44 15 N 112 26 W", 38 is the degrees or a plot's number."""
    same_end = other.end == pair.end and other.longitude == pair.longitude and not pair.is_whole_cell
    return same_end and other.latitude.angle.parts == 3 > pair.latitude.angle.parts and not pair.latitude.angle.decimals


def _paired(text: str, first: Angle, second: Angle, context: Context) -> _Pair | None:
    """Shares the words before, between and after two angles out between them."""
    gap = text[first.end : second.start]
    between = [word for word in meanings(gap) if word not in _JOINING]
    if not gap or not all(map(_is_understood, between)) or _is_cut_short(text, first, second):
        return None
    sign, lead_start, lead = _lead(text, first.start)
    tail_end, tail = _tail(text, second.end)
    is_bare = not tail and text[second.end - 1].isdigit()
    if is_bare and (
        _IS_A_MEASURE.match(text, second.end) or (second.parts > first.parts and _IS_A_DAY.match(text, second.end))
    ):
        return None
    if re.search(r" e\b", gap) and between[0] != "E" and (len(_letters(between)) > 2 or _letters(tail)):
        between.remove("E")  # Portuguese for "and".

    letters = _share_letters(_letters(lead)[-1:], _letters(between), _letters(tail)[:1], gap)
    if letters is None:
        return None
    labels = [[word for word in words if word in _AXES] for words in (lead, between, tail)]
    first_axis = _first_axis(letters, *labels) or (LONGITUDE if context.longitude_first else LATITUDE)
    halves = [_Half(first, sign, letters[0]), _Half(second, _sign_in(gap), letters[1])]
    if (
        is_turned := not any((*letters, *labels))
        and first_axis == LATITUDE
        and first.degrees > 90
        and first.decimals > 2
    ):
        first_axis = LONGITUDE
    latitude, longitude = halves if first_axis == LATITUDE else halves[::-1]
    if not _is_possible(latitude, LATITUDE) or not _is_possible(longitude, LONGITUDE):
        return None

    start = lead_start if labels[0] or letters[0] in lead else first.start - bool(sign)
    end = tail_end if labels[2] or letters[1] in tail else second.end
    is_whole_cell = (
        context.is_cell
        and _is_idle(f"{text[:start]} {text[end:]}")
        and (any(letters) or _is_parted(gap, first, second))
    )
    return _Pair(
        start, end, latitude, longitude, len({*labels[0], *labels[1], *labels[2]}) == 2, is_whole_cell, is_turned
    )


def _is_idle(text: str) -> bool:
    """Whether the rest of a cell has at most a datum."""
    return not re.search(r"\w", text) or (len(text) < _REACH and bool(crs_named(text.strip())))


def _is_cut_short(text: str, first: Angle, second: Angle) -> bool:
    """Whether either is only a piece of an angle, whose rest is impossible."""
    has_more = _MORE_PARTS.match(text, second.end) or (first.parts == 1 and text[first.end] in "'\"")
    has_own_degrees = "°" in text[first.start : first.end]
    return bool(has_more or (not has_own_degrees and _EARLIER_PARTS.search(text, max(first.start - 4, 0), first.start)))


def _is_understood(word: str) -> bool:
    return word in AXIS_OF or word in _AXES


def _letters(words: list[str]) -> list[str]:
    return [word for word in words if word in AXIS_OF]


def _lead(text: str, start: int) -> tuple[str, int, list[str]]:
    """The sign before an angle, and the start and meanings of the words before that."""
    before = text[max(start - _REACH, 0) : start]
    sign = "" if before[-1:] not in ("-", "+") else "?" if before[-2:-1].isalnum() else before[-1]
    if re.search(r"(?:^|[(\[:=] ?)- $", before):
        sign = "-" if start <= 2 else "?"
    before = before.rstrip("+- ") if sign else before
    match = _LEAD.search(before)
    words = list(re.finditer(r"[^\W\d_]+", match[0])) if match else []
    own = list(takewhile(lambda word: _is_understood(meanings(word[0])[0]), reversed(words)))[::-1]
    if match and own and _ENDS_ANOTHER.search(before[: match.start() + own[0].end() + 1]):
        own.pop(0)
    if not match or not own:
        return sign, start, []
    return sign, max(start - _REACH, 0) + match.start() + own[0].start(), meanings(match[0][own[0].start() :])


def _tail(text: str, end: int) -> tuple[int, list[str]]:
    """The end and meanings of the words after an angle. The "W" of "W of the road" is none of them."""
    words: list[str] = []
    while match := _WORD_IN_TAIL.match(text, end, end + _REACH):
        word = "".join([word for word in meanings(match[0]) if word != "de"][:1])
        is_apart = match[0][0] in " .(" and _IS_A_HEADING.match(text, match.end())
        if not _is_understood(word) or is_apart or (word in AXIS_OF and _letters(words)) or word in words:
            break
        end, words = match.end(), [*words, word]
    return end, words


def _sign_in(gap: str) -> str:
    if not (match := re.search(r"(?:^|(.))([+-])( ?)$", gap)):
        return ""
    is_attached = match[1] is None or match[1].isalpha()
    return "?" if match[2] == "-" and (is_attached or match[3]) else match[2]


def _share_letters(lead: list[str], between: list[str], tail: list[str], gap: str) -> tuple[str, str] | None:
    """The hemisphere of each angle. A letter between them goes with the first, or with the second."""
    if len(between) != 1:
        if len(between) == 2:
            return (between[0], between[1]) if AXIS_OF[between[0]] != AXIS_OF[between[1]] else None
        first = "".join(letter for letter in lead if AXIS_OF[letter] == LATITUDE)
        second = "".join(letter for letter in tail if AXIS_OF[letter] == LONGITUDE)
        return None if between else (first, second)
    (middle,) = between
    after = [(middle, letter) for letter in tail if AXIS_OF[letter] != AXIS_OF[middle]]
    before = [(letter, middle) for letter in lead if AXIS_OF[letter] != AXIS_OF[middle]]
    if options := after + before:
        return min(options, key=lambda letters: AXIS_OF[letters[0]] != LATITUDE)
    if tail and not _IS_A_HEADING.match(gap):
        return None
    is_firsts = AXIS_OF[middle] == LATITUDE or not gap.rstrip()[-1].isalpha()
    return (middle, "") if is_firsts else ("", middle)


def _first_axis(letters: tuple[str, str], lead: list[str], between: list[str], tail: list[str]) -> str:
    other = {LATITUDE: LONGITUDE, LONGITUDE: LATITUDE}
    if any(letters):
        return AXIS_OF[letters[0]] if letters[0] else other[AXIS_OF[letters[1]]]
    if lead:
        return lead[-1] if between else lead[0]
    if between:
        return between[0] if tail or between[0] == LATITUDE else other[between[0]]
    return tail[0] if len(tail) == 2 else ""


def _is_possible(half: _Half, axis: str) -> bool:
    most = 90 if axis == LATITUDE else 360 if half.angle.decimals > 2 and not half.letter + half.sign else 180
    return half.angle.degrees <= most and (bool(half.letter) or not half.angle.is_packed)


def _is_parted(gap: str, first: Angle, second: Angle) -> bool:
    """Whether two bare numbers are not one: "41,173" has a decimal comma, and "41 30 17" is one angle."""
    if gap == ",":
        return bool(first.decimals or second.decimals or first.is_marked)
    return bool(gap.strip()) or first.is_marked or (first.parts == second.parts and first.parts != 2)


def _is_convincing(pair: _Pair, text: str) -> bool:
    """Whether two numbers are more like a position than like distances, bearings, dates or plots."""
    angles = pair.latitude.angle, pair.longitude.angle
    if pair.is_whole_cell:
        return angles[0].is_packed == angles[1].is_packed
    if any(angle.is_packed for angle in angles):
        return all(angle.is_packed for angle in angles) and pair.is_even and len(_own(text, pair.longitude)) > 4
    if pair.is_labelled and pair.is_even:
        return True
    # Whole degrees are mostly bearings and slopes.
    if all(angle.parts == 1 and not angle.decimals for angle in angles) or (
        not pair.is_marked and any(angle.parts == 1 and not angle.decimals for angle in angles)
    ):
        return False
    parts, decimals = min(angle.parts for angle in angles), min(angle.decimals for angle in angles)
    if pair.is_labelled:
        return True
    if pair.letters == 2:
        return pair.is_marked or parts > 1 or decimals >= 2 or angles[1].degrees > _MOST_MILES
    if pair.is_marked:
        return parts > 1 or decimals >= 2
    is_cued = {"-", "+"} & {pair.latitude.sign, pair.longitude.sign} or pair.letters or _is_cued(text, pair)
    if parts == 1:
        return pair.is_even and decimals >= (2 if is_cued else 3)
    return bool(is_cued) and pair.is_even and (parts == 3 or decimals >= 2) and "-" not in _own(text, pair.latitude)


def _is_cued(text: str, pair: _Pair) -> bool:
    return bool(_CUES.search(text[max(pair.start - _REACH, 0) : pair.start]))


def _own(text: str, half: _Half) -> str:
    return text[half.angle.start : half.angle.end]


def _written(text: str, pair: _Pair, rivals: list[_Pair], context: Context) -> Written:
    angles = pair.latitude.angle, pair.longitude.angle
    readings = [position for one in (pair, *rivals) for position in _signed(one)]
    step = max(angle.step for angle in angles)
    # Labels have 4.53 for 4°53'.
    is_short = not pair.is_whole_cell and all(angle.parts == 1 and angle.decimals == 2 for angle in angles)
    if is_short and all(round(angle.degrees % 1, 2) < 0.6 for angle in angles):
        readings += [(_as_minutes(latitude), _as_minutes(longitude)) for latitude, longitude in readings]
    is_plain = _is_plain(text, pair, step)
    # In "98 44 15 N 112 26 40 W", the latitude is no 44°15'.
    is_after_number = (
        not pair.is_even and not pair.is_marked and text[: _digits(pair).start].rstrip(" :.-")[-1:].isdigit()
    )
    needs_support = _is_open(pair) or bool(rivals) or is_after_number or pair.is_turned or not is_plain
    datum = context.datum_beside(text, pair.start, pair.end)
    positions = [context.from_degrees(datum, *position) for position in readings if any(position)]
    return Written(pair.start, pair.end, positions, step * _DEGREE_KM * 2**0.5, needs_support, is_plain)


def _is_plain(text: str, pair: _Pair, step: float) -> bool:
    """Whether the numbers can be nothing but a position."""
    if pair.is_marked or pair.is_labelled or pair.is_whole_cell or _is_cued(text, pair):
        return True
    angle = pair.latitude.angle
    if angle.is_packed:  # Eastings and northings, and addresses in Utah, look the same.
        return step < _FINE_DEGREES and pair.latitude.letter + pair.longitude.letter != "NE"
    if pair.letters == 2:  # "1.25 S, 2.75 E" may be miles.
        return step < _FINE_DEGREES or angle.parts > 1 or pair.longitude.angle.degrees > _MOST_MILES
    is_signed = bool({"-", "+"} & {pair.latitude.sign, pair.longitude.sign})
    return step < _FINE_DEGREES / 10 or (is_signed and (step < _FINE_DEGREES or pair.longitude.sign == "-"))


def _as_minutes(degrees: float) -> float:
    return int(degrees) + (degrees - int(degrees)) * 100 / 60


def _is_open(pair: _Pair) -> bool:
    return len(_signs(pair, pair.latitude)) > 1 or len(_signs(pair, pair.longitude)) > 1


def _signs(pair: _Pair, half: _Half) -> list[int]:
    """The likeliest first. No sign is a plus only where the other half shows that the writer uses signs."""
    if half.letter in ("N", "E") and half.sign == "-":  # A GPS may give the letter only to name the axis.
        return [-1, 1]
    if half.letter:
        return [1 if half.letter in "NE" else -1]
    if half.sign in ("-", "+"):
        return [-1 if half.sign == "-" else 1]
    if half.sign == "?":
        return [-1, 1]
    other = pair.longitude if half is pair.latitude else pair.latitude
    uses_signs = other.sign in ("-", "+", "?") and not other.letter
    return (
        [1]
        if uses_signs or (pair.is_whole_cell and half.angle.parts == 1 and (not other.letter or half is pair.latitude))
        else [1, -1]
    )


def _signed(pair: _Pair) -> Iterator[Position]:
    """Each position that the pair may be, the likeliest first."""
    for north, east in product(_signs(pair, pair.latitude), _signs(pair, pair.longitude)):
        latitude, longitude = north * pair.latitude.angle.degrees, east * pair.longitude.angle.degrees
        if pair.longitude.letter == "O" and pair.longitude.sign != "-":
            first = -longitude if o_is_east(latitude, longitude) else longitude
            yield from ((latitude, first), (latitude, -first))
        else:
            yield latitude, longitude if abs(longitude) <= 180 else (longitude + 180) % 360 - 180
