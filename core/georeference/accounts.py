"""Says in plain words what a georeference rests on."""

import math

from .anchors import EXACT, RELATED, SPELLING, VARIANT, Anchor
from .candidates import BETWEEN, ITINERARY, NAMED, SHIFTED, SURVEY, Proposal, Query
from .knowledge import Knowledge

_REFERENCE = "the reference records"
_MATCHES = {EXACT: "", VARIANT: "a variant of ", SPELLING: "a misspelling of ", RELATED: "related to "}
_AGREES_WITHIN_KM = 15


def describe(proposal: Proposal, query: Query, knowledge: Knowledge) -> str:
    parts = [_basis(proposal, query, knowledge)]
    agreeing, clashing, unknown = [], [], []
    for index, (reading, anchors, _) in enumerate(query.clauses):
        known = [anchor for anchor in anchors if anchor.match != RELATED]
        reach = _AGREES_WITHIN_KM + 1.3 * (reading.distance_km or 0)
        if index == proposal.clause and proposal.source == NAMED:
            continue
        if not known:
            unknown.append(reading.name)
        elif any(math.dist(anchor.point.tolist(), proposal.point) < reach for anchor in known):
            agreeing.append(reading.phrase)
        elif not any(anchor.is_extended for anchor in known) and reading.relation != "toward":
            clashing.append(reading.phrase)
    parts += [f"Also fits: {'; '.join(agreeing)}."] if agreeing else []
    parts += [f"Far from: {'; '.join(clashing)}."] if clashing else []
    parts += [f"Not found: {'; '.join(unknown)}."] if unknown else []
    return " ".join(parts)


def _basis(proposal: Proposal, query: Query, knowledge: Knowledge) -> str:
    if proposal.source == SURVEY:
        by = (
            "counted from neighbouring reference records"
            if proposal.strength or not knowledge.survey_layer
            else "from the survey layer"
        )
        return f"{query.survey}, {by}."
    if proposal.source == BETWEEN:
        ends = [clause.reading.name for clause in query.clauses if clause.reading.relation == "between"]
        return f"Midway between {ends[0]} and {ends[1]}."
    if proposal.anchor:
        reading = query.clauses[proposal.clause].reading
        shortened = " The distance by road was shortened." if proposal.strength < 1 else ""
        return f"From '{reading.phrase}', taking the name as {_anchor(proposal.anchor)}.{shortened}"
    other = knowledge.reference[proposal.row]
    if proposal.source == ITINERARY:
        return f"Where the same collector was within a day (record {other.record_id})."
    moved = f", moved to fit '{query.clauses[proposal.clause].reading.phrase}'" if proposal.source == SHIFTED else ""
    return f"From the similar record {other.record_id} ('{other.description[:100]}'){moved}."


def _anchor(anchor: Anchor) -> str:
    if anchor.entry:
        return f"{_MATCHES[anchor.match]}{anchor.name} in {anchor.entry.source}"
    records = len({mention.specimen for mention in anchor.place.mentions}) if anchor.place else 0
    return f"{_MATCHES[anchor.match]}{anchor.name}, located from {records} reference record{'s' * (records != 1)}"


def sources_of(proposal: Proposal, knowledge: Knowledge) -> list[str]:
    if proposal.source == SURVEY and knowledge.survey_layer and not proposal.strength:
        return [knowledge.survey_layer.name]
    return [proposal.anchor.entry.source if proposal.anchor and proposal.anchor.entry else _REFERENCE]


def unfound(query: Query, knowledge: Knowledge) -> str:
    if query.survey and not query.clauses:
        return f"{query.survey} cannot be placed: give a land survey layer, or reference records near it."
    if not query.clauses:
        return "The description names no place smaller than a county."
    tried = " or ".join(
        filter(None, ["the gazetteers" * bool(len(knowledge.gazetteer)), _REFERENCE * bool(knowledge.reference)])
    )
    names = "; ".join(clause.reading.name for clause in query.clauses)
    return (
        f"Not found in {tried}: {names}."
        if tried
        else f"There is no gazetteer or reference record to look up: {names}."
    )
