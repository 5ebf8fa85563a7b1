"""Where a record is likely to lie, going only by the roads and streams that its description names."""

import numpy as np

from ...geodesy import Array
from ...geography.maps.line_names import NAMED_AFTER
from ...per_group import only, spread
from ..rank.line_clauses import LineClauses

# A position anywhere on a named line is believed this much, however far it is from the best guess.
_SHARE = 0.2


def density_on_lines(named: LineClauses, whose: Array, points: Array) -> Array:
    """Per km², for each question and the point beside it.

    A distance from a known place says where on the line the specimen was, so then the rest of the line counts for
    nothing.
    """
    clauses = named.clauses
    is_measured = clauses.by_question.any((clauses.reading.distance_km > 0) & clauses.is_known & ~named.is_line)
    namings = np.flatnonzero((named.match != NAMED_AFTER) & ~is_measured[named.question])
    by_point, rows = only(named.by_question, namings).take(whose)
    km, marks = named.evidence.misfit(namings[rows], spread(by_point, points))
    densities = np.exp(named.evidence.log_density(namings[rows], km, marks)) * (marks >= 0)
    return _SHARE * by_point.sum(densities) / np.maximum(by_point.sizes, 1)
