"""Listed places with their coordinates withheld: the paper's stand-in for places that no gazetteer lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..geodesy import Array, cartesian, distance_km, from_cartesian, to_plane
from ..geography.index import Gazetteer
from ..language.keys import EXTENDED_KINDS, name_parts
from ..places.grouping import group_mentions
from ..places.inversion import implied_positions, specimen_positions
from ..places.locate.published import constraints
from ..places.places import Place, Places
from ..places.steps import extract
from ..progress import Progress
from ..settings import AUTO_LANGUAGE
from ..tables.record_set import Records

DERIVED_WITHIN_KM = 0.15
_MATCH_WITHIN_KM = 100.0
_RIVAL_BEYOND_KM = 3.0


@dataclass(frozen=True)
class PseudoPlace:
    place: Place
    latitude: float
    longitude: float
    is_point: bool = True

    @property
    def relations(self) -> int:
        return len(constraints(self.place.mentions).indices)

    def strict(self) -> "PseudoPlace | None":
        """Without the records that seem derived from the listed point, as no unlisted place's can be."""
        mentions = self.place.mentions
        implied = implied_positions(mentions)
        apart = np.minimum(
            *(distance_km(*at, self.latitude, self.longitude) for at in (specimen_positions(mentions), implied))
        )
        derived = {mention.specimen for mention, km in zip(mentions, apart, strict=True) if km <= DERIVED_WITHIN_KM}
        is_kept = [mention.specimen not in derived for mention in mentions]
        if not any(is_kept):
            return None
        kept = [mention for mention, keep in zip(mentions, is_kept, strict=True) if keep]
        centre = cartesian(*from_cartesian(np.median(cartesian(*implied)[is_kept], axis=0)))
        return replace(self, place=replace(self.place, mentions=kept, centre=centre))


def pseudo_places_in(
    specimens: Records,
    gazetteer: Gazetteer,
    spacy_pipeline: str,
    gap_km: float,
    progress: Progress,
    language: str = AUTO_LANGUAGE,
) -> list[PseudoPlace]:
    """The recogniser gets no help from the gazetteer, as it would get none with an unlisted name."""
    mentions = extract(specimens, Gazetteer(), spacy_pipeline, progress.part(0, 0.6), language)
    return pseudo_places(group_mentions(mentions, gap_km, progress.part(0.6, 1)), gazetteer, progress)


def pseudo_places(places: Places, gazetteer: Gazetteer, progress: Progress) -> list[PseudoPlace]:
    """The places that one gazetteer point fits beyond doubt: same name, nearby, and with no rival point."""
    best: dict[int, Place] = {}
    for place in progress.watch(places.take(np.flatnonzero(places.key.each(gazetteer.__contains__, bool))), every=64):
        indices = np.array(gazetteer.by_key[place.key])
        near = indices[np.linalg.norm(gazetteer.points[indices] - place.centre, axis=1) < _MATCH_WITHIN_KM]
        if not len(near) or gazetteer.entries[near[0]].shape is not None:
            continue
        has_rival = np.linalg.norm(gazetteer.points[near] - gazetteer.points[near[0]], axis=1).max() > _RIVAL_BEYOND_KM
        if not has_rival and len(best.setdefault(near[0], place).mentions) < len(place.mentions):
            best[near[0]] = place
    return [
        PseudoPlace(place, entry.latitude, entry.longitude, _is_point(place.key, entry.feature_type))
        for index, place in best.items()
        for entry in [gazetteer.entries[index]]
    ]


def _is_point(key: str, feature_type: str) -> bool:
    # The gazetteer's type outranks the name: Mill Valley is a town.
    kind = name_parts(f"the {feature_type.lower()}").kind if feature_type else name_parts(key).kind
    return kind not in EXTENDED_KINDS


def truths_on_planes(pseudo: Sequence[PseudoPlace], origins: tuple[Array, Array]) -> Array:
    east, north = to_plane(*origins, [one.latitude for one in pseudo], [one.longitude for one in pseudo])
    return east + 1j * north
