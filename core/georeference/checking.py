"""Weighs a record's coordinates against its own description, and against the ways in which coordinates go wrong."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..geodesy import Array, cartesian, positions_of
from ..locate.evidence import STOCK_RADII_M
from ..progress import Progress
from ..records.specimens import Specimen
from .areas import FAR_KM, GroupedPoints
from .candidates import Query
from .knowledge import Readings
from .ranked import RankedGeoreferencer
from .ranking import Ranking
from .results import GEOREFERENCED, Alternative, Georeference

SIGN, SWAPPED, DIGIT, CENTROID, ELSEWHERE, INVALID = (
    "sign",
    "swapped axes",
    "wrong digit",
    "centroid",
    "far from its description",
    "invalid coordinates",
)
ISSUES = {
    SIGN: "A minus sign is missing, or should be.",
    SWAPPED: "Latitude and longitude are in each other's columns.",
    DIGIT: "The whole degrees are wrong.",
    CENTROID: "Many unrelated descriptions share the point, as they do a county's or a map's centre.",
    ELSEWHERE: "The position does not fit, and no simple slip explains it.",
    INVALID: "The coordinates are out of range, unreadable or 0, 0.",
}
_OTHER_ERROR_RATE = 0.08
_OTHER_ERROR_KM = 60.0
_MIN_DISAGREEMENT_KM = 5.0
_CENTROID_DESCRIPTIONS = 5
_CENTROID_SUSPICION = 0.6
# The third nearest point of an area, so that neither the record's own nor another stray vouches for it.
_WITNESSES = 3
# For a state and a county, then for a collection: typical area in km², and how far past its points it may reach.
_AREAS = ((2e5, 40.0), (5e3, 12.0))
_COLLECTION = (1e6, 100.0)


class Repair(NamedTuple):
    issue: str
    latitude: float
    longitude: float
    rate: float
    """Roughly how often this slip is made."""


@dataclass(frozen=True, slots=True)
class Check:
    suspicion: float
    """From 0 to 1, that the coordinates are wrong."""
    issue: str
    """The likeliest cause, if they are."""
    proposal: Georeference
    apart_km: float | None


_FITS = Check(0.0, "", Georeference(GEOREFERENCED, ""), None)


def repairs(latitude: float, longitude: float) -> Iterator[Repair]:
    signs = ((1, 1), (-1, 1), (1, -1), (-1, -1))
    options = [Repair(SIGN, north * latitude, east * longitude, 0.002) for north, east in signs[1:]]
    options += [
        Repair(SWAPPED, north * longitude, east * latitude, 0.002 if north == east == 1 else 0.0005)
        for north, east in signs
    ]
    for degrees in (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 100):
        rate = 0.003 / min(degrees, 5) ** 1.5
        for step in (degrees, -degrees):
            options += [
                Repair(DIGIT, latitude + step, longitude, rate),
                Repair(DIGIT, latitude, longitude + step, rate),
            ]
    return (one for one in options if abs(one.latitude) <= 90 and -180 <= one.longitude <= 360)


def _kernel(km: Array, scale_km: float) -> Array:
    """A heavy-tailed density on the plane."""
    return (1 + (km / scale_km) ** 2 / 2) ** -2 / (2 * math.pi * scale_km**2)


class Checker:
    def __init__(self, georeferencer: RankedGeoreferencer, progress: Progress) -> None:
        self._georeferencer = georeferencer
        knowledge = self._knowledge = georeferencer.knowledge
        everything = np.vstack(
            [knowledge.points, knowledge.gazetteer.points[:: len(knowledge.gazetteer) // 50_000 + 1]]
        )
        self._collection = GroupedPoints(np.zeros(len(everything)), everything)
        # In a large collection several records share a slip, so more witnesses are needed.
        self._collection_witnesses = min(max(len(everything) // 200, _WITNESSES), 20)
        # Only records at a crowded latitude can be at a crowded point, and the rest need no list.
        latitudes, _ = positions_of(progress.watch(knowledge.reference))
        _, spots, counts = np.unique(latitudes, return_inverse=True, return_counts=True)
        sharing = defaultdict(list)
        for record in progress.watch(compress(knowledge.reference, counts[spots] >= _CENTROID_DESCRIPTIONS)):
            sharing[record.latitude, record.longitude].append(record.description)
        self._centroids = {
            point for point, own in progress.watch(sharing.items()) if _are_unrelated(own, knowledge.readings)
        }

    def check(self, records: Sequence[Specimen], progress: Progress) -> list[Check]:
        """A record's coordinates may be out of range, or NaN."""
        return [self._check(*assessed) for assessed in self._georeferencer.assess(records, progress)]

    def _check(self, query: Query, ranking: Ranking | None) -> Check:
        record = query.record
        if math.isnan(record.latitude):
            return Check(1.0, INVALID, self._georeferencer.decide(query, ranking, True), None)
        expected = self._georeferencer.decide(query, ranking, False)
        is_valid = abs(record.latitude) <= 90 and abs(record.longitude) <= 180
        recorded = cartesian(record.latitude, record.longitude)
        apart = None
        if is_valid and expected.latitude is not None and expected.longitude is not None:
            apart = math.dist(recorded, cartesian(expected.latitude, expected.longitude))
            if apart <= max(min(expected.radius_km or 0, 30), _MIN_DISAGREEMENT_KM):
                # Most records end here, and no reviewer will see what their descriptions rest on.
                return _FITS
        expected = self._georeferencer.decide(query, ranking, True)

        options = list(repairs(record.latitude, record.longitude))
        points = np.vstack([recorded, cartesian(*np.array([one[1:3] for one in options]).reshape(-1, 2).T)])
        fit, astray = self._densities(points, query, ranking, expected)
        odds = fit[1:] * [one.rate for one in options]
        other = _OTHER_ERROR_RATE * astray
        suspicion = float((odds.sum() + other) / (odds.sum() + other + fit[0])) if is_valid else 1.0
        is_centroid = is_valid and self.is_centroid(record)
        if is_centroid and (apart or 0) > 2 * _MIN_DISAGREEMENT_KM:
            return Check(max(suspicion, _CENTROID_SUSPICION), CENTROID, expected, apart)
        if len(odds) and odds.max() > other * is_valid + 1e-11 and odds.max() > 0.4 * odds.sum():
            repair = options[int(odds.argmax())]
            longitude = repair.longitude - 360 * (repair.longitude > 180)
            radius = record.uncertainty_m / 1000 if record.uncertainty_m else expected.radius_km
            because = "They then lie among the other records." if expected.latitude is None else expected.account
            account = f"The recorded coordinates, repaired ({repair.issue}). {because}"
            proposal = Georeference(
                GEOREFERENCED,
                account,
                round(repair.latitude, 7),
                round(longitude, 7),
                radius,
                sources=["the recorded coordinates"],
                marks=expected.marks,
            )
            if expected.latitude is not None and expected.longitude is not None:
                circle = expected.latitude, expected.longitude, expected.radius_km
                proposal.alternatives = [Alternative(*circle, expected.account, expected.sources, expected.marks)]
            return Check(suspicion, repair.issue, proposal, apart)
        return Check(suspicion, INVALID if not is_valid else CENTROID if is_centroid else ELSEWHERE, expected, apart)

    def _densities(
        self, points: Array, query: Query, ranking: Ranking | None, expected: Georeference
    ) -> tuple[Array, float]:
        """Of each point if it is the true position; and of the first if it is wrong for no known reason."""
        area = self._area_density(points, query)
        if ranking is None and expected.latitude is None:
            return area, 1e-10
        centres, weights = np.zeros((0, 3)), np.zeros(0)
        if ranking is not None:
            centres, weights = ranking.points, softmax(2 * ranking.scores)
        if expected.latitude is not None and expected.longitude is not None:
            centres, weights = np.vstack([centres, cartesian(expected.latitude, expected.longitude)]), np.r_[weights, 1]
        radius = expected.radius_km or (ranking.radius_km if ranking else 1)
        own = min(query.record.uncertainty_m or 0, 30_000) / 3000
        apart = np.linalg.norm(points[:, None] - centres, axis=2)
        near = sum(
            share * _kernel(apart, math.hypot(radius / parts, own, 0.2)) for share, parts in ((0.55, 12), (0.45, 3))
        )
        vagueness = min(max(radius / 250, 0.02), 0.6)
        fit = (1 - vagueness) * near @ weights / weights.sum() + vagueness * area
        return fit, float(_kernel(apart[0], max(_OTHER_ERROR_KM, radius)) @ weights / weights.sum()) + 1e-10

    def _area_density(self, points: Array, query: Query) -> Array:
        """From the record's county if it is known, or else its state, or else the collection as a whole."""
        apart = self._collection.nearest(np.zeros(len(points)), points, [self._collection_witnesses])[0][:, 0]
        density = _plateau(apart, *_COLLECTION) if apart.min() < FAR_KM else np.full(len(points), 1e-8)
        areas = self._knowledge.areas
        for level, area, shape in zip((areas.states, areas.counties), query.areas[1:], _AREAS, strict=True):
            if area >= 0:
                density = 0.03 * density + _plateau(level.distance_km(np.array(area), points, _WITNESSES), *shape)
        return density

    def is_centroid(self, record: Specimen) -> bool:
        return (record.latitude, record.longitude) in self._centroids


def _are_unrelated(descriptions: list[str], readings: Readings) -> bool:
    """True where there are many, and no name is common to even half of them."""
    distinct = set(descriptions[:200])
    if len(distinct) < _CENTROID_DESCRIPTIONS:
        return False
    names = Counter(key for text in distinct for key in {one.key for one in readings[text]})
    return max(names.values(), default=0) < len(distinct) / 2


def _plateau(km: Array, area_km2: float, reach_km: float) -> Array:
    return (1 + (km / reach_km) ** 2) ** -3 / area_km2


def lesser_findings(record: Specimen, check: Check, is_centroid: bool) -> list[str]:
    findings = []
    if record.uncertainty_m in STOCK_RADII_M:
        findings.append(
            f"The uncertainty of {record.uncertainty_m:g} m is a stock radius, probably machine-made and not measured."
        )
    if is_centroid:
        findings.append("Many unrelated descriptions share this point; it may be a centroid.")
    if check.apart_km and check.apart_km > max(check.proposal.radius_km or 0, _MIN_DISAGREEMENT_KM):
        findings.append(f"It is {check.apart_km:.0f} km from where the description points.")
    return findings
