"""The default rule: a name is listed only if its match also lies where the specimens say."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz

from ..gazetteer.index import Gazetteer
from ..gazetteer.matching import Match, alike_nearby, nearest_with_key
from ..geodesy import Array
from ..locate.places import Place
from ..names.folding import fold
from ..names.keys import AREA_KINDS, LINE_KINDS, name_parts
from ..progress import Progress
from .verdicts import LISTED, UNLISTED, Verdict

# A gazetteer's one point for a river or a range can be far from where anyone collected.
_EXACT_REACH_KM = {"compact": 50.0, "long": 70.0, "vast": 300.0}
_ALIKE_REACH_KM = {"compact": 15.0, "long": 25.0, "vast": 100.0}
_RELATED_REACH_KM = 12.0
_SHORT_FORM_REACH_KM = 4.0
_UNMATCHED = Verdict(UNLISTED)


def screen_by_location(places: Sequence[Place], gazetteer: Gazetteer, progress: Progress) -> list[Verdict]:
    if not len(gazetteer):
        return [_UNMATCHED] * len(places)
    matches = [_nearest_exact(place, gazetteer) for place in progress.part(0, 0.2).track(places)]
    open_ = [index for index, match in enumerate(progress.watch(matches)) if match is None or match.kind == "distant"]
    keys = [places[index].key for index in progress.watch(open_)]
    points = np.fromiter((places[index].centre for index in progress.watch(open_)), dtype=(float, 3)).reshape(-1, 3)
    reaches = np.array([_reach(places[index], _ALIKE_REACH_KM) for index in progress.watch(open_)])
    alike = alike_nearby(gazetteer, keys, points, reaches, progress.part(0.2, 0.8))
    sharing = _WordIndex(gazetteer, {word for key in progress.watch(keys) for word in key.split()}, progress)
    for at, index in enumerate(progress.part(0.8, 1).track(open_)):
        matches[index] = alike[at][0] if at in alike else sharing.nearest(places[index]) or matches[index]
    return [_verdict(place, match, gazetteer) for place, match in zip(progress.watch(places), matches, strict=True)]


def _reach(place: Place, reaches_km: dict[str, float]) -> float:
    parts = name_parts(place.key)
    is_vast = parts.kind in AREA_KINDS or parts.group == "stream.river"
    return reaches_km["vast" if is_vast else "long" if parts.kind in LINE_KINDS | {"lake"} else "compact"] + min(
        2 * place.spread_km, 100
    )


def _nearest_exact(place: Place, gazetteer: Gazetteer) -> Match | None:
    keys = dict.fromkeys([place.key, *(mention.reading.key for mention in place.mentions)])
    found = [match for key in keys if (match := nearest_with_key(gazetteer, key, place.centre))]
    if not found:
        return None
    match = min(found, key=lambda match: match.distance_km)
    if match.distance_km > _reach(place, _EXACT_REACH_KM):
        return match._replace(kind="distant")
    return match if match.key == place.key else match._replace(kind="variant")


def _verdict(place: Place, match: Match | None, gazetteer: Gazetteer) -> Verdict:
    if match is None:
        return _UNMATCHED
    outcome = UNLISTED if match.kind in ("related", "distant") else LISTED
    return Verdict(
        outcome, gazetteer.entries[match.entry], match.kind, fuzz.ratio(place.key, match.key), match.distance_km
    )


class _WordIndex:
    """Finds the listed names that hold a name's proper part: "Tapachula" in "Tapachula de Córdova y Ordóñez"."""

    def __init__(self, gazetteer: Gazetteer, wanted: set[str], progress: Progress) -> None:
        self._gazetteer = gazetteer
        self._keys_with: dict[str, list[str]] = defaultdict(list)
        for key in progress.watch(gazetteer.by_key):
            for word in wanted.intersection(key.split()):
                self._keys_with[word].append(key)
        self._holding: dict[str, tuple[list[tuple[str, int]], Array] | None] = {}

    def nearest(self, place: Place) -> Match | None:
        specific = name_parts(place.key).specific
        if specific not in self._holding:
            rarest = min((self._keys_with.get(word, []) for word in specific.split()), key=len, default=[])
            padded = f" {specific} "
            owners = [(key, at) for key in rarest if padded in f" {key} " for at in self._gazetteer.by_key[key]]
            self._holding[specific] = (owners, self._gazetteer.points[[at for _, at in owners]]) if owners else None
        if not (holding := self._holding[specific]):
            return None
        owners, distances = holding[0], np.linalg.norm(holding[1] - place.centre, axis=1)
        matches = [
            Match(owners[at][1], owners[at][0], self._kind(place, *owners[at], distances[at]), float(distances[at]))
            for at in np.flatnonzero(distances <= _RELATED_REACH_KM + place.spread_km)
            if owners[at][0] != place.key
        ]
        return min(matches, key=lambda match: (match.kind == "related", match.distance_km), default=None)

    def _kind(self, place: Place, key: str, entry: int, distance_km: float) -> str:
        own = name_parts(place.key)
        if distance_km > _SHORT_FORM_REACH_KM + place.spread_km:
            return "related"
        listed_kind = name_parts(f"the {self._gazetteer.entries[entry].feature_type.lower()}").kind
        if key == own.specific and own.kind in ("settlement", listed_kind or None):  # "Kokiri village", "Mt Rewa"
            return "short form"
        if key in (f"{place.key} town", f"{place.key} city"):
            return "short form"
        is_saints_town = re.match(rf"(san|santa|santo|santiago|heroica) .*{re.escape(place.key)}$", key)
        is_dedicated = re.match(rf"{re.escape(place.key)} del? ", fold(self._gazetteer.entries[entry].name))
        return "short form" if not own.kind and (is_saints_town or is_dedicated) else "related"
