"""Applies reviewers' decisions to a run, and saves the run for review."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..gazetteer.index import Gazetteer
from ..geodesy import shape_to_plane
from ..locate.grouping import place_of
from ..locate.places import Estimate, Locator
from ..outputs import Column, Output
from ..progress import Progress
from ..review.assignment import assign
from ..review.decisions import PENDING, PLACES, Decision, evidence_digest, mention_keys
from ..review.own_gazetteer import own_entries
from ..screen.screening import screen
from ..screen.verdicts import LISTED, NOT_CHECKED, UNLISTED, Candidate
from ..settings import ScreenSettings
from ..text.mentions import Mention
from . import place_tables
from .find_places import locate
from .mention_tables import MENTION_COLUMNS, specimen_points
from .place_tables import Located
from .result_file import write_result

NEARBY_KM = 25.0
REWORKABLE_METHODS = ("calibrated", "deterministic", "probabilistic")
"""Those that the dock can run again by itself."""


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
    group_of = {key: at for at, own in enumerate(keys) for key in own}
    members, taken = assign(by_id.values(), group_of, keys.__getitem__)
    mention_of = {
        key: mention for at in taken for key, mention in zip(keys[at], candidates[at].place.mentions, strict=True)
    }

    others = [
        one for at, one in enumerate(candidates) if at not in taken and one.verdict.outcome in (UNLISTED, NOT_CHECKED)
    ]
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


class _Member(NamedTuple):
    place_id: str
    key: str
    mention: Mention


_MENTIONS = Output(
    "mentions",
    [
        Column("placeID", str, attrgetter("place_id"), ""),
        Column("mentionKey", str, attrgetter("key"), ""),
        *(column.through("mention") for column in MENTION_COLUMNS),
    ],
    "Point",
    lambda rows: specimen_points([row.mention for row in rows]),
)
_ENTRY_FIELDS = {"name": str, "latitude": float, "longitude": float, "source": str}
_NEARBY = Output("nearby", [Column(name, kind, attrgetter(name), "") for name, kind in _ENTRY_FIELDS.items()])


def save_places(
    path: Path,
    results: Sequence[Located],
    gazetteer: Gazetteer,
    locator: Locator,
    settings: Mapping[str, Any],
    progress: Progress,
) -> None:
    places = [one.candidate.place for one in results]
    mentions = [
        _Member(place.place_id, *pair)
        for place in places
        for pair in zip(mention_keys(place.mentions), place.mentions, strict=True)
    ]
    nearby = []
    if places and len(gazetteer):
        apart = KDTree([place.centre for place in places]).query(gazetteer.points, distance_upper_bound=NEARBY_KM)[0]
        nearby = [gazetteer.entries[at] for at in np.flatnonzero(np.isfinite(apart)).tolist()]
    facts = {"queue": PLACES, "method": locator.method, "settings": json.dumps(settings)}
    write_result(path, facts, [(place_tables.PLACES, results), (_MENTIONS, mentions), (_NEARBY, nearby)], progress)
