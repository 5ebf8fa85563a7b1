"""Text without the differences that never tell two names apart."""

import re
import unicodedata

_MARKS = re.compile(r"[\u0300-\u036f'’‘`´ʻʼ]")


def fold(text: str) -> str:
    """Lower case, with no accents or apostrophes."""
    if text.isascii():
        return text.lower().replace("'", "").replace("`", "")
    quickly = text.encode("latin-1", "replace").translate(_PLAIN_LETTERS)
    return _fold_any(text) if b"?" in quickly else quickly.decode("ascii")


def composed(text: str) -> str:
    """With each accented letter as one character, where it was a letter followed by its accent."""
    return unicodedata.normalize("NFC", text)


def _fold_any(text: str) -> str:
    # Apostrophes go first, because the acute one decomposes into a space.
    return _MARKS.sub("", unicodedata.normalize("NFKD", _MARKS.sub("", text).casefold()))


# Most accented letters in labels are in Latin-1 and fold to one plain letter. A "?" stands for any other character.
_PLAIN_LETTERS = bytes(
    ord(folded) if len(folded) == 1 and folded.isascii() else ord("?")
    for folded in map(_fold_any, map(chr, range(256)))
)
