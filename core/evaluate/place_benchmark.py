"""Compares locators on pseudo-unlisted places, as the paper's Tables 4 and 5 do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import RelatumError
from ..geodesy import Array, distance_km
from ..locate.places import Estimate, Locator
from ..locate.published import constraints
from ..progress import Progress
from .pseudo_places import PseudoPlace
from .scores import Errors


@dataclass(frozen=True)
class Trial:
    """One method on one set of places."""

    protocol: str
    """ "standard" or "strict"."""
    method: str
    places: Sequence[PseudoPlace]
    estimates: Sequence[Estimate]
    errors: Errors
    relation_types: Array


def benchmark_sets(pseudo: Sequence[PseudoPlace], min_relations: int) -> dict[str, list[PseudoPlace]]:
    standard = [one for one in pseudo if one.is_point and one.relations >= min_relations]
    if not standard:
        raise RelatumError(
            f"No point in the gazetteer is cited with {min_relations} or more explicit relations, so there is "
            "nothing to "
            "score. Check that the gazetteer covers the collection's region."
        )
    strict = [thinned for one in standard if (thinned := one.strict()) and thinned.relations >= min_relations]
    return {"standard": standard, "strict": strict}


def run_trials(sets: dict[str, list[PseudoPlace]], locators: Sequence[Locator], progress: Progress) -> list[Trial]:
    trials: list[Trial] = []
    total = len(sets) * len(locators)
    for protocol, places in sets.items():
        types = np.array([relation_type(one) for one in places])
        for locator in locators:
            estimates = locator.locate(
                [one.place for one in places], progress.part(len(trials) / total, (len(trials) + 1) / total)
            )
            trials.append(Trial(protocol, locator.method, places, estimates, errors_of(estimates, places), types))
    return trials


def errors_of(estimates: Sequence[Estimate], places: Sequence[PseudoPlace]) -> Errors:
    cells = [
        (e.latitude, e.longitude, p.latitude, p.longitude, e.radius_km) for e, p in zip(estimates, places, strict=True)
    ]
    *ends, radii = np.array(cells, dtype=float).reshape(-1, 5).T
    return Errors(np.nan_to_num(distance_km(*ends), nan=np.inf), radii)


def relation_type(pseudo: PseudoPlace) -> str:
    used = constraints(pseudo.place.mentions)
    is_directed, is_measured = ~np.isnan(used.bearings), ~np.isnan(used.distances_km)
    present = {
        "direction": is_directed.any(),
        "distance": (is_directed & is_measured).any(),
        "proximity": not is_directed.all(),
    }
    names = [name for name, is_present in present.items() if is_present]
    return " + ".join(names) + (" only" if len(names) == 1 else "")
