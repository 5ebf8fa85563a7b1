"""Applies reviewers' decisions to a run."""

from collections.abc import Sequence
from dataclasses import replace

import shapely

from ..gazetteer.index import Gazetteer
from ..geodesy import shape_to_plane
from ..locate.grouping import place_of
from ..locate.places import Estimate, Locator
from ..progress import Progress
from ..review.assignment import RunMentions
from ..review.decisions import PENDING, PLACES, Decision
from ..review.keys import evidence_digest
from ..review.reviewed import Reviewed
from ..screen.screening import screen
from ..screen.verdicts import LISTED, UNLISTED, Candidate
from ..settings import ScreenSettings
from ..text.mentions import Mention
from .find_places import is_to_locate, locate
from .place_tables import Located


def corrected(mention: Mention, key: str, decision: Decision) -> Mention:
    if key not in decision.corrections:
        return mention
    relation, bearing, distance_km = decision.corrections[key]
    return Mention(
        mention.specimen, mention.reading._replace(relation=relation, bearing=bearing, distance_km=distance_km)
    )


def locate_with_decisions(
    candidates: Sequence[Candidate], reviewed: Reviewed, locator: Locator, progress: Progress
) -> list[Located]:
    """A decided place keeps its row, its name and its decided position. The reviewed gazetteer screens the others."""
    decisions = reviewed.in_force(reviewed.log.items(PLACES))
    if not decisions:
        return locate(candidates, locator, progress)
    by_id = {candidate.place.place_id: candidate for candidate in candidates}
    run = RunMentions()
    for id_, candidate in progress.part(0, 0.1).track(by_id.items()):
        run.add(id_, candidate.place.mentions)
    adopted = reviewed.on_places(decisions, run)
    members, taken = run.assign(adopted.values())

    others = [one for id_, one in progress.watch(by_id.items()) if id_ not in taken and is_to_locate(one)]
    accepted = Gazetteer(reviewed.gazetteer_entries())
    screened = screen([one.place for one in others], accepted, ScreenSettings(), progress.part(0.1, 0.2))
    others = [one for one, again in zip(others, screened, strict=True) if again.verdict.outcome != LISTED]
    # A namesake may have come to have a decided place's ID.
    others = [
        replace(one, place=replace(one.place, place_id=f"{one.place.place_id}-new"))
        if one.place.place_id in members
        else one
        for one in others
    ]

    decided, wholes = [], {}
    for id_, keys in members.items():
        decision, base = adopted[id_], by_id[run.place_of[keys[0]]]
        wholes[id_] = keys, [run.mention[key] for key in keys]
        used = [corrected(run.mention[key], key, decision) for key in keys if key not in decision.excluded]
        place = place_of(id_, decision.name, used or wholes[id_][1])
        decided.append(Candidate(place, replace(base.verdict, outcome=UNLISTED), base.confidence))
    results = locate([*decided, *others], locator, progress.part(0.2, 1))
    return [
        _as_decided(one, adopted[id_], *wholes[id_]) if (id_ := one.candidate.place.place_id) in wholes else one
        for one in results
    ]


def _as_decided(located: Located, decision: Decision, keys: list[str], mentions: list[Mention]) -> Located:
    estimate = located.estimate
    judged = iter(zip(estimate.weights, estimate.agreement, strict=True))
    weights, agreement = zip(*((0.0, None) if key in decision.excluded else next(judged) for key in keys), strict=True)
    is_changed = evidence_digest(mention.specimen for mention in mentions) != decision.digest
    remarks = " ".join(filter(None, ["Its evidence has changed since it was reviewed." * is_changed, decision.note]))
    if decision.is_fixed and decision.latitude is not None and decision.longitude is not None:
        shape = shapely.from_wkt(decision.footprint) if decision.footprint else None
        footprint = shape and shape_to_plane(decision.latitude, decision.longitude, shape)
        is_same = not is_changed and not decision.by_hand and not decision.linked_to
        estimate = Estimate(
            estimate.status,
            "",
            decision.latitude,
            decision.longitude,
            decision.radius_km,
            estimate.regions if is_same else {},
            footprint,
        )
    status = estimate.status if decision.status == PENDING else decision.status
    estimate = replace(
        estimate, status=status, remarks=remarks or estimate.remarks, weights=weights, agreement=agreement
    )
    candidate = replace(located.candidate, place=replace(located.candidate.place, mentions=mentions))
    if decision.is_fixed:
        return Located(candidate, estimate, located.locator, is_changed, decision.protocol, decision.marks)
    return Located(candidate, estimate, located.locator, is_changed)
