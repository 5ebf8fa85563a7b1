"""Makes a large collection out of california: each copy gets new names and is moved elsewhere."""

import csv
import re
import string
from pathlib import Path

from relatum.core.text.tokens import VOCABULARY

from corpora import DATA, rows

_WORD = re.compile(r"(?<![&\w])[a-z]{4,}\b")
_CONSONANTS = "".join(letter for letter in string.ascii_lowercase if letter not in "aeiouy")


def write_varied(path: Path, count: int) -> None:
    source = rows(DATA / "california" / "specimens.csv")
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(source[0]))
        writer.writeheader()
        for number in range(count):
            copy, row = divmod(number, len(source))
            writer.writerow(_varied(source[row], copy) if copy else source[row])


def _varied(row: dict[str, str], copy: int) -> dict[str, str]:
    cipher = str.maketrans(_CONSONANTS, _CONSONANTS[copy:] + _CONSONANTS[:copy])
    locality = _WORD.sub(
        lambda word: word[0].translate(cipher) if VOCABULARY[word[0]].name == "w" else word[0], row["locality"]
    )
    return row | {
        "occurrenceID": f"{row['occurrenceID']}-{copy}",
        "locality": locality,
        "decimalLongitude": f"{float(row['decimalLongitude']) + 15 * copy:.6f}",
        "stateProvince": row["stateProvince"].translate(cipher),
        "county": row["county"].translate(cipher),
    }
