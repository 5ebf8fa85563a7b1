"""The paper's rule: a name is listed if any gazetteer name, anywhere, is spelt enough like it."""

from collections import defaultdict

import numpy as np
from rapidfuzz import fuzz, process

from ...geography.index import Gazetteer
from ...geography.matching import Matches, nearest_with_keys
from ...progress import Progress
from ..places import Places

_PAIRS_AT_ONCE = 10_000_000


def match_by_spelling(places: Places, gazetteer: Gazetteer, threshold: float, progress: Progress) -> Matches:
    """For each place that has one, the nearest entry with the name that is most like its own."""
    keys = places.key.compact()
    best = _best_spellings(set(keys.values), gazetteer, threshold, progress)
    codes = keys.each(lambda key: gazetteer.code_of.get(best.get(key, ""), -1), int)
    matches = nearest_with_keys(gazetteer, np.arange(len(places)), codes, places.centre, "spelling", progress)
    matches.kind[keys.each(gazetteer.__contains__, bool)[matches.query]] = "exact"
    return matches


def _best_spellings(keys: set[str], gazetteer: Gazetteer, threshold: float, progress: Progress) -> dict[str, str]:
    """For each key, the likest listed key, or "" if none reaches the threshold."""
    best = {key: key for key in keys if key in gazetteer}
    by_length = defaultdict(list)
    for key in sorted(keys - best.keys()):
        by_length[len(key)].append(key)
    for length, queries in by_length.items():
        # Names whose lengths differ too much cannot reach the threshold.
        choices = [
            key
            for key in progress.watch(gazetteer.keys.values)
            if 200 * min(length, len(key)) >= threshold * (length + len(key))
        ]
        step = max(1, _PAIRS_AT_ONCE // max(len(choices), 1))
        for start in range(0, len(queries) if choices else 0, step):
            progress.report(len(best) / len(keys))
            batch = queries[start : start + step]
            scores = process.cdist(batch, choices, scorer=fuzz.ratio, score_cutoff=threshold, dtype=np.float32)
            for query, column, score in zip(batch, scores.argmax(axis=1), scores.max(axis=1).tolist(), strict=True):
                best[query] = choices[column] if score else ""
    return best
