"""One latitude or longitude: its degrees, minutes and seconds, and the words that give its axis and hemisphere."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...folding import fold
from .written import with_plain_marks

LATITUDE, LONGITUDE = "latitude", "longitude"
AXIS_OF = {"N": LATITUDE, "S": LATITUDE, "E": LONGITUDE, "W": LONGITUDE, "O": LONGITUDE}
"""O is west in Spanish, Portuguese and French, and east in German."""

_MEANINGS = {
    "N": "n|ln|north|norte|nord|nordl(?:ich(?:er?)?)?",
    "S": "s|ls|south|sur|sul|sud|sudl(?:ich(?:er?)?)?",
    "E": "e|l|le|east|este|leste|est|ost|ostl(?:ich(?:er?)?)?",
    "W": "w|lw|west|oeste|ouest|westl(?:ich(?:er?)?)?",
    "O": "o|lo",
    LATITUDE: "lat|latt?itude?|breite|br|paralelo|parallele?",
    LONGITUDE: "lon|long|lng|longitude?|lange|laenge|meridi[ae]no?",
}
_MEANING = re.compile("|".join(f"(?P<{meaning}>{words})" for meaning, words in _MEANINGS.items()))
_WORD = re.compile(r"[^\W\d_]+")
_GERMAN_LENGTH = re.compile(r"(?i)\b(ö|w|östl|westl)\.? ?l\b")

_PART = r"\d{1,2}(?:[.,]\d{1,14}|[¼½¾]| 1/2| [13]/4)?(?!\d|\.\d)"
_DEGREES = r"(?P<degrees>\d{1,3}(?:[.,]\d{1,16})?)(?!\d|\.\d)"
_DEGREE_MARK = (
    r"(?: ?°|\?? ?(?:deg(?:rees?|r[eé]s?|s)?|gra[du](?:os?|s)?)(?![a-df-mp-rt-vx-z])\.?"
    r"|[do*^](?= ?\d)|'(?=\d\d?'\d)|\?(?=\d\d?(?:\.\d+)?')|d(?= ?[nsew]\b))"
)
_MINUTE_MARK = r""" ?(?:'(?!')|min(?:ut(?:e[sn]?|os?)|s)?\.?|m(?![a-df-mp-rt-vx-z]|[nsewo][a-z]))"""
_SECOND_MARK = r""" ?(?:"|''?|se[cg](?:onds?|undos?|s)?\.?)"""
# A small s is seconds after "m", or before a hemisphere. Otherwise it is south.
_SMALL_S = r"(?:(?-i:s)(?![a-df-mp-rt-vx-z]))"
_MARKED = rf"{_DEGREES}{_DEGREE_MARK}[ ,]{{0,2}}"
_MARKED_MINUTES = rf"{_MARKED}(?P<minutes>{_PART})"
_WITH_SMALL_S = re.compile(rf"{_MARKED_MINUTES} ?m ?(?P<seconds>{_PART}){_SMALL_S}", re.IGNORECASE | re.ASCII)
# Each way to write an angle, and whether marks tell it from any other numbers.
_FORMS = [
    (re.compile(pattern, re.IGNORECASE | re.ASCII), is_marked)
    for pattern, is_marked in (
        (rf"{_DEGREES}{_DEGREE_MARK}", True),
        (rf"{_MARKED_MINUTES}(?:{_MINUTE_MARK}| ?\")?", True),
        (_WITH_SMALL_S.pattern, True),
        (rf"{_MARKED_MINUTES}(?:{_MINUTE_MARK} {{0,2}}|[ :]|(?:\"|'') ?)0?(?P<seconds>{_PART})"
         rf"(?:{_SECOND_MARK}|s(?= ?[ns]\b))?", True),
        (rf"{_MARKED}(?P<seconds>{_PART})s(?= [nsew]\b)", True),
        (rf"{_MARKED}(?P<minutes>\d\d?)\.(?P<seconds>\d\d?\.\d+)", True),
        (rf"{_MARKED}(?P<minutes>\d\d?'[.,]\d+)", True),
        (rf"{_MARKED}(?P<minutes>\d\d?)' ?(?P<seconds>\d\d?(?:\"|'')[.,]\d+)", True),
        (rf"{_MARKED}(?P<minutes>\d\d?' ?(?:\d{{3}}(?![\d\"']|[.,]\d)|[1-9]\d\d(?:\"|'')))", True),
        (_DEGREES, False),
        (rf"(?P<degrees>\d{{1,3}})(?: {{1,2}}|[:_-])(?P<minutes>{_PART})(?:{_MINUTE_MARK}| --)?", False),
        (
            rf"(?P<degrees>\d{{1,3}})(?: {{1,2}}|[:_.-])(?P<minutes>\d\d?)(?:' ?| {{1,2}}|[:_.-])"
            rf"(?P<seconds>{_PART})(?:{_SECOND_MARK})?",
            False,
        ),
    )
]  # fmt: skip
_PACKED = re.compile(r"(\d{4,7})(\.\d{1,8})?(?!\d)", re.ASCII)
_RANGE = re.compile(r" ?(?:-|to|a|à|bis) ?(?=\d)")
_SHORT_RANGE = re.compile(rf"""-({_PART})['"]{{0,2}}(?= ?[NSEWO]\b)""")
_FRACTIONS = {",": ".", "¼": ".25", "½": ".5", "¾": ".75", " 1/4": ".25", " 1/2": ".5", " 3/4": ".75"}
_FRACTION = re.compile("|".join(_FRACTIONS))
_BARE_POINT = re.compile(r"(?<![^ +-])\.(?=\d)")
_LONGEST_ANGLE = 60
_DECIMALS = r"\.\d{1,14}"
_USUAL = re.compile(
    rf"""(?:([NSEWO])[ ]?)? (-?) (\d{{1,3}})
    (?: ({_DECIMALS}) [°º]?
      | (?:[°ºd][ ]?|[ :]) ([0-5]?\d(?:{_DECIMALS})?) ['’′]?
      | (?:[°º][ ]?|[ :]) ([0-5]?\d) (?:['’′][ ]?|[ :]) ([0-5]?\d(?:{_DECIMALS})?) (?:["”″]|'')?
      | d[ ]? ([0-5]?\d) m[ ]? ([0-5]?\d(?:{_DECIMALS})?) s?
    ) [ ]? ([NSEWO])?""",
    re.ASCII | re.VERBOSE,
)


class Angle(NamedTuple):
    """One way to read the digits at some place in a text."""

    start: int
    end: int
    degrees: float
    step: float
    """The size in degrees of its last digit, or of the range that it gives."""
    parts: int
    decimals: int
    """Of its last part."""
    is_marked: bool
    is_packed: bool = False
    """Run together, as in 384415N."""


def angles_at(text: str, start: int) -> list[Angle]:
    """Every reading of the digits that start there: "38 44 15" may end after any of its numbers."""
    angles = list(_single_angles(text, start))
    if closed := _WITH_SMALL_S.match(text, start):
        angles = [angle for angle in angles if angle.end >= closed.end()]
    return [*angles, *(ranged for angle in angles if angle.is_marked for ranged in _ranges(text, angle))]


def _single_angles(text: str, start: int) -> Iterator[Angle]:
    has_mark = bool(_FORMS[0][0].match(text, start))
    for form, is_marked in _FORMS:
        if (has_mark or not is_marked) and (match := form.match(text, start)):
            parts = [match.groupdict().get(name) for name in ("degrees", "minutes", "seconds")]
            yield from _angle(start, match.end(), parts, is_marked)
    if match := _PACKED.match(text, start):
        digits, fraction = match[1], match[2] or ""
        larger = [digits[:-4], digits[-4:-2]] if len(digits) > 5 else [digits[:-2]]
        packed = _angle(start, match.end(), [*larger, digits[-2:] + fraction], False)
        yield from (angle._replace(is_packed=True) for angle in packed)


def _angle(start: int, end: int, parts: list[str | None], is_marked: bool) -> Iterator[Angle]:
    """Nothing, if the minutes or seconds are impossible."""
    while parts[-1] is None:
        parts.pop()
    digits = [re.findall(r"\d+", _in_decimals(part or "0")) for part in parts]
    values = [float(".".join(numbers)) for numbers in digits]
    _, minutes, seconds, *_ = [*values, 0, 0]
    if minutes >= 60 or seconds > 60 or any(value % 1 for value in values[:-1]):
        return
    decimals = len(digits[-1][1]) if len(digits[-1]) > 1 else 0
    step = 10.0**-decimals / 60 ** (len(parts) - 1)
    if re.search("[¼½¾/]", parts[-1] or ""):
        step = 0.5 / 60 ** (len(parts) - 1)
    elif re.search(r"' ?\d", parts[-1] or ""):  # 44'250 is mostly 44.250', but is also written for 44'25.0".
        step = 0.4 / 60
    yield Angle(start, end, values[0] + minutes / 60 + seconds / 3600, step, len(parts), decimals, is_marked)


def _in_decimals(number: str) -> str:
    return _FRACTION.sub(lambda match: _FRACTIONS[match[0]], number)


def _ranges(text: str, first: Angle) -> Iterator[Angle]:
    """The middle of "16°23' - 16°25'", or of "16°23-25'S"."""
    if first.parts == 1:
        return
    ends = []
    if joint := _RANGE.match(text, first.end):
        ends += [(last.end, last.degrees) for last in _single_angles(text, joint.end()) if last.is_marked]
    if (short := _SHORT_RANGE.match(text, first.end)) and (value := float(_in_decimals(short[1]))) <= 60:
        whole = 1 / 60 ** (first.parts - 2)
        ends.append((short.end(), (first.degrees + 1e-9) // whole * whole + value * whole / 60))
    for end, degrees in ends:
        if (apart := abs(degrees - first.degrees)) < 1:
            yield first._replace(end=end, degrees=(first.degrees + degrees) / 2, step=first.step + apart / 2)


def meanings(text: str) -> list[str]:
    """For each word, a hemisphere's letter or an axis. Any other word is given as it is, in lower case."""
    return [_meaning(word) for word in _WORD.findall(_GERMAN_LENGTH.sub(_german_length, text))]


def _german_length(match: re.Match[str]) -> str:
    """In "ö. L." the L is the Länge, and no Portuguese "leste"."""
    return "east" if match[1].lower().startswith("ö") else "west"


@lru_cache(maxsize=4096)
def _meaning(word: str) -> str:
    match = _MEANING.fullmatch(plain := fold(word))
    return (match and match.lastgroup) or plain


def usual_angle(text: str) -> tuple[float, str] | None:
    """As `read_angle`, but many times faster, and only for the forms that fill most columns: 38°44'15"N, N38 44.25."""
    if not (match := _USUAL.fullmatch(text)):
        return None
    before, minus, degrees, of_degree, last_minutes, *others, after = match.groups("")
    marked_minutes, marked_seconds, lettered_minutes, lettered_seconds = others
    # Only one of the pattern's forms has matched, and the others' groups are empty.
    minutes, seconds = last_minutes or marked_minutes or lettered_minutes, marked_seconds or lettered_seconds
    angle = float(degrees + of_degree) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return None if before and after else (-angle if minus else angle, before or after)


def read_angle(text: str) -> tuple[float, str] | None:
    """The signed degrees and any hemisphere's letter, where the whole text is one angle. The letter is not applied."""
    text = _BARE_POINT.sub("0.", with_plain_marks(text))
    if len(text) > _LONGEST_ANGLE or not (digit := re.search("[0-9]", text)):
        return None
    lead = text[: digit.start()]
    for angle in sorted(angles_at(text, digit.start()), key=lambda angle: -angle.end):
        tail = text[angle.end :]
        words = [word for word in meanings(f"{lead} {tail}") if word not in (LATITUDE, LONGITUDE, "de")]
        is_all_read = not re.search(r"[^\w .:=+'\"()-]|\d", lead + tail) and set(words) <= AXIS_OF.keys()
        # 1.2.3 is no angle, and 3844 is one only with its hemisphere.
        is_doubtful = not words and (angle.is_packed or re.match(r"\d+\.(?:\d\.|\d+\.\d$)", text[angle.start :]))
        # Brackets are a minus to an accountant, and a doubt to a curator.
        is_doubtful = is_doubtful or (not words and (re.search("[()]", lead + tail) or "-" in tail.removeprefix("-")))
        if is_all_read and len(set(words)) <= 1 and not is_doubtful:
            return -angle.degrees if "-" in lead or tail == "-" else angle.degrees, "".join(words[:1])
    return None


def o_is_east(latitude: float, longitude: float) -> bool:
    """Whether an O is German: in central Europe and south-western Africa, where west would be the open Atlantic."""
    return (45.7 < latitude < 56 and 5.5 < abs(longitude) < 25) or (latitude < -9 and 11 < abs(longitude) < 28)
