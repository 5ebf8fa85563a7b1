"""Refits resources/ranker.json on the training rows of all the corpora: cold, sparse and warm, with maps and without.

Optional argument: a folder that keeps each corpus's lessons between runs. Empty it when the engine changes.
"""

import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from relatum.core.evaluate.fit_ranker import Lesson, fit_trees, lessons_from
from relatum.core.geography.index import Gazetteer
from relatum.core.records.learn.descriptions import read_all
from relatum.core.records.learn.knowledge import Knowledge
from relatum.core.records.rank.trees import SHIPPED
from relatum.core.tables.record_set import Records, Specimen, Texts

from corpora import ALL, TWELVE, entries, split
from corpus_maps import sources_of

MOST_ROWS = {"brazil-east": 9000, "bolivia": 6000}
"""Of corpora that would otherwise take long for what they teach."""
THIN = (40, 150, 500)


class Setting(NamedTuple):
    reference: list[Specimen]
    asked: list[Specimen]
    has_maps: bool = False
    has_gazetteer: bool = True


def settings(corpus: str, rows: list[Specimen]) -> Iterator[Setting]:
    """As rich and as poor as users' data can be."""
    fifth = min(len(rows) // 5, 6000)
    for fold in range({"california": 2, "mexico": 4, "bolivia": 3}.get(corpus, 5 if corpus in ALL else 2)):
        others = rows[: fold * fifth] + rows[(fold + 1) * fifth :]
        yield Setting(others, rows[fold * fifth : (fold + 1) * fifth], has_maps=fold % 4 == 1)

    def without_counties(some: list[Specimen]) -> list[Specimen]:
        return [replace(row, county="", municipality="") for row in some]

    def without_areas(some: list[Specimen]) -> list[Specimen]:
        return [replace(row, state="") for row in without_counties(some)]

    most = 6000 if corpus == "california" else 3000
    yield Setting(without_counties(rows[: len(rows) // 5]), without_counties(rows[-min(fifth, most // 2) :]))
    # A review starts with a few verified records, whose nearest likeness to a label is seldom its place.
    for at, count in enumerate(THIN):
        yield Setting(rows[:count], rows[max(THIN) :][at :: len(THIN)][:900], has_maps=True)
    yield Setting(rows[: min(2 * fifth, 4000)], rows[-400:], has_gazetteer=False)
    yield Setting([], rows[:most] + without_counties(rows[-400:]), has_maps=True)
    yield Setting([], rows[-800:] + without_areas(rows[:700]))


def lessons(corpus: str) -> Iterator[Lesson]:
    rows = split(corpus, "train")
    random.Random(1).shuffle(rows)
    rows = rows[: MOST_ROWS.get(corpus)]
    # California's list of names comes with its maps.
    sources = sources_of(corpus).on_the_map(Records.of(rows))
    plain, mapped, maps = Gazetteer(entries(corpus)), Gazetteer(sources.entries), sources.maps
    descriptions = read_all([Texts.of(row.description for row in rows)], mapped)
    for reference, asked, has_maps, has_gazetteer in settings(corpus, rows):
        gazetteer = mapped if has_maps else plain if has_gazetteer else Gazetteer()
        knowledge = Knowledge(Records.of(reference), gazetteer, descriptions, maps=maps if has_maps else None)
        yield from lessons_from(Records.of(asked), knowledge)


def lesson_of(corpus: str, folder: Path | None) -> Lesson:
    """All that a corpus teaches, from the folder if it is kept there."""
    if folder and (folder / f"{corpus}.npz").exists():
        return Lesson(**np.load(folder / f"{corpus}.npz"))
    lesson = Lesson.joined(list(lessons(corpus)))
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(folder / corpus, **lesson._asdict())
    return lesson


if __name__ == "__main__":
    kept_in = Path(sys.argv[1]) if len(sys.argv) > 1 else None
    fit_trees(Lesson.joined([lesson_of(corpus, kept_in) for corpus in TWELVE])).save(SHIPPED)
