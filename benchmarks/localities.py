"""Accuracy of georeferencing descriptions.

Arguments: the split to score (test), and a ranker file to use in place of the shipped one.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from relatum.core.evaluate.locality_benchmark import Case, read_cases, run_cases
from relatum.core.evaluate.scores import Errors
from relatum.core.geography.index import Gazetteer
from relatum.core.progress import SILENT
from relatum.core.records.gazetteer_matching import GazetteerMatcher
from relatum.core.records.learn.knowledge import Knowledge
from relatum.core.records.rank.georeferencer import RankedGeoreferencer
from relatum.core.records.rank.trees import SHIPPED, load_trees
from relatum.standalone.transforms import to_wgs84

from corpora import ALL, DATA, entries, print_table, rows, split

PAPER_ROWS = 12_441
MOST = 3000


def cases(corpus: str, scored: str) -> Iterator[Case]:
    training, test = split(corpus, "train"), split(corpus, scored)
    yield Case("", corpus, training, test[:MOST])
    if corpus == "california":
        first = {row["occurrenceID"] for row in rows(DATA / corpus / "specimens.csv")[:PAPER_ROWS]}
        parts = ([replace(one, county="") for one in part if one.record_id in first] for part in (training, test))
        yield Case("", "california, first 12,441 rows, no county", *parts)


def score(corpus: str, scored: str, ranker_file: Path) -> dict[str, list[Errors]]:
    gazetteer, trees = Gazetteer(entries(corpus)), load_trees(ranker_file)
    results = {}
    for case in cases(corpus, scored):
        descriptions = read_cases([case], gazetteer, SILENT)
        scores = run_cases(
            [case],
            ["ranked", "gazetteer"],
            partial(Knowledge, gazetteer=gazetteer, descriptions=descriptions, transform=to_wgs84),
            lambda method, known: (
                RankedGeoreferencer(known, trees=trees) if method == "ranked" else GazetteerMatcher(known)
            ),
            SILENT,
        )
        results[case.label] = [one.errors for one in scores]
    return results


def line(label: str, ours: Errors, matching: Errors) -> list[object]:
    answered = ours.answered
    surest = answered.where(answered.radii_km <= np.quantile(answered.radii_km, 0.25))
    return [
        label, len(ours), f"{matching.median():.2f}", f"{ours.median():.2f}", f"{ours.share_within(1):.0%}",
        f"{ours.share_within(10):.0%}", f"{ours.misses() / len(ours):.1%}", f"{ours.coverage():.1%}",
        f"{ours.median_radius():.1f}", f"{ours.fixed_radius():.1f}", f"{1 - surest.share_within(25):.1%}",
    ]  # fmt: skip


if __name__ == "__main__":
    scored, ranker_file = (
        sys.argv[1] if len(sys.argv) > 1 else "test",
        Path(sys.argv[2]) if len(sys.argv) > 2 else SHIPPED,
    )
    results = {
        label: errors for corpus in sys.argv[3:] or ALL for label, errors in score(corpus, scored, ranker_file).items()
    }
    whole = [errors for label, errors in results.items() if label in ALL]
    results["pooled"] = [Errors.pooled(list(parts)) for parts in zip(*whole, strict=True)]
    header = [
        scored,
        "rows",
        "gazetteer matching",
        "median km",
        "within 1 km",
        "within 10 km",
        "refused",
        "inside radius",
    ]
    print_table(
        [*header, "median radius", "fixed radius", "surest quarter over 25 km"],
        [line(label, *pair) for label, pair in results.items()],
    )
