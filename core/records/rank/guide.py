"""The radial of the feature that each option follows from, by the Georeferencing Quick Reference Guide."""

import numpy as np

from ...geodesy import Array
from ...per_group import looked_up
from ..learn.knowledge import Knowledge
from .line_proposals import JUNCTION, LINE_END
from .options import Ranking
from .proposals import FIRST_ON_A_LINE

# The Guide's figure for a junction of roads whose widths are not known.
_JUNCTION_KM = 0.015


def guide_radials_km(ranking: Ranking, knowledge: Knowledge) -> Array:
    """NaN for an option that comes from another record, or from no name."""
    proposals, chosen, candidates = ranking.proposals, ranking.options.proposal, ranking.cases.clauses.candidates
    # A learned place reaches as far as its specimens, and is itself in doubt.
    learned_km = np.nan_to_num(knowledge.anchors.spreads_km[candidates.anchor]) + candidates.doubt_km
    bare_km = np.where(
        candidates.mentions > 0, learned_km, knowledge.extents.guide_km(candidates.anchor, candidates.kind)
    )
    of_place = looked_up(
        np.where(np.isnan(candidates.radial_km), bare_km, candidates.radial_km), proposals.candidate[chosen]
    )

    on_line, strength = proposals.source[chosen] - FIRST_ON_A_LINE, proposals.strength[chosen]
    of_line = np.select([on_line == JUNCTION, on_line == LINE_END], [strength + _JUNCTION_KM, _JUNCTION_KM], strength)
    is_of_line = (on_line >= 0) & (proposals.row[chosen] < 0)
    return np.where(np.isnan(of_place) & is_of_line, of_line, of_place)
