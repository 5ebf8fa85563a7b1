"""Mentions as the numbers that the calibrated model reads."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..geodesy import Array, cartesian, from_cartesian, to_plane
from ..names.keys import AREA_KINDS, LINE_KINDS, name_parts
from ..records.specimens import Specimen
from ..text.measures import MILE_KM
from ..text.mentions import Mention, Reading
from ..text.relations import RELATIONS
from .inversion import implied_positions, specimen_positions
from .namesakes import group_medians, link
from .places import Place

FAMILIES = ("plain", "direction", "offset", "distance")
PLAIN, DIRECTION, OFFSET, DISTANCE = range(4)

# Radii that tools write by default, and placeholders for "unknown".
STOCK_RADII_M = (301, 3036, 999, 9999, 99999)
_SAME_SPOT_KM = 0.06
_TYPICAL_SITES = 4
_RELATION_GROUPS = {
    "near": ("near", "behind", "opposite"),
    "at": ("at", "top"),
    "within": ("in", "on"),
    "beside": ("above", "below", "outside", "base", "side"),
    "end": ("junction", "head", "mouth"),
    "between": ("between",),
    "toward": ("toward",),
}
_KIND_GROUPS = {
    "small": {"building", "spring", "pass"},
    "summit": {"mountain"},
    "patch": {"lake", "flat", "coast"},
    "line": LINE_KINDS,
    "area": AREA_KINDS,
}


@dataclass(frozen=True)
class Evidence:
    """One row for each mention of several places, a place's rows together."""

    place: Array
    origins: tuple[Array, Array]
    """For each place, the latitude and longitude of its plane's origin."""
    position: Array
    """The specimen on its place's plane, as east + north·i in km."""
    heading: Array
    """The stated bearing as a unit vector."""
    distance_km: Array
    rounding_km: Array
    family: Array
    traits: dict[str, Array]
    """What else is known of each mention. These set how closely it is believed."""
    site: Array
    """Equal for mentions of one place that are not independent: copied coordinates, or one day's trip."""
    claim: Array
    """Equal for mentions of one place that say the same of the same coordinates."""


def gather_evidence(places: Sequence[Place]) -> Evidence:
    mentions = [mention for place in places for mention in place.mentions]
    owner = np.repeat(np.arange(len(places)), [len(place.mentions) for place in places])
    origins = from_cartesian(np.array([place.centre for place in places]))
    latitudes, longitudes = specimen_positions(mentions)
    east, north = to_plane(origins[0][owner], origins[1][owner], latitudes, longitudes)
    bearing, distance, family, heading = _measures([mention.reading for mention in mentions])

    spot = link(np.column_stack([east, north]) / _SAME_SPOT_KM, owner)
    claim = _numbered(spot, family, bearing, distance)
    rounding = _rounding_km(latitudes, longitudes)
    traits = (
        _text_traits(mentions, bearing, distance)
        | _record_traits(mentions, rounding, claim)
        | _place_traits(places, mentions, owner, spot)
    )
    site = _sites(mentions, owner, spot, family)
    return Evidence(owner, origins, east + 1j * north, heading, distance, rounding, family, traits, site, claim)


def evidence_about(cited: Sequence[tuple[Specimen, Reading]], kinds: Sequence[str], doubts_km: Array) -> Evidence:
    """For the reverse question: each row's place is known, to within its doubt, and its specimen is not."""
    mentions = [Mention(*pair) for pair in cited]
    bearing, distance, family, heading = _measures([reading for _, reading in cited])
    rows, zeros = np.arange(len(cited)), np.zeros(len(cited))
    traits = defaultdict(lambda: zeros, _text_traits(mentions, bearing, distance) | _kind_traits(kinds))
    traits["sites"] = zeros + np.log(_TYPICAL_SITES)
    return Evidence(rows, (zeros, zeros), zeros + 0j, heading, distance, doubts_km / 2, family, traits, rows, rows)


def _measures(readings: Sequence[Reading]) -> tuple[Array, Array, Array, Array]:
    bearing = np.array([reading.bearing for reading in readings], dtype=float)
    distance = np.array([reading.distance_km or 0.0 for reading in readings])
    has_bearing = ~np.isnan(bearing)
    family = np.where(distance > 0, np.where(has_bearing, OFFSET, DISTANCE), np.where(has_bearing, DIRECTION, PLAIN))
    bearing = np.nan_to_num(bearing)
    return bearing, distance, family, np.sin(np.radians(bearing)) + 1j * np.cos(np.radians(bearing))


def _kind_traits(kinds: Sequence[str]) -> dict[str, Array]:
    return {name: np.array([kind in group for kind in kinds]) for name, group in _KIND_GROUPS.items()}


def _numbered(*columns: Array) -> Array:
    """Numbers the distinct rows."""
    order = np.lexsort(columns[::-1])
    is_new = np.zeros(len(order), dtype=bool)
    for column in columns:
        is_new[1:] |= np.diff(column[order]) != 0
    numbers = np.empty(len(order), dtype=np.int64)
    numbers[order] = np.cumsum(is_new)
    return numbers


