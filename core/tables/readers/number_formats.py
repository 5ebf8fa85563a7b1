"""Gives a workbook's number, date or time the text that its format shows. Nothing that it holds is rounded away."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ..table import written_text

_PIECE = re.compile(r'(?i)"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+(?:\.0+)?|.')
_CODE = re.compile(r"(?i)[0#?.,%/@]|\[(?:[<>=].*|h+|m+|s+)\]|am/pm|a/p|e[+-]|[ymdhs][ymdhs.0]*")
_DIGITS = ("0", "#", "?")
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}


class Part(NamedTuple):
    """A piece of a format: a code that stands for something of the value, or else fixed text."""

    code: str = ""
    text: str = ""


@lru_cache(maxsize=1000)
def _sections(number_format: str) -> list[list[Part]]:
    """The formats for positive numbers, negative ones and zero, without colours, languages and padding."""
    sections: list[list[Part]] = [[]]
    for piece in _PIECE.findall(number_format):
        if piece == ";":
            sections.append([])
        elif piece.lower() == "general":
            sections[-1].append(Part("0"))
        elif _CODE.fullmatch(piece):
            sections[-1].append(Part(piece.lower()))
        elif piece[0] not in "_*[":
            sections[-1].append(Part(text=piece[1:] if piece[0] == "\\" else piece.strip('"')))
    return sections


def shown_number(value: float, number_format: str) -> str:
    """With the zeros and fixed words of a format such as 00000, 0000-000 or "CHR "000000, but no thousands mark."""
    if number_format == "General":
        return written_text(value)
    sections = _sections(number_format)
    parts, sign = sections[0], "-" * (value < 0)
    # A sign may be shown by a letter such as S. One that is shown only by colour or brackets stays a minus.
    if sign and sections[1:] and any(re.search(r"-|[^\W\d]", part.text) for part in set(sections[1]) - set(parts)):
        parts, sign = sections[1], ""
    codes = [part.code for part in parts]
    if not set(codes) & set(_DIGITS) or not set(codes) <= {*_DIGITS, ".", ",", "%", ""}:
        return written_text(value)
    number = Decimal(written_text(abs(value))).scaleb(2 * codes.count("%"))
    whole, _, fraction = format(number, "f").partition(".")
    last = max(at for at, code in enumerate(codes) if code in (*_DIGITS, "."))
    point = codes.index(".") if "." in codes else last + 1
    fraction = fraction.ljust(codes[point:].count("0"), "0")
    after = "".join("%" if part.code == "%" else part.text for part in parts[point:])
    return f"{sign}{_filled(parts[:point], whole)}{'.' * bool(fraction)}{fraction}{after}".strip()


def _filled(parts: list[Part], digits: str) -> str:
    """Puts the digits in their places from the right. The first place takes all that are left."""
    places = [at for at, part in enumerate(parts) if part.code in _DIGITS]
    texts = [part.text for part in parts]
    for at in reversed(places):
        texts[at], digits = digits[-1:] or "0" * (parts[at].code == "0"), digits[:-1]
    texts.insert(places[0] if places else len(texts), digits)
    return "".join(texts)


def shown_date(value: date, number_format: str) -> str:
    """As 2001-02-03. A month or year that was typed by itself is stored as its first day, which is left out."""
    if isinstance(value, datetime) and value.time() != time():
        return value.isoformat()
    text, units = value.isoformat()[:10], {part.code[:1] for part in _sections(number_format)[0]}
    if "y" not in units or "d" in units or value.day != 1:
        return text
    return text[:7] if "m" in units or value.month != 1 else text[:4]


def shown_time(value: time | timedelta, number_format: str) -> str:
    """Hours, minutes and seconds, which with a format such as [h]"°"mm"'"ss are the degrees of a coordinate."""
    span = value if isinstance(value, timedelta) else datetime.combine(date.min, value) - datetime.min
    left, texts = Decimal(written_text(abs(span.total_seconds()))), ["-" * (span < timedelta())]
    for code, text in _sections(number_format)[0]:
        unit = code.strip("[]").partition(".")[0]
        if not code:
            texts.append(text)
        elif unit[:1] not in _SECONDS_IN:
            return str(value)
        elif unit[0] == "s":
            whole, _, fraction = str(left).partition(".")
            fraction, left = fraction.ljust(code.count("0"), "0"), Decimal()
            texts.append(whole.zfill(len(unit)) + "." * bool(fraction) + fraction)
        else:
            count, left = divmod(left, _SECONDS_IN[unit[0]])
            texts.append(str(count).zfill(len(unit)))
    return str(value) if left else "".join(texts)
