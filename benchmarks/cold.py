"""Accuracy of georeferencing with maps: cold, with no reference records, and warm, with the training rows.

Each corpus is scored with trees that were fitted without its region. A refusal is a miss.
"""

import argparse
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from fit_shipped_ranker import lesson_of

from relatum.core.evaluate.fit_ranker import Lesson, fit_trees
from relatum.core.evaluate.scores import Errors
from relatum.core.geodesy import distance_km
from relatum.core.jobs.georeference import georeference
from relatum.core.progress import SILENT
from relatum.core.records.rank.georeferencer import RankedGeoreferencer
from relatum.core.records.rank.trees import Trees, load_trees
from relatum.core.settings import BatchSettings
from relatum.core.specimens.options import ReadOptions
from relatum.core.specimens.whole import read_whole
from relatum.core.tables.record_set import Records
from relatum.core.tables.table import Row, Table

from corpora import MAIN, TWELVE, UNMAPPED, print_table, region_of, split, split_rows
from corpus_maps import KINDS, sources_of

SCORED_ROWS = 1500
USABLE_KM = 10
PROTOCOLS = ("cold", "warm")
HIDDEN = ("decimalLatitude", "decimalLongitude", "coordinateUncertaintyInMeters", "georeferenceProtocol",
          "georeferenceSources")  # fmt: skip
# Nine fits on all the lessons would take too long, so these scorers learn from fewer than the shipped one.
SCORER_QUESTIONS = 30_000


def held_out_trees(folder: Path | None) -> Callable[[str], Trees]:
    """Gives the trees for a region. The folder keeps them between runs."""
    lesson = cache(partial(lesson_of, folder=folder))

    @cache
    def without(region: str) -> Trees:
        path = folder and folder / f"without-{region}.json"
        if path and path.exists():
            return load_trees(path)
        lessons = [lesson(corpus) for corpus in TWELVE if region_of(corpus) != region]
        trees = fit_trees(Lesson.joined(lessons), SCORER_QUESTIONS)
        if path:
            trees.save(path)
        return trees

    return without


def georeferenced(corpus: str, scored: str, protocol: str, kinds: tuple[str, ...], trees: Trees) -> dict[str, list]:
    """The columns that the job gives for the scored rows."""
    rows = split_rows(corpus)[scored][:SCORED_ROWS]
    header = [column for column in rows[0] if column not in HIDDEN]
    table = Table(corpus, header, [Row(at, [row[column] for column in header]) for at, row in enumerate(rows, 2)])
    reference = Records.of(split(corpus, "train") if protocol == "warm" else [])
    sources, method = sources_of(corpus, kinds), partial(RankedGeoreferencer, trees=trees)
    run = georeference(read_whole(table, ReadOptions()), reference, sources, method, BatchSettings(), SILENT)
    output, results = run.tables["records"]
    columns: dict[str, list] = {column.name: [] for column in output.columns}
    for batch in output.batches(results, with_shapes=False):
        for cells, more in zip(columns.values(), batch.columns, strict=True):
            cells += more if isinstance(more, list) else more.tolist()
    return columns


def errors_of(corpus: str, scored: str, columns: dict[str, list]) -> Errors:
    latitude, longitude, radius_m = (np.array(columns[name], float) for name in HIDDEN[:3])
    truths = np.array([[row[name] for name in HIDDEN[:2]] for row in split_rows(corpus)[scored][:SCORED_ROWS]], float)
    return Errors(np.nan_to_num(distance_km(latitude, longitude, *truths.T), nan=np.inf), radius_m / 1000)


def usable(errors: Errors) -> float:
    return float(np.mean((errors.radii_km <= USABLE_KM) & (errors.km <= errors.radii_km)))


def line(corpus: str, errors: Errors) -> list[object]:
    shares = errors.share_within(10), len(errors.answered) / len(errors), errors.coverage(), usable(errors)
    median = f"{errors.median():.2f}" if np.isfinite(errors.median()) else "refused"
    return [corpus, len(errors), median, *(f"{share:.1%}" for share in shares), f"{errors.median_radius():.1f}"]


def report(protocol: str, errors: dict[str, Errors]) -> None:
    header = [protocol, "rows", "median km", "within 10 km", "answered", "inside", "usable", "median radius"]
    print_table(header, [line(*pair) for pair in errors.items()])
    if errors.keys() >= set(MAIN):
        medians = np.exp(np.mean([np.log(errors[corpus].median()) for corpus in MAIN]))
        shares = np.mean([usable(errors[corpus]) for corpus in MAIN])
        print(f"Main corpora: {shares:.1%} usable; geometric mean of the medians {medians:.2f} km.")
    if errors.keys() >= set(UNMAPPED):
        near = np.mean([errors[corpus].share_within(10) for corpus in UNMAPPED])
        print(f"South America and Silesia: {near:.1%} within 10 km.")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=("validation", "test"))
    parser.add_argument("--corpora", nargs="+", choices=TWELVE, default=TWELVE)
    parser.add_argument("--protocols", nargs="+", choices=PROTOCOLS, default=PROTOCOLS)
    parser.add_argument("--without", nargs="+", choices=KINDS, default=(), help="kinds of map to leave out")
    parser.add_argument("--keep", type=Path, help="a folder that keeps lessons and trees; empty it after a change")
    parser.add_argument("--shipped", action="store_true", help="use the shipped trees, which have seen every region")
    given = parser.parse_args()

    kinds, trees_for = tuple(kind for kind in KINDS if kind not in given.without), held_out_trees(given.keep)
    for protocol in given.protocols:
        errors = {}
        for corpus in given.corpora:
            trees = load_trees() if given.shipped else trees_for(region_of(corpus))
            errors[corpus] = errors_of(corpus, given.split, georeferenced(corpus, given.split, protocol, kinds, trees))
        report(protocol, errors)


if __name__ == "__main__":
    main()
