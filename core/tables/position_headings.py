"""What the heading of a column of coordinates says: its axis, its part of an angle, its hemisphere and its unit."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..folding import fold
from .datums import crs_named, usual_datum_in, usual_grid_in
from .notations.angles import AXIS_OF, LATITUDE, LONGITUDE, meanings
from .notations.written import with_plain_marks

_PARTS = {
    "degrees": "d|degs?|degrees?|degres?|grados?|graus?|grad|gr",
    "minutes": "m|mins?|minutes?|minutos?|minuten|mn",
    "seconds": "secs?|seconds?|secondes?|segs?|segundos?|sek|sekunden",
    "hemisphere": "hem|hemi|hemis|hemisphere|hemisferio|dir|direction|direccion|ref|cardinal|ns|sn|ew|we|eo",
}
_PART = re.compile("|".join(f"(?P<{part}>{words})" for part, words in _PARTS.items()))
_IDLE = re.compile(
    r"dec|decimal(?:es)?|dezimal|dd|d+m+s*|mm+s*|ss+|gps|geo\w*|coords?|site|in|en|de|or|of|1|ce|dwc|rad|radians?|gons?"
)
_JOINED = re.compile(r"(lat(?:itude?)?|longitude?|long?|lng|breiten?|langen?)(\w+)")
_NORTH, _SOUTH, _EAST, _WEST = "n|nor(?:th|te|d)", "s|south|su[rld]", "e|east|l?este|est|ost", "w|o|west|oeste|ouest"
_BOTH_SIDES = re.compile(
    f"(?P<{LATITUDE}>(?:{_NORTH})(?:or)?(?:{_SOUTH})|(?:{_SOUTH})(?:or)?(?:{_NORTH}))"
    f"|(?P<{LONGITUDE}>(?:{_EAST})(?:or)?(?:{_WEST})|(?:{_WEST})(?:or)?(?:{_EAST})|ow|wo|lo|ol)"
)
_OF_A_SIGN = re.compile(f"sign|signo|[qc]uadrante?|{_NORTH}|{_SOUTH}|{_EAST}|{_WEST}")
_OF_A_GRID = re.compile(r"utm|mga|amg|grid|coord\w*|zone?|zona|gk|m|meters|metres|km|ft|feet|\d+[ns]?|de")
_GRID_AXES = {
    "easting": "eastings?|rechtswert|x|e|east|este?|leste",
    "northing": "northings?|hochwert|y|n|north|norte|nord",
}
# A column about the position, or another position, is no part of it.
_ASIDE = re.compile(
    r"verbatim|orig|source|error|accura|precis|uncert|method|remark|note|comment|datum|max|\bend\b|\b2\b|propos|"
    r"suggest|expect|round|public|det\b|text|unit|type|format"
)
_UNITS = {r"\brad(?:ians?)?\b": math.degrees(1), r"\b(?:gons?|gradians?|grads)\b": 0.9}
_MARKS = {"''": " sec ", '"': " sec ", "'": " min ", "°": " deg "}


class Heading(NamedTuple):
    """How to take the numbers in a column of latitudes or longitudes."""

    hemisphere: str = ""
    degrees_in_unit: float = 1.0
    packing: str = ""
    """ "ddmm", "ddmmss", "dd.mm" or "dd.mmss", where one number holds degrees and minutes."""

    @property
    def is_plain(self) -> bool:
        return self.hemisphere in ("", "N", "E") and self.degrees_in_unit == 1 and not self.packing


@lru_cache(maxsize=4096)
def _words(heading: str) -> tuple[str, ...]:
    text = re.sub("|".join(_MARKS), lambda mark: _MARKS[mark[0]], with_plain_marks(heading[:100]))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    text = re.sub(r"\b(?:n(?: ?or ?|/)s|e(?: ?or ?|/)[wo])\b", " hem ", fold(text).replace("_", " "))
    words: list[str] = []
    for word in re.findall(r"[a-z]+|[0-9]+", text):
        joined = _JOINED.fullmatch(word)
        is_joined = joined and not _axis([word]) and _PART.fullmatch(joined[2])
        words += (
            [joined[1].removesuffix("n") if joined[1][-2:] == "en" else joined[1], joined[2]]
            if joined and is_joined
            else [word]
        )
    return tuple(words)


def _axis(words: Sequence[str]) -> str:
    """Where the words name just one."""
    axes = {LATITUDE, LONGITUDE}.intersection(meanings(" ".join(words)))
    return axes.pop() if len(axes) == 1 else ""


def standard_headings(header: Sequence[str]) -> dict[int, str]:
    """A name such as "latitudeminutes" for each column that holds a coordinate or a part of one, however it is worded.

    A bare "min" or "hem" belongs to the axis on its left.
    """
    return dict(_standard_headings(tuple(header)))


@lru_cache(maxsize=64)
def _standard_headings(header: tuple[str, ...]) -> dict[int, str]:
    names: dict[int, str] = {}
    bare = []
    for at, heading in enumerate(header):
        words = _words(heading)
        if axis := _axis(words):
            name = _angle_heading(heading, axis, follows_minutes=names.get(at - 1) == f"{axis}minutes")
        elif axis := _axis_of_sides(heading):
            name = f"{axis}hemisphere"
        elif (left := re.match(f"{LATITUDE}|{LONGITUDE}", names.get(at - 1, ""))) and _bare_part(words):
            name = left[0] + _bare_part(words)
            bare.append(at)
        else:
            name = _grid_heading(heading)
        if name:
            names[at] = name
    # A lone "direction" after the longitude is about something else.
    parts = Counter(re.sub(f"{LATITUDE}|{LONGITUDE}", "", name) for name in set(names.values()))
    return {at: name for at, name in names.items() if at not in bare or parts[_bare_part(_words(header[at]))] > 1}


def _axis_of_sides(heading: str) -> str:
    """The axis of a heading that offers both its hemispheres, as "N or S" and "WestEast" do."""
    sides = _BOTH_SIDES.fullmatch(re.sub("[^a-z]", "", fold(heading[:100])))
    # "NS" is known by name, and "SN" may be a serial number.
    is_spelt_out = sides and (len(sides[0]) > 2 or re.search(r"\w[\W_]+\w", heading))
    return sides.lastgroup or "" if sides and is_spelt_out else ""


def _bare_part(words: Sequence[str]) -> str:
    own = [word for word in words if not word.isdecimal() and word != "relatum"]
    part = _PART.fullmatch(own[0]) if len(own) == 1 and len(own[0]) > 1 else None
    return (
        part.lastgroup or ""
        if part and part.lastgroup != "degrees" and own[0] not in ("ref", "ns", "sn", "ew", "we", "eo")
        else ""
    )


def _angle_heading(heading: str, axis: str, follows_minutes: bool) -> str:
    words = [word for word in _words(heading) if not _axis([word]) and not _IDLE.fullmatch(word)]
    if follows_minutes and words == ["s"]:
        return f"{axis}seconds"
    parts = {part.lastgroup for word in words if (part := _PART.fullmatch(word))}
    rest = [word for word in words if not _PART.fullmatch(word) and AXIS_OF.get("".join(meanings(word))) != axis]
    is_a_bound = _words(heading)[0] == "min" or "(m)" in heading
    if is_a_bound or _ASIDE.search(" ".join(rest)) or (rest and not datum_in(heading)):
        return ""
    return axis if "degrees" in parts or len(parts) != 1 else f"{axis}{parts.pop()}"


def _grid_heading(heading: str) -> str:
    words = _words(heading)
    for axis, names in _GRID_AXES.items():
        own = [word for word in words if re.fullmatch(names, word)]
        if not own or (len(words) < 2 and len(own[0]) < 6) or _ASIDE.search(" ".join(words)):
            continue
        rest = [word for word in words if word not in own]
        says_grid = len(own[0]) > 6 or any(word.startswith(("utm", "mga", "amg", "coord")) for word in rest)
        if (says_grid and all(map(_OF_A_GRID.fullmatch, rest))) or datum_in(heading):
            # In "Easting (zone 12N)" the N is the zone's.
            return "northing" if axis == "easting" and "northing" in words else axis
    return ""


@lru_cache(maxsize=4096)
def datum_in(heading: str) -> str:
    """The heading, if it names a datum or a grid, as "Lat (NAD27)" does."""
    text = " ".join(_words(heading))
    return text if (usual_datum_in(text) or "epsg" in text or usual_grid_in(text)) and crs_named(text) else ""


def heading_of(name: str, axis: str) -> Heading:
    words = _words(name)
    letters = {letter for letter in meanings(" ".join(words)) if AXIS_OF.get(letter) == axis}
    if re.search(r"(?i)d\W*m\W*s\b", name) or "negative" in words:
        letters = set()
    if letters == {"O"} and re.search("(?i)l(?:ä|ae?)nge", name):
        letters = {"E"}
    unit = next((degrees for pattern, degrees in _UNITS.items() if re.search(pattern, " ".join(words))), 1.0)
    packing = re.search(r"(?i)(?<![a-z])d?(dd\.?mm(?:ss)?)(?![a-z])", name)
    return Heading(letters.pop() if len(letters) == 1 else "", unit, packing[1].lower() if packing else "")


def has_longitude_first(heading: str) -> bool:
    """For a column that has both, as "coordinates (lon, lat)" does."""
    return bool(re.search(r"(?:lon|lng).*lat|(?<![a-z])x\W*y(?![a-z])", fold(heading)))


def unclear_parts(header: Sequence[str], degrees: Collection[int]) -> list[int]:
    """The columns that look like parts of a position. Those that are understood must be blank in `header`.

    A heading such as "S" or "sign" is one only just after a column of `degrees`.
    """
    words = [() if _ASIDE.search(" ".join(own := _words(name))) else own for name in header]
    of_angles = [at for at, own in enumerate(words) if _axis(own)]
    # "Longitud" alone may be the specimen's length.
    has_latitude = any(_axis(words[at]) == LATITUDE for at in of_angles)
    is_part = [bool(_axis(own)) and any(map(_PART.fullmatch, own)) for own in words]
    return [
        at
        for at, own in enumerate(words)
        if (has_latitude and at in of_angles)
        or is_part[at]
        or any(word.startswith("hemis") for word in own[:1])
        or (at - 1 in degrees and _OF_A_SIGN.fullmatch("".join(own)))
    ]
