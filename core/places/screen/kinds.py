"""What kind of place each candidate is, and what it is worth to review."""

from dataclasses import replace

import numpy as np

from ...language.keys import AREA_KINDS, LINE_KINDS, name_parts
from ...language.parser.cues import MEASURED
from .verdicts import Candidates
from .word_lists import (
    BUILDINGS,
    ENDINGS_ONLY,
    EVERYDAY,
    INSTITUTIONS,
    OF_BUILDINGS,
    POSITIONS,
    QUALIFIERS,
    ROADS,
    WIDE,
)

LOCAL, AREA, LINE, ROAD, REGION, INSTITUTION = "local", "area", "line", "road", "region", "institution"
UNNAMED, NOT_COVERED = "unnamed", "not covered"
PLACE_KINDS = {
    LOCAL: "A settlement, building, hill, spring or other name that one point can stand for.",
    AREA: "A small reserve, forest or island.",
    LINE: "A stream, valley or ridge.",
    ROAD: "A highway, street, track or railway.",
    REGION: "A range, desert, large park or district, or a name whose records are spread as one's are.",
    INSTITUTION: "A university, museum, garden or company.",
    UNNAMED: "Only words for a building, such as Ranger Station, alone or run into the next name.",
    NOT_COVERED: "It lies in a state that the gazetteers do not cover, so it may be well known.",
}
SET_ASIDE = frozenset({ROAD, REGION, INSTITUTION, UNNAMED, NOT_COVERED})
"""These come after the others, and the dock shows them on request."""

_WORTH = {LOCAL: 1.0, AREA: 0.6, LINE: 0.5, **dict.fromkeys(SET_ASIDE, 0.05)}
_SECTOR = "sector"
_WIDE_KM = 6.0
_LONG_KM = 20.0
_ORIGINS_OF_A_POINT = 0.2


def ranked(candidates: Candidates) -> Candidates:
    """The candidates with their kinds and priorities.

    Well-cited local names come first, since deciding one settles the most records; but being sure counts for more.
    """
    places, verdicts = candidates.places, candidates.verdicts
    kinds = places.key.compact().each(_kind_by_name)
    is_origin = places.mentions.readings.has_relation(*MEASURED)[places.mentions.reading_keys]
    is_landmark = places.groups.sum(is_origin) >= _ORIGINS_OF_A_POINT * places.groups.sizes
    is_wide = places.spread_km > np.where(kinds == LINE, _LONG_KM, _WIDE_KM)
    # East Ely is a town that distances are measured from, and East Otago is not. Long offsets spread a town's records.
    kinds[(kinds == _SECTOR) & is_landmark & ~is_wide] = LOCAL
    is_spread_out = is_wide & ((kinds == AREA) | (kinds == LINE) | ((kinds == LOCAL) & ~is_landmark))
    kinds[is_spread_out | (kinds == _SECTOR)] = REGION
    kinds[verdicts.gap != ""] = NOT_COVERED
    priority = (
        verdicts.confidence**5 * np.log2(1 + places.records) * np.fromiter(map(_WORTH.get, kinds), float, len(kinds))
    )
    return Candidates(places, replace(verdicts, place_kind=kinds, priority=priority))


def _kind_by_name(key: str) -> str:
    kind, words = name_parts(key).kind, key.split()
    if kind in ("road", "route") or not ROADS.isdisjoint(words[-1:] if kind else words):
        return ROAD
    if kind in LINE_KINDS:
        return LINE
    if not BUILDINGS.isdisjoint(words) and _is_unnamed_building(words):
        return UNNAMED
    if not INSTITUTIONS.isdisjoint(words) and kind in ("", "building", "reserve"):
        return INSTITUTION
    if kind in ("range", "region", "admin") or (kind != "building" and not WIDE.isdisjoint(words)):
        return REGION
    if kind in AREA_KINDS:
        return AREA
    return _SECTOR if not kind and len(words) > 1 and words[0] in POSITIONS else LOCAL


def _is_unnamed_building(words: list[str]) -> bool:
    """True for "ranger station", and for "refuge headquarters kelby ranch", which runs into a name."""
    if len(words) > 3 and words[1] in BUILDINGS and words[1] in ENDINGS_ONLY and words[2] not in EVERYDAY:
        return words[0] in ENDINGS_ONLY or words[0] in QUALIFIERS
    return OF_BUILDINGS.issuperset(words)
