"""How likely a specimen's position is, given a place and the words that relate them.

Each family of relations has a mixture of heavy-tailed (Student's t, 4 degrees of freedom) components. A component lies
`shift + share × distance` along the stated bearing. The traits of a mention set the mixture's weights.
"""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

from ...errors import RelatumError
from ...evidence.relation import BANDS, Likelihoods
from ...geodesy import Array
from ...resources import RESOURCES
from .observations import DISTANCE, FAMILIES, Observations

FORMAT_VERSION = 2
SHAPE_PARAMETERS = ("shift_km", "share", "along_km", "along_share", "across_km", "across_share")
# The area under a ring's cross-section, in units of its width.
RING_WIDTH = 3 * np.pi / 4


@dataclass(frozen=True)
class Mixture:
    shapes: list[list[float]]
    """`SHAPE_PARAMETERS` for each component."""
    gates: dict[str, list[float]]
    """For each trait, what it adds to each component's log weight."""


@dataclass(frozen=True)
class RelationModel:
    mixtures: dict[str, Mixture]
    powers: dict[str, dict[str, float]]
    """For each band and trait, what it adds to the log of a mention's weight among others."""
    scales: dict[str, dict[str, float]]
    """For each region and trait, what it adds to the log of the region's size."""
    fitted_on: str = ""

    def save(self, path: Path) -> None:
        rounded = json.loads(json.dumps(asdict(self)), parse_float=lambda text: float(f"{float(text):.4g}"))
        text = json.dumps({"format": FORMAT_VERSION, **rounded})
        path.write_text(
            text.replace('], "', '],\n"').replace('}, "', '},\n"').replace("], [", "],\n[") + "\n", encoding="utf-8"
        )


def load_model(path: Path) -> RelationModel:
    try:
        return parse_model(path.read_bytes(), path.name)
    except OSError as error:
        raise RelatumError(f"{path.name} is not a model written by 'Fit the model' ({error}).") from error


def parse_model(text: str | bytes, name: str) -> RelationModel:
    try:
        saved = json.loads(text)
        if saved["format"] > FORMAT_VERSION:
            raise RelatumError(f"{name} was written by a newer Relatum. Upgrade the plugin to use it.")
        mixtures = {family: Mixture(**saved["mixtures"][family]) for family in FAMILIES}
        scales = {name: saved["scales"][name] for name in ("50%", "95%")}
        # In format 1 a mention has one weight for all its bands.
        powers = {band: saved["powers"] if saved["format"] == 1 else saved["powers"][band] for band in BANDS}
        return RelationModel(mixtures, powers, scales, saved["fitted_on"])
    except (ValueError, KeyError, TypeError) as error:
        raise RelatumError(f"{name} is not a model written by 'Fit the model' ({error}).") from error


@cache
def shipped_model() -> RelationModel:
    return load_model(RESOURCES / "relation-model.json")


def trait_matrix(evidence: Observations, names: list[str], rows: Array) -> Array:
    return np.column_stack([evidence.traits[name][rows] for name in names]).astype(float)


def component_shapes(
    shapes: Array, distance_km: Array, rounding_km: Array, is_ring: bool
) -> tuple[Array, Array, Array]:
    """The offset, and the variances along and across the bearing, for each mention and component."""
    shift, share, along, along_share, across, across_share = shapes.T
    distance, rounding = distance_km[:, None], rounding_km[:, None]
    offset = shift + share * distance
    along_variance = along**2 + (along_share * distance) ** 2 + rounding**2
    if is_ring:  # Nothing is across a ring; this value only makes its density sum to 1.
        return offset, along_variance, (np.sqrt(along_variance) + RING_WIDTH * offset) ** 2
    return offset, along_variance, across**2 + (across_share * distance) ** 2 + rounding**2


def likelihoods(model: RelationModel, evidence: Observations) -> Likelihoods:
    width = max(len(mixture.shapes) for mixture in model.mixtures.values())
    offset, along, across, weight = np.zeros((4, len(evidence.family), width), dtype=np.float32)
    for number, family in enumerate(FAMILIES):
        rows, mixture = np.flatnonzero(evidence.family == number), model.mixtures[family]
        at = (rows, slice(len(mixture.shapes)))
        shapes = component_shapes(
            np.array(mixture.shapes), evidence.distance_km[rows], evidence.rounding_km[rows], number == DISTANCE
        )
        offset[at], along[at], across[at] = shapes[0], 1 / (4 * shapes[1]), 1 / (4 * shapes[2])
        # As a matrix product this would wake the linear algebra library's threads, which then spin for a while.
        gates, traits = np.array(list(mixture.gates.values())), trait_matrix(evidence, list(mixture.gates), rows)
        weight[at] = softmax(np.einsum("mt,tc->mc", traits, gates), axis=1)
    position, heading = evidence.position.astype(np.complex64), evidence.heading.astype(np.complex64)
    return Likelihoods(position, heading, evidence.family == DISTANCE, offset, along, across, weight)
