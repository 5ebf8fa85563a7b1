"""The names of countries, states and counties, however they are written."""

import re
from collections import defaultdict
from configparser import ConfigParser
from functools import cache

from ..folding import fold
from ..resources import RESOURCES

_LEVEL_WORDS = re.compile(
    r"\b(county|counties|co|cnty|parish|land district|district|dist|province|state|region"
    r"|municipio|mpio|edo|of|de|the)\b"
)
_SHORT_WORDS = {"st": "saint", "ste": "sainte", "sta": "santa", "mt": "mount", "n": "north", "s": "south"}


@cache
def area_key(name: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", fold(name)))
    words = _LEVEL_WORDS.sub("", words).strip() or words
    if len(words) <= 3 or all(len(word) == 1 for word in words.split()):
        return words.replace(" ", "")
    return " ".join(_SHORT_WORDS.get(word, word) for word in words.split())


@cache
def aliases(level: str) -> dict[str, list[str]]:
    """What each abbreviation, or other name, may stand for."""
    listed = ConfigParser()
    listed.read(RESOURCES / "areas.ini", encoding="utf-8")
    found = defaultdict(list)
    for name, others in listed[level].items() if level in listed else ():
        for key in dict.fromkeys(map(area_key, others.split(","))):
            found[key].append(name)
    return found


@cache
def well_known_areas() -> frozenset[str]:
    return frozenset(name for level in ("country", "state") for names in aliases(level).values() for name in names)
