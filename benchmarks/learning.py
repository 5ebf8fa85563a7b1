"""What the dock learns from each decision, and how long it takes over one label.

A corpus is georeferenced cold, with its maps. The first rows of the queue are then placed at their true positions and
accepted, one at a time, and the waiting rows are worked out again after each, as the dock does.
"""

import argparse
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from cold import HIDDEN, USABLE_KM

from relatum.core.geodesy import distance_km
from relatum.core.jobs.georeference import georeference
from relatum.core.jobs.live import LiveGeoreferencer
from relatum.core.progress import SILENT
from relatum.core.records.rank.georeferencer import RankedGeoreferencer
from relatum.core.records.rank.trees import load_trees
from relatum.core.review.decisions import ACCEPTED
from relatum.core.review.files.result_file import SavedResult
from relatum.core.review.learning_session import LearningSession
from relatum.core.settings import BatchSettings
from relatum.core.specimens.options import ReadOptions
from relatum.core.specimens.whole import read_whole
from relatum.core.tables.record_set import Records
from relatum.core.tables.table import Row, Table

from corpora import DATA, TWELVE, print_table, rows, split
from corpus_maps import sources_of

DECISIONS = 100
LABELS = 50
RADIUS_KM = 0.5


class Desk:
    """A result under review, with no window."""

    def __init__(self, corpus: str, specimens: list[dict[str, str]], trees: Path | None, folder: Path) -> None:
        self.truths = {row["occurrenceID"]: [float(row[name]) for name in HIDDEN[:2]] for row in specimens}
        header = [column for column in specimens[0] if column not in HIDDEN]
        cells = [Row(at, [row[column] for column in header]) for at, row in enumerate(specimens, 2)]
        table, sources = read_whole(Table(corpus, header, cells), ReadOptions()), sources_of(corpus)
        method = partial(RankedGeoreferencer, trees=load_trees(trees) if trees else load_trees())
        run = georeference(table, Records.of([]), sources, method, BatchSettings(), SILENT)
        run.save_for_review(folder / "result.gpkg", SILENT)
        self.session = LearningSession(SavedResult(folder / "result.gpkg"), folder / "decisions.gpkg", "benchmark")
        started = time.perf_counter()
        self.live = LiveGeoreferencer(
            self.session.facts, sources, method, BatchSettings(), self.session.taught(ReadOptions())
        )
        self.loading_s = time.perf_counter() - started
        self.members = {id_: [one.record_id for one in own] for id_, own in self.session.facts.all_labels().items()}

    def learn(self) -> None:
        for reworked in self.live.teach(self.session.taught(ReadOptions())):
            self.session.take(reworked)

    def decide(self, id_: str) -> None:
        latitude, longitude = self.truths[self.members[id_][0]]
        self.session.move(id_, latitude, longitude, RADIUS_KM)
        self.session.decide([id_], ACCEPTED)
        self.learn()

    def correct(self, id_: str, text: str) -> None:
        self.session.correct_reading(id_, text)
        self.learn()

    def errors_km(self, ids: Iterable[str]) -> np.ndarray:
        """Of each record of these groups, as the queue shows it. Rows of the error and the radius; NaN if refused."""
        items = [(self.session.items[id_], record) for id_ in ids for record in self.members[id_]]
        shown = np.array([(item.latitude, item.longitude, item.radius_km) for item, _ in items], float)
        truths = np.array([self.truths[record] for _, record in items])
        return np.array([distance_km(*shown.T[:2], *truths.T), shown[:, 2]])


def milliseconds(steps: Iterable[Callable[[], object]], clock: Callable[[], float]) -> str:
    """The median, and the slowest tenth."""
    times = []
    for step in steps:
        started = clock()
        step()
        times.append(1000 * (clock() - started))
    return "{:.0f} ({:.0f})".format(*np.percentile(times, [50, 90]))


def measured(corpus: str, desk: Desk, clock: Callable[[], float]) -> list[object]:
    queue = sorted(desk.session.items, key=lambda id_: desk.session.items[id_].rank)
    decided, others = queue[:DECISIONS], queue[DECISIONS:]
    before, _ = desk.errors_km(others)
    learning = milliseconds((partial(desk.decide, id_) for id_ in decided), clock)
    after, radii = desk.errors_km(others)
    was_near, is_near = before <= USABLE_KM, after <= USABLE_KM
    is_reworked = ~np.isnan(after) & (after != before)

    # Descriptions of another corpus, so that neither the run nor the dock has read them.
    labels = split("california" if corpus != "california" else "california-birds", "train")[-2 * LABELS :]
    answering = milliseconds(
        (partial(desk.live.answer, replace(one, latitude=np.nan)) for one in labels[:LABELS]), clock
    )
    pairs = zip(others, labels[LABELS:], strict=False)
    correcting = milliseconds((partial(desk.correct, id_, one.description) for id_, one in pairs), clock)
    return [
        corpus,
        len(desk.truths),
        f"{(is_near.sum() - was_near.sum()) / DECISIONS:.2f}",
        f"+{np.sum(is_near & ~was_near)}, -{np.sum(was_near & ~is_near)}",
        f"{was_near.mean():.1%} to {is_near.mean():.1%}",
        f"{np.mean((after <= radii)[is_reworked]):.1%}",
        f"{desk.loading_s:.1f}",
        learning,
        answering,
        correcting,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=TWELVE, default=["california-full"])
    parser.add_argument("--design", type=int, metavar="ROWS", help="use at most so many rows, and no test rows")
    parser.add_argument("--trees", type=Path, help="in the place of the shipped trees, such as cold.py keeps")
    parser.add_argument("--cpu", action="store_true", help="give processor time, for a machine that is busy")
    given = parser.parse_args()

    lines = []
    for corpus in given.corpora:
        specimens = rows(DATA / corpus / "specimens.csv")
        if given.design:
            specimens = [row for row in specimens if row["split"] != "test"][: given.design]
        with TemporaryDirectory() as folder:
            desk = Desk(corpus, specimens, given.trees, Path(folder))
            lines.append(measured(corpus, desk, time.process_time if given.cpu else time.perf_counter))
    header = ["corpus", "rows", "gained a decision", "gained, lost", "within 10 km", "reworked and inside", "load s"]
    print_table([*header, "learning ms", "one label ms", "corrected reading ms"], lines)


if __name__ == "__main__":
    main()
