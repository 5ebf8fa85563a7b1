"""Each georeferencer's own parameters."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..core.georeference.results import CLUSTER_KM, MAX_RADIUS_KM
from .parameters import number, tr

if TYPE_CHECKING:
    from ..core.georeference.knowledge import Knowledge
    from ..core.georeference.results import Georeferencer
    from .job import Job

OFFLINE_METHODS = ("ranked", "gazetteer")
METHODS = OFFLINE_METHODS


def georeferencer_parameters() -> Iterator[Any]:
    help_ = tr("A description that cannot be placed more closely than this is refused.")
    yield number("MAX_RADIUS_KM", tr("Ranked: largest uncertainty (km)"), help_, MAX_RADIUS_KM, 0.01, 5000)
    help_ = tr("DBSCAN's neighbourhood. The paper does not give its value.")
    yield number("CLUSTER_KM", tr("Gazetteer matching: cluster distance (km)"), help_, CLUSTER_KM, 0.01, 5000)


def georeferencer(job: "Job", method: str, knowledge: "Knowledge") -> "Georeferencer":
    from ..core.pipeline.georeferencers import make_georeferencer

    names = {"ranked": ["max_radius_km"], "gazetteer": ["cluster_km"]}[method]
    return make_georeferencer(method, knowledge, {name: job.value(name.upper()) for name in names})
