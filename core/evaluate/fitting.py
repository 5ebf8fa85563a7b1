"""Fits the locators' parameters to places whose positions are known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import RelatumError
from ..geodesy import Array, bearing_and_distance, wrap_degrees
from ..locate.evidence import Evidence, gather_evidence
from ..locate.fit_calibration import fit_coverage, fit_powers
from ..locate.fit_mixtures import fit_mixtures, starting_mixtures
from ..locate.probabilistic import ProbabilisticLocator
from ..locate.published import constraints
from ..locate.relation_model import RelationModel
from ..progress import SILENT, Progress
from .pseudo_places import MIN_RELATIONS, PseudoPlace, truths_on_planes

MIN_PLACES = 30
# Fewer than this cannot show what holds 95% of them.
MIN_PLACES_FOR_COVERAGE = 200
_MIN_SAMPLE = 5
_MENTIONS_A_PLACE = 30
_STARTING_POWERS = {"size": -0.4}


def fit_relation_model(
    pseudo: Sequence[PseudoPlace], prior: RelationModel | None, fitted_on: str, progress: Progress = SILENT
) -> RelationModel:
    """Learns from each place twice, whole and strict, so that it does not come to count on derived coordinates."""
    if len(pseudo) < MIN_PLACES:
        raise RelatumError(f"Only {len(pseudo)} names match the gazetteer beyond doubt, and fitting needs {MIN_PLACES}.")
    strict = [thinned for one in progress.part(0, 0.05).track(pseudo) if (thinned := one.strict())]
    evidence, truths, weights = _training_set([*pseudo, *strict])
    model = prior or RelationModel(starting_mixtures(list(evidence.traits)), _STARTING_POWERS, {})

    copies, claims = np.bincount(evidence.claim), np.unique(evidence.claim, return_index=True)[1]
    sizes = np.bincount(evidence.place[claims])
    by_mention = np.minimum(1, np.sqrt(_MENTIONS_A_PLACE / sizes))[evidence.place] / copies[evidence.claim] / 2
    model = replace(model, mixtures=fit_mixtures(evidence, truths, by_mention, model.mixtures, progress.part(0.05, 0.7)))
    model = replace(model, powers=fit_powers(model, evidence, truths, weights, progress.part(0.7, 0.9)))
    if prior is None or len(strict) >= MIN_PLACES_FOR_COVERAGE:
        model = replace(model, coverage=fit_coverage(model, *_training_set(strict), progress.part(0.9, 1)))
    return replace(model, fitted_on=fitted_on)


def _training_set(pseudo: Sequence[PseudoPlace]) -> tuple[Evidence, Array, Array]:
    evidence = gather_evidence([one.place for one in pseudo])
    # One listed point says little of where a river is, and a well-cited place is the more surely matched.
    weights = np.array([(1 if one.is_point else 0.2) * min(len(one.place.mentions), 5) / 5 for one in pseudo])
    return evidence, truths_on_planes(pseudo, evidence.origins), weights


def fit_published(pseudo: Sequence[PseudoPlace]) -> tuple[ProbabilisticLocator, dict[str, int]]:
    """The paper's procedure, on the names with too few relations for its benchmark. Also gives the sample sizes."""
    samples: dict[str, list[float]] = {"s_near_km": [], "sigma_theta": [], "sigma_d_km": []}
    for one in pseudo:
        used = constraints(one.place.mentions)
        if one.is_point and 0 < len(used.indices) < MIN_RELATIONS:
            bearings, distances = bearing_and_distance(used.latitudes, used.longitudes, one.latitude, one.longitude)
            is_directed, is_measured = ~np.isnan(used.bearings), ~np.isnan(used.distances_km)
            samples["s_near_km"] += distances[~is_directed].tolist()
            samples["sigma_theta"] += np.abs(wrap_degrees(bearings - used.bearings))[is_directed].tolist()
            samples["sigma_d_km"] += np.abs(distances - used.distances_km)[is_measured].tolist()
    fitted = {
        name: float(np.percentile(values, 50 if name == "sigma_theta" else 90))
        for name, values in samples.items()
        if len(values) >= _MIN_SAMPLE
    }
    return replace(ProbabilisticLocator(), **fitted), {name: len(values) for name, values in samples.items()}  # type: ignore[arg-type]
