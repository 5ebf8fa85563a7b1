"""Fits text into a database's field, so that the database neither cuts it in silence nor rejects the row."""

import re
from collections.abc import Sequence

from ..tables.formula_guard import defused

_CUT = "..."
_LEAST_PART_BYTES = 40
# MySQL's "utf8" stops at three bytes a character.
_TOO_WIDE = re.compile("[\U00010000-\U0010ffff]")
_BREAKS = re.compile(r"[\s\x00-\x1f\x7f]+")
# PHP takes a backslash before a quotation mark for an escape, and reads on into the next cell.
_ESCAPE = re.compile(r'\\+(?="|$)')


def plain(text: str) -> str:
    """One line that any such database can hold, as the CSV file will have it."""
    return defused(_ESCAPE.sub("/", _TOO_WIDE.sub("\ufffd", _BREAKS.sub(" ", text).strip())))


def size(text: str) -> int:
    """In bytes, which is never less than in characters."""
    return len(text.encode())


def cut(text: str, most_bytes: int) -> str:
    """The text, or as many of its first words as fit, and dots."""
    if size(text) <= most_bytes:
        return text
    start = text.encode()[: max(most_bytes - len(_CUT), 0)].decode(errors="ignore")
    whole_words = start if text[len(start)] == " " else start.rpartition(" ")[0]
    return (whole_words if len(whole_words) > len(start) / 2 else start).rstrip(" ,;:.|") + _CUT


def cut_evenly(parts: Sequence[str], between: str, most_bytes: int, least_bytes: int = _LEAST_PART_BYTES) -> str:
    """Joins the parts. The longest give way first, so that a short warning outlasts a long quotation before it."""
    room, sizes = most_bytes - size(between) * (len(parts) - 1), sorted(map(size, parts))
    for done, part_bytes in enumerate(sizes):
        share = room // (len(sizes) - done)
        if part_bytes > share:
            return cut(between.join(cut(part, max(share, least_bytes)) for part in parts), most_bytes)
        room -= part_bytes
    return between.join(parts)
