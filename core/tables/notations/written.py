"""What every notation's reader is given, and what it gives back."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ...folding import fold
from ..datums import WGS84, crs_named, is_datums_name, usual_datum_in
from ..table import Transform

Position = tuple[float, float]
MONTH = r"(?:jan|ene|f[eé][bv]|m[aä][riy]|a[pbv]r|ju[nli]|aug|ago|ao[uû]|se[pt]|o[cku]t|nov|d[eéi][cz])"

# One character for one, so that a match's place is the same in the text as it was written.
_MARKS = {"°": "º˚§⁰∘\ufffd", "'": "’′´`‘ʹʼ", '"': "”″“¨ʺ", "-": "−–—‐‑", " ": "\t\n\r\u00a0\u2009\u202f"}
_MARKS |= {",": "，、", ";": "；", ":": "：", "(": "（", ")": "）"}
# A pattern that ignores case takes these for plain letters.
_MARKS |= {"s": "ſ", "I": "İ", "i": "ı", "K": "\u212a"}
_PLAIN_MARKS = str.maketrans({other: plain for plain, others in _MARKS.items() for other in others})
# Marks that were saved in one encoding and read in another. Spaces make up the length.
_GARBLED = {"Â°": " °", "Âº": " °", "¡": "°", "ø": "°", "â€²": "'  ", "â€™": "'  ", "â€³": '"  '}
_GARBLED_MARK = re.compile(rf"(?<=\d)(?:{'|'.join(_GARBLED)})(?![a-z]|\. ?L)")
_DATUM_WORDS = r"(?:[^\W_][\w-]* ?){1,4}"
# "Tokyo" may be a place, so such a name needs the word "datum". One with a year, or initials, may just follow.
_BESIDE_THE_WORD = re.compile(rf"(?i)\bdatum\b[ :=]*({_DATUM_WORDS})")
_BEFORE_THE_WORD = re.compile(r"(?i)\b((?:[^\W_]+ ){0,2}[^\W_]+)[ -]datum\b")
_JUST_AFTER = re.compile(r"[ ,;.(\[]{0,4}((?:[^\W\d_]+[ :-]?){1,4}\d\d+|[A-Z]{3,8}(?= ?(?:[)\].,;]|$)))")
_DATUM_REACH = 90
_GRID_COUNTRIES = {
    "NZ": r"zealand|zeland|aotearoa|^nzl?$",
    "GB": r"united kingdom|britain|england|scotland|^wales|northern ireland|isle of man|^(?:gbr?|u\.?k\.?|im)$",
    "IE": r"ireland|^eire$|^ie$|^irl$",
    "FR": r"^(?:france|fra?)$",
    "DE": r"germany|deutschland|^deu?$",
    "CH": r"switzerland|schweiz|suisse|^che?$",
}


def with_plain_marks(text: str) -> str:
    return _GARBLED_MARK.sub(lambda mark: _GARBLED[mark[0]], text).translate(_PLAIN_MARKS)


@lru_cache(maxsize=1024)
def grid_country(name: str) -> str:
    """The code of a country whose own grids are read, "other" for any other, and "" for none."""
    plain = fold(name).strip()
    return next((code for code, names in _GRID_COUNTRIES.items() if re.search(names, plain)), plain and "other")


class Written(NamedTuple):
    """A position that was found in some text."""

    start: int
    end: int
    positions: list[Position]
    """In WGS 84. Several where a zone, sign or map series is left open; none where it could not be read."""
    precision_km: float = 0.0
    needs_support: bool = False
    """True where only the rest of the record can tell whether, or how, to read it. Otherwise the first is meant."""
    is_plain: bool = True
    """False where it may be no position at all, such as a catalogue number."""
    is_square: bool = False
    """Whether it names a square of a grid, which the precision then spans."""


@dataclass(frozen=True)
class Context:
    """What is known besides the text."""

    transform: Transform | None
    country: str = ""
    """As `grid_country` gives it."""
    year: int | None = None
    datum: str = ""
    """For text that names none itself."""
    is_cell: bool = False
    """Whether the text is known to be a position, as in a column of coordinates."""
    longitude_first: bool = False

    def datum_beside(self, text: str, start: int, end: int) -> str:
        """The words that name the datum of the position at that place."""
        before, after = text[max(start - _DATUM_REACH, 0) : start], text[end : end + _DATUM_REACH]
        for near in (after, text[start:end], before):
            if usual_datum_in(near) and crs_named(near):
                return near
        if (name := _JUST_AFTER.match(after)) and is_datums_name(name[1]):
            return name[1]
        named = [pattern.search(near) for near in (after, before) for pattern in (_BESIDE_THE_WORD, _BEFORE_THE_WORD)]
        return next((match[1] for match in named if match and crs_named(match[1])), self.datum)

    def from_degrees(self, datum: str, latitude: float, longitude: float) -> Position:
        crs = crs_named(datum) or WGS84
        shifted = self.transform(crs, longitude, latitude, True) if self.transform and crs != WGS84 else None
        return shifted or (latitude, longitude)

    def from_grid(self, crs: str, east: float, north: float) -> list[Position]:
        """The position, or nothing if the system cannot place it."""
        position = self.transform(crs, east, north, False) if self.transform and crs else None
        return [position] if position and abs(position[0]) <= 90 and abs(position[1]) <= 180 else []
