"""Text without the differences that never tell two names apart."""

import re
import unicodedata

_MARKS = re.compile(r"[\u0300-\u036f'’‘`´ʻʼ]")


def fold(text: str) -> str:
    """Lower case, with no accents or apostrophes."""
    if text.isascii():
        return text.lower().replace("'", "").replace("`", "")
    # Apostrophes go first, because the acute one decomposes into a space.
    return _MARKS.sub("", unicodedata.normalize("NFKD", _MARKS.sub("", text).casefold()))