def _sites(mentions: Sequence[Mention], owner: Array, spot: Array, family: Array) -> Array:
    trips: dict[tuple[int, str, str], int] = {}
    site = spot.copy()
    for index, mention in enumerate(mentions):
        specimen = mention.specimen
        if specimen.collector and len(specimen.date) >= 8 and family[index] == PLAIN:
            site[index] = trips.setdefault((owner[index], specimen.collector, specimen.date[:10]), spot[index])
    return site


def _rounding_km(latitudes: Array, longitudes: Array) -> Array:
    """The standard error that comes of rounding to whole degrees, tenths, minutes or hundredths."""
    rounding = np.zeros(len(latitudes))
    for step in (0.01, 1 / 60, 0.1, 1.0):
        on_grid = [np.abs(values - np.round(values / step) * step) < 4e-5 for values in (latitudes, longitudes)]
        rounding[on_grid[0] & on_grid[1]] = step * 111 / 12**0.5
    return rounding


def _text_traits(mentions: Sequence[Mention], bearing: Array, distance: Array) -> dict[str, Array]:
    numbers = {relation: number for number, relation in enumerate(RELATIONS)}
    readings = [mention.reading for mention in mentions]
    cells = [
        (numbers[r.relation], r.position, r.names, r.other_small_places, r.other_relations, r.other_distance_km or 0,
         r.legs, r.route == "air", r.route == "road", r.part != "")
        for r in readings
    ]  # fmt: skip
    relation, position, names, small, others, other_km, legs, air, road, part = np.array(cells, dtype=np.float32).T
    extra = np.array([len(mention.specimen.description) - len(mention.reading.name) for mention in mentions])
    traits = {name: np.isin(relation, [numbers[one] for one in group]) for name, group in _RELATION_GROUPS.items()}
    is_listed = relation == numbers["listed"]
    miles = distance / MILE_KM
    return traits | {
        "always": np.ones(len(mentions)),
        "only name": names == 1,
        "names": np.log(np.maximum(names, 1)),
        "other small places": np.log1p(small),
        "only small place": small == 0,
        "listed as only small place": is_listed & (small == 0) & (other_km == 0),
        "first": (position == 1) & (names > 1),
        "last": (position == names) & (names > 1),
        "other relations": np.log1p(others),
        "listed among relations": is_listed & (others > 0),
        "listed alone": is_listed & (names == 1),
        "other distance": other_km > 0,
        "other distance km": np.log1p(other_km),
        "shortest distance": (distance > 0) & (other_km > distance),
        "length": np.log1p(np.maximum(extra, 0) / 20),
        "distance km": np.log1p(distance),
        "tiny distance": (distance > 0) & (distance < 0.1),
        "exact distance": (np.abs(miles * 2 - np.round(miles * 2)) > 0.01)
        & (np.abs(distance - np.round(distance)) > 0.01),
        "air": air,
        "road": road,
        "legs": legs > 1,
        "part": part,
        "cardinal": bearing % 90 == 0,
        "fine bearing": bearing % 45 != 0,
    }


def _record_traits(mentions: Sequence[Mention], rounding: Array, claim: Array) -> dict[str, Array]:
    stated = np.array([mention.specimen.uncertainty_m or 0 for mention in mentions])
    is_stock = np.isin(stated, STOCK_RADII_M)
    is_measured = (stated > 0) & ~is_stock
    return {
        "has uncertainty": is_measured,
        "uncertainty": np.where(is_measured, np.log(np.clip(stated, 30, 30_000) / 1000), 0),
        "stock radius": is_stock,
        "rounded": rounding > 0,
        "copies": np.log(np.bincount(claim)[claim]),
    }


def _place_traits(places: Sequence[Place], mentions: Sequence[Mention], owner: Array, spot: Array) -> dict[str, Array]:
    kinds = [name_parts(place.key).kind for place in places]
    traits = {name: values[owner] for name, values in _kind_traits(kinds).items()}
    distinct = np.unique(spot, return_index=True)[1]
    sites = np.bincount(owner[distinct])
    centres = np.array([place.centre for place in places])
    apart = np.linalg.norm(cartesian(*implied_positions(mentions)) - centres[owner], axis=1)
    spread = group_medians(apart[distinct], owner[distinct])
    is_far = [(mention.reading.distance_km or 0) > 2 for mention in mentions]
    is_county = [mention.specimen.county.lower().startswith(mention.reading.key) for mention in mentions]
    return traits | {
        "sites": np.log(sites)[owner],
        "spread": np.where(sites > 2, np.log((spread + 0.3) / 2), 0)[owner],
        "offset share": (np.bincount(owner, is_far) / (np.bincount(owner) + 1))[owner],
        "is county": np.array(is_county),
    }
