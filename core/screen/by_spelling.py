"""The paper's rule: a name is listed if any gazetteer name, anywhere, is spelt enough like it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, process

from ..gazetteer.index import Gazetteer
from ..gazetteer.matching import nearest_with_key
from ..locate.places import Place
from ..progress import Progress
from .verdicts import LISTED, UNLISTED, Verdict

_PAIRS_AT_ONCE = 10_000_000


def screen_by_spelling(
    places: Sequence[Place], gazetteer: Gazetteer, threshold: float, progress: Progress
) -> list[Verdict]:
    best = _best_spellings({place.key for place in progress.watch(places)}, gazetteer, threshold, progress)
    verdicts = []
    for place in progress.watch(places):
        key, score = best.get(place.key, ("", 0.0))
        if match := nearest_with_key(gazetteer, key, place.centre, "exact" if key == place.key else "spelling"):
            verdicts.append(Verdict(LISTED, gazetteer.entries[match.entry], match.kind, score, match.distance_km))
        else:
            verdicts.append(Verdict(UNLISTED))
    return verdicts


def _best_spellings(
    keys: set[str], gazetteer: Gazetteer, threshold: float, progress: Progress
) -> dict[str, tuple[str, float]]:
    best = {key: (key, 100.0) for key in keys if key in gazetteer}
    by_length = defaultdict(list)
    for key in sorted(keys - best.keys()):
        by_length[len(key)].append(key)
    for length, queries in by_length.items():
        # Names whose lengths differ too much cannot reach the threshold.
        choices = [
            key
            for key in progress.watch(gazetteer.by_key)
            if 200 * min(length, len(key)) >= threshold * (length + len(key))
        ]
        step = max(1, _PAIRS_AT_ONCE // max(len(choices), 1))
        for start in range(0, len(queries) if choices else 0, step):
            progress.report(len(best) / len(keys))
            batch = queries[start : start + step]
            scores = process.cdist(batch, choices, scorer=fuzz.ratio, score_cutoff=threshold, dtype=np.float32)
            for query, column, score in zip(batch, scores.argmax(axis=1), scores.max(axis=1).tolist(), strict=True):
                best[query] = (choices[column] if score else "", score)
    return best
