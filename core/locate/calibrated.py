"""The default locator: fitted likelihoods, a robust point, and regions that hold the place as often as they claim."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import shapely

from ..geodesy import Array, bearing_and_distance, cartesian, from_plane, to_plane
from ..names.keys import EXTENDED_KINDS, name_parts
from ..progress import Progress
from .evidence import Evidence, gather_evidence
from .footprints import MIN_SITES, footprint
from .inference import WeighedEvidence, batches, weigh
from .places import LOCATED, Estimate, Place
from .regions import SHAPE_SHARES, Regions, summarise
from .relation_model import RelationModel, shipped_model
from .sampling import as_pairs, outlines

_MENTIONS_AT_ONCE = 10_000
_POINTS_AT_ONCE = 2048
_ON_THE_FEATURE = frozenset({"listed", "on", "in", "at", "near", "side", "head", "mouth", "top", "base", "junction"})


@dataclass(frozen=True)
class CalibratedLocator:
    method: ClassVar[str] = "calibrated"
    protocol: ClassVar[str] = "Relatum calibrated locator, protocol 1 (docs/protocol.md in the plugin)"

    model: RelationModel = field(default_factory=shipped_model)

    def locate(self, places: Sequence[Place], progress: Progress) -> list[Estimate]:
        mentions = sum(len(place.mentions) for place in places)
        return [estimate for chunk in _chunks(places, mentions, progress) for estimate in self._locate(*chunk)]

    def centres(
        self, places: Iterable[Place], mentions: int, progress: Progress
    ) -> Iterator[tuple[Place, Array, float]]:
        """Each place with only its earth-centred point, and the radius of a circle as large as its 50% region."""
        for chunk, part in _chunks(places, mentions, progress):
            evidence = gather_evidence(chunk)
            summary = summarise(weigh(self.model, evidence), part)
            points = cartesian(*from_plane(*evidence.origins, summary.points.real, summary.points.imag))
            inner = shapely.polygons(as_pairs(outlines(summary.scaled(self.model.scales)["50%"])))
            yield from zip(chunk, points, np.sqrt(shapely.area(inner) / np.pi).tolist(), strict=True)

    def log_likelihood(self, place: Place, latitudes: Array, longitudes: Array) -> Array:
        evidence = gather_evidence([place])
        batch = next(batches(weigh(self.model, evidence)))
        east, north = to_plane(*evidence.origins, latitudes.ravel(), longitudes.ravel())
        points = (east + 1j * north).astype(np.complex64)
        parts = [
            batch.log_density(part[None])[0] for part in np.array_split(points, len(points) // _POINTS_AT_ONCE + 1)
        ]
        return np.concatenate(parts).reshape(latitudes.shape)

    def _locate(self, places: Sequence[Place], progress: Progress) -> list[Estimate]:
        evidence = gather_evidence(places)
        progress.check()
        weighed = weigh(self.model, evidence)
        summary = summarise(weighed, progress.part(0, 0.9))
        points = summary.points
        corners = {name: outlines(extents) for name, extents in summary.scaled(self.model.scales).items()}
        latitudes, longitudes = from_plane(*evidence.origins, points.real, points.imag)
        turns = _turn_of_north(evidence, points, latitudes, longitudes)
        regions = as_pairs(np.stack([corners[name] * turns[:, None] for name in SHAPE_SHARES], axis=1)).astype(
            np.float32
        )
        radii = np.abs(corners["95%"]).max(axis=1)
        weights = _mention_weights(weighed)

        estimates, start = [], 0
        for index, place in enumerate(progress.part(0.9, 1).track(places)):
            rows = slice(start, start + len(place.mentions))
            start = rows.stop
            estimate = Estimate(
                LOCATED,
                latitude=float(latitudes[index]),
                longitude=float(longitudes[index]),
                radius_km=float(radii[index]),
                regions=Regions(regions[index]),
                weights=weights[rows].tolist(),
                agreement=summary.agrees[rows].tolist(),
            )
            if len(place.mentions) >= MIN_SITES and name_parts(place.key).kind in EXTENDED_KINDS:
                _add_footprint(estimate, place, (evidence.position[rows] - points[index]) * turns[index])
            estimates.append(estimate)
        return estimates


def _chunks(places: Iterable[Place], mentions: int, progress: Progress) -> Iterator[tuple[list[Place], Progress]]:
    chunk, start, end = [], 0, 0
    for place in places:
        chunk.append(place)
        end += len(place.mentions)
        if end - start >= _MENTIONS_AT_ONCE or end == mentions:
            progress.check()
            yield chunk, progress.part(start / mentions, end / mentions)
            chunk, start = [], end


def _turn_of_north(evidence: Evidence, points: Array, latitudes: Array, longitudes: Array) -> Array:
    """The rotation from the evidence's plane to the one about the estimate. It matters near the poles."""
    back, distance = bearing_and_distance(latitudes, longitudes, *evidence.origins)
    toward_origin = np.sin(np.radians(back)) + 1j * np.cos(np.radians(back))
    return np.where(distance > 1e-3, toward_origin * np.exp(-1j * np.angle(-points)), 1)


def _mention_weights(weighed: WeighedEvidence) -> Array:
    """Mentions that make one claim divide its weight."""
    standing_for = weighed.standing_for
    copies = np.bincount(standing_for + 1)[standing_for + 1]
    return np.where(standing_for >= 0, weighed.powers[standing_for] / copies, 0.0)


def _add_footprint(estimate: Estimate, place: Place, positions: Array) -> None:
    is_on = [
        bool(agrees) and mention.reading.relation in _ON_THE_FEATURE
        for mention, agrees in zip(place.mentions, estimate.agreement, strict=True)
    ]
    estimate.footprint = footprint(name_parts(place.key).kind, np.unique(np.round(positions[is_on], 2)))
    if estimate.footprint is not None:
        farthest = np.hypot(*shapely.get_coordinates(estimate.footprint).T).max()
        estimate.radius_km = max(estimate.radius_km or 0, float(farthest))
