"""Makes a large collection out of california: each copy gets new names and is moved elsewhere."""

import re
import string
from collections.abc import Iterator
from itertools import count, islice

from relatum.core.language.lexicon import english
from relatum.core.language.parser.word_classes import InName
from relatum.core.language.parser.words import vocabulary

from corpora import DATA, rows

_WORD = re.compile(r"(?<![&\w])[a-z]{4,}\b")
_CONSONANTS = "".join(letter for letter in string.ascii_lowercase if letter not in "aeiouy")
_DEGREES_APART = 15
_RECORDS = 73_837


def varied_specimens(most: int) -> Iterator[dict[str, str]]:
    source = rows(DATA / "california" / "specimens.csv")
    copies = (
        _varied(row, copy, "locality", "decimalLongitude") | {"occurrenceID": f"{row['occurrenceID']}-{copy}"}
        for copy in count()
        for row in source
    )
    return islice(copies, most)


def varied_gazetteer(records: int) -> Iterator[dict[str, str]]:
    source = rows(DATA / "california" / "gazetteer.csv")
    return (_varied(row, copy, "name", "longitude") for copy in range(-(-records // _RECORDS)) for row in source)


def _varied(row: dict[str, str], copy: int, text: str, longitude: str) -> dict[str, str]:
    cipher = str.maketrans(_CONSONANTS, _CONSONANTS[copy:] + _CONSONANTS[:copy])
    renamed = _WORD.sub(
        lambda word: word[0].translate(cipher) if vocabulary(english())[word[0]].name == InName.PROPER else word[0],
        row[text].lower(),
    )
    areas = {area: row[area].lower().translate(cipher) for area in ("stateProvince", "county") if area in row}
    return row | areas | {text: renamed, longitude: f"{float(row[longitude]) + _DEGREES_APART * copy:.6f}"}
