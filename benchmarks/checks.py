"""Plants sign, swap and whole-degree errors, and sees how many are flagged and repaired.

Arguments: the split to score (test), corpora.
"""

import random
import sys

import numpy as np

from relatum.core.bulk import collection_paused
from relatum.core.gazetteer.index import Gazetteer
from relatum.core.pipeline.check_records import check_table
from relatum.core.pipeline.whole_tables import read_whole
from relatum.core.progress import SILENT
from relatum.core.records.specimens import ReadOptions
from relatum.core.records.table import Row, Table

from corpora import ALL, DATA, entries, print_table, rows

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
    records, chance = rows(DATA / corpus / "specimens.csv")[:MOST_ROWS], random.Random(1)
    chosen = [at for at, row in enumerate(records) if row["split"] == scored]
    planted, untouched = chosen[::3], chosen[1::3] + chosen[2::3]
    truths = {at: (float(records[at]["decimalLatitude"]), float(records[at]["decimalLongitude"])) for at in planted}
    for number, at in enumerate(planted):
        records[at]["decimalLatitude"], records[at]["decimalLongitude"] = map(
            str, spoil(*truths[at], number % 3, chance)
        )
    table = Table(corpus, list(records[0]), [Row(at, list(row.values())) for at, row in enumerate(records)])
    checked = check_table(
        read_whole(table, ReadOptions(), SILENT), Gazetteer(entries(corpus)), None, None, DEFAULT_THRESHOLD, SILENT
    )
    suspicion = np.array([row.check.suspicion if row.check else 0 for row in checked])
    flagged = [at for at in planted if suspicion[at] > np.quantile(suspicion[untouched], 0.95)]
    proposals = [(check.proposal.latitude, check.proposal.longitude) for at in flagged if (check := checked[at].check)]
    is_repaired = np.abs(np.array(proposals, dtype=float) - [truths[at] for at in flagged]).max(axis=1) < 1e-4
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
    with collection_paused():
        print_table(
            header, [score(corpus, sys.argv[1] if len(sys.argv) > 1 else "test") for corpus in sys.argv[2:] or ALL]
        )
