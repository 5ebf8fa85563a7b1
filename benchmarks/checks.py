"""Plants sign, swap and whole-degree errors, and sees how many are flagged and repaired.

Arguments: the split to score (test), corpora.
"""

import random
import sys

import numpy as np

from relatum.core.geography.index import Gazetteer
from relatum.core.progress import SILENT
from relatum.core.records.check.checking import findings
from relatum.core.tables.record_set import Records

from corpora import ALL, DATA, entries, print_table, rows, specimens

MOST_ROWS = 20_000
DEFAULT_THRESHOLD = 0.5


def spoil(latitude: float, longitude: float, kind: int, chance: random.Random) -> tuple[float, float]:
    step = chance.choice([-1, 1])
    return chance.choice(
        [
            [(-latitude, longitude), (latitude, -longitude)],
            [(longitude, latitude)],
            [(latitude + step, longitude), (latitude, longitude + step)],
        ][kind]
    )


def score(corpus: str, scored: str) -> list[str]:
    """A third of the scored split's rows are spoilt. The rest of that split are the untouched ones."""
    firsts, chance = rows(DATA / corpus / "specimens.csv")[:MOST_ROWS], random.Random(1)
    usable = {specimen.record_id: specimen for specimen in specimens(corpus)}
    firsts = [row for row in firsts if row["occurrenceID"] in usable]
    records = Records.of([usable[row["occurrenceID"]] for row in firsts])
    chosen = np.flatnonzero([row["split"] == scored for row in firsts])
    planted, untouched = chosen[::3], np.r_[chosen[1::3], chosen[2::3]]
    truths = np.column_stack([records.latitude, records.longitude])
    for number, key in enumerate(planted):
        latitude, longitude = truths[key]
        records.latitude[key], records.longitude[key] = spoil(latitude, longitude, number % 3, chance)

    everything, evidence = np.arange(len(records)), np.flatnonzero(np.abs(records.latitude) <= 90)
    found = findings(records, everything, evidence, Gazetteer(entries(corpus)), DEFAULT_THRESHOLD, SILENT)
    suspicion = found.suspicion
    flagged = planted[suspicion[planted] > np.quantile(suspicion[untouched], 0.95)]
    is_repaired = np.abs(np.column_stack([found.latitude, found.longitude]) - truths)[flagged].max(axis=1) < 1e-4
    by_default = [np.mean(suspicion[part] >= DEFAULT_THRESHOLD) for part in (planted, untouched)]
    return [
        corpus,
        str(len(planted)),
        *(f"{share:.1%}" for share in (len(flagged) / len(planted), is_repaired.mean(), *by_default)),
    ]


if __name__ == "__main__":
    header = [
        "",
        "planted",
        "flagged when 5% of untouched rows are",
        "of those, repaired",
        "flagged by default",
        "untouched flagged by default",
    ]
    print_table(header, [score(corpus, sys.argv[1] if len(sys.argv) > 1 else "test") for corpus in sys.argv[2:] or ALL])
