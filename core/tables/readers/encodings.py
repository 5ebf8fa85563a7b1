"""Turns a file's bytes into text, or refuses where the result is not text as people write it."""

import re
from itertools import islice

from charset_normalizer import CharsetMatch, from_bytes

from ...errors import RelatumError

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1250"]
# What Polish, Czech and Hungarian look like when they are read as Windows-1252, and no western language does.
_MISREAD = re.compile(r"[a-z][³¹¿][a-z]|(?<!\w)[£¯][a-zó]{2}|[øèìù][áíýšž]|[šž][èìù]|È[aeio]|[a-z]õ\b")
# What any other encoding looks like.
_GARBLED = re.compile(
    r"""[^\x00-\x7f\xa0]{4}                              # another alphabet
    | [a-z][ŠŽŸŤŹ] | [A-Z][ŽŸŤŹŠ][a-z]{2}                # a capital inside a word
    | [A-Za-z][‡ˆ‰‹›™ƒ§¤¢¡‚„”]+[a-z] | [a-z][‡¤‚]         # a sign inside one
    | \d[¡ø] | –[—’] | [a-z][–—’][aon]s?(?![\w’'])       # the degrees, ñ, ó and í of Mac Roman and DOS
    | [ÃÂ][\xa1-\xbf]                                    # UTF-8 among other text
    """,
    re.VERBOSE,
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_SAMPLE = 2000
# A large collection has a few cells that were garbled long ago.
_MOST_GARBLED = 0.25


def decode(name: str, content: bytes, encoding: str = "") -> str:
    readings = from_bytes(content, cp_isolation=[encoding] if encoding else _ENCODINGS, threshold=1.0)
    best = min(readings, key=_unlikeliness, default=None)
    if best is None or (not encoding and not best.encoding.startswith("utf") and _is_garbled(str(best))):
        raise RelatumError(f"{name} is not text in UTF-8, UTF-16, or Windows-1252 or -1250. Save it as CSV in UTF-8.")
    return str(best)


def _unlikeliness(reading: CharsetMatch) -> tuple[bool, bool, bool]:
    """The library's own choice goes by the language, which labels are too terse to show: it makes Peña into Peńa."""
    is_unicode = reading.encoding.startswith("utf")
    is_misread = not is_unicode and bool(_MISREAD.search(str(reading)))
    return not is_unicode, is_misread, "cp1252" not in reading.could_be_from_charset


def _is_garbled(text: str) -> bool:
    spots = [text[max(run.start() - 1, 0) : run.end() + 3] for run in islice(_NOT_ASCII.finditer(text), _SAMPLE)]
    return sum(bool(_GARBLED.search(spot)) for spot in spots) > _MOST_GARBLED * len(spots)
