"""Plants sign, swap and whole-degree errors, and sees how many are flagged and repaired."""

import argparse
import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from relatum.core.geography.index import Gazetteer
from relatum.core.jobs.sources import Sources
from relatum.core.progress import SILENT
from relatum.core.records.check.checking import Findings, findings
from relatum.core.settings import CHECK_THRESHOLD
from relatum.core.tables.record_set import Records

from corpora import ALL, DATA, entries, print_table, rows, specimens
from corpus_maps import sources_of

MOST_ROWS = 20_000
SETTINGS = {
    "none": "No maps, as in the command without QGIS",
    "world": "QGIS's world map alone",
    "all": "The world map, and the corpus's own roads, waterways, areas and elevation",
}
HEADER = ("", "planted", "flagged when 5% of untouched rows are", "of those, repaired", "flagged by default",
          "untouched flagged by default")  # fmt: skip


class Trial(NamedTuple):
    records: Records
    truths: np.ndarray
    planted: np.ndarray
    untouched: np.ndarray


def spoil(latitude: float, longitude: float, kind: int, chance: random.Random) -> tuple[float, float]:
    step = chance.choice([-1, 1])
    return chance.choice(
        [
            [(-latitude, longitude), (latitude, -longitude)],
            [(longitude, latitude)],
            [(latitude + step, longitude), (latitude, longitude + step)],
        ][kind]
    )


def trial_of(corpus: str, scored: str) -> Trial:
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
    return Trial(records, truths, planted, untouched)


def checked(corpus: str, records: Records, setting: str) -> Findings:
    """The gazetteer is the same in every setting, so that the figures show what the maps add."""
    sources = Sources(entries(corpus))
    if setting != "none":
        with_maps = sources_of(corpus) if setting == "all" else sources_of(corpus, kinds=())
        sources = replace(with_maps, entries=sources.entries).on_the_map(records)
    everything, evidence = np.arange(len(records)), np.flatnonzero(np.abs(records.latitude) <= 90)
    how = Gazetteer(sources.entries), CHECK_THRESHOLD, SILENT
    return findings(records, everything, evidence, *how, maps=sources.maps, world_map=sources.world_map)


def figures(trial: Trial, found: Findings) -> list[str]:
    _, truths, planted, untouched = trial
    suspicion = found.suspicion
    flagged = planted[suspicion[planted] > np.quantile(suspicion[untouched], 0.95)]
    is_repaired = np.abs(np.column_stack([found.latitude, found.longitude]) - truths)[flagged].max(axis=1) < 1e-4
    by_default = [np.mean(suspicion[part] >= CHECK_THRESHOLD) for part in (planted, untouched)]
    shares = len(flagged) / len(planted), is_repaired.mean(), *by_default
    return [str(len(planted)), *(f"{share:.1%}" for share in shares)]


def score(corpus: str, scored: str, setting: str) -> list[str]:
    trial = trial_of(corpus, scored)
    return [corpus, *figures(trial, checked(corpus, trial.records, setting))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", default="test")
    parser.add_argument("corpora", nargs="*", default=ALL)
    parser.add_argument("--maps", nargs="+", choices=SETTINGS, default=["none", "all"])
    arguments = parser.parse_args()
    for setting in arguments.maps:
        print(f"{SETTINGS[setting]}:\n")
        print_table(HEADER, (score(corpus, arguments.split, setting) for corpus in arguments.corpora))
