"""What becomes of a georeference when a reviewer changes it. Nothing of an answer that they overruled is left in it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..errors import RelatumError
from .decisions import ACCEPTED, PENDING, Decision

BY_HAND = "Placed by a reviewer in Relatum (docs/protocol.md in the plugin)"
RADIUS_BY_HAND = "Position from Relatum, radius by a reviewer (docs/protocol.md in the plugin)"
BY_THE_GUIDE = "Point-radius by the Georeferencing Quick Reference Guide (2020), calculated in Relatum"
POSITION, RADIUS = "position", "radius_km"
WORDS = ("sources", "protocol", "account")
"""With the two above, what a decision's `stated` may list."""
_LEAST_KM, _MOST_KM = 0.001, 20_004


def at_point(old: Decision, latitude: float, longitude: float, sources: Sequence[str]) -> Decision:
    """It keeps only a radius that the reviewer gave. Without one it cannot be accepted."""
    moved = _placed(old, round(latitude, 6), round(longitude, 6), sources)
    if RADIUS in old.stated:
        return moved
    return replace(moved, radius_km=None, radius_account="", status=PENDING)


def as_shape(old: Decision, circle: tuple[float, float, float], footprint: str, sources: Sequence[str]) -> Decision:
    """`circle` is the latitude, longitude and radius in km that enclose the footprint."""
    drawn = _placed(without(old, RADIUS), *circle[:2], sources)
    return replace(drawn, radius_km=circle[2], radius_account="", footprint=footprint)


def _placed(old: Decision, latitude: float, longitude: float, sources: Sequence[str]) -> Decision:
    is_calculated = RADIUS in old.stated and old.protocol == BY_THE_GUIDE
    placed = replace(
        _chosen(old),
        latitude=latitude,
        longitude=longitude,
        footprint="",
        linked_to="",
        protocol=BY_THE_GUIDE if is_calculated else BY_HAND,
        sources=list(sources or (old.sources if POSITION in old.stated else ())),
        account="",
        stated=sorted({*old.stated, POSITION}),
    )
    return with_own_words(placed, old)


def with_radius(old: Decision, radius_km: float, calculation: str = "") -> Decision:
    """`calculation` gives the terms, where the radius is by the Guide. A footprint goes, since it may not fit."""
    if old.latitude is None:
        raise RelatumError(f"'{old.name}' has no position to give a radius to. Place it on the map first.")
    if not _LEAST_KM <= radius_km <= _MOST_KM:
        raise RelatumError("A radius must be between 1 m and 20,000 km.")
    is_own_point = POSITION in old.stated
    resized = replace(
        _chosen(old),
        radius_km=round(radius_km, 3),
        radius_account=calculation or ("" if is_own_point else "The reviewer set the radius."),
        footprint="",
        protocol=BY_THE_GUIDE if calculation else BY_HAND if is_own_point else RADIUS_BY_HAND,
        stated=sorted({*old.stated, RADIUS}),
    )
    return with_own_words(resized, old)


def as_proposed(old: Decision, **proposal: Any) -> Decision:
    """With the fields of one of the machine's answers, which the reviewer has chosen."""
    chosen = _chosen(without(old, POSITION, RADIUS))
    return with_own_words(replace(chosen, footprint="", radius_account="", **proposal), old)


def _chosen(old: Decision) -> Decision:
    return replace(old, by_hand=True, status=old.status if old.status == ACCEPTED else PENDING)


def with_words(old: Decision, field: str, text: str) -> Decision:
    """With the reviewer's own sources, protocol or account. Sources are parted by "|", as in Darwin Core."""
    text = " ".join(text.split())
    value: Any = [one.strip() for one in text.split("|") if one.strip()] if field == "sources" else text
    if value:
        return replace(old, **{field: value}, stated=sorted({*old.stated, field}))
    value = BY_HAND if field == "protocol" and POSITION in old.stated else value
    return replace(without(old, field), **{field: value})


def with_own_words(new: Decision, old: Decision) -> Decision:
    """`new`, but with whatever words the reviewer had written in `old`."""
    own = {field: getattr(old, field) for field in WORDS if field in old.stated}
    return replace(new, **own) if own else new


def without(decision: Decision, *fields: str) -> Decision:
    """With these no longer counted as the reviewer's own."""
    return replace(decision, stated=[field for field in decision.stated if field not in fields])
