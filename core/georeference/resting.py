"""Which records a proposed position rests on, and so which marks an answer inherits."""

import math
from collections.abc import Iterator

from ..records.marks import Marked, Marks, marks_of
from .anchors import Anchor
from .candidates import BETWEEN, SURVEY, Proposal, Query
from .knowledge import Knowledge
from .ranking import BLEND_KM


def marks_at(chosen: Proposal, query: Query, knowledge: Knowledge) -> Marks:
    """The marks of an answer at this proposal. Those close to it are blended into the answer, so they count too."""
    blended = [one for one in query.proposals if math.dist(one.point, chosen.point) < BLEND_KM]
    return marks_of(source for one in blended for source in _sources(one, query, knowledge))


def anchor_marks(anchor: Anchor) -> Marked:
    return anchor.place.marks if anchor.place else anchor.entry or Marks()


def _sources(proposal: Proposal, query: Query, knowledge: Knowledge) -> Iterator[Marked]:
    if proposal.source == BETWEEN:
        ends = (clause for clause in query.clauses if clause.reading.relation == "between")
        yield from (anchor_marks(anchor) for clause in ends for anchor in clause.anchors)
    elif proposal.source == SURVEY and query.survey:
        if proposal.strength or not knowledge.survey_layer:
            yield from (other for other, *_ in knowledge.survey_neighbours.nearest(query.survey, query.record))
    elif proposal.anchor:
        yield anchor_marks(proposal.anchor)
    else:
        yield knowledge.reference[proposal.row]
