"""What collections write in a cell to say that they have nothing to put there."""

import re

from ..folding import fold
from .cell_words import any_of, cell_words

_LONGEST = 70
_WORDS = cell_words("placeholders")
_ANY = {key: any_of(phrases) + r"\W*" for key, phrases in _WORDS.items()}
_SUBJECT = f"(?:{_ANY['precise']})*(?:{_ANY['subject']})+(?:{_ANY['precise']})?"
_PLACEHOLDER = re.compile(
    rf"""\W*(?:
      (?:{_SUBJECT})? (?:{_ANY["unknown"]} | {_ANY["not"]}{_ANY["given"]}) (?:{_SUBJECT})?
    | {_ANY["without"]} {_SUBJECT} (?:{_ANY["given"]})?
    | {_ANY["as written"]}
    )?""",
    re.VERBOSE,
)
_OPENINGS = frozenset(phrase[:3] for phrases in _WORDS.values() for phrase in phrases)


def is_placeholder(text: str) -> bool:
    """True for "[no data]", "unknown", "sem informação" and their like, and for a cell with no letter or digit."""
    if len(text) > _LONGEST:
        return False
    # Most descriptions are told from a placeholder by their first letters, which is far quicker.
    opening = text[:3].lower()
    if opening[:1].isdigit() or (opening.isalpha() and opening.isascii() and opening not in _OPENINGS):
        return False
    return bool(_PLACEHOLDER.fullmatch(fold(text).replace("_", " ")))
