"""Finds the estimates that may rest on a record which has been withheld, or named anew, since they were made.

An estimate's marks say which taxa it rests on, not which records. But it can rest only on a record that lies at its
position, or that names one of the same places.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..geodesy import cartesian, distance_km
from ..language.descriptions import read_descriptions
from ..language.parser.grammar_recogniser import GrammarRecogniser
from ..tables.record_set import Keys, Records, Texts

_SAME_SITE_KM = 1.0
# Farther off, a shared name is a namesake or a region, and says little of the site.
_SAME_PLACE_KM = 30.0


def inherited_degrees(
    estimates: Records, protected: Records, degrees: NDArray[np.float64], is_listed: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """For each estimate, the coarsest precision of the protected records that it may rest on, or 0.

    The estimates' `taxa` are those that they rest on. A listed record may have had any name when they were made; one
    that is only withheld counts where its taxon is among them.
    """
    inherited = np.zeros(len(estimates))
    if not len(estimates) or not len(protected):
        return inherited
    own_names, their_names = _names(estimates.description, protected.description)
    naming: dict[str, list[int]] = defaultdict(list)
    for key, names in enumerate(their_names):
        for name in names:
            naming[name].append(key)
    sites = KDTree(cartesian(protected.latitude, protected.longitude))
    at_site = sites.query_ball_point(cartesian(estimates.latitude, estimates.longitude), _SAME_SITE_KM)
    their_taxa = protected.taxa.each(lambda codes: set(codes.split()))
    for key, (names, close) in enumerate(zip(own_names, at_site, strict=True)):
        if not (suspects := {*close, *(one for name in names for one in naming.get(name, ()))}):
            continue
        taxa = set(estimates.taxa[key].split())
        found: Keys = np.array([one for one in suspects if is_listed[one] or their_taxa[one] <= taxa], np.intp)
        position = estimates.latitude[key], estimates.longitude[key]
        is_near = distance_km(protected.latitude[found], protected.longitude[found], *position) <= _SAME_PLACE_KM
        inherited[key] = degrees[found[is_near]].max(initial=0)
    return inherited


def _names(first: Texts, second: Texts) -> tuple[list[set[str]], list[set[str]]]:
    """The keys of the places that each row of two columns of descriptions names."""
    both = Texts.joined([first.compact(), second.compact()])
    readings, by_description, _ = read_descriptions(both.values, GrammarRecogniser())
    distinct = [set(keys) for keys in by_description.split(readings.key.tolist())]
    names = [distinct[code] for code in both.codes.tolist()]
    return names[: len(first)], names[len(first) :]
