"""Measures how well each proposed position fits the roads and streams that its description names."""

import numpy as np

from ...geodesy import Array
from ...geography.maps.network import STEP_KM
from ...groups import Groups
from ...per_group import best_rows, greatest, least, looked_up, spread, total
from .line_clauses import LineClauses

LINE_FEATURES = (
    "line fit", "line fit, against the best", "nearest line km", "farthest line km", "lines that fit",
    "line match", "line half km", "line namesakes",
)  # fmt: skip
"""The last three tell of the line that fits best. All are NaN where no line is named."""

# How far each kind of match is believed, and the density of a specimen that its line does not explain.
_TRUST = np.array([1.0, 0.6, 0.4])
_UNEXPLAINED = 2e-6
_FITS = 4.0


def line_features(named: LineClauses | None, question: Array, points: Array) -> dict[str, Array]:
    """For each proposal, given its question and its point. Each question's proposals must lie together."""
    if named is None:
        return dict.fromkeys(LINE_FEATURES, np.full(len(question), np.nan, np.float32))
    by_proposal, naming = named.by_question.take(question)
    km, marks = named.evidence.misfit(naming, spread(by_proposal, points))
    odds = np.exp(named.evidence.log_density(naming, km, marks)) / _UNEXPLAINED
    fits = np.log1p(odds * _TRUST[named.match[naming]])

    fit, by_question = total(by_proposal, fits), Groups(np.bincount(question))
    best = looked_up(naming, best_rows(by_proposal, fits), -1)
    return {
        "line fit": fit,
        "line fit, against the best": fit - spread(by_question, greatest(by_question, fit)),
        "nearest line km": np.log(least(by_proposal, km) + STEP_KM),
        "farthest line km": np.log(greatest(by_proposal, km) + STEP_KM),
        "lines that fit": total(by_proposal, fits > _FITS) / np.maximum(by_proposal.sizes, 1),
        "line match": looked_up(named.match, best),
        "line half km": looked_up(np.log(named.total_km / 2 + STEP_KM), best),
        "line namesakes": looked_up(named.by_situation.sizes[named.situation], best),
    }
