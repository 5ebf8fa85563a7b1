"""Compares locators on pseudo-unlisted places, as the paper's Tables 4 and 5 do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import RelatumError
from ..geodesy import Array
from ..places.locate.estimates import Estimate, Locator
from ..places.locate.published import as_published, constraints
from ..places.places import Places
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


def benchmark_sets(
    pseudo: Sequence[PseudoPlace], min_relations: int, progress: Progress
) -> dict[str, list[PseudoPlace]]:
    standard = [one for one in progress.watch(pseudo, every=64) if one.is_point and one.relations >= min_relations]
    if not standard:
        raise RelatumError(
            f"No point in the gazetteer is cited with {min_relations} or more explicit relations, so there is "
            "nothing to score. Check that the gazetteer covers the collection's region."
        )
    strict = [
        thinned
        for one in progress.watch(standard, every=64)
        if (thinned := one.strict()) and thinned.relations >= min_relations
    ]
    return {"standard": standard, "strict": strict}


def run_trials(sets: dict[str, list[PseudoPlace]], locators: Sequence[Locator], progress: Progress) -> list[Trial]:
    trials: list[Trial] = []
    for (protocol, places), part in progress.shares(list(sets.items())):
        types = np.array([relation_type(one) for one in part.watch(places, every=64)])
        columns = Places.of([one.place for one in places])
        for locator, share in part.shares(locators):
            estimates = list(map(as_published, locator.locate(columns, share)))
            trials.append(Trial(protocol, locator.method, places, estimates, Errors.between(estimates, places), types))
    return trials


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
