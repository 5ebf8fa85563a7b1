"""Applies reviewers' decisions to a run."""

from collections.abc import Sequence
from dataclasses import replace

import shapely

from ..gazetteer.index import Gazetteer
from ..geodesy import shape_to_plane
from ..locate.grouping import place_of
from ..locate.places import Estimate, Locator
from ..progress import Progress
from ..review.assignment import assign
from ..review.decisions import PENDING, PLACES, Decision, evidence_digest, mention_keys
from ..review.own_gazetteer import own_entries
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


def digest_of(mentions: Sequence[Mention]) -> str:
    return evidence_digest(
        (one.specimen.description, one.specimen.latitude, one.specimen.longitude) for one in mentions
    )


def locate_with_decisions(
    candidates: Sequence[Candidate], decisions: Sequence[Decision], locator: Locator, progress: Progress
) -> list[Located]:
    """A decided place keeps its row, its name and its decided position. The reviewed gazetteer screens the others."""
    by_id = {one.id: one for one in decisions if one.queue == PLACES}
    if not by_id:
        return locate(candidates, locator, progress)
    keys = [mention_keys(candidate.place.mentions) for candidate in progress.part(0, 0.1).track(candidates)]
    group_of = {key: at for at, own in enumerate(progress.watch(keys)) for key in own}
    members, taken = assign(by_id.values(), group_of, keys.__getitem__)
    mention_of = {
        key: mention for at in taken for key, mention in zip(keys[at], candidates[at].place.mentions, strict=True)
    }

    others = [one for at, one in enumerate(progress.watch(candidates)) if at not in taken and is_to_locate(one)]
    screened = screen(
        [one.place for one in others], Gazetteer(own_entries(by_id.values())), ScreenSettings(), progress.part(0.1, 0.2)
    )
    others = [one for one, again in zip(others, screened, strict=True) if again.verdict.outcome != LISTED]
    # A namesake may have come to have a decided place's ID.
    others = [
        replace(one, place=replace(one.place, place_id=f"{one.place.place_id}-new"))
        if one.place.place_id in by_id
        else one
        for one in others
    ]

    decided, wholes = [], {}
    for id_, own in members.items():
        decision, base = by_id[id_], candidates[group_of[own[0]]]
        wholes[id_] = own, [mention_of[key] for key in own]
        used = [corrected(mention_of[key], key, decision) for key in own if key not in decision.excluded]
        decided.append(
            Candidate(
                place_of(id_, decision.name, used or wholes[id_][1]),
                replace(base.verdict, outcome=UNLISTED),
                base.confidence,
            )
        )
    results = locate([*decided, *others], locator, progress.part(0.2, 1))
    return [
        _as_decided(one, by_id[id_], *wholes[id_]) if (id_ := one.candidate.place.place_id) in wholes else one
        for one in results
    ]


def _as_decided(located: Located, decision: Decision, keys: list[str], mentions: list[Mention]) -> Located:
    estimate = located.estimate
    judged = iter(zip(estimate.weights, estimate.agreement, strict=True))
    weights, agreement = zip(*((0.0, None) if key in decision.excluded else next(judged) for key in keys), strict=True)
    is_changed = digest_of(mentions) != decision.digest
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
    return Located(candidate, estimate, located.locator, is_changed, decision.protocol if decision.is_fixed else "")
