"""The words of resources/cell-words.ini, for building patterns."""

import re
from configparser import ConfigParser

from ..resources import RESOURCES


def cell_words(section: str) -> dict[str, list[str]]:
    """Each key of a section, with its words and phrases."""
    file = ConfigParser()
    file.read(RESOURCES / "cell-words.ini", encoding="utf-8")
    return {key: [phrase.strip() for phrase in line.split(",")] for key, line in file[section].items()}


def any_of(phrases: list[str]) -> str:
    """A pattern for any of the phrases, the longest first, up to the end of a word."""
    patterns = (r"\W{1,3}".join(map(re.escape, one.split())) for one in sorted(phrases, key=len, reverse=True))
    return f"(?:{'|'.join(patterns)})(?![a-z])"
