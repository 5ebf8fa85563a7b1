"""Keeps text from running as a formula when a CSV file is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"\s*[=+@-]")
# A number, with either decimal mark, or a lone sign.
_HARMLESS = re.compile(r"\s*(?:[+-]?\d*[.,]?\d+(?:[eE][+-]?\d+)?|[+-]+)\s*")


def defused(text: str) -> str:
    """The text with an apostrophe before it, if it needs one. Text that has one already needs no other."""
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def restored(text: str) -> str:
    """The text as it reads without that apostrophe."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text
